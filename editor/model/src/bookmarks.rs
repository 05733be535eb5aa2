//! What the window remembers of each graph from one opening to the next. None of it is in the graph's file.

use std::collections::HashSet;

use arbitree_debugger::{Breakpoint, Series};
use arbitree_graph::Id;
use egui::Pos2;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::effect::ViewChange;

const MOST_GRAPHS: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// The canvas's centre and zoom, unless it fits the graph by itself.
    camera: Option<(Pos2, f32)>,
    collapsed: HashSet<Id>,
    breakpoints: Vec<Breakpoint>,
    disabled_breakpoints: Vec<Breakpoint>,
    watches: Vec<String>,
    plotted: Vec<Series>,
}

impl Editor {
    pub fn set_bookmark(&mut self) {
        let Some(path) = self.workspace.path() else { return };
        let bookmark = Bookmark {
            camera: self.focus.camera.filter(|_| self.focus.subtree_path.is_empty()),
            collapsed: self.focus.collapsed.clone(),
            breakpoints: self.probes.breakpoints.clone(),
            disabled_breakpoints: self.probes.disabled_breakpoints.clone(),
            watches: self.probes.watches.clone(),
            plotted: self.probes.plotted.clone(),
        };
        self.bookmarks.retain(|(other, _)| *other != path);
        self.bookmarks.insert(0, (path, bookmark));
        self.bookmarks.truncate(MOST_GRAPHS);
    }

    pub fn return_to_bookmark(&mut self) {
        let path = self.workspace.path();
        let found = self.bookmarks.iter().find(|(other, _)| Some(other) == path.as_ref());
        let Some((_, mut bookmark)) = found.cloned() else { return };
        bookmark.collapsed.retain(|id| self.workspace.undo.document().node(id).is_some());
        (self.focus.collapsed, self.probes.watches, self.probes.plotted) =
            (bookmark.collapsed, bookmark.watches, bookmark.plotted);
        (self.probes.breakpoints, self.probes.disabled_breakpoints) =
            (bookmark.breakpoints, bookmark.disabled_breakpoints);
        self.send_breakpoints();
        self.send_watches_and_plots();
        if let Some((centre, zoom)) = bookmark.camera {
            self.change_view(ViewChange::Aim(centre, zoom));
        }
    }
}
