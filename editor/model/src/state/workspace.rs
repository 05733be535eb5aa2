//! The graph that is open, with its folder and its unsaved changes.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_graph::edit::{KeyRename, UndoStack};
use arbitree_graph::saving::{Replaces, Save};
use arbitree_graph::{Document, Folder, Project};
use serde::{Deserialize, Serialize};

use super::{Inventory, XmlFiles};

/// A script that has been typed in and not saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The file as it was when the typing began.
    pub base: Text,
    /// What runs in place of the file, as it belongs to an edit of the graph.
    #[serde(default)]
    pub in_effect: Option<Text>,
}

pub struct Workspace {
    pub name: String,
    pub folder: Folder,
    pub undo: UndoStack,
    pub inventory: Inventory,
    /// The script in the script panel: its path, and its text or why it has none.
    pub script: Option<(String, Result<Text, String>)>,
    /// The platform is to read this script for the panel, before the next frame.
    pub script_to_read: Option<String>,
    /// The platform is to take the inventory again, before the next frame.
    pub is_inventory_due: bool,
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
    /// Each with the graph before and after it, so that Undo can take it back in the other files too.
    pub key_renames: Vec<([Arc<Document>; 2], KeyRename)>,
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
            inventory: Inventory::default(),
            is_inventory_due: true,
            script_to_read: None,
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
            key_renames: Vec::new(),
        }
    }

    /// Shows a graph that another program runs, with the same script open.
    pub fn mirror(&mut self, project: Project) {
        *self = Self {
            script: self.script.take(),
            script_to_read: self.script_to_read.take(),
            ..Self::of(project)
        };
        self.reread_script();
    }

    pub fn project(&self) -> Project {
        let as_saved = self.disk_text.clone().filter(|_| Arc::ptr_eq(self.undo.document(), &self.saved));
        Project::new(&self.name, self.undo.document().clone(), self.folder_in_effect()).with_text(as_saved)
    }

    pub fn folder_in_effect(&self) -> Folder {
        let mut folder = self.folder.clone();
        folder.memory.extend(
            self.drafts.iter().filter_map(|(path, draft)| Some((path.clone(), draft.in_effect.clone()?))),
        );
        folder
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

    pub fn open_script(&mut self, path: &str) {
        self.script_to_read = Some(path.into());
    }

    pub fn close_script(&mut self) {
        self.script = None;
        self.script_to_read = None;
    }

    pub fn reread_script(&mut self) {
        if self.script_to_read.is_none() {
            self.script_to_read = self.script.as_ref().map(|(path, _)| path.clone());
        }
    }

    pub fn type_script(&mut self, text: String) {
        let Some((path, saved)) = &self.script else { return };
        self.revision += 1;
        if saved.as_deref() == Ok(&text) {
            self.drafts.remove(path);
        } else {
            let base = saved.clone().unwrap_or_default();
            self.drafts
                .entry(path.clone())
                .or_insert(Draft { text: String::new(), base, in_effect: None })
                .text = text;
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
            self.note_written(&path, &draft.text);
        }
    }

    /// A file beside the graph now has this text. It is kept in memory if the graph is not on disk.
    pub fn note_written(&mut self, path: &str, text: &str) {
        if self.folder.disk.is_none() {
            self.folder.memory.insert(path.into(), text.into());
            self.has_unsaved_files = true;
        }
        self.revision += 1;
        self.reread_script();
        self.is_inventory_due = true;
    }
}
