//! Which of the trees of XML is on show.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use arbitree_formats::xml::Tree;
use arbitree_graph::{Document, Id, Node};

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

    /// Whether the node uses a subtree that can hang from it. The tree on show cannot.
    pub fn can_expand(&self, node: &Node) -> bool {
        let shown = self.shown_top().or(self.document().root.as_ref());
        node.local_subtree_root().is_some_and(|top| shown.is_none_or(|shown| &**shown != top))
    }

    /// The top of the tree on show, or of the subtree that has been entered.
    pub(crate) fn shown_top(&self) -> Option<&Id> {
        self.shown_tree().map(|tree| &tree.top).or(self
            .focus
            .subtree_path
            .last()
            .map(|entered| &entered.root))
    }

    /// `document` with no trees but the one on show and these. Nodes that are in no tree are shown with each.
    fn with_trees<'a>(&self, document: &'a Document, tops: &HashSet<Id>) -> Cow<'a, Document> {
        let Some(shown) = self.shown_tree() else { return Cow::Borrowed(document) };
        let others = self.xml.trees.iter().filter(|tree| tree.top != shown.top && !tops.contains(&tree.top));
        let hidden: HashSet<Id> = others.flat_map(|tree| document.branch(&tree.top)).collect();
        let mut part = document.clone();
        part.nodes.retain(|id, _| !hidden.contains(id));
        part.root = Some(shown.top.clone());
        Cow::Owned(part)
    }

    /// What the positions of the cards on show are measured in. Each tree of XML has a canvas of its own.
    pub(crate) fn placed_part<'a>(&self, document: &'a Document) -> Cow<'a, Document> {
        self.with_trees(document, &HashSet::new())
    }

    /// What the canvas shows, and the tops of the trees in it that are only there for the `expanded` uses.
    pub(crate) fn shown_part(&self, expanded: &HashSet<Id>) -> (Cow<'_, Document>, HashSet<Id>) {
        let document = self.document();
        let called = expanded.iter().filter_map(|id| document.node(id)?.local_subtree_root());
        match self.shown_top() {
            Some(top) if self.shown_tree().is_some() => {
                let tops = HashSet::from_iter(called.filter(|it| *it != &**top).map(Id::from));
                (self.with_trees(document, &tops), tops)
            }
            Some(top) => {
                let [running, entered] = [
                    document.reach(document.roots().map(|id| &**id), |_| true),
                    document.reach([&**top], |_| true),
                ];
                let mut part = Document {
                    root: Some(top.clone()),
                    roles: Default::default(),
                    ..Document::clone(document)
                };
                part.nodes.retain(|id, _| entered.contains(id) || !running.contains(id));
                (Cow::Owned(part), HashSet::new())
            }
            None => (Cow::Borrowed(document), HashSet::new()),
        }
    }

    /// The name of the tree of XML that a node is in, or the root of its subtree.
    pub fn trees_of_nodes(&self) -> HashMap<Id, &str> {
        let document = self.document();
        let of_xml = self.xml.trees.iter().map(|tree| (&tree.top, &*tree.name));
        let of_graph = document.roots().chain(document.subtree_roots()).map(|top| (top, &**top));
        let trees: Vec<_> = if self.xml.trees.is_empty() { of_graph.collect() } else { of_xml.collect() };
        let nodes = |(top, name): (&Id, _)| {
            document.reach([&**top], |link| !link.instantiates()).into_iter().map(move |id| (id, name))
        };
        if trees.len() > 1 { trees.into_iter().flat_map(nodes).collect() } else { HashMap::new() }
    }
}
