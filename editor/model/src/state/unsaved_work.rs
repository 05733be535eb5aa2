//! Work that a window had not saved when it was stopped.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use arbitree_agent::Text;
use serde::{Deserialize, Serialize};

use super::{Draft, XmlFiles};

#[derive(Serialize, Deserialize)]
pub struct RecoveryCopy {
    pub name: String,
    pub folder: Option<PathBuf>,
    pub graph: Text,
    /// The graph's file when the copy was made, so that a later change of it is noticed.
    pub disk_text: Option<Text>,
    #[serde(default)]
    pub xml: Option<XmlFiles>,
    pub files: BTreeMap<String, Text>,
    pub drafts: BTreeMap<String, Draft>,
}

pub struct UnsavedWork {
    pub copy: RecoveryCopy,
    pub file: PathBuf,
    pub _lock: File,
}

impl UnsavedWork {
    pub fn title(&self) -> String {
        self.copy.folder.as_ref().map_or_else(
            || self.copy.name.clone(),
            |folder| folder.join(&self.copy.name).display().to_string(),
        )
    }
}
