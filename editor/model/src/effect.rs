//! What the model asks of the views and the platform. The window carries it out after each action.

use std::path::PathBuf;

use arbitree_debugger::Request;
use arbitree_graph::Id;
use egui::Pos2;

use super::action::Purpose;
use super::file_action::FileAction;
use super::pane::{Layout, Pane};
use super::sweep::SweepForm;

pub enum Effect {
    Run(Request),
    SaveRecording(PathBuf),
    File(FileAction),
    StartSweep(SweepForm),
    CancelSweep,
    ConfirmTuning(arbitree_sweep::Goal),
    SaveTickAsTest,
    InferInterface,
    /// Drops the sweep with its results.
    ForgetSweep,
    View(ViewChange),
}

pub enum ViewChange {
    Show(Pane),
    /// Fits the whole graph on the canvas.
    Fit,
    /// Stops the canvas from fitting itself to the graph.
    HoldStill,
    Reveal(Id),
    GoToLine(Option<usize>),
    FindInScript,
    ToggleWideScript,
    UseLayout(Layout),
    /// Sets the centre and the zoom of the canvas.
    Aim(Pos2, f32),
    OpenPicker(Purpose),
    /// Another graph is open, so the panels start anew.
    ResetForNewGraph,
    ResetLayout,
    ToggleTheme,
    CopyText(String),
    RequestPaste,
}
