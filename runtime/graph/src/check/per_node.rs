//! A value for every node. Unlike a hash map, it is walked in the order in which it lies in memory.

use std::ops::{Index, IndexMut};

use super::{Library, NodeRef};

pub(crate) struct PerNode<T>(Vec<Vec<T>>);

impl<T> PerNode<T> {
    pub(super) fn new(library: &Library, value: impl Fn(NodeRef) -> T) -> Self {
        let of_file = |file| {
            (0..library.document(file).nodes.len()).map(|node| value(NodeRef { file, node })).collect()
        };
        Self((0..library.files.len()).map(of_file).collect())
    }
}

impl<T> Default for PerNode<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<NodeRef> for PerNode<T> {
    type Output = T;

    fn index(&self, at: NodeRef) -> &T {
        &self.0[at.file][at.node]
    }
}

impl<T> IndexMut<NodeRef> for PerNode<T> {
    fn index_mut(&mut self, at: NodeRef) -> &mut T {
        &mut self.0[at.file][at.node]
    }
}
