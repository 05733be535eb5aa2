//! What can be asked of files.

use std::path::PathBuf;
use std::sync::Arc;

use arbitree_run::RunInputs;
use arbitree_samples::Sample;

use super::{Browser, PathPurpose};
use crate::state::UnsavedWork;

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
    /// Shows the built-in dialog again, with the entries of its folder.
    Browse(Box<Browser>),
    /// Takes the name in that dialog, which may be a folder's to enter, or a file's to warn of.
    Accept(Box<Browser>),
    Chosen(PathPurpose, PathBuf),
    Save,
    SaveScript,
    /// Does it again, now that the user has agreed to replace these files.
    Replace(Vec<PathBuf>, Box<FileAction>),
    RevertScript,
    CopyPicture,
    CompareWithCommit,
    OpenScriptElsewhere,
    /// Takes the graph's file as it is on disk, as a step that can be undone.
    Reload,
    /// Goes on with the edits, though files have changed on disk.
    KeepEdits,
    SaveThen(Box<FileAction>),
    DiscardThen(Box<FileAction>),
}
