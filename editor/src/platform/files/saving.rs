//! Writing the graph and its scripts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arbitree_agent::Text;
use arbitree_graph::internal::text;
use arbitree_graph::{Folder, Json, Logic};

use super::Files;
use crate::model::dialog::Dialog;
use crate::model::editing::graph_changed;
use crate::model::editor::Editor;
use crate::model::file_action::{FileAction, PathPurpose};
use crate::model::templates::is_template;
use crate::model::tests;
use crate::model::workspace::{is_inside, write_with_folders};

impl Files {
    pub(super) fn save(&mut self, editor: &mut Editor, overwrite: bool) -> Result<(), String> {
        let workspace = &editor.workspace;
        let Some(path) = workspace.path() else {
            self.ask_for_path(editor, PathPurpose::SaveAs);
            return Ok(());
        };
        let scripts = Vec::from_iter(workspace.drafts.keys().cloned());
        let mut changed = workspace.scripts_changed_on_disk(&scripts);
        let edited_xml = workspace.xml.as_ref().map(|_| super::xml::edited(workspace)).transpose()?;
        match &edited_xml {
            Some(edited) => changed.extend(
                super::xml::changed_on_disk(workspace).into_iter().filter(|file| edited.contains_key(file)),
            ),
            None => changed.extend(
                workspace
                    .has_changed_on_disk(&workspace.name, workspace.disk_text.as_deref())
                    .then(|| workspace.name.clone()),
            ),
        }
        if !overwrite && !changed.is_empty() {
            self.dialogs.push(Dialog::Overwrite(changed, FileAction::Overwrite));
            return Ok(());
        }
        editor.workspace.write_drafts(&scripts)?;
        if let Some(edited) = edited_xml {
            let written = super::xml::write(&mut editor.workspace, edited)?;
            let done = if written.is_empty() {
                "The files are up to date.".into()
            } else {
                format!("Saved {}.", written.join(", "))
            };
            self.saved(editor, path, None, done, scripts);
            return Ok(());
        }
        let (text, done) = (editor.workspace.undo.document().to_text(), format!("Saved {}.", path.display()));
        write_with_folders(&path, &text)?;
        self.saved(editor, path, Some(text), done, scripts);
        Ok(())
    }

    fn saved(
        &mut self,
        editor: &mut Editor,
        path: PathBuf,
        text: Option<String>,
        done: String,
        scripts: Vec<String>,
    ) {
        let workspace = &mut editor.workspace;
        (workspace.saved, workspace.disk_text) = (workspace.undo.document().clone(), text.map(Into::into));
        (workspace.has_unsaved_files, workspace.trouble_on_disk) = (false, None);
        graph_changed(editor);
        editor.tell_of_save(done, scripts);
        super::remember(editor, path);
        if let Some(next) = self.after_save.take() {
            self.perform(editor, next);
        }
    }

    /// Takes the graph's files and tests along. Those of a sample get a folder of their own.
    pub(super) fn save_as(&mut self, editor: &mut Editor, chosen: &Path) -> Result<(), String> {
        let mut path = std::path::absolute(chosen).map_err(|error| error.to_string())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut files = files_to_take_along(editor);
        let [old_end, new_end] =
            [&editor.workspace.name, &name].map(|name| Json::from(&**name).to_string().split_off(1));
        let tests = tests::files_of(&editor.workspace.folder, &editor.workspace.name);
        files.extend(
            tests.into_iter().map(|(path, text)| (path, text.replacen(&old_end, &new_end, 1).into())),
        );
        let is_crowded = path
            .parent()
            .and_then(|folder| folder.read_dir().ok())
            .is_some_and(|mut entries| entries.next().is_some());
        if editor.workspace.folder.disk.is_none() && !files.is_empty() && is_crowded && !path.exists() {
            path = path.with_extension("").join(&name);
            if path.exists() {
                return Err(format!("{} already exists. Choose another name.", path.display()));
            }
        }
        let folder = path.parent().unwrap_or(Path::new(".")).to_owned();
        let mut left_behind = Vec::new();
        if editor
            .workspace
            .folder
            .disk
            .as_ref()
            .and_then(|old| old.canonicalize().ok())
            .is_none_or(|old| folder.canonicalize().ok() != Some(old))
        {
            let (inside, outside): (Vec<_>, Vec<_>) = files.iter().partition(|(file, _)| is_inside(file));
            let is_in_the_way = |(file, text): &&(&String, &Text)| {
                folder.join(file).symlink_metadata().is_ok()
                    && text::read(&folder.join(file)).as_deref() != Ok(&***text)
            };
            if let Some((file, _)) = inside.iter().find(is_in_the_way) {
                return Err(format!(
                    "{} already has another {file}, which the graph's would replace. Nothing was saved; choose another folder.",
                    folder.display()
                ));
            }
            inside.into_iter().try_for_each(|(file, text)| write_with_folders(&folder.join(file), text))?;
            left_behind.extend(
                outside.into_iter().map(|(file, _)| file.as_str()).filter(|file| !folder.join(file).exists()),
            );
        }
        let text = editor.workspace.undo.document().to_text();
        write_with_folders(&path, &text)?;
        if !left_behind.is_empty() {
            let note = format!(
                "The graph is saved, but these files are outside its folder and were not copied. Correct their paths:\n\n{}",
                left_behind.join("\n")
            );
            self.dialogs.push(Dialog::Note(note));
        }
        let workspace = &mut editor.workspace;
        (workspace.name, workspace.folder, workspace.xml) = (name, Folder::on_disk(folder), None);
        workspace.take_inventory();
        self.watch.renew();
        let scripts = Vec::from_iter(workspace.drafts.keys().cloned());
        let changed = workspace.scripts_changed_on_disk(&scripts);
        let scripts = Vec::from_iter(scripts.into_iter().filter(|script| !changed.contains(script)));
        workspace.write_drafts(&scripts)?;
        if !changed.is_empty() {
            self.dialogs.push(Dialog::Overwrite(changed, FileAction::Overwrite));
        }
        let done = format!("Saved {}.", path.display());
        self.saved(editor, path, Some(text), done, scripts);
        Ok(())
    }

    pub(super) fn save_script(&mut self, editor: &mut Editor, overwrite: bool) -> Result<(), String> {
        let workspace = &mut editor.workspace;
        let Some((path, _)) =
            workspace.script.as_ref().filter(|(path, _)| workspace.drafts.contains_key(path))
        else {
            return Ok(());
        };
        let (path, scripts) = (path.clone(), vec![path.clone()]);
        if !overwrite && !workspace.scripts_changed_on_disk(&scripts).is_empty() {
            self.dialogs.push(Dialog::Overwrite(scripts, FileAction::OverwriteScript));
            return Ok(());
        }
        workspace.write_drafts(&scripts)?;
        let done = match workspace.folder.disk {
            Some(_) if workspace.has_unsaved_work() => format!("Saved {path}, but not the other edits."),
            Some(_) => format!("Saved {path}."),
            None => format!("Changed {path}; save the graph to keep it."),
        };
        graph_changed(editor);
        editor.tell_of_save(done, scripts);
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
        opener::open(folder.join(script)).map_err(|error| {
            format!(
                "No program could open {}: {error}.\n\nOpen it in any editor; each save takes effect here.",
                folder.join(script).display()
            )
        })
    }
}

fn files_to_take_along(editor: &Editor) -> BTreeMap<String, Text> {
    let workspace = &editor.workspace;
    let scripts = workspace
        .undo
        .document()
        .nodes
        .values()
        .filter_map(|node| if let Logic::Script(path) = &node.logic { Some(path) } else { None });
    let paths = editor
        .state
        .paths
        .iter()
        .chain(workspace.folder.memory.iter().filter(|(_, text)| !is_template(text)).map(|(path, _)| path))
        .chain(scripts)
        .filter(|path| **path != workspace.name);
    paths
        .filter_map(|path| {
            Some((arbitree_agent::internal::script::join_path("", path), workspace.folder.read(path).ok()?))
        })
        .collect()
}
