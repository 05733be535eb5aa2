//! The graph that is open, with its folder and its unsaved changes.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_graph::edit::UndoStack;
use arbitree_graph::saving::{Replaces, Save, save};
use arbitree_graph::{Document, Folder, Project};
use serde::{Deserialize, Serialize};

use super::inventory::Inventory;
use super::xml_files::XmlFiles;

/// A script that has been typed in and not saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The file as it was when the typing began.
    pub base: Text,
}

pub struct Workspace {
    pub name: String,
    pub folder: Folder,
    pub undo: UndoStack,
    pub inventory: Inventory,
    /// The script in the script panel: its path, and its text or why it has none.
    pub script: Option<(String, Result<Text, String>)>,
    pub drafts: BTreeMap<String, Draft>,
    /// What is wrong with the graph's file, if it has been broken or removed from outside.
    pub trouble_on_disk: Option<String>,
    /// The graph's file as it was last read or written.
    pub disk_text: Option<Text>,
    pub xml: Option<XmlFiles>,
    pub saved: Arc<Document>,
    /// Files that are only in memory have been changed.
    pub has_unsaved_files: bool,
    /// Counts changes of any kind.
    pub revision: u64,
    graph_differs: bool,
}

impl Default for Workspace {
    fn default() -> Self {
        Self::of(Project::new("untitled.json", Document::default(), Folder::default()))
    }
}

/// Whether a path stays within the folder that it starts from.
pub fn is_inside(path: &str) -> bool {
    !path.contains(['\\', ':'])
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

impl Workspace {
    pub fn of(project: Project) -> Self {
        Self {
            disk_text: project.text().cloned(),
            inventory: Inventory::of(&project.folder, &project.name, &Inventory::default()),
            undo: UndoStack::new(project.document.clone()),
            saved: project.document,
            name: project.name,
            folder: project.folder,
            script: None,
            drafts: BTreeMap::new(),
            trouble_on_disk: None,
            xml: None,
            has_unsaved_files: false,
            revision: 0,
            graph_differs: false,
        }
    }

    /// Shows a graph that another program runs, with the same script open.
    pub fn mirror(&mut self, project: Project) {
        *self = Self { script: self.script.take(), ..Self::of(project) };
        self.reread_script();
    }

    pub fn project(&self) -> Project {
        let as_saved = self.disk_text.clone().filter(|_| Arc::ptr_eq(self.undo.document(), &self.saved));
        Project::new(&self.name, self.undo.document().clone(), self.folder.clone()).with_text(as_saved)
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.folder.disk.as_ref().map(|folder| folder.join(&self.name))
    }

    pub fn note_change(&mut self) {
        self.revision += 1;
        self.graph_differs = *self.undo.document() != self.saved;
    }

    pub fn has_graph_edits(&self) -> bool {
        self.graph_differs
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.graph_differs || self.has_unsaved_files || !self.drafts.is_empty()
    }

    pub fn take_inventory(&mut self) {
        self.inventory = Inventory::of(&self.folder, &self.name, &self.inventory);
    }

    pub fn open_script(&mut self, path: &str) {
        self.script = Some((path.into(), self.folder.read(path).map_err(|cause| cause.to_string())));
    }

    pub fn reread_script(&mut self) {
        if let Some((path, _)) = self.script.take() {
            self.open_script(&path);
        }
    }

    pub fn type_script(&mut self, text: String) {
        let Some((path, saved)) = &self.script else { return };
        self.revision += 1;
        if saved.as_deref() == Ok(&text) {
            self.drafts.remove(path);
        } else {
            let base = saved.clone().unwrap_or_default();
            self.drafts.entry(path.clone()).or_insert(Draft { text: String::new(), base }).text = text;
        }
    }

    /// Adds the drafts of these scripts to `files`, for a graph in `folder`.
    pub fn add_drafts(&self, scripts: &[String], folder: &Path, files: &mut Save) {
        for (path, draft) in scripts.iter().filter_map(|path| self.drafts.get_key_value(path)) {
            files.write(&folder.join(path), draft.text.as_str(), Replaces::Text(draft.base.clone()));
        }
    }

    /// The drafts of these scripts have been written, or go to memory if the graph is not on disk.
    pub fn drafts_are_saved(&mut self, scripts: &[String]) {
        for (path, draft) in Vec::from_iter(scripts.iter().filter_map(|path| self.drafts.remove_entry(path)))
        {
            self.keep_in_memory(&path, &draft.text);
        }
        self.files_changed();
    }

    fn keep_in_memory(&mut self, path: &str, text: &str) {
        if self.folder.disk.is_none() {
            self.folder.memory.insert(path.into(), text.into());
            self.has_unsaved_files = true;
        }
    }

    fn files_changed(&mut self) {
        self.revision += 1;
        self.reread_script();
        self.take_inventory();
    }

    /// A path for a new script, named after a node.
    pub fn free_script_path(&self, id: &str) -> String {
        let stem: String = id
            .chars()
            .take(80)
            .map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' })
            .collect();
        let is_taken = |path: &String| {
            self.folder.memory.contains_key(path)
                || self.folder.disk.as_ref().is_some_and(|disk| disk.join(path).symlink_metadata().is_ok())
        };
        std::iter::once(format!("{stem}.rhai"))
            .chain((2..).map(|number| format!("{stem}_{number}.rhai")))
            .find(|path| !is_taken(path))
            .unwrap_or_default()
    }

    /// Makes a new file beside the graph: on the disk if the graph is there, and else in memory.
    pub fn write_file(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.replace_file(path, text, Replaces::Nothing)
    }

    pub fn replace_file(&mut self, path: &str, text: &str, replaces: Replaces) -> Result<(), String> {
        if let Some(disk) = &self.folder.disk {
            save(&disk.join(path), text, replaces).map_err(|error| format!("Nothing was saved: {error}."))?;
        }
        self.keep_in_memory(path, text);
        self.files_changed();
        Ok(())
    }
}
