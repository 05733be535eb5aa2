//! Gaining control, losing it, and being halted.

use super::Engine;
use crate::leaves::{Call, Leaves};
use crate::program::{Kind, NodeIndex};
use crate::trace::{Event, Loss, OptionOutcome, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Returns whether the node did not have control before.
    #[inline(always)]
    pub(super) fn gain(&mut self, index: NodeIndex) -> bool {
        let is_new = !core::mem::replace(&mut self.state(index).in_control, true);
        if is_new {
            self.trace(index, Event::Gained);
        }
        is_new
    }

    /// Gives a behavior control, and asks it for its command. It has control even if `gain_control`
    /// fails, so that a loss follows.
    #[inline(always)]
    pub(super) fn gain_and_command(
        &mut self,
        index: NodeIndex,
        held: &mut Option<L::Command>,
    ) -> OptionOutcome {
        let gains = self.gain(index);
        if gains {
            self.state(index).started = self.moment.tick as u32;
        }
        match self.leaves.gain_and_command(index, gains, held) {
            Ok(()) => OptionOutcome::Passed,
            Err(call) => {
                self.trace(index, Event::Failed { call, needed: true });
                OptionOutcome::Error
            }
        }
    }

    /// Takes control from a node, down to its leaves.
    #[inline]
    pub(super) fn release(&mut self, index: NodeIndex, loss: Loss) {
        if self.state(index).in_control {
            self.release_holder(index, loss);
        }
    }

    #[inline(always)]
    fn lose(&mut self, index: NodeIndex, loss: Loss) {
        self.state(index).in_control = false;
        self.trace(index, Event::Lost(loss));
    }

    /// Takes control from a behavior that has it.
    #[inline(always)]
    pub(super) fn release_behavior(&mut self, index: NodeIndex, loss: Loss) {
        self.lose(index, loss);
        self.call_stop_function(index, Call::LoseControl);
    }

    fn release_holder(&mut self, index: NodeIndex, loss: Loss) {
        self.lose(index, loss);
        let by = match loss {
            Loss::Above(ancestor) => ancestor,
            _ => index,
        };
        match self.node(index).kind {
            Kind::Behavior => self.call_stop_function(index, Call::LoseControl),
            Kind::Arbitrator { .. } => {
                if let Some(option) = self.option_in_control(index) {
                    self.release(option, Loss::Above(by));
                }
                if core::mem::take(&mut self.state(index).latch) {
                    self.program.children(index).for_each(|option| self.release(option, Loss::Above(by)));
                }
                self.state(index).cursor = 0;
            }
            Kind::Subtree if self.program.arbitrates(index) => self.release(index + 1, Loss::Above(by)),
            _ => self.halt(index, self.node(by).parent),
        }
    }

    /// Stops a node of a tree, if it is running, and its running descendants.
    #[inline]
    pub(super) fn halt(&mut self, index: NodeIndex, by: NodeIndex) {
        if self.state(index).running {
            self.halt_running(index, by);
        }
    }

    fn halt_running(&mut self, index: NodeIndex, by: NodeIndex) {
        self.state(index).running = false;
        self.trace(index, Event::Halted { by });
        self.reset_node(index, by);
        if matches!(self.node(index).kind, Kind::Action | Kind::Control) {
            self.call_stop_function(index, Call::Halt);
        }
    }

    /// Halts what still runs below a node that has ended, and readies the node for its next start.
    #[inline(always)]
    pub(super) fn reset_node(&mut self, index: NodeIndex, by: NodeIndex) {
        if !matches!(
            self.node(index).kind,
            Kind::Sequence | Kind::Fallback | Kind::ReactiveSequence | Kind::ReactiveFallback
        ) {
            return self.reset_node_and_children(index, by);
        }
        // Of their children, only the one at the cursor can be running.
        let state = self.state(index);
        let child = core::mem::take(&mut state.cursor);
        state.latch = false;
        if child != 0 {
            self.halt(child, by);
        }
    }

    fn reset_node_and_children(&mut self, index: NodeIndex, by: NodeIndex) {
        let kind = &self.node(index).kind;
        if matches!(kind, Kind::Behavior | Kind::Arbitrator { .. }) {
            return self.release(index, Loss::Above(by));
        }
        if matches!(kind, Kind::StateMachine { .. }) {
            // Only its state can be running. Its mode is not for a halt to reset.
            let state = self.state(index).cursor;
            if state != 0 {
                self.halt(state, by);
                self.state(state).ended = None;
            }
            return;
        }
        for child in self.program.children(index) {
            self.halt(child, by);
            self.state(child).ended = None;
        }
        if !kind.retention().outlasts_halt {
            let state = self.state(index);
            state.cursor = 0;
            state.count = 0;
            state.latch = false;
        }
    }

    /// Calls `halt` or `lose_control`, whose writes are never undone.
    #[inline(always)]
    fn call_stop_function(&mut self, index: NodeIndex, call: Call) {
        let marks = self.marks();
        let result = match call {
            Call::Halt => self.leaves.halt(index),
            _ => self.leaves.lose_control(index),
        };
        self.checked(index, call, result);
        if self.board().mark() > marks.writes {
            self.board().keep(marks.writes);
        }
        self.end_round();
        if self.commands().mark() > marks.commands {
            if self.state(index).started == self.moment.tick as u32 {
                self.commands().drop_since(marks.commands);
            } else {
                self.send_parting_commands(index, marks.commands);
            }
        }
    }
}
