//! Running a setup's scripts in their typed form.

use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type;
use arbitree_agent::{NodeIndex, Observation, guarded};
use arbitree_graph::Problem;
pub use arbitree_machine::Pace;
use arbitree_machine::{Graph, is_scripted, speed_up};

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
