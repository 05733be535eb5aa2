//! What the model asks of the views and the platform. The window carries it out after each action.

use std::path::PathBuf;

use arbitree_debugger::Request;

use super::{FileAction, FolderAction, ViewChange};
use crate::state::SweepForm;

pub enum Effect {
    Run(Request),
    SaveRecording(PathBuf),
    File(FileAction),
    Folder(FolderAction),
    StartSweep(SweepForm),
    CancelSweep,
    /// Tries the best parameters of the sweep on fresh seeds.
    ConfirmTuning(arbitree_sweep::Goal),
    /// For a host's tick, with the path of its graph on this machine.
    SaveTickAsTest(Option<PathBuf>),
    InferInterface,
    MeasureProfile,
    /// Drops the sweep with its results.
    ForgetSweep,
    View(ViewChange),
}
