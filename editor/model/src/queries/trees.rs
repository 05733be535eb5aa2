//! Which of the trees of XML is on show.

use std::collections::HashSet;

use arbitree_formats::xml::Tree;
use arbitree_graph::{Document, Id};

use crate::Editor;

impl Editor {
    /// Whether XML is open as a document. An imported graph is not.
    pub fn edits_xml(&self) -> bool {
        self.workspace.xml.is_some()
    }

    pub(crate) fn shows_one_tree(&self) -> bool {
        self.edits_xml() || self.state.capabilities.has_transitions
    }

    /// The one tree on the canvas, when XML is open or watched.
    pub fn shown_tree(&self) -> Option<&Tree> {
        let (trees, entered) = (&self.xml.trees, self.focus.subtree_path.last().map(|entered| &entered.root));
        let with_top = |top: Option<&Id>| trees.iter().find(|tree| Some(&tree.top) == top);
        let chosen = self.xml.chosen_tree.and_then(|index| trees.get(index));
        with_top(entered)
            .or(chosen)
            .or(with_top(self.document().root.as_ref()))
            .or(trees.first())
            .filter(|_| self.shows_one_tree())
    }

    pub(crate) fn is_format_3(&self) -> bool {
        self.shown_tree().or(self.xml.trees.first()).is_some_and(|tree| tree.is_format_3)
    }

    /// The graph with no tree but the one on show. Nodes that are in no tree are shown with each.
    pub(crate) fn shown_part(&self) -> Option<Document> {
        let (shown, document) = (self.shown_tree()?, self.document());
        let hidden: HashSet<Id> = self
            .xml
            .trees
            .iter()
            .filter(|tree| tree.top != shown.top)
            .flat_map(|tree| document.branch(&tree.top))
            .collect();
        let mut part = Document::clone(document);
        part.nodes.retain(|id, _| !hidden.contains(id));
        part.root = Some(shown.top.clone());
        Some(part)
    }
}
