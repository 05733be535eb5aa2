//! What the model asks of the views and the platform. The window carries it out after each action.

use std::path::PathBuf;

use arbitree_debugger::Request;

use super::file_action::FileAction;
use super::folder_action::FolderAction;
use super::view_change::ViewChange;
use crate::state::sweep::SweepForm;

pub enum Effect {
    Run(Request),
    SaveRecording(PathBuf),
    File(FileAction),
    Folder(FolderAction),
    StartSweep(SweepForm),
    CancelSweep,
    ConfirmTuning(arbitree_sweep::Goal),
    SaveTickAsTest,
    InferInterface,
    /// Drops the sweep with its results.
    ForgetSweep,
    View(ViewChange),
}
