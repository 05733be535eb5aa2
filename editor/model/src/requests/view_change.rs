//! What the model asks of the views.

use arbitree_graph::edit::Socket;
use arbitree_graph::{Id, Kind};
use egui::Pos2;

use super::{Layout, Pane};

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

/// What the picker is opened for.
pub enum Purpose {
    Add {
        at: Option<Pos2>,
        join: Join,
    },
    Commands,
    Search,
    Keys,
    Wrap(Vec<Id>),
    ChangeKind(Id),
    Rename(Id),
    /// Asks for the title of the frame to put these in.
    Frame(Vec<Id>),
    RenameFrame(String),
}

/// How a new node is wired in.
#[derive(Clone, Debug, PartialEq)]
pub enum Join {
    Loose,
    To(Socket),
    /// As the parent of this node, between it and its present one.
    Above(Id),
}

impl Join {
    pub fn accepts(&self, kind: Kind) -> bool {
        match self {
            Self::Loose => true,
            Self::To(socket) => socket.port.accepts(kind),
            Self::Above(_) => kind.takes_children(),
        }
    }
}
