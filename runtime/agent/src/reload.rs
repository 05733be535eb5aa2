//! Carrying an agent's state over to an edited graph.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use arbitree_core::{Engine, Kind, Mode, NodeIndex};

use crate::agent::Agent;
use crate::compiled::Compiled;
use crate::host::Host;
use crate::trace::Step;
use crate::value::Text;

impl Agent {
    pub(crate) fn switch_to(&mut self, new: Arc<Compiled>) {
        let old = self.compiled.clone();
        let namesakes = old.counterparts_in(&new);
        let standings = (0..old.nodes.len() as NodeIndex).map(|node| Standing::of(&old, node));
        let new_index_of = successors(standings, &new, &namesakes);
        let stopped = self.stop_all_without(&new_index_of);

        self.ctx.give_up_event_slots();

        let mut next = Agent::new(new.clone(), 0, self.ctx.agent);
        for (index, (new_index, namesake)) in new_index_of.iter().zip(&namesakes).enumerate() {
            if let Some(new_index) = *new_index {
                next.states[new_index as usize] =
                    self.states[index].carried_over(|child| new_index_of[child as usize]);
            }
            if let Some(namesake) =
                namesake.filter(|it| old.natives.get(&(index as NodeIndex)) == new.natives.get(it))
            {
                next.ctx.memories.set(namesake, self.ctx.memories.get(index as NodeIndex).clone());
            }
        }
        self.copy_board_to(&mut next, &namesakes);
        self.ctx.results =
            self.ctx.results.take().map(|results| Box::new(results.carried_over(&new, &namesakes)));
        self.ctx.board_bytes = next.ctx.board_bytes;

        self.compiled = new.clone();
        self.states = next.states;

        self.watch.former = Some((old.clone(), self.watch.incidents.len()));
        self.watch.swings.clear();
        self.watch.commander = 0;
        self.ctx.compiled = new;
        self.ctx.memories = next.ctx.memories;
        self.ctx.new_keys = next.ctx.new_keys;
        self.ctx.effects.board = next.ctx.effects.board;
        if self.ctx.tracing {
            for node in stopped {
                self.ctx.record(0, Step::Removed(old.key(node).clone()));
            }
        }
    }

    /// Stops the nodes that have no counterpart, with the old logic, and lists those that were busy.
    fn stop_all_without(&mut self, new_index_of: &[Option<NodeIndex>]) -> Vec<NodeIndex> {
        let busy = self.states.iter().map(|state| state.running || state.in_control);
        let stopped: Vec<NodeIndex> = (0..)
            .zip(busy)
            .filter(|&(index, busy)| busy && new_index_of[index as usize].is_none())
            .map(|(index, _)| index)
            .collect();
        // Entries would name nodes by their old indices, so this part goes untraced.
        let tracing = mem::replace(&mut self.ctx.tracing, false);
        let moment = self.ctx.moment;
        let mut host = Host::new(&self.compiled.leaves, &mut self.ctx);
        let mut engine =
            Engine::new(self.compiled.program(), &mut self.states, &mut host, &mut self.watch, moment);
        for &node in &stopped {
            engine.stop(node);
        }
        (self.ctx.tracing, self.ctx.reason) = (tracing, "".into());
        stopped
    }

    /// Copies what has been written. A key still at its first value takes the new graph's.
    fn copy_board_to(&self, next: &mut Agent, namesakes: &[Option<NodeIndex>]) {
        // The keys of a subtree start with the key of its use, which may have been renamed.
        let (old, new) = (&self.compiled, next.compiled.clone());
        let uses = (0..).zip(namesakes).filter(|(node, _)| old.program().node(*node).kind == Kind::Subtree);
        let uses = BTreeMap::from_iter(
            uses.filter_map(|(node, namesake)| Some((&**old.key(node), new.key((*namesake)?)))),
        );
        for saved in self.written_keys() {
            let key = &saved.key;
            let renamed = key
                .rmatch_indices('/')
                .find_map(|(end, _)| Some(format!("{}{}", uses.get(&key[..end])?, &key[end..])));
            next.take_key(renamed.as_deref().unwrap_or(key), &saved);
        }
    }
}

/// What decides whether a node's state still means the same in another version of its graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub rule: Cow<'static, str>,
    pub native: Option<Text>,
    pub parent: Option<NodeIndex>,
    /// It is disabled, or a fault gives its result.
    pub is_off: bool,
}

impl Standing {
    pub(crate) fn of(compiled: &Compiled, index: NodeIndex) -> Self {
        let (program, node) = (compiled.program(), compiled.program().node(index));
        let is_of_options = node.kind == Kind::Subtree && program.arbitrates(index);
        Self {
            rule: if is_of_options { "subtree_of_options" } else { node.kind.rule_name() }.into(),
            native: compiled.natives.get(&index).cloned(),
            parent: program.parent(index),
            is_off: !matches!(node.mode, Mode::Normal | Mode::Rejected),
        }
    }
}

/// For each old node, the new one that goes on with its state: same key, rule, native and parent.
pub(crate) fn successors(
    old: impl Iterator<Item = Standing>,
    new: &Compiled,
    namesakes: &[Option<NodeIndex>],
) -> Vec<Option<NodeIndex>> {
    let mut new_index_of: Vec<Option<NodeIndex>> = Vec::with_capacity(namesakes.len());
    for ((index, before), namesake) in old.enumerate().zip(namesakes) {
        let new_index = namesake.filter(|&new_index| {
            let after = Standing::of(new, new_index);
            let has_same_parent = match (before.parent, after.parent) {
                (Some(before), Some(after)) => new_index_of.get(before as usize) == Some(&Some(after)),
                (None, None) => (index == 0) == (new_index == 0),
                _ => false,
            };
            has_same_parent
                && (before.rule, before.native) == (after.rule, after.native)
                && (before.is_off || !after.is_off)
        });
        new_index_of.push(new_index);
    }
    new_index_of
}
