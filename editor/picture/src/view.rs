//! How a graph is shown. None of this is in its file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::Id;
use emath::Vec2;

use crate::layout::Shifts;

/// What is declared of a port or a parameter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortNote {
    /// "in", "out", "in/out", or nothing.
    pub direction: &'static str,
    pub unit: String,
}

/// By a script's path or an XML node's type, and then by name.
pub type PortNotes = HashMap<String, HashMap<String, PortNote>>;

/// The default shows every node, with the positions that the file gives.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub collapsed: HashSet<Id>,
    /// The uses of subtrees whose trees hang from them.
    pub expanded: HashSet<Id>,
    /// The tops of trees that show only under such a use.
    pub only_in_place: HashSet<Id>,
    /// Each parameter has a row, and code is whole.
    pub is_detailed: bool,
    pub ports: Arc<PortNotes>,
    /// The size of the canvas that the layout should suit.
    pub room: Option<Vec2>,
    /// They stand for the positions of the cards that hang from others, which hold only in the default view.
    pub shifts: Option<Shifts>,
}
