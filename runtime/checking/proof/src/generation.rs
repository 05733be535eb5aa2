//! Writing tests in which each option wins, and each verifier rejects.

use std::sync::Arc;

use arbitree_core::Kind;
use arbitree_run::{Registry, Setup};
use arbitree_testing::Test;

use crate::goal::Goal;
use crate::root::{Answer, Detail, Root};
use crate::{Options, on_large_stack};

#[derive(Default)]
pub struct Generated {
    pub tests: Vec<Test>,
    /// For each test that is not there, its name and why.
    pub missing: Vec<(String, &'static str)>,
}

pub fn generate_tests(setup: &Arc<Setup>, registry: &Registry, options: &Options) -> Generated {
    on_large_stack(|| {
        let mut generated = Generated::default();
        Root::all(setup, registry, options).iter().for_each(|root| root.add_tests(&mut generated));
        generated
    })
}

impl Root<'_> {
    fn add_tests(&self, generated: &mut Generated) {
        let (compiled, live) = (
            self.compiled(),
            self.model(&Detail::default()).map(|model| model.live.clone()).unwrap_or_default(),
        );
        let (mut names, mut goals) = (Vec::new(), Vec::new());
        for (node, it) in
            (0..).zip(&compiled.nodes).filter(|(node, _)| live.get(*node as usize) != Some(&false))
        {
            let key = compiled.key(node).clone();
            let (name, goal) = match it.kind {
                Kind::Verifier => (format!("{key} rejects"), Goal::Rejects(key)),
                _ if it.option.is_some() => (format!("{key} wins"), Goal::HasControl(key)),
                _ => continue,
            };
            if !goals.contains(&goal) {
                names.push(self.role.map_or(name.clone(), |role| format!("{name} as {role}")));
                goals.push(goal);
            }
        }
        for ((name, goal), sampled) in
            names.into_iter().zip(&goals).zip(self.sample(&goals, &self.deadline()))
        {
            let (deadline, mut cause) = (self.deadline(), "no such situation was found");
            let example = sampled.and_then(|sample| self.example_of(goal, &sample, &deadline.share(0.25)));
            let test = example.and_then(|example| self.passing_test(name.clone(), example)).or_else(|| {
                let has_scripts = self.can_follow_scripts();
                match self.ask(&Detail::new(has_scripts, false), goal, &[], &deadline.share(0.5)) {
                    Answer::Happens(witness) => {
                        return self.passing_test(
                            name.clone(),
                            self.example(goal, witness.observations, &deadline)?,
                        );
                    }
                    Answer::Never(_) if self.has_interface() || !has_scripts => cause = "it cannot happen",
                    _ => {}
                }
                None
            });
            match test {
                Some(test) => generated.tests.push(test),
                None => generated.missing.push((name, cause)),
            }
        }
    }
}
