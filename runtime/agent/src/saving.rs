//! An agent's state by the keys of its nodes, so that it fits a later version of its graph.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use arbitree_core::{NodeIndex, NodeState, Status};

use crate::agent::Agent;
use crate::compiled::Compiled;
use crate::events::AgentEvent;
use crate::reload::{Standing, successors};
use crate::stored::Stored;
use crate::value::{Text, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct AgentState {
    /// The agent's own, from which its draws follow.
    pub seed: u64,
    pub status: Status,
    /// Those that remember anything, and all above them. A parent comes before its children.
    pub nodes: Vec<SavedNode>,
    /// The keys that have been written.
    pub board: Vec<SavedKey>,
    /// Those that wait for its next tick. The first so many have been raised by its leaves.
    pub events: Vec<AgentEvent>,
    pub raised_events: usize,
}

/// A node's indices, its cursor included, count among the saved nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedNode {
    pub key: Text,
    pub standing: Standing,
    pub state: NodeState,
    pub memory: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedKey {
    pub key: Text,
    /// `None` if it has its first value.
    pub value: Option<Value>,
    pub writes: u32,
}

impl Agent {
    /// All that its next decisions depend on.
    pub fn state(&self) -> AgentState {
        let (program, count) = (self.compiled.program(), self.states.len());
        let state_of = |node: usize| self.states[node].lasting(program.nodes[node].kind);
        let mut is_saved = vec![false; count];
        is_saved[0] = true;
        for node in (0..count).rev() {
            let state = state_of(node);
            is_saved[node] |=
                state != NodeState::default() || !self.ctx.memories.get(node as NodeIndex).is_unit();
            if is_saved[node] {
                is_saved[state.cursor as usize] = true;
                is_saved[program.parent(node as NodeIndex).unwrap_or(0) as usize] = true;
            }
        }
        let saved = Vec::from_iter((0..count).filter(|&node| is_saved[node]));
        let index_of = |node: NodeIndex| saved.binary_search(&(node as usize)).ok().map(|it| it as NodeIndex);
        let node = |&node: &usize| {
            let standing = Standing::of(&self.compiled, node as NodeIndex);
            SavedNode {
                key: self.compiled.key(node as NodeIndex).clone(),
                standing: Standing { parent: standing.parent.and_then(index_of), ..standing },
                state: state_of(node).carried_over(index_of),
                memory: self.ctx.memories.get(node as NodeIndex).clone(),
            }
        };
        let nodes = saved.iter().map(node).collect();
        let (events, raised_events) =
            self.ctx.mail.as_ref().map(|mail| (mail.waiting.clone(), mail.raised)).unwrap_or_default();
        AgentState {
            events,
            raised_events,
            seed: self.ctx.moment.seed,
            status: self.status,
            nodes,
            board: self.written_keys(),
        }
    }

    pub(crate) fn written_keys(&self) -> Vec<SavedKey> {
        let keys = self.ctx.named_slots().map(|(key, slot)| {
            let Stored { value, writes, .. } = self.ctx.effects.board.get(slot);
            let first = self.compiled.slots.get(slot as usize).map_or(&Value::Unit, |info| &info.first);
            SavedKey { key, value: (!first.is_identical(value)).then(|| value.clone()), writes: *writes }
        });
        keys.filter(|key| key.value.is_some() || key.writes > 0).collect()
    }

    /// A key that is now declared with another type starts anew.
    pub(crate) fn take_key(&mut self, key: &str, saved: &SavedKey) {
        if let Some(value) = &saved.value {
            let _ = self.set(key, value.clone());
        }
        let (scope, name) = self.compiled.scope_of(key);
        if let Ok(slot) = self.ctx.slot(scope, name) {
            let board = &mut self.ctx.effects.board;
            let _ = board.set(slot, board.get(slot).clone().with_writes(saved.writes));
            board.commit();
        }
    }

    /// An agent that goes on from `saved`. What no longer fits the graph is left out, as in a reload.
    pub fn restored(compiled: Arc<Compiled>, agent: usize, saved: &AgentState) -> Self {
        let by_key = BTreeMap::from_iter(compiled.instances.iter().map(|it| &it.key).zip(0..));
        let namesakes = Vec::from_iter(saved.nodes.iter().map(|node| by_key.get(&node.key).copied()));
        let new_index_of =
            successors(saved.nodes.iter().map(|node| node.standing.clone()), &compiled, &namesakes);
        let mut restored = Self::new(compiled.clone(), 0, agent);
        for (index, node) in saved.nodes.iter().enumerate() {
            if let Some(new) = new_index_of[index] {
                let moved = |child: NodeIndex| {
                    (*new_index_of.get(child as usize)?)
                        .filter(|&it| compiled.program().parent(it) == Some(new))
                };
                restored.states[new as usize] = node.state.carried_over(moved);
            }
            if let Some(namesake) =
                namesakes[index].filter(|it| node.standing.native.as_ref() == compiled.natives.get(it))
            {
                restored.ctx.memories.set(namesake, node.memory.clone());
            }
        }
        saved.board.iter().for_each(|key| restored.take_key(&key.key, key));
        for (index, event) in saved.events.iter().enumerate() {
            if restored.send(event.clone()).is_ok() && index < saved.raised_events {
                restored.ctx.mail.get_or_insert_default().raised += 1;
            }
        }
        restored.ctx.moment.seed = saved.seed;
        restored.status = saved.status;
        restored
    }
}
