//! Running a setup's scripts in their typed form.

use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type;
use arbitree_agent::{NodeIndex, Observation, guarded};
use arbitree_graph::Problem;
use arbitree_graph::display::counted;
use arbitree_machine::{Graph, is_scripted, speed_up};

use crate::setup::Setup;

/// How a scripted leaf runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pace {
    /// With the number of calls that were left to the interpreter all the same.
    Typed(usize),
    /// With the reason.
    Interpreted(String),
}

impl Pace {
    /// A sentence without its full stop, unless every call has run in the typed form.
    pub fn why_slow(self) -> Option<String> {
        match self {
            Self::Typed(0) => None,
            Self::Typed(calls) => Some(format!(
                "Interpreted in {} that threw, looped for long, met a new type, or noted an array or a map",
                counted(calls, "call")
            )),
            Self::Interpreted(reason) => Some(format!("Interpreted, as {reason}")),
        }
    }
}

impl Setup {
    /// As [`Self::prepare_fast_path`], with what an agent sees at the start of a run.
    pub fn prepare_fast_path_for_start(&self) {
        let seen = self.first_world(0).and_then(|world| guarded(|| world.observe(0)).ok());
        self.prepare_fast_path(seen.map(|seen| self.interface.as_declared(seen)).as_deref());
    }

    /// That of the node with this key. `None` if it has no script, or the scripts have not been translated.
    pub fn pace_of(&self, key: &str) -> Option<Pace> {
        (0..self.plans.len()).find_map(|plan| self.pace_at(plan, self.plans[plan].compiled.find(key)?))
    }

    pub(crate) fn pace_at(&self, plan: usize, node: NodeIndex) -> Option<Pace> {
        let (root, plan) = (self.roots.get(plan)?.as_ref()?, &self.plans[plan]);
        let id = &plan.compiled.instances[node as usize].id;
        let refusals = root.refusals().filter(|_| is_scripted(&plan.sources[node as usize].node))?;
        Some(match refusals.iter().find(|problem| problem.node.as_ref().is_none_or(|own| own == id)) {
            Some(Problem { message, file, line, .. }) => {
                let place = line.map(|line| format!(" ({file}:{line})")).unwrap_or_default();
                Pace::Interpreted(format!(
                    "{}{place}",
                    message.split_once(": ").map_or(&**message, |split| split.1)
                ))
            }
            None => Pace::Typed(root.calls_left(node)),
        })
    }

    pub(crate) fn speed_up(&mut self, language: &Arc<dyn ScriptLanguage>) {
        if self.has_scripts {
            let graph = Arc::new(Graph {
                project: self.project(),
                language: language.clone(),
                interface: self.interface.known.clone(),
            });
            let roles = [None].into_iter().chain(self.document.roles.keys().map(|role| Some(&**role)));
            self.roots =
                self.plans.iter_mut().zip(roles).map(|(plan, role)| speed_up(plan, role, &graph)).collect();
        }
    }

    /// Translates the scripts now, so that no tick has to. Without an observation, that needs the interface to declare one.
    pub fn prepare_fast_path(&self, observation: Option<&dyn Observation>) {
        if observation.is_some() || matches!(self.interface.known.observation, Type::Record(_)) {
            for (root, plan) in self.roots.iter().zip(&self.plans) {
                root.iter().for_each(|root| root.prepare(&plan.compiled, observation));
            }
        }
    }

    /// Why leaves are left to the interpreter, as far as the scripts have been translated. One without a node holds for all.
    pub fn slow_leaves(&self) -> impl Iterator<Item = &Problem> {
        self.roots.iter().flatten().filter_map(|root| root.refusals()).flatten()
    }
}
