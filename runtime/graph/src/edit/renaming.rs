//! Telling from two versions of a document which nodes were renamed, whichever program did it.

use std::collections::HashMap;

use crate::document::{Document, Id, Node};

impl Document {
    /// The old and the new id of each node that has the same place in `edited`, and differs in nothing but ids.
    pub fn renames_in<'a>(&'a self, edited: &'a Self) -> Vec<(&'a Id, &'a Id)> {
        let kept = |document: &'a Self, other: &'a Self| {
            // Counting only the nodes that both have lets others be added or removed meanwhile.
            let mut index = 0;
            let mut between: HashMap<usize, Vec<&'a Id>> = HashMap::new();
            for id in document.nodes.keys() {
                if other.nodes.contains_key(id) {
                    index += 1
                } else {
                    between.entry(index).or_default().push(id)
                }
            }
            between
        };
        let (gone, new) = (kept(self, edited), kept(edited, self));
        let pairs = gone
            .iter()
            .filter_map(|(index, gone)| Some(gone.iter().copied().zip(new.get(index)?.iter().copied())));
        let candidates: HashMap<&Id, &Id> = pairs.flatten().collect();
        let is_renamed = |old: &Id, new: &Id| {
            let mut node = Node::clone(&self.nodes[old]);
            node.relink(|_, id| Some(Id::clone(candidates.get(id).unwrap_or(&id))));
            node.runs_like(&edited.nodes[new])
        };
        let in_order = self.nodes.keys().filter_map(|old| Some((old, *candidates.get(old)?)));
        in_order.filter(|(old, new)| is_renamed(old, new)).collect()
    }
}
