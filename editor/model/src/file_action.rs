//! What can be asked of files.

use std::path::PathBuf;
use std::sync::Arc;

use arbitree_run::RunInputs;
use arbitree_samples::Sample;

use super::unsaved_work::UnsavedWork;
use crate::export_format::ExportFormat;

#[derive(Clone)]
pub enum FileAction {
    ShowStartPage,
    New,
    Open(PathBuf),
    /// Makes a new graph of another tool's file.
    Import(PathBuf),
    OpenSample(&'static Sample),
    /// With an address and a token.
    Attach(String, Option<String>),
    AskForDevice,
    AskForRobot,
    AskForTrust,
    /// Lets the world's program start, now and later.
    Trust(arbitree_run::process::Program),
    AttachToDevice(arbitree_device::Port),
    /// With the file to record to, and whether that may replace any other.
    AttachToRobot(arbitree_monitor::RobotAddress, Option<(PathBuf, bool)>),
    Recover(Arc<UnsavedWork>),
    /// A run of a sweep, at a tick.
    OpenRun(Box<RunInputs>, u64),
    Quit,
    DiscardUnsaved(Arc<UnsavedWork>),
    /// A dialog was closed without an answer.
    Cancel,
    /// Asks with the desktop's dialog, in place of the built-in one.
    AskDesktop(PathPurpose),
    /// Asks for a path, which comes back in `Chosen`.
    Ask(PathPurpose),
    Chosen(PathPurpose, PathBuf),
    Save,
    SaveScript,
    /// Does it again, now that the user has agreed to replace these files.
    Replace(Vec<PathBuf>, Box<FileAction>),
    /// Exports although arguments of leaves change their meaning.
    ForceExport(ExportFormat, PathBuf),
    RevertScript,
    CopyPicture,
    OpenScriptElsewhere,
    /// Takes the graph's file as it is on disk, as a step that can be undone.
    Reload,
    /// Goes on with the edits, though files have changed on disk.
    KeepEdits,
    SaveThen(Box<FileAction>),
    DiscardThen(Box<FileAction>),
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPurpose {
    Open,
    OpenFolder,
    Import,
    Models,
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
            Self::SaveAs => "Save the graph",
            Self::SaveRecording => "Save the run as a recording",
            Self::SaveLog => "Save the transitions as a log",
            Self::Export(target) if target.extensions().is_empty() => "Name the folder to export to",
            Self::Export(_) => "Export the graph",
        }
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Open | Self::OpenFolder | Self::Import | Self::Models)
    }

    /// The first is added to a name without one.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["json", "rec", "xml", "btproj", "tree", "btlog", "db3", "btdb"],
            Self::OpenFolder => &[],
            Self::Import => &["xml", "btproj", "tree"],
            Self::Models => &["xml", "btproj"],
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
