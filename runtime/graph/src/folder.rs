//! The files around a graph: on disk, in memory, or both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use arbitree_agent::script::{ScriptFiles, join_path};
use arbitree_agent::{LeafError, Text};

use crate::text::{self, ReadError};

/// Where a graph's scripts and subtree files are found. Paths are relative to the graph's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folder {
    /// `None` for a built-in sample, a recording, or a graph that was never saved.
    pub disk: Option<PathBuf>,
    /// A file in memory hides one of the same path on disk.
    pub memory: BTreeMap<String, Text>,
}

impl Folder {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { disk: Some(path.into()), memory: BTreeMap::new() }
    }

    /// Files by their path and text.
    pub fn in_memory<P: Into<String>, T: Into<Text>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        Self {
            disk: None,
            memory: files.into_iter().map(|(path, text)| (path.into(), text.into())).collect(),
        }
    }

    pub fn read(&self, path: &str) -> Result<Text, ReadError> {
        let path = join_path("", path);
        match (self.memory.get(&path), &self.disk) {
            (Some(text), _) => Ok(text.clone()),
            (None, Some(disk)) => text::read(&disk.join(path)).map(Text::from),
            (None, None) => Err(ReadError::Missing),
        }
    }

    /// The files with this extension in the folder and a few levels below, sorted.
    pub fn list(&self, extension: &str) -> Vec<String> {
        const DEEPEST: usize = 3;
        // A graph may be saved in a home folder, which must not be searched to its end.
        const MOST_ENTRIES: usize = 5_000;
        let mut found: BTreeSet<String> = self.memory.keys().cloned().collect();
        let mut waiting =
            std::collections::VecDeque::from_iter(self.disk.clone().map(|disk| (disk, String::new(), 0)));
        let mut seen = 0;
        while let Some((folder, prefix, depth)) = waiting.pop_front() {
            for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES - seen) {
                seen += 1;
                let name = entry.file_name().to_string_lossy().into_owned();
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    found.insert(format!("{prefix}{name}"));
                } else if depth < DEEPEST && !name.starts_with('.') && name != "target" {
                    waiting.push_back((entry.path(), format!("{prefix}{name}/"), depth + 1));
                }
            }
        }
        found
            .into_iter()
            .filter(|path| Path::new(path).extension().is_some_and(|found| found == extension))
            .collect()
    }
}

/// Reads each file of a folder once, and remembers what it read: all that a run depends on.
#[derive(Debug)]
pub struct Reader<'a> {
    folder: &'a Folder,
    pub files: BTreeMap<String, Text>,
    /// Paths that were asked for in vain.
    pub missed: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, files: BTreeMap::new(), missed: BTreeSet::new() }
    }

    pub fn read(&mut self, path: &str) -> Result<Text, ReadError> {
        let path = join_path("", path);
        if let Some(text) = self.files.get(&path) {
            return Ok(text.clone());
        }
        let text = self.folder.read(&path);
        match &text {
            Ok(text) => drop(self.files.insert(path, text.clone())),
            Err(_) => drop(self.missed.insert(path)),
        }
        text
    }

    pub(crate) fn folder(&self) -> &'a Folder {
        self.folder
    }

    /// Whether a path that was read leads out of the graph's folder, by its own form or through a link.
    pub fn is_outside(&self, path: &str) -> bool {
        let is_below = |path: &Path| path.is_relative() && !path.starts_with("..");
        let is_on_disk = self.folder.disk.as_ref().is_some_and(|disk| disk.join(path).exists())
            && !self.folder.memory.contains_key(path);
        if is_on_disk { self.escapes(path, "") } else { !is_below(Path::new(path)) }
    }

    /// Whether a link on the way to `path` leads out of `folder`.
    fn escapes(&self, path: &str, folder: &str) -> bool {
        let real = |path: &str| self.folder.disk.as_ref()?.join(path).canonicalize().ok();
        real(path).zip(real(folder)).is_some_and(|(path, folder)| !path.starts_with(folder))
    }
}

impl ScriptFiles for Reader<'_> {
    fn read_script(&mut self, path: &str) -> Result<Text, LeafError> {
        self.read(path).map_err(LeafError::new)
    }

    fn read_import(&mut self, path: &str, folder: &str) -> Result<Text, LeafError> {
        let inside = Path::new(path)
            .strip_prefix(folder)
            .is_ok_and(|rest| rest.is_relative() && !rest.starts_with(".."));
        if !inside || self.escapes(path, folder) {
            return Err("imports must be in the graph's folder or below".into());
        }
        self.read_script(path)
    }
}
