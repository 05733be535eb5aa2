//! One frame of the window: take in news, draw the views, carry out what they ask.

use arbitree_model::requests::FolderAction;
use std::path::PathBuf;

use arbitree_formats::xml::{self, Lookup};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Effect, FileAction, ViewChange};
use arbitree_model::state::SweepState;
use arbitree_model::updates::perform::perform;
use arbitree_run::Registry;
use arbitree_samples::SAMPLES;
use arbitree_views::Views;
use eframe::egui::{self, ViewportCommand};

use crate::attachment::Attachment;
use crate::platform::analysis::Analysis;
use crate::platform::files::{Files, Trusted, folder};
use crate::platform::proving::Proving;
use crate::platform::simulation::Simulation;
use crate::platform::sweep_job::SweepJob;
use crate::platform::testing::Testing;

/// How the window starts.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Without one, the graph of the last time opens, or else the first sample plays.
    pub file: Option<PathBuf>,
    /// The address and token of a program to attach to.
    pub host: Option<(String, Option<String>)>,
    /// Where unsaved work is kept against a crash.
    pub data_folder: Option<PathBuf>,
    /// Whether the desktop's file dialog may be used.
    pub system_dialogs: bool,
}

pub struct App {
    ctx: egui::Context,
    editor: Editor,
    views: Views,
    simulation: Simulation,
    files: Files,
    sweep: Option<SweepJob>,
    analysis: Analysis,
    testing: Testing,
    proving: Proving,
    title: String,
}

impl App {
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        registry: Registry,
        start: Start,
    ) -> std::io::Result<Self> {
        Self::with_lookup(creation, registry, start, Lookup::default())
    }

    /// `lookup` is for XML that is opened.
    pub(super) fn with_lookup(
        creation: &eframe::CreationContext<'_>,
        registry: Registry,
        start: Start,
        lookup: Lookup,
    ) -> std::io::Result<Self> {
        let (ctx, trusted) = (creation.egui_ctx.clone(), Trusted::default());
        *trusted.programs() =
            creation.storage.and_then(|storage| eframe::get_value(storage, "trusted")).unwrap_or_default();
        let allowed = trusted.clone();
        let registry = registry.with_trust(move |program| allowed.programs().contains(program));
        let mut app = Self {
            views: Views::new(&ctx, creation.storage),
            simulation: Simulation::start(registry.clone(), ctx.clone())?,
            editor: Editor::new(registry),
            files: Files::new(&ctx, start.data_folder.as_deref(), start.system_dialogs, trusted),
            sweep: None,
            analysis: Analysis::default(),
            testing: Testing::default(),
            proving: Proving::default(),
            title: String::new(),
            ctx,
        };
        app.files.lookup = lookup;
        app.editor.recent =
            creation.storage.and_then(|storage| eframe::get_value(storage, "recent")).unwrap_or_default();
        app.editor.bookmarks =
            creation.storage.and_then(|storage| eframe::get_value(storage, "bookmarks")).unwrap_or_default();
        let last: Option<PathBuf> =
            creation.storage.and_then(|storage| eframe::get_value(storage, "last")).flatten();
        let opening = start.host.map(|(address, token)| FileAction::Attach(address, token)).or(start
            .file
            .or(last.filter(|path| path.is_file() || path.ends_with(xml::FOLDER)))
            .map(FileAction::Open));
        app.perform(opening.unwrap_or(FileAction::OpenSample(&SAMPLES[0])).into());
        app.files.offer_recovery();
        Ok(app)
    }

    /// If a device's graph could not be opened, that error stays on show.
    pub(super) fn attach(&mut self, attachment: Attachment) {
        match attachment {
            Attachment::Robot(address, record) => {
                self.perform(FileAction::AttachToRobot(address, record).into())
            }
            Attachment::Device(_) if self.editor.workspace.folder.disk.is_none() => {}
            Attachment::Device(port) => self.perform(FileAction::AttachToDevice(port).into()),
        }
    }

    /// Whether the run has done all that was asked of it, and the window shows that.
    pub fn is_settled(&self) -> bool {
        self.simulation.is_settled()
            && self.analysis.is_idle()
            && self.testing.is_idle()
            && self.proving.is_idle()
            && !self.editor.tests.is_due
    }

    fn take_news(&mut self) {
        if let Some(state) = self.simulation.poll() {
            self.editor.take_state(state, self.simulation.is_up_to_date());
        }
        self.editor.is_stuck = self.simulation.is_stuck();
        self.sweep.iter_mut().for_each(|job| job.report_to(&mut self.editor.sweep));
        self.files.poll(&mut self.editor);
        self.analysis.poll(&self.ctx, &mut self.editor);
        self.testing.poll(&self.ctx, &mut self.editor);
        self.proving.poll(&self.ctx, &mut self.editor);
        self.carry_out_effects();
    }

    fn perform(&mut self, action: Action) {
        self.views.report_input(&mut self.editor);
        perform(&mut self.editor, action);
        self.carry_out_effects();
        self.ctx.request_repaint();
    }

    fn carry_out_effects(&mut self) {
        let editor = &mut self.editor;
        while let Some(effect) = editor.effects.pop_front() {
            folder::read_what_is_due(&mut editor.workspace);
            match effect {
                Effect::Run(request) => self.simulation.send(request),
                Effect::SaveRecording(path) => {
                    self.simulation.save_recording(path, self.files.outcomes.0.clone())
                }
                Effect::File(action) => self.files.perform(editor, action),
                Effect::Folder(action) => {
                    if let Err(cause) = folder::perform(editor, action) {
                        editor.tell(Err(cause));
                    }
                }
                Effect::View(change) => {
                    if matches!(change, ViewChange::ResetForNewGraph) {
                        (self.analysis, self.testing, self.proving) = Default::default();
                    }
                    self.views.apply(change, editor);
                }
                Effect::StartSweep(form) => {
                    let started = SweepJob::start(
                        form,
                        editor.workspace.project(),
                        editor.registry.clone(),
                        self.ctx.clone(),
                    );
                    editor.sweep = SweepState {
                        is_running: started.is_ok(),
                        progress: started.as_ref().err().cloned().map(Err),
                        ..SweepState::default()
                    };
                    self.sweep = started.ok();
                }
                Effect::ConfirmTuning(goal) => {
                    if let Some(job) = &mut self.sweep {
                        job.confirm(&self.ctx, &editor.sweep, goal);
                    }
                }
                Effect::SaveTickAsTest(graph) => {
                    self.testing.save_tick(&self.ctx, editor, self.simulation.ask_for_run(), graph)
                }
                Effect::MeasureProfile => self.analysis.measure_profile(&self.ctx, editor),
                Effect::InferInterface => self.analysis.infer_interface(&self.ctx, editor),
                Effect::CancelSweep => self.sweep.iter().for_each(SweepJob::cancel),
                Effect::ForgetSweep => {
                    (self.sweep, editor.sweep) = (None, SweepState::default());
                    self.views.forget_sweep();
                }
            }
        }
        editor.refresh();
        // Bringing the model up to date may have asked for more.
        if folder::read_what_is_due(&mut editor.workspace) || !editor.effects.is_empty() {
            self.carry_out_effects();
        }
    }

    /// What the desktop asks for: closing the window, or taking a file that was dropped on it.
    fn requests_of_desktop(&self) -> Vec<Action> {
        let quits = self.ctx.input(|input| input.viewport().close_requested()) && !self.files.may_close;
        if quits {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        }
        let dropped =
            self.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        let take = |path: PathBuf| {
            if path.extension().is_some_and(|extension| extension == "rhai") {
                let within = self
                    .editor
                    .workspace
                    .folder
                    .disk
                    .as_ref()
                    .and_then(|folder| path.strip_prefix(folder).ok());
                FolderAction::AddScript(within.unwrap_or(&path).to_string_lossy().replace('\\', "/")).into()
            } else {
                FileAction::Open(path).into()
            }
        };
        quits.then_some(FileAction::Quit.into()).into_iter().chain(dropped.map(take)).collect()
    }

    fn show_title(&mut self) {
        let workspace = &self.editor.workspace;
        let title =
            format!("{}{} - Arbitree", workspace.name, if workspace.has_unsaved_work() { "*" } else { "" });
        if title != self.title {
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.views.report_input(&mut self.editor);
        self.take_news();
        let of_desktop = self.requests_of_desktop();
        for action in self.views.ui(ui, &self.editor, &mut self.files.dialogs, of_desktop) {
            self.perform(action);
        }
        self.show_title();
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.views.save(storage);
        self.views.report_input(&mut self.editor);
        self.editor.set_bookmark();
        eframe::set_value(storage, "bookmarks", &self.editor.bookmarks);
        eframe::set_value(storage, "last", &self.editor.workspace.path());
        eframe::set_value(storage, "recent", &self.editor.recent);
        eframe::set_value(storage, "trusted", &*self.files.trusted.programs());
    }
}
