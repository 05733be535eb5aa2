//! Asking for a path, and the state of the built-in file dialog.

use std::path::PathBuf;
use std::sync::Arc;

use super::ExportFormat;

#[derive(Clone)]
pub struct Browser {
    pub purpose: PathPurpose,
    /// Whether it has a button for the desktop's own dialog.
    pub offers_desktop: bool,
    pub folder: PathBuf,
    pub name: String,
    /// Whether each is a file, and its name.
    pub entries: Result<Arc<[(bool, String)]>, String>,
    /// The file that the user has been warned of.
    pub to_replace: Option<PathBuf>,
    pub wants_focus: bool,
}

impl Browser {
    /// The path that the name stands for.
    pub fn typed(&self) -> PathBuf {
        match self.name.trim().strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(self.name.trim()),
        }
    }

    /// Whether the user has been told that this very file would be replaced.
    pub fn has_warned(&self) -> bool {
        self.to_replace == Some(self.purpose.complete(self.typed()))
    }
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPurpose {
    Open,
    OpenFolder,
    Import,
    Models,
    GraphOfTest,
    Compare,
    SaveAs,
    SaveRecording,
    SaveLog,
    Export(ExportFormat),
}

impl PathPurpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a graph, a tree, a recording or a log",
            Self::OpenFolder => "Open all trees in a folder",
            Self::Import => "Make a graph of a tree",
            Self::Models => "Load node models",
            Self::GraphOfTest => "Choose the graph's file, to whose tests this tick is added",
            Self::Compare => "Choose another version of this graph",
            Self::SaveAs => "Save the graph",
            Self::SaveRecording => "Save the run as a recording",
            Self::SaveLog => "Save the transitions as a log",
            Self::Export(target) if target.extensions().is_empty() => "Name the folder to export to",
            Self::Export(_) => "Export the graph",
        }
    }

    pub fn reads(self) -> bool {
        matches!(
            self,
            Self::Open | Self::OpenFolder | Self::Import | Self::Models | Self::GraphOfTest | Self::Compare
        )
    }

    /// The first is added to a name without one.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["json", "rec", "xml", "btproj", "tree", "btlog", "db3", "btdb"],
            Self::OpenFolder => &[],
            Self::Import => &["xml", "btproj", "tree"],
            Self::Models => &["xml", "btproj"],
            Self::GraphOfTest => &["json"],
            Self::Compare => &["json", "xml", "btproj"],
            Self::SaveAs => &["json", "xml"],
            Self::SaveRecording => &["rec"],
            Self::SaveLog => &["btlog"],
            Self::Export(target) => target.extensions(),
        }
    }

    pub fn complete(self, path: PathBuf) -> PathBuf {
        match self.extensions().first() {
            // Only its extension makes a log open as one.
            Some(extension) if self == Self::SaveLog && !arbitree_monitor::is_log(&path) => {
                path.with_added_extension(extension)
            }
            Some(extension) if !self.reads() && path.extension().is_none() => path.with_extension(extension),
            _ => path,
        }
    }
}
