//! A program with all that it takes to run it and to name its parts.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use arbitree_core::{Node, NodeIndex, Program, Slot};
use serde::{Deserialize, Serialize};

use crate::leaf::Leaf;
use crate::value::{Text, Value};

/// A compiled graph. It never changes, and agents share it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Compiled {
    #[doc(hidden)]
    pub nodes: Vec<Node>,
    #[doc(hidden)]
    pub links: Vec<u32>,
    /// One for each node.
    #[doc(hidden)]
    pub instances: Vec<Instance>,
    /// One for each node; built-in nodes have a stub that is never called.
    #[serde(skip)]
    #[doc(hidden)]
    pub leaves: Vec<Arc<dyn Leaf>>,
    /// The root's scope, then one for each use of a subtree.
    #[doc(hidden)]
    pub scopes: Vec<Scope>,
    #[doc(hidden)]
    pub slots: Vec<SlotInfo>,
}

impl Compiled {
    #[inline]
    #[doc(hidden)]
    pub fn program(&self) -> Program<'_> {
        Program { nodes: &self.nodes, links: &self.links }
    }

    #[doc(hidden)]
    pub fn key(&self, node: NodeIndex) -> &Text {
        &self.instances[node as usize].key
    }

    #[doc(hidden)]
    pub fn find(&self, key: &str) -> Option<NodeIndex> {
        self.instances.iter().position(|instance| &*instance.key == key).map(|index| index as NodeIndex)
    }

    /// The slot of a key that the graph names, or else the scope in which a new key would live.
    #[doc(hidden)]
    pub fn resolve(&self, mut scope: usize, key: &str) -> Result<Slot, usize> {
        loop {
            if let Some(&slot) = self.scopes[scope].keys.get(key) {
                return Ok(slot);
            }
            scope = self.scopes[scope].shares.ok_or(scope)?;
        }
    }
}

/// Ties a node of the program to the node of the document that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Instance {
    pub id: Text,
    /// The id behind those of the subtree uses that lead to it: `use/inner`.
    pub key: Text,
    pub scope: usize,
    pub params: Param,
}

/// A leaf's parameters, with the places where the blackboard is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub enum Param {
    Fixed(Value),
    Board(Slot),
    List(Vec<Param>),
    Map(Vec<(Text, Param)>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Scope {
    /// What the keys of its nodes start with: empty, or `use/`.
    pub prefix: Text,
    pub keys: BTreeMap<Text, Slot>,
    /// The scope that holds every key not in `keys`.
    pub shares: Option<usize>,
    /// The graph file of its nodes, unless that is the main one.
    pub file: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SlotInfo {
    /// The key behind its scope's prefix. Constants of the program have none.
    pub name: Option<Text>,
    pub first: Value,
    pub typed: bool,
}
