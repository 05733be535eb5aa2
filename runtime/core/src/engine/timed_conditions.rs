//! Conditions that must hold for a while to become true, or not hold for a while to become false.
//!
//! Such a node's `latch` is its answer. Its `count` is 1 while that is about to change, and its `stamp` says since when.

use super::{Engine, runs};
use crate::leaves::Leaves;
use crate::program::{Kind, Mode, NodeIndex};
use crate::state::Status;
use crate::trace::{Event, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Settles the node's answer for this tick.
    pub(super) fn look_at_timed_condition(&mut self, index: NodeIndex) {
        let Kind::TimedCondition { for_seconds, release_seconds, release_when } = self.node(index).kind
        else {
            return;
        };
        let (holds, answer) = (runs::condition(self.leaves, self.tracer, index), self.state(index).latch);
        let release_when = release_when.filter(|&it| self.node(it).mode != Mode::Disabled);
        let is_changing =
            if answer { !holds && release_when.is_none_or(|it| self.holds(it, true)) } else { holds };
        if is_changing && self.state(index).count == 0 {
            self.state(index).stamp = self.moment.micros;
        }
        let changes = is_changing
            && self.has_elapsed(index, if answer { release_seconds } else { for_seconds }) == Some(true);
        let state = self.state(index);
        (state.latch, state.count) = (answer != changes, u32::from(is_changing && !changes));
        self.trace(index, Event::Returned(Status::from_success(answer != changes)));
    }
}
