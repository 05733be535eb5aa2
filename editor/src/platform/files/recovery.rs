//! A copy of unsaved work, which is offered back after a crash.
//!
//! Each window holds a lock beside its copy. A copy whose lock is free has lost its window.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arbitree_agent::Text;
use arbitree_graph::saving::{Replaces, save};
use arbitree_graph::{Document, Folder, Project};
use arbitree_model::Editor;
use arbitree_model::requests::Dialog;
use arbitree_model::state::{RecoveryCopy, UnsavedWork, Workspace};
use eframe::egui;

use super::Files;

/// A burst of edits is written once, this many seconds after its first.
const DELAY: f64 = 0.5;

/// What cannot be removed is offered again, which loses nothing.
pub(super) fn remove(file: &Path) {
    let _ = std::fs::remove_file(file);
    let _ = std::fs::remove_file(file.with_extension("lock"));
}

fn lock_for(file: &Path) -> io::Result<File> {
    let lock = File::create(file.with_extension("lock"))?;
    lock.try_lock()?;
    Ok(lock)
}

pub(super) struct Recovery {
    file: PathBuf,
    lock: Option<File>,
    /// The revision in the copy, if there is one.
    written: Option<u64>,
    due: Option<f64>,
}

impl Recovery {
    pub(super) fn in_folder(data_folder: &Path) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self {
            file: data_folder.join(format!("recovery/{now}-{}.json", std::process::id())),
            lock: None,
            written: None,
            due: None,
        }
    }

    pub(super) fn keep_up(&mut self, ctx: &egui::Context, workspace: &Workspace) -> io::Result<()> {
        if !workspace.has_unsaved_work() {
            self.due = None;
            if self.written.take().is_some() {
                self.lock = None;
                remove(&self.file);
            }
        } else if self.written != Some(workspace.revision) {
            let wait = *self.due.get_or_insert(ctx.time() + DELAY) - ctx.time();
            if wait <= 0.0 {
                return self.write(workspace);
            }
            ctx.request_repaint_after(Duration::from_secs_f64(wait));
        }
        Ok(())
    }

    fn write(&mut self, workspace: &Workspace) -> io::Result<()> {
        (self.written, self.due) = (Some(workspace.revision), None);
        if self.lock.is_none() {
            self.file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            self.lock = Some(lock_for(&self.file)?);
        }
        let copy = RecoveryCopy {
            name: workspace.name.clone(),
            folder: workspace.folder.disk.clone(),
            graph: workspace.undo.document().to_text().into(),
            disk_text: workspace.disk_text.clone(),
            xml: workspace.xml.clone(),
            files: workspace.folder.memory.clone(),
            drafts: workspace.drafts.clone(),
        };
        save(&self.file, serde_json::to_vec(&copy)?, Replaces::Anything).map_err(io::Error::other)
    }

    pub(super) fn close(self) {
        drop(self.lock);
        remove(&self.file);
    }

    fn orphans(&self) -> impl Iterator<Item = UnsavedWork> {
        let files = self
            .file
            .parent()
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        files.filter(|file| file.extension().is_some_and(|extension| extension == "json")).filter_map(
            |file| {
                Some(UnsavedWork {
                    _lock: lock_for(&file).ok()?,
                    copy: serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?,
                    file,
                })
            },
        )
    }
}

impl Files {
    pub(crate) fn offer_recovery(&mut self) {
        let orphans: Vec<Arc<UnsavedWork>> =
            self.recovery.iter().flat_map(Recovery::orphans).map(Arc::new).collect();
        if !orphans.is_empty() {
            self.dialogs.push(Dialog::UnsavedWork(orphans));
        }
    }

    pub(super) fn recover(&mut self, editor: &mut Editor, unsaved: &UnsavedWork) -> Result<(), String> {
        let copy = &unsaved.copy;
        let mut folder = Folder::in_memory(copy.files.clone());
        folder.disk = copy.folder.clone();
        let parse = |text: &Text| Project::parse(&copy.name, text.clone(), folder.clone());
        let edited = parse(&copy.graph)
            .map_err(|error| format!("The copy in {} cannot be read.\n\n{error}", unsaved.file.display()))?;
        let saved = copy.disk_text.as_ref().and_then(|text| parse(text).ok());
        let mut workspace = Workspace::of(
            saved.unwrap_or_else(|| Project::new(&copy.name, Document::default(), folder.clone())),
        );
        workspace.undo.replace(edited.document);
        workspace.xml.clone_from(&copy.xml);
        (workspace.drafts, workspace.has_unsaved_files) = (copy.drafts.clone(), folder.disk.is_none());
        workspace.note_change();
        copy.drafts.keys().take(1).for_each(|path| workspace.open_script(path));
        // The old copy goes only once this window has its own.
        if self.recovery.as_mut().is_some_and(|recovery| recovery.write(&workspace).is_ok()) {
            remove(&unsaved.file);
        }
        self.switch_to(editor, workspace, None);
        Ok(())
    }
}
