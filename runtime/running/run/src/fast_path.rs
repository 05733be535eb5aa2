//! Running a setup's scripts in their typed form.

use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type;
use arbitree_agent::{NodeIndex, Observation, Text, guarded};
use arbitree_graph::Problem;
pub use arbitree_machine::Pace;
use arbitree_machine::{Graph, is_scripted, speed_up};

use crate::rules::{CompiledRule, body_of};
use crate::setup::Setup;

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
        root.pace(&plan.compiled, node).filter(|_| is_scripted(&plan.sources[node as usize].node))
    }

    /// Why the interpreter has been asked about rules.
    pub fn why_rules_are_slow(&self) -> Option<String> {
        let names = self.rules.iter().flat_map(|rule| rule.texts().map(|_| &rule.name));
        let why = |(claim, name): (usize, &Text)| {
            self.roots.iter().flatten().find_map(|root| root.pace_of_claim(claim)?.why_slow_in_rule(name))
        };
        Some(Vec::from_iter(names.enumerate().filter_map(why)).join(". ")).filter(|text| !text.is_empty())
    }

    pub(crate) fn speed_up(&mut self, language: &Arc<dyn ScriptLanguage>) {
        if self.has_scripts || !self.rules.is_empty() {
            let graph = Arc::new(Graph {
                project: self.project(),
                language: language.clone(),
                interface: self.interface.known.clone(),
                claims: self.rules.iter().flat_map(CompiledRule::texts).map(body_of).collect(),
            });
            let roles = [None].into_iter().chain(self.document.roles.keys().map(|role| Some(&**role)));
            self.roots =
                self.plans.iter_mut().zip(roles).map(|(plan, role)| speed_up(plan, role, &graph)).collect();
            for root in self.roots.iter().flatten() {
                let mut first = 0;
                self.rules.iter_mut().for_each(|rule| rule.speed_up(root, &mut first));
            }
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
