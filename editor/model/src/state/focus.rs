//! What the user is looking at, and has asked the run to watch. Each part resets as a whole.

use std::collections::HashSet;

use arbitree_debugger::{Breakpoint, Series};
use arbitree_graph::{Id, Logic};
use egui::Pos2;
use indexmap::IndexSet;

/// A subtree that has been entered.
#[derive(Clone, Debug, PartialEq)]
pub struct EnteredSubtree {
    /// The key of the subtree node: `outer/use`.
    pub key: String,
    /// The file of its root, unless that is the main one.
    pub file: Option<String>,
    pub root: Id,
}

/// Which part of the graph the user is looking at.
#[derive(Default)]
pub struct CanvasFocus {
    pub selection: IndexSet<Id>,
    pub subtree_path: Vec<EnteredSubtree>,
    pub collapsed: HashSet<Id>,
    /// The uses of subtrees that the user has expanded in place.
    pub expanded: HashSet<Id>,
    /// Nodes that the user has asked to see, which are not folded away to make the graph fit.
    pub kept_open: HashSet<Id>,
    /// The key whose readers and writers are marked.
    pub key: Option<String>,
    /// The canvas's centre and zoom, if the user has set them.
    pub camera: Option<(Pos2, f32)>,
    /// The selected node's logic, as the script panel has last followed it.
    pub(crate) followed: Option<Logic>,
    /// The node whose lines the run was last asked for.
    pub(crate) traced_node: Option<Id>,
}

/// A place inside the tick on show.
#[derive(Default)]
pub struct TickCursor {
    /// How many entries of the tick's trace are shown, unless all are.
    pub step: Option<usize>,
    pub call: Option<CallCursor>,
}

/// What the user has asked the run to stop at, or to report.
#[derive(Clone, Default)]
pub struct Probes {
    pub breakpoints: Vec<Breakpoint>,
    /// Those of the breakpoints that the run is not told of.
    pub disabled_breakpoints: Vec<Breakpoint>,
    pub watches: Vec<String>,
    pub plotted: Vec<Series>,
}

/// A call that the user has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallCursor {
    /// Its index among the calls of the tick.
    pub index: usize,
    /// The step within it, unless the whole call is shown.
    pub step: Option<usize>,
}
