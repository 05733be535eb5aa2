//! Searching the transitions by words.

use std::cell::RefCell;
use std::sync::Arc;

use crate::history::{PackedTransition, SNAPSHOT};
use crate::record::{AFTER, FAILURE, IDLE, RUNNING, SUCCESS};
use crate::tree::Tree;

const STATUSES: [(&[&str], u8); 5] = [
    (&["idle"], IDLE),
    (&["running"], RUNNING),
    (&["success", "succeeded"], SUCCESS),
    (&["failure", "failed"], FAILURE),
    (&["halt", "halted"], AFTER + RUNNING),
];

/// A transition matches if it leads to any of the statuses, and its node's name, type or path has all other words.
#[derive(Default)]
pub(crate) struct Filter {
    pub(crate) text: String,
    codes: Vec<u8>,
    words: Vec<String>,
    /// Which nodes match, for the tree that was asked about last.
    nodes: RefCell<Option<(Arc<Tree>, Vec<bool>)>>,
}

impl Filter {
    pub(crate) fn new(text: String) -> Self {
        let mut filter = Self::default();
        for word in text.to_lowercase().split_whitespace() {
            match STATUSES.iter().find(|(names, _)| names.contains(&word)) {
                Some((_, code)) => filter.codes.push(*code),
                None => filter.words.push(word.into()),
            }
        }
        Self { text, ..filter }
    }

    pub(crate) fn matches(&self, tree: &Arc<Tree>, entry: PackedTransition) -> bool {
        if entry.status == SNAPSHOT || !(self.codes.is_empty() || self.codes.contains(&entry.code())) {
            return self.text.trim().is_empty();
        }
        let mut nodes = self.nodes.borrow_mut();
        nodes.take_if(|(known, _)| !Arc::ptr_eq(known, tree));
        let (_, nodes) = nodes.get_or_insert_with(|| {
            let has_words = |(node, it): (u32, &crate::tree::Node)| {
                let about = format!("{} {} {}", tree.names[node as usize], it.tag, tree.compiled().key(node))
                    .to_lowercase();
                self.words.iter().all(|word| about.contains(word))
            };
            (tree.clone(), (0..).zip(&tree.nodes).map(has_words).collect())
        });
        nodes[usize::from(entry.node)]
    }
}
