//! Work that a window had not saved when it was stopped.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use arbitree_agent::Text;
use serde::{Deserialize, Serialize};

use super::workspace::Draft;
use super::xml_files::XmlFiles;

#[derive(Serialize, Deserialize)]
pub(crate) struct RecoveryCopy {
    pub(crate) name: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) graph: Text,
    /// The graph's file when the copy was made, so that a later change of it is noticed.
    pub(crate) disk_text: Option<Text>,
    #[serde(default)]
    pub(crate) xml: Option<XmlFiles>,
    pub(crate) files: BTreeMap<String, Text>,
    pub(crate) drafts: BTreeMap<String, Draft>,
}

pub(crate) struct UnsavedWork {
    pub(crate) copy: RecoveryCopy,
    pub(crate) file: PathBuf,
    pub(crate) _lock: File,
}

impl UnsavedWork {
    pub(crate) fn title(&self) -> String {
        self.copy.folder.as_ref().map_or_else(
            || self.copy.name.clone(),
            |folder| folder.join(&self.copy.name).display().to_string(),
        )
    }
}
