//! Running the graph's tests, and making a test of a tick, in the background.

use std::path::PathBuf;

use arbitree_model::Editor;
use arbitree_model::state::TestRun;
use arbitree_testing::{Test, test_of_frames, test_of_tick};
use crossbeam_channel::Receiver;
use eframe::egui;

use super::files::tests;
use super::job::Job;
use super::simulation::RunOnShow;

#[derive(Default)]
pub(crate) struct Testing {
    run: Option<Job<TestRun>>,
    capture: Option<Job<Result<Test, String>>>,
    /// The graph whose tests get the capture, if that is not the open one.
    graph: Option<PathBuf>,
}

impl Testing {
    pub(crate) fn is_idle(&self) -> bool {
        self.run.is_none() && self.capture.is_none()
    }

    pub(crate) fn save_tick(
        &mut self,
        ctx: &egui::Context,
        editor: &Editor,
        run: Receiver<RunOnShow>,
        graph: Option<PathBuf>,
    ) {
        let Some((agent, tick)) = editor.frame().map(|frame| (frame.agent, frame.tick)) else { return };
        let (registry, seed) = (editor.registry.clone(), editor.state.seed);
        let Some(setup) = editor.state.setup_of_frame.clone().or(editor.state.setup.clone()) else { return };
        self.graph = graph;
        self.capture = Job::start(ctx, move |_| match run.recv().map_err(|_| "there is no run")? {
            RunOnShow::Here(inputs) => test_of_tick(&inputs, agent, tick, &registry),
            RunOnShow::OfHost(frames) => test_of_frames(&frames, &setup, seed, &registry),
        });
    }

    pub(crate) fn poll(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        if let Some(made) = Job::result(&mut self.capture) {
            let made = made.map_err(|cause| format!("No test was made: {cause}."));
            let outcome = made.and_then(|test| match self.graph.take() {
                Some(graph) => tests::add_to_graph(&graph, test),
                None => tests::add(editor, vec![test]),
            });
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
