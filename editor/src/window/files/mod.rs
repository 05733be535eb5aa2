//! Opening and saving, and all that keeps work from being lost.

mod browser;
mod dialog;
mod exchange;
mod inventory;
mod recovery;
mod saving;
mod start_page;
mod watching;
mod workspace;

use std::path::{Path, PathBuf};

use arbitree_graph::Project;
use arbitree_samples::Sample;
use arbitree_sim::RunInputs;
use arbitree_sim::debug::{Request, State};
use arbitree_sim::link::{HostRecording, Viewer};
use arbitree_sim::recording::{Recording, is_gzip};
use crossbeam_channel::{Receiver, Sender, unbounded};
use eframe::egui::{self, ViewportCommand};

pub(super) use browser::PathPurpose;
use dialog::Dialog;
use recovery::{Recovery, Rescued};
use watching::Watch;
pub(super) use workspace::{Workspace, is_inside};

use super::app::{App, Start};
use crate::export::Target;

const MOST_RECENT: usize = 10;

/// What was done, or why it could not be.
type FileResult = Result<String, String>;

#[derive(Clone)]
pub(super) enum FileAction {
    ShowStartPage,
    New,
    Open(PathBuf),
    OpenSample(&'static Sample),
    /// With an address and a token.
    Attach(String, Option<String>),
    Recover(std::sync::Arc<Rescued>),
    /// A run of a sweep, at a tick.
    OpenRun(Box<RunInputs>, u64),
    Quit,
    /// Asks for a path, which comes back in `Chosen`.
    Ask(PathPurpose),
    Chosen(PathPurpose, PathBuf),
    Save,
    /// Saves over a file that has changed on disk.
    Overwrite,
    SaveScript,
    OverwriteScript,
    /// Exports although arguments of leaves change their meaning.
    ForceExport(Target, PathBuf),
    RevertScript,
    OpenScriptElsewhere,
    /// Takes the graph's file as it is on disk, as a step that can be undone.
    Reload,
    /// Goes on with the edits, though the file has changed on disk.
    KeepEdits,
    SaveThen(Box<FileAction>),
    DiscardThen(Box<FileAction>),
}

pub(super) struct Files {
    /// The last is on show.
    dialogs: Vec<Dialog>,
    /// What is to happen once the work is saved.
    after_save: Option<FileAction>,
    watch: Watch,
    recovery: Option<Recovery>,
    system_dialogs: bool,
    /// How work on other threads has come out.
    outcomes: (Sender<FileResult>, Receiver<FileResult>),
    pub(super) may_close: bool,
}

impl Files {
    pub(super) fn new(ctx: &egui::Context, start: &Start) -> Self {
        Self {
            dialogs: Vec::new(),
            after_save: None,
            watch: Watch::new(ctx.clone()),
            recovery: start.data_folder.as_deref().map(Recovery::in_folder),
            system_dialogs: start.system_dialogs,
            outcomes: unbounded(),
            may_close: false,
        }
    }

    pub(super) fn has_dialog(&self) -> bool {
        !self.dialogs.is_empty()
    }
}

impl App {
    pub(super) fn file_action(&mut self, action: FileAction) {
        let leaves_graph = matches!(
            action,
            FileAction::New
                | FileAction::Open(_)
                | FileAction::OpenSample(_)
                | FileAction::Recover(_)
                | FileAction::Quit
        );
        let leaves_graph = leaves_graph
            || matches!(&action, FileAction::OpenRun(inputs, _) if !self.is_of_this_graph(inputs));
        if leaves_graph && self.editor.workspace.has_unsaved_work() {
            self.files.dialogs = vec![Dialog::Unsaved(action)];
        } else if let Err(cause) = self.carry_out(action) {
            self.files.after_save = None;
            self.files.dialogs.push(Dialog::Error(cause));
        }
    }

    fn carry_out(&mut self, action: FileAction) -> Result<(), String> {
        match action {
            FileAction::ShowStartPage => self.files.dialogs.push(Dialog::StartPage),
            FileAction::New => self.switch_to(Workspace::default(), None),
            FileAction::Open(path) => self.open(&path)?,
            FileAction::OpenSample(sample) => {
                self.switch_to(Workspace::of(sample.open().map_err(|error| error.to_string())?), None);
                self.simulation.send(Request::Play);
            }
            FileAction::Attach(address, token) => {
                self.watch_elsewhere(Viewer::attach(self.editor.registry.clone(), &address, token)?)
            }
            FileAction::OpenRun(inputs, tick) => self.open_run(*inputs, tick),
            FileAction::Recover(rescued) => self.recover(&rescued)?,
            FileAction::Quit => {
                self.files.may_close = true;
                self.files.recovery.take().into_iter().for_each(Recovery::close);
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            FileAction::Ask(purpose) => self.ask_for_path(purpose),
            FileAction::Chosen(PathPurpose::Open, path) => self.file_action(FileAction::Open(path)),
            FileAction::Chosen(PathPurpose::SaveAs, path) => self.save_as(&path)?,
            FileAction::Chosen(PathPurpose::SaveRecording, path) => {
                self.simulation.save_recording(path, self.files.outcomes.0.clone())
            }
            // The file dialog has asked about replacing a file, but not about a folder's content.
            FileAction::Chosen(PathPurpose::Export(target), path) => {
                self.export(target, &path, !target.extensions().is_empty())?
            }
            FileAction::ForceExport(target, path) => self.export(target, &path, true)?,
            FileAction::Save => self.save(false)?,
            FileAction::Overwrite => self.save(true)?,
            FileAction::SaveScript => self.save_script(false)?,
            FileAction::OverwriteScript => self.save_script(true)?,
            FileAction::RevertScript => {
                let workspace = &mut self.editor.workspace;
                workspace
                    .drafts
                    .retain(|path, _| workspace.script.as_ref().is_none_or(|(open, _)| open != path));
                workspace.note_change();
            }
            FileAction::OpenScriptElsewhere => self.open_script_elsewhere()?,
            FileAction::Reload => self.reload_graph(),
            FileAction::KeepEdits => self.keep_edits(),
            FileAction::SaveThen(next) => {
                self.files.after_save = Some(*next);
                self.save(false)?;
            }
            FileAction::DiscardThen(next) => self.carry_out(*next)?,
        }
        Ok(())
    }

    fn open(&mut self, path: &Path) -> Result<(), String> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        if arbitree_formats::is_foreign(&path) {
            self.import(&path)?;
        } else if let Some(host_recording) = HostRecording::at(&path) {
            self.watch_elsewhere(Viewer::open(self.editor.registry.clone(), &host_recording)?);
        } else if is_gzip(&path) {
            let recording = Recording::open(&path, &self.editor.registry)?;
            let (workspace, warning) =
                (Workspace::of(recording.inputs.last_setup().project()), recording.warning());
            self.switch_to(workspace, Some(Request::OpenRun(recording.inputs)));
            self.files
                .dialogs
                .extend(warning.map(|warning| Dialog::Note(format!("{}: {warning}.", path.display()))));
        } else {
            let project = Project::open(&path)
                .map_err(|error| format!("{} cannot be opened.\n\n{error}", path.display()))?;
            self.switch_to(Workspace::of(project), None);
        }
        self.remember(path);
        Ok(())
    }

    fn is_of_this_graph(&self, inputs: &RunInputs) -> bool {
        self.editor
            .state
            .setup
            .as_ref()
            .is_some_and(|setup| self.editor.state.remote.is_none() && setup.runs_like(&inputs.setup))
    }

    /// A run of another graph or setting opens as a copy, as a recording does.
    fn open_run(&mut self, inputs: RunInputs, tick: u64) {
        if !self.is_of_this_graph(&inputs) {
            let sweep = std::mem::take(&mut self.views.sweep);
            self.switch_to(Workspace::of(inputs.setup.project()), None);
            self.views.sweep = sweep;
        }
        self.simulation.send(Request::Rerun { seed: inputs.seed, faults: inputs.faults });
        self.simulation.send(Request::GoTo(tick));
        self.dock.show(super::dock::Pane::Graph);
    }

    fn watch_elsewhere(&mut self, viewer: Viewer) {
        self.switch_to(Workspace::default(), None);
        self.simulation.view(viewer);
    }

    fn remember(&mut self, path: PathBuf) {
        let recent = &mut self.editor.recent;
        recent.retain(|other| *other != path);
        recent.insert(0, path);
        recent.truncate(MOST_RECENT);
    }

    /// Without an `opening` request, the run starts anew on the workspace's graph.
    fn switch_to(&mut self, workspace: Workspace, opening: Option<Request>) {
        self.simulation.send(opening.unwrap_or_else(|| Request::Open(workspace.project())));
        let editor = &mut self.editor;
        (editor.workspace, editor.state, editor.step, editor.notice) =
            (workspace, State::default(), None, None);
        (editor.selection, editor.trail, editor.collapsed, editor.breakpoints) = Default::default();
        self.views = Default::default();
        self.files.watch.renew();
        self.dock.show(super::dock::Pane::Graph);
    }

    /// Looks after what happens between frames.
    pub(super) fn tend_files(&mut self) {
        while let Ok(outcome) = self.files.outcomes.1.try_recv() {
            match outcome {
                Ok(done) => self.editor.tell(Ok(done)),
                Err(cause) => self.files.dialogs.push(Dialog::Error(cause)),
            }
        }
        self.follow_disk();
        if let Some(Err(cause)) =
            self.files.recovery.as_mut().map(|recovery| recovery.keep_up(&self.ctx, &self.editor.workspace))
        {
            self.editor.tell(Err(format!("Unsaved work cannot be kept against a crash: {cause}")));
        }
    }
}
