//! Copying nodes out of a document, and into one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::stem;
use crate::document::{Child, Document, Id, Link, Node, Position};

impl Document {
    /// These nodes as a document of their own. Links to helpers and subtree roots outside are kept.
    pub fn fragment(&self, ids: &HashSet<Id>) -> Self {
        let others = self.nodes.iter().filter(|(id, _)| !ids.contains(*id));
        let options = others.flat_map(|(_, node)| &node.children).filter(|child| ids.contains(&child.node));
        let options: HashMap<&Id, Child> =
            options.filter_map(|child| Some((&child.node, child.settings()?))).collect();
        let copy = |id: &Id, node: &Node| {
            let mut node = node.clone();
            node.children.retain(|child| ids.contains(&child.node));
            node.as_option = options.get(id).cloned().or(node.as_option);
            Arc::new(node)
        };
        Self {
            nodes: self
                .nodes
                .iter()
                .filter(|(id, _)| ids.contains(*id))
                .map(|(id, node)| (id.clone(), copy(id, node)))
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

    /// The nodes outside `fragment` that it needs in order to run: verifiers, estimators, `when` conditions
    /// and the definitions of subtrees, with all that those need.
    pub fn needed_by(&self, fragment: &Self) -> HashSet<Id> {
        let named = fragment.nodes.values().flat_map(|node| {
            node.links().map(|(_, id)| id).chain(node.as_option.iter().flat_map(Child::helpers))
        });
        let mut needed = self.reach(named.filter(|id| fragment.node(id).is_none()), |_| true);
        needed.retain(|id| fragment.node(id).is_none());
        needed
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
                let shared = !matches!(link, Link::Child(_) | Link::Target)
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
