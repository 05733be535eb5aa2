//! Edits that read or write the files beside the graph, and so are the platform's to carry out.

use arbitree_graph::edit::KeyRename;
use arbitree_graph::{Id, Kind};
use egui::Pos2;

use super::{Copied, Join};
use crate::state::Template;

pub enum FolderAction {
    /// Gives a leaf a new script from the template of its type.
    NewScript(Id),
    NewWorldScript,
    /// Makes the file that an `import` names, and opens it.
    NewModule(String),
    /// Adds a node that uses the script with this path, to the selected node if it fits there.
    AddScript(String),
    AddWithNewScript {
        template: Box<Template>,
        at: Option<Pos2>,
        join: Join,
    },
    /// If nobody has typed in this new script, it becomes the template of another type.
    ChangeTemplate(String, Kind),
    /// In the graph, and in its scripts, subtree files and tests.
    RenameKey(KeyRename),
    /// For Undo and Redo, which have renamed it in the graph.
    RenameKeyInFiles(KeyRename),
    Copy(Box<Copied>),
    Paste(String),
    /// Adds the counterexample of this claim to the graph's tests.
    SaveCounterexample(String),
}
