//! Setting the bookmark of a graph, and returning to it.

use crate::Editor;
use crate::requests::ViewChange;
use crate::state::Bookmark;

const MOST_GRAPHS: usize = 100;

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
        self.focus.collapsed = bookmark.collapsed;
        self.probes.watches = bookmark.watches;
        self.probes.plotted = bookmark.plotted;
        (self.probes.breakpoints, self.probes.disabled_breakpoints) =
            (bookmark.breakpoints, bookmark.disabled_breakpoints);
        self.send_breakpoints();
        self.send_watches_and_plots();
        if let Some((centre, zoom)) = bookmark.camera {
            self.change_view(ViewChange::Aim(centre, zoom));
        }
    }
}
