//! What the window remembers of each graph from one opening to the next. None of it is in the graph's file.

use std::collections::HashSet;

use arbitree_debugger::{Breakpoint, Series};
use arbitree_graph::Id;
use egui::Pos2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// The canvas's centre and zoom, unless it fits the graph by itself.
    pub(crate) camera: Option<(Pos2, f32)>,
    pub(crate) collapsed: HashSet<Id>,
    pub(crate) breakpoints: Vec<Breakpoint>,
    pub(crate) disabled_breakpoints: Vec<Breakpoint>,
    pub(crate) watches: Vec<String>,
    pub(crate) plotted: Vec<Series>,
}
