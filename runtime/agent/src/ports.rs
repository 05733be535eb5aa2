//! What the rules of BehaviorTree.CPP's nodes need of a [`Context`] beyond what scripts can do.

use arbitree_core::NodeIndex;

use crate::compiled::{Compiled, Param};
use crate::context::Context;
use crate::leaf::LeafResult;
use crate::value::{Text, Value};

/// A key, with the scope from which it is looked up.
#[derive(Clone, Debug)]
pub struct Key(usize, pub Text);

impl Context {
    pub fn graph_and_node(&self) -> (&Compiled, NodeIndex) {
        (&self.compiled, self.node)
    }

    pub fn memory_of(&self, node: NodeIndex) -> &Value {
        self.memories.get(node)
    }

    /// It is halted when this call of `next` has returned.
    pub fn halt_child(&mut self, position: usize) {
        self.child_to_halt = Some(position);
    }

    /// A name that starts with `@` is that of a key of the root.
    pub fn key_named(&self, name: &str) -> Key {
        name.strip_prefix('@')
            .map_or_else(|| Key(self.instance().scope, name.into()), |name| Key(0, name.into()))
    }

    /// The key that a parameter refers to, if it is a blackboard reference.
    pub fn key_of_param(&self, name: &str) -> Option<Key> {
        let Param::Map(entries) = &self.instance().params else { return None };
        let (_, Param::Board(slot)) = entries.iter().find(|(key, _)| &**key == name)? else { return None };
        let scopes = &self.compiled.scopes;
        let mut chain =
            core::iter::successors(Some(self.instance().scope), |&scope| scopes[scope].shares).chain([0]);
        chain.find_map(|scope| {
            Some(Key(scope, scopes[scope].keys.iter().find(|key| key.1 == slot)?.0.clone()))
        })
    }

    /// A key's value, and how often leaves have written it.
    pub fn entry(&self, key: &Key) -> (&Value, u32) {
        let stored = self.slot(key.0, &key.1).map(|slot| self.effects.board.get(slot));
        stored.map_or((&Value::Unit, 0), |stored| (&stored.value, stored.writes))
    }

    pub fn set_entry(&mut self, key: &Key, value: Value) -> LeafResult<()> {
        self.set_in(None, key.0, &key.1, value)
    }
}
