//! Questions and messages that need an answer before work goes on.

use std::sync::Arc;

use arbitree_graph::saving::Conflict;

use super::{Browser, FileAction};
use crate::state::UnsavedWork;

pub enum Dialog {
    StartPage,
    Browser(Browser),
    Trust(arbitree_run::process::Program),
    /// With the address and the baud rate as they are typed.
    Device(String, u32),
    /// With the address as it is typed.
    Robot(String),
    /// The action would lose unsaved work.
    Unsaved(FileAction),
    /// Files have changed on disk, and so has the graph here. `both` has those of them with edits here.
    Conflict {
        changed: Vec<String>,
        both: Vec<String>,
    },
    /// The action would replace these files, whose content would be lost.
    Overwrite(Vec<Conflict>, FileAction),
    UnsavedWork(Vec<Arc<UnsavedWork>>),
    Error(String),
    Note(String),
    /// A title, and lines that may be long.
    Report(String, String),
}
