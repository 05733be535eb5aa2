//! Writing the graph and its scripts.

use std::path::PathBuf;

use arbitree_graph::saving::{Replaces, Save, SaveError};
use arbitree_model::Editor;
use arbitree_model::requests::{Dialog, FileAction, PathPurpose};
use arbitree_model::state::digests_of;
use arbitree_model::updates::editing::graph_changed;

use super::Files;

fn tell_of_save(editor: &mut Editor, done: String, scripts: Vec<String>) {
    let with_text = |path: String| (editor.workspace.folder.read(&path).ok(), path);
    editor.tell_of_save(done, scripts.into_iter().map(with_text).collect());
}

impl Files {
    /// Returns whether the files were written. If some are in the way, it asks, and a yes does `again`.
    pub(super) fn commit(&mut self, files: Save, again: FileAction) -> Result<bool, String> {
        match files.agreed(|path| self.agreed.iter().any(|agreed| agreed == path)).commit() {
            Ok(()) => Ok(true),
            Err(SaveError::Conflicts(conflicts)) => {
                let agreed = self.agreed.iter().chain(conflicts.iter().map(|it| &it.path)).cloned().collect();
                self.dialogs.push(Dialog::Overwrite(conflicts, FileAction::Replace(agreed, again.into())));
                Ok(false)
            }
            Err(SaveError::Unwritable { path, cause, written }) => {
                let written =
                    Vec::from_iter(written.iter().map(|path| path.display().to_string())).join(", ");
                let saved = if written.is_empty() {
                    "Nothing was saved".into()
                } else {
                    format!("Only {written} was saved")
                };
                Err(format!(
                    "Cannot write {}: {cause}.\n\n{saved}, and your edits are still here.",
                    path.display()
                ))
            }
        }
    }

    pub(super) fn save(&mut self, editor: &mut Editor) -> Result<(), String> {
        let workspace = &mut editor.workspace;
        let Some((path, folder)) = workspace.path().zip(workspace.folder.disk.clone()) else {
            self.ask_for_path(editor, PathPurpose::SaveAs);
            return Ok(());
        };
        let (scripts, mut files) = (Vec::from_iter(workspace.drafts.keys().cloned()), Save::default());
        workspace.add_drafts(&scripts, &folder, &mut files);
        if workspace.xml.is_none() {
            let text = workspace.undo.document().to_text();
            files.write(
                &path,
                text.as_str(),
                workspace.disk_text.clone().map_or(Replaces::Nothing, Replaces::Text),
            );
            if self.commit(files, FileAction::Save)? {
                self.saved(editor, format!("Saved {}.", path.display()), path, Some(text), scripts);
            }
            return Ok(());
        }
        let contents = super::xml::to_write(workspace)?;
        super::xml::add(workspace, &contents, &mut files);
        if self.commit(files, FileAction::Save)? {
            workspace.xml.iter_mut().for_each(|xml| xml.note_written(digests_of(&contents)));
            let names = Vec::from_iter(contents.into_keys()).join(", ");
            let done =
                if names.is_empty() { "The files are up to date.".into() } else { format!("Saved {names}.") };
            // What has changed on disk meanwhile can be loaded now.
            self.watch.renew();
            self.saved(editor, done, path, None, scripts);
        }
        Ok(())
    }

    pub(super) fn saved(
        &mut self,
        editor: &mut Editor,
        done: String,
        path: PathBuf,
        text: Option<String>,
        scripts: Vec<String>,
    ) {
        let workspace = &mut editor.workspace;
        workspace.drafts_are_saved(&scripts);
        workspace.reread_script();
        workspace.is_inventory_due = true;
        (workspace.saved, workspace.disk_text) = (workspace.undo.document().clone(), text.map(Into::into));
        (workspace.has_unsaved_files, workspace.trouble_on_disk) = (false, None);
        graph_changed(editor);
        tell_of_save(editor, done, scripts);
        super::remember(editor, path);
        self.go_on_after_save(editor);
    }

    pub(super) fn go_on_after_save(&mut self, editor: &mut Editor) {
        if let Some(next) = self.after_save.take() {
            self.perform(editor, next);
        }
    }

    pub(super) fn save_script(&mut self, editor: &mut Editor) -> Result<(), String> {
        let workspace = &mut editor.workspace;
        let Some((path, _)) =
            workspace.script.as_ref().filter(|(path, _)| workspace.drafts.contains_key(path))
        else {
            return Ok(());
        };
        let (path, scripts, mut files) = (path.clone(), vec![path.clone()], Save::default());
        workspace.folder.disk.iter().for_each(|folder| workspace.add_drafts(&scripts, folder, &mut files));
        if !self.commit(files, FileAction::SaveScript)? {
            return Ok(());
        }
        workspace.drafts_are_saved(&scripts);
        let done = match workspace.folder.disk {
            Some(_) if workspace.has_unsaved_work() => format!("Saved {path}, but not the other edits."),
            Some(_) => format!("Saved {path}."),
            None => format!("Changed {path}; save the graph to keep it."),
        };
        graph_changed(editor);
        tell_of_save(editor, done, scripts);
        Ok(())
    }

    pub(super) fn open_script_elsewhere(&mut self, editor: &mut Editor) -> Result<(), String> {
        let workspace = &editor.workspace;
        let Some((script, _)) = &workspace.script else { return Ok(()) };
        let Some(folder) = &workspace.folder.disk else {
            self.perform(editor, FileAction::SaveThen(Box::new(FileAction::OpenScriptElsewhere)));
            return Ok(());
        };
        // The desktop would run a file of some other kind, if a graph named one as its script.
        if !script.ends_with(".rhai") {
            return Err(format!("{script} is not a .rhai file. Open it from your editor."));
        }
        open::that_detached(folder.join(script)).map_err(|error| {
            format!(
                "No program could open {}: {error}.\n\nOpen it in any editor; each save takes effect here.",
                folder.join(script).display()
            )
        })
    }
}
