//! The `this` of each node.

use alloc::vec;
use alloc::vec::Vec;

use arbitree_core::NodeIndex;

use crate::value::Value;

/// Few nodes have one, so only those take room. They are in the order of their nodes.
#[derive(Clone, Default)]
pub(crate) struct Memories(Vec<(NodeIndex, Value)>);

impl Memories {
    pub(crate) fn of(by_node: impl IntoIterator<Item = Value>) -> Self {
        Self((0..).zip(by_node).filter(|(_, memory)| !memory.is_unit()).collect())
    }

    pub(crate) fn by_node(&self, nodes: usize) -> Vec<Value> {
        let mut all = vec![Value::Unit; nodes];
        self.0.iter().for_each(|(node, memory)| all[*node as usize] = memory.clone());
        all
    }

    #[inline]
    pub(crate) fn get(&self, node: NodeIndex) -> &Value {
        self.0.binary_search_by_key(&node, |it| it.0).map_or(&Value::Unit, |index| &self.0[index].1)
    }

    pub(crate) fn set(&mut self, node: NodeIndex, memory: Value) {
        match self.0.binary_search_by_key(&node, |it| it.0) {
            Ok(index) => self.0[index].1 = memory,
            Err(_) if memory.is_unit() => {}
            Err(index) => self.0.insert(index, (node, memory)),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(|(_, memory)| size_of::<usize>() + memory.bytes()).sum()
    }
}
