//! A document together with the files that it refers to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::Text;

use crate::document::{Document, Id};
use crate::folder::Folder;
use crate::locate;
use crate::problem::Problem;
use crate::read::read;
use crate::text::{self, ReadError};

/// A graph's document, and the folder in which its scripts and subtrees are found.
#[derive(Clone, Debug)]
pub struct Project {
    /// The graph file's name within the folder.
    pub name: String,
    pub document: Arc<Document>,
    pub folder: Folder,
    /// The text that the document was read from, for the lines of problems.
    text: Option<Text>,
    pub(crate) unread: HashSet<Id>,
}

/// Why a graph file cannot be opened.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: ReadError },
    /// `rest` is what could be read. It may be checked, but saving it would lose something.
    #[error("{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Broken { problems: Vec<Problem>, rest: Option<Box<Project>> },
}

impl Project {
    pub fn new(name: impl Into<String>, document: impl Into<Arc<Document>>, folder: Folder) -> Self {
        Self { name: name.into(), document: document.into(), folder, text: None, unread: HashSet::new() }
    }

    /// Reads a graph file. Its scripts are read when it is prepared to run.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let broken = |problem| OpenError::Broken { problems: vec![problem], rest: None };
        let text = text::read(path).map_err(|cause| match cause {
            ReadError::TooLarge => {
                broken(Problem::error(&name, cause.to_string(), "move branches into subtree files"))
            }
            ReadError::Encoding { line } => broken(
                Problem::error(&name, "the file is not UTF-8 or UTF-16 text", "save it as UTF-8")
                    .at_line(line),
            ),
            cause => OpenError::Unreadable { path: path.into(), cause },
        })?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self::parse(&name, text.into(), Folder::on_disk(folder))
    }

    /// Opens the graph `name` of a folder.
    pub fn open_in(folder: Folder, name: &str) -> Result<Self, OpenError> {
        let text = folder.read(name).map_err(|cause| OpenError::Unreadable { path: name.into(), cause })?;
        Self::parse(name, text, folder)
    }

    /// Reads a graph from JSON text. Problems name the file `name`.
    pub fn parse(name: &str, text: Text, folder: Folder) -> Result<Self, OpenError> {
        let reading = read(name, &text);
        let project = reading.document.map(|document| Self {
            text: Some(text),
            unread: reading.unread,
            ..Self::new(name, document, folder)
        });
        match project {
            Some(project) if reading.problems.is_empty() => Ok(project),
            rest => Err(OpenError::Broken { problems: reading.problems, rest: rest.map(Box::new) }),
        }
    }

    /// Where the graph is on disk, if it is.
    pub fn path(&self) -> Option<PathBuf> {
        self.folder.disk.as_ref().map(|folder| folder.join(&self.name))
    }

    /// The text that the document was read from, if it was.
    pub fn text(&self) -> Option<&Text> {
        self.text.as_ref()
    }

    /// Says which text the document was read from, so that problems get their lines.
    pub fn with_text(self, text: Option<Text>) -> Self {
        Self { text, ..self }
    }

    /// Gives a line to those of `problems` that are in this file and have none.
    pub fn add_lines(&self, problems: &mut [Problem]) {
        if let Some(text) = &self.text {
            locate::add_lines(problems, &self.name, text);
        }
    }
}
