//! Opening and saving, and all that keeps work from being lost.

mod choosing;
mod clipboard;
mod comparing;
mod exchange;
pub(crate) mod folder;
mod keys;
mod recovery;
mod saving;
mod saving_as;
pub(crate) mod tests;
mod trust;
mod watching;
mod xml;

use std::path::{Path, PathBuf};

use arbitree_debugger::{Change, Request};
use arbitree_formats::xml::{Lookup, entry_of, is_document};
use arbitree_graph::Project;
use arbitree_host::AttachedHost;
use arbitree_host::recording::{HostRecording, RecordedHost, Recording, is_gzip};
use arbitree_model::Editor;
use arbitree_model::requests::{Dialog, Effect, FileAction, Pane, PathPurpose, ViewChange};
use arbitree_model::state::Workspace;
use arbitree_monitor::{Log, LogSource, Recorder, Robot, is_log};
use arbitree_run::RunInputs;
use arbitree_run::process::Program;
use crossbeam_channel::{Receiver, Sender, unbounded};
use eframe::egui::{self, ViewportCommand};
use recovery::Recovery;
pub(crate) use trust::Trusted;
use watching::Watch;

const MOST_RECENT: usize = 10;

/// What was done, or why it could not be.
type FileResult = Result<String, String>;

pub(crate) struct Files {
    ctx: egui::Context,
    /// The last is on show.
    pub(crate) dialogs: Vec<Dialog>,
    /// What is to happen once the work is saved.
    after_save: Option<FileAction>,
    /// The files that the user has agreed to replace, for the length of one action.
    agreed: Vec<PathBuf>,
    watch: Watch,
    recovery: Option<Recovery>,
    system_dialogs: bool,
    /// How work on other threads has come out.
    pub(crate) outcomes: (Sender<FileResult>, Receiver<FileResult>),
    pub(crate) may_close: bool,
    pub(crate) trusted: Trusted,
    /// For the XML that is opened.
    pub(crate) lookup: Lookup,
    asked_about: Option<Program>,
}

impl Files {
    pub(crate) fn new(
        ctx: &egui::Context,
        data_folder: Option<&Path>,
        system_dialogs: bool,
        trusted: Trusted,
    ) -> Self {
        Self {
            ctx: ctx.clone(),
            dialogs: Vec::new(),
            after_save: None,
            agreed: Vec::new(),
            watch: Watch::new(ctx.clone()),
            recovery: data_folder.map(Recovery::in_folder),
            system_dialogs,
            outcomes: unbounded(),
            may_close: false,
            trusted,
            asked_about: None,
            lookup: Lookup::default(),
        }
    }

    pub(crate) fn perform(&mut self, editor: &mut Editor, action: FileAction) {
        let leaves_graph = matches!(
            action,
            FileAction::New
                | FileAction::Open(_)
                | FileAction::Import(_)
                | FileAction::OpenSample(_)
                | FileAction::AttachToDevice(_)
                | FileAction::AttachToRobot(..)
                | FileAction::Recover(_)
                | FileAction::Quit
        );
        let leaves_graph = leaves_graph
            || matches!(&action, FileAction::OpenRun(inputs, _) if !is_of_this_graph(editor, inputs));
        if leaves_graph && editor.workspace.has_unsaved_work() {
            self.dialogs = vec![Dialog::Unsaved(action)];
        } else if let Err(cause) = self.carry_out(editor, action) {
            self.after_save = None;
            self.dialogs.push(Dialog::Error(cause));
        }
    }

    fn carry_out(&mut self, editor: &mut Editor, action: FileAction) -> Result<(), String> {
        match action {
            FileAction::ShowStartPage => self.dialogs.push(Dialog::StartPage),
            FileAction::New => self.switch_to(editor, Workspace::default(), None),
            FileAction::Open(path) => self.open(editor, &path)?,
            FileAction::OpenSample(sample) => {
                self.switch_to(
                    editor,
                    Workspace::of(sample.open().map_err(|error| error.to_string())?),
                    None,
                );
                editor.send(Request::Play);
            }
            FileAction::Attach(address, token) => {
                let host = AttachedHost::new(&address, token, &editor.registry)
                    .map_err(|error| error.to_string())?;
                self.switch_to(editor, Workspace::default(), Some(Request::Watch(Box::new(host))));
            }
            FileAction::AskForTrust => self.dialogs.extend(editor.untrusted.clone().map(Dialog::Trust)),
            FileAction::Trust(program) => self.trust(editor, program),
            FileAction::AskForDevice => {
                self.dialogs.push(Dialog::Device(String::new(), arbitree_device::DEFAULT_BAUD))
            }
            FileAction::AskForRobot => self.dialogs.push(Dialog::Robot(String::new())),
            FileAction::AttachToRobot(address, record) => {
                let recorder = record.map(|(path, force)| Recorder::new(path, force)).transpose()?;
                let like = Some(editor.workspace.undo.document().clone());
                let robot = Robot::attach(address, like, recorder).map_err(|error| error.to_string())?;
                self.switch_to(editor, Workspace::default(), Some(Request::Watch(Box::new(robot))));
            }
            FileAction::AttachToDevice(port) => {
                let (project, registry) = (editor.workspace.project(), &editor.registry);
                let device = arbitree_agent::threads::on_large_stack(|| {
                    crate::device::attach(port, &project, registry)
                })??;
                self.switch_to(editor, Workspace::default(), Some(Request::Watch(Box::new(device))));
            }
            FileAction::OpenRun(inputs, tick) => self.open_run(editor, *inputs, tick),
            FileAction::Recover(unsaved) => self.recover(editor, &unsaved)?,
            FileAction::Quit => {
                self.may_close = true;
                self.recovery.take().into_iter().for_each(Recovery::close);
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            FileAction::DiscardUnsaved(unsaved) => recovery::remove(&unsaved.file),
            FileAction::Cancel => self.after_save = None,
            FileAction::AskDesktop(purpose) => self.ask_desktop(editor, purpose),
            FileAction::Browse(browser) => self.show_folder(*browser),
            FileAction::Accept(browser) => self.accept(editor, *browser),
            FileAction::Ask(purpose) => self.ask_for_path(editor, purpose),
            FileAction::Chosen(PathPurpose::Open | PathPurpose::OpenFolder, path) => {
                self.perform(editor, FileAction::Open(path))
            }
            FileAction::Chosen(PathPurpose::Import, path) => self.perform(editor, FileAction::Import(path)),
            FileAction::Import(path) => self.import(editor, &path)?,
            FileAction::Chosen(PathPurpose::Models, path) => xml::load_models(editor, path)?,
            FileAction::Chosen(PathPurpose::GraphOfTest, path) => {
                editor.effects.push_back(Effect::SaveTickAsTest(Some(path)))
            }
            FileAction::Chosen(PathPurpose::SaveAs, path) => self.save_as(editor, &path)?,
            FileAction::Chosen(PathPurpose::SaveRecording | PathPurpose::SaveLog, path) => {
                editor.effects.push_back(Effect::SaveRecording(path))
            }
            FileAction::Chosen(PathPurpose::Export(target), path) => self.export(editor, target, &path)?,
            FileAction::CompareWithCommit => comparing::with_last_commit(editor)?,
            FileAction::Chosen(PathPurpose::Compare, path) => comparing::with_file(editor, &path)?,
            FileAction::CopyPicture => self.copy_picture(editor)?,
            FileAction::Save => self.save(editor)?,
            FileAction::SaveScript => self.save_script(editor)?,
            FileAction::Replace(agreed, action) => {
                self.agreed = agreed;
                let done = self.carry_out(editor, *action);
                self.agreed.clear();
                done?
            }
            FileAction::RevertScript => {
                let workspace = &mut editor.workspace;
                workspace
                    .drafts
                    .retain(|path, _| workspace.script.as_ref().is_none_or(|(open, _)| open != path));
                workspace.note_change();
            }
            FileAction::OpenScriptElsewhere => self.open_script_elsewhere(editor)?,
            FileAction::Reload => self.reload_graph(editor),
            FileAction::KeepEdits => self.keep_edits(editor),
            FileAction::SaveThen(next) => {
                self.after_save = Some(*next);
                self.save(editor)?;
            }
            FileAction::DiscardThen(next) => self.carry_out(editor, *next)?,
        }
        Ok(())
    }

    fn open(&mut self, editor: &mut Editor, path: &Path) -> Result<(), String> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let path = entry_of(&path);
        if is_document(&path) {
            self.open_xml(editor, &path)?;
        } else if is_log(&path) {
            let like = editor.workspace.undo.document();
            let log = arbitree_agent::threads::on_large_stack(|| Log::read(&path, Some(like)))?;
            let source = LogSource::new(log.map_err(|error| error.to_string())?);
            self.switch_to(editor, Workspace::default(), Some(Request::Watch(Box::new(source))));
        } else if arbitree_formats::is_foreign(&path) {
            self.import(editor, &path)?;
        } else if let Some(host_recording) = HostRecording::at(&path) {
            let source =
                RecordedHost::open(&host_recording, &editor.registry).map_err(|error| error.to_string())?;
            self.switch_to(editor, Workspace::default(), Some(Request::Watch(Box::new(source))));
        } else if is_gzip(&path) {
            let recording = Recording::open(&path, &editor.registry).map_err(|error| error.to_string())?;
            let (workspace, warning) = (
                Workspace::of(recording.inputs.last_setup().project()),
                arbitree_agent::threads::on_large_stack(|| recording.warning())?,
            );
            self.switch_to(editor, workspace, Some(Request::OpenRun(recording.inputs)));
            self.dialogs
                .extend(warning.map(|warning| Dialog::Note(format!("{}: {warning}.", path.display()))));
        } else {
            let project = Project::open(&path)
                .map_err(|error| format!("{} cannot be opened.\n\n{error}", path.display()))?;
            self.switch_to(editor, Workspace::of(project), None);
        }
        remember(editor, path);
        Ok(())
    }

    /// A run of another graph or setting opens as a copy, as a recording does.
    fn open_run(&mut self, editor: &mut Editor, inputs: RunInputs, tick: u64) {
        if !is_of_this_graph(editor, &inputs) {
            self.replace_graph(editor, Workspace::of(inputs.setup.project()), None);
        }
        editor.send(Change::Rerun { seed: inputs.seed, faults: inputs.faults });
        editor.send(Request::GoTo(tick));
        editor.change_view(ViewChange::Show(Pane::Graph));
    }

    /// Without an `opening` request, the run starts anew on the workspace's graph.
    fn switch_to(&mut self, editor: &mut Editor, workspace: Workspace, opening: Option<Request>) {
        editor.effects.push_back(Effect::ForgetSweep);
        self.replace_graph(editor, workspace, opening);
    }

    fn replace_graph(&mut self, editor: &mut Editor, workspace: Workspace, opening: Option<Request>) {
        editor.send(opening.unwrap_or_else(|| Request::Open(workspace.project())));
        editor.set_bookmark();
        editor.workspace = workspace;
        editor.forget_graph();
        editor.change_view(ViewChange::ResetForNewGraph);
        editor.return_to_bookmark();
        self.watch.renew();
        editor.change_view(ViewChange::Show(Pane::Graph));
    }

    /// Takes in what has happened on disk and on other threads since the last frame.
    pub(crate) fn poll(&mut self, editor: &mut Editor) {
        while let Ok(outcome) = self.outcomes.1.try_recv() {
            match outcome {
                Ok(done) => editor.tell(Ok(done)),
                Err(cause) => self.dialogs.push(Dialog::Error(cause)),
            }
        }
        self.follow_disk(editor);
        self.ask_for_trust(editor);
        if let Some(Err(cause)) =
            self.recovery.as_mut().map(|recovery| recovery.keep_up(&self.ctx, &editor.workspace))
        {
            editor.tell(Err(format!("Unsaved work cannot be kept against a crash: {cause}")));
        }
    }
}

fn is_of_this_graph(editor: &Editor, inputs: &RunInputs) -> bool {
    editor
        .state
        .setup
        .as_ref()
        .is_some_and(|setup| editor.state.connection.is_none() && setup.runs_like(&inputs.setup))
}

fn remember(editor: &mut Editor, path: PathBuf) {
    let recent = &mut editor.recent;
    recent.retain(|other| *other != path);
    recent.insert(0, path);
    recent.truncate(MOST_RECENT);
}
