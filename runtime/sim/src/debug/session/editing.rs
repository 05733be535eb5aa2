//! Taking edits into a live run, and finding out what they change.

use std::sync::Arc;

use arbitree_graph::Project;

use super::{Motion, Session};
use crate::debug::comparison::{Origin, Rerun};
use crate::inputs::{Intervention, RunInputs};
use crate::run::Run;

/// The run as it was before the edits that have been made at one tick.
pub(super) struct Baseline {
    inputs: RunInputs,
    /// Just before that tick.
    run: Run,
}

impl Session {
    pub(super) fn update(&mut self, project: &Project) {
        let prepared = match &self.state.setup {
            Some(last_good) => self.registry.prepare_over(project, last_good),
            None => self.registry.prepare(project),
        };
        (self.state.problems, self.state.paths) = (prepared.problems.into(), Arc::new(prepared.paths));
        let Some(setup) = prepared.setup else { return };
        match self.state.setup.replace(setup.clone()).filter(|_| self.history.is_some()) {
            Some(old) if setup.runs_like(&old) => {}
            Some(old) if setup.has_world_of(&old) => self.intervene(Intervention::Reload(setup)),
            _ => self.restart(),
        }
    }

    pub(super) fn intervene(&mut self, intervention: Intervention) {
        let Some(history) = &mut self.history else { return };
        let tick = history.tick();
        if self.baseline.as_ref().is_none_or(|baseline| baseline.run.tick() != tick) {
            self.baseline =
                Some(Baseline { inputs: history.inputs().clone(), run: history.run_before(tick) });
        }
        // Changing the past drops later reloads, but the graph must stay the one that is being edited.
        let latest = self.state.setup.clone().filter(|setup| !setup.runs_like(history.cursor().run.setup()));
        let catch_up =
            latest.filter(|_| !matches!(intervention, Intervention::Reload(_))).map(Intervention::Reload);
        self.state.message =
            [intervention].into_iter().chain(catch_up).try_for_each(|each| history.intervene(each)).err();
        self.state.detail = None;
        if matches!(self.motion, Motion::Rebuilding { .. } | Motion::Searching { .. }) {
            self.motion = Motion::Still;
        }
        self.compare();
    }

    /// The inputs of a run that has the edited graph from its start.
    fn edited_from_start(&self) -> Option<RunInputs> {
        let (history, baseline) = (self.history.as_ref()?, self.baseline.as_ref()?);
        let mut inputs = history.inputs().with_graph(self.state.setup.clone()?);
        // Faults that have just been set count from the start, like the edits.
        let faults = history.cursor().run.faults();
        if faults != baseline.run.faults() {
            inputs.faults = faults.to_vec();
            inputs
                .interventions
                .values_mut()
                .for_each(|made| made.retain(|each| !matches!(each, Intervention::Faults(_))));
        }
        Some(inputs)
    }

    pub(super) fn compare(&mut self) {
        self.rerun = self.history.as_ref().zip(self.baseline.as_ref()).and_then(|(history, old)| {
            // Nothing can differ after a run's end.
            if self.origin == Origin::Cursor && old.run.ending().is_none() {
                let sides =
                    [(old.inputs.clone(), old.run.clone()), (history.inputs().clone(), old.run.clone())];
                return Some(Rerun::new(Origin::Cursor, sides));
            }
            let new = self.edited_from_start()?;
            Some(Rerun::new(
                Origin::Start,
                [(old.inputs.clone(), old.inputs.start().ok()?), (new.clone(), new.start().ok()?)],
            ))
        });
    }

    pub(super) fn go_to_divergence(&mut self) {
        let Some(comparison) = self.rerun.as_ref().map(|rerun| &rerun.comparison) else { return };
        let Some(tick) = comparison.diverged_at else { return };
        if let Some(inputs) = self.edited_from_start().filter(|_| comparison.origin == Origin::Start) {
            self.start(inputs);
            // What was changed at the old cursor now holds from the start.
            if let Some(baseline) = &mut self.baseline
                && let Ok(run) = baseline.inputs.start()
            {
                baseline.run = run;
            }
        }
        self.go_to(tick);
    }
}
