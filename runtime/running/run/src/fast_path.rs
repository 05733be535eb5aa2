//! Running a setup's scripts in their typed form.

use std::sync::Arc;

use arbitree_agent::Observation;
use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type;
use arbitree_graph::Problem;
use arbitree_machine::{Graph, speed_up};

use crate::setup::Setup;

impl Setup {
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
