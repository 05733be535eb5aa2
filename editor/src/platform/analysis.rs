//! Work on the open graph that is too slow for a frame: checking unsaved scripts, trying whether they
//! compile for a device, inferring the interface, and profiling.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_graph::{Json, Problem, Project};
use arbitree_model::Editor;
use arbitree_model::state::Workspace;
use arbitree_model::updates::editing::take_interface;
use arbitree_run::inference::infer;
use arbitree_run::profile::{Profile, Profiler};
use arbitree_run::{DEFAULT_TICKS, Run, Setup, Tracing};

use eframe::egui;

use super::job::Job;

const LONGEST_PROFILE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Analysis {
    drafts: Option<Job<(u64, Vec<Problem>)>>,
    /// The revision of the workspace whose drafts were last sent to be checked.
    checked: Option<u64>,
    compilation: Option<Job<Option<Vec<Problem>>>>,
    /// The revision and the run's graph that it was last tried for.
    compiled: Option<(u64, Arc<Setup>)>,
    inference: Option<Job<Inference>>,
    profiling: Option<Job<Result<(u64, Profile), String>>>,
}

/// The interface that an inference has started from, and what it has found.
type Inference = (Option<Json>, Result<Json, String>);

impl Analysis {
    pub(crate) fn is_idle(&self) -> bool {
        self.drafts.is_none()
            && self.inference.is_none()
            && self.compilation.is_none()
            && self.profiling.is_none()
    }

    pub(crate) fn infer_interface(&mut self, ctx: &egui::Context, editor: &Editor) {
        let (project, registry) = (editor.workspace.project(), editor.registry.clone());
        self.inference = Job::start(ctx, move |_| {
            let setup = registry
                .prepare(&project)
                .setup
                .ok_or("The graph must run for that. Mend its errors first.".to_owned());
            let inferred = setup
                .and_then(|setup| infer(&setup).map_err(|error| format!("Nothing was inferred: {error}.")));
            (project.document.interface.clone(), inferred)
        });
    }

    pub(crate) fn measure_profile(&mut self, ctx: &egui::Context, editor: &Editor) {
        let (project, registry) = (editor.workspace.project(), editor.registry.clone().timing_leaves());
        let (revision, seed) = (editor.workspace.revision, editor.state.seed);
        self.profiling = Job::start(ctx, move |_| {
            let setup = registry
                .prepare(&project)
                .setup
                .ok_or("The graph must run for that. Mend its errors first.")?;
            let mut run =
                Run::new(setup, seed, &[]).map_err(|error| format!("The world cannot start: {error}."))?;
            let (mut profiler, started) = (Profiler::start(&mut run), Instant::now());
            while run.ending().is_none() && run.tick() < DEFAULT_TICKS && started.elapsed() < LONGEST_PROFILE
            {
                profiler.decide(&mut run, Tracing::Off);
                profiler.apply(&mut run);
            }
            Ok((revision, profiler.finish(run.setup())))
        });
    }

    /// Takes in what has ended, and checks the drafts again if they have changed.
    pub(crate) fn poll(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        if let Some((before, inferred)) = Job::result(&mut self.inference) {
            let outcome = if editor.workspace.undo.document().interface == before {
                inferred.and_then(|interface| take_interface(editor, interface))
            } else {
                Err("The interface was edited meanwhile. Infer it again.".into())
            };
            editor.tell(outcome);
        }
        editor.is_inferring = self.inference.is_some();
        match Job::result(&mut self.profiling) {
            Some(Ok(profile)) => editor.profile = Some(profile),
            Some(Err(cause)) => editor.tell(Err(cause)),
            None => {}
        }
        editor.is_profiling = self.profiling.is_some();
        let (workspace, revision) = (&editor.workspace, editor.workspace.revision);
        editor.draft_problems = Job::result(&mut self.drafts)
            .or(editor.draft_problems.take())
            .filter(|_| !workspace.drafts.is_empty());
        if !workspace.drafts.is_empty()
            && self.drafts.is_none()
            && self.checked.replace(revision) != Some(revision)
        {
            let (project, registry) = (with_drafts(workspace), editor.registry.clone());
            self.drafts = Job::start(ctx, move |_| (revision, registry.prepare(&project).problems));
        }
        self.poll_compilation(ctx, editor);
    }

    fn poll_compilation(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        editor.uncompiled = Job::result(&mut self.compilation).unwrap_or(editor.uncompiled.take());
        let Some(setup) = editor.state.setup.clone().filter(|setup| setup.has_scripts()) else {
            return editor.uncompiled = None;
        };
        let revision = editor.workspace.revision;
        let is_tried =
            self.compiled.as_ref().is_some_and(|(tried, of)| *tried == revision && Arc::ptr_eq(of, &setup));
        if !is_tried && self.compilation.is_none() {
            let project = with_drafts(&editor.workspace);
            self.compiled = Some((revision, setup.clone()));
            self.compilation = Job::start(ctx, move |_| {
                setup.prepare_fast_path_for_start();
                let project = crate::device::with_known_interface(&project, Some(&setup))?;
                arbitree_exchange::uncompiled_leaves(&project, &arbitree_scripting::Rhai::default()).ok()
            });
        }
    }
}

fn with_drafts(workspace: &Workspace) -> Project {
    let mut project = workspace.project();
    project
        .folder
        .memory
        .extend(workspace.drafts.iter().map(|(path, draft)| (path.clone(), draft.text.as_str().into())));
    project
}
