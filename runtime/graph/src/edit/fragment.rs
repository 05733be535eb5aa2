//! Copying nodes out of a document, and into one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::stem;
use crate::document::{Document, Id, Link, Node, Position};

impl Document {
    /// These nodes as a document of their own. Links to helpers and subtree roots outside are kept.
    pub fn fragment(&self, ids: &HashSet<Id>) -> Self {
        let copy = |node: &Node| {
            let mut node = node.clone();
            node.children.retain(|child| ids.contains(&child.node));
            Arc::new(node)
        };
        Self {
            nodes: self
                .nodes
                .iter()
                .filter(|(id, _)| ids.contains(*id))
                .map(|(id, node)| (id.clone(), copy(node)))
                .collect(),
            layout: self
                .layout
                .iter()
                .filter(|(id, _)| ids.contains(*id))
                .map(|(id, at)| (id.clone(), *at))
                .collect(),
            root: self.root.clone().filter(|root| ids.contains(root)),
            ..Self::default()
        }
    }

    /// Returns the new ids, in the fragment's order.
    pub(super) fn paste(&mut self, fragment: &Self, [dx, dy]: Position) -> Vec<Id> {
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        let mut copies: HashMap<&Id, Id> = HashMap::new();
        for (id, node) in &fragment.nodes {
            let copy = self.free_id_from(id, numbers.entry(stem(id)).or_insert(2));
            self.nodes.insert(copy.clone(), node.clone());
            self.layout.extend(fragment.layout.get(id).map(|[x, y]| (copy.clone(), [x + dx, y + dy])));
            copies.insert(id, copy);
        }
        for (id, node) in &fragment.nodes {
            let mut node = Node::clone(node);
            node.relink(|link, target| {
                let shared = !matches!(link, Link::Child(_))
                    && self.node(target).is_some_and(|found| link.accepts(found.kind));
                copies.get(target).cloned().or_else(|| shared.then(|| target.clone()))
            });
            self.nodes.insert(copies[id].clone(), Arc::new(node));
        }
        if self.root.is_none() {
            self.root = fragment.root.as_ref().and_then(|root| copies.get(root).cloned());
        }
        fragment.nodes.keys().map(|id| copies[id].clone()).collect()
    }
}
