//! Running the graph's tests, and making a test of a tick, in the background.

use arbitree_model::Editor;
use arbitree_model::state::TestRun;
use arbitree_run::RunInputs;
use arbitree_testing::{Test, test_of_tick};
use crossbeam_channel::Receiver;
use eframe::egui;

use super::files::tests;
use super::job::Job;

#[derive(Default)]
pub(crate) struct Testing {
    run: Option<Job<TestRun>>,
    capture: Option<Job<Result<Test, String>>>,
}

impl Testing {
    pub(crate) fn is_idle(&self) -> bool {
        self.run.is_none() && self.capture.is_none()
    }

    /// `inputs` yields those of the run on show.
    pub(crate) fn save_tick(&mut self, ctx: &egui::Context, editor: &Editor, inputs: Receiver<RunInputs>) {
        let Some((agent, tick)) = editor.frame().map(|frame| (frame.agent, frame.tick)) else { return };
        let registry = editor.registry.clone();
        self.capture = Job::start(ctx, move |_| {
            test_of_tick(&inputs.recv().map_err(|_| "there is no run")?, agent, tick, &registry)
        });
    }

    pub(crate) fn poll(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        if let Some(made) = Job::result(&mut self.capture) {
            let made = made.map_err(|cause| format!("No test was made: {cause}."));
            let outcome = made.and_then(|test| tests::add(editor, vec![test]));
            editor.tell(outcome);
        }
        if std::mem::take(&mut editor.tests.is_due) {
            let (project, registry) = (editor.workspace.project(), editor.registry.clone());
            self.run = Job::start(ctx, move |cancel| tests::run(&project, &registry, cancel));
        }
        editor.tests.last = Job::result(&mut self.run).or(editor.tests.last.take());
        editor.tests.is_running = self.run.is_some();
    }
}
