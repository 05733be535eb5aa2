//! The rules of nodes with one child, and of `wait`, which shares their clock.

use super::Engine;
use crate::leaves::Leaves;
use crate::program::{NodeIndex, Setting, Span};
use crate::state::Status::{self, Failure, Running, Skipped, Success};
use crate::trace::{Event, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    pub(super) fn map_result(&mut self, child: NodeIndex, on_success: Status, on_failure: Status) -> Status {
        match self.tick_node(child) {
            Success => on_success,
            Failure => on_failure,
            other => other,
        }
    }

    /// `retry` and `repeat`: starts the child anew while it returns `go_on`.
    pub(super) fn again(&mut self, index: NodeIndex, times: Setting, go_on: Status) -> Option<Status> {
        let times = self.count(index, times, u32::MAX)?;
        while self.state(index).count < times {
            let resumed = self.state(index + 1).running;
            let status = self.tick_node(index + 1);
            if status != go_on {
                return Some(status);
            }
            self.state(index).count += u32::from(times != u32::MAX);
            if !resumed && self.state(index).count < times {
                return Some(Running);
            }
        }
        Some(go_on)
    }

    fn start_clock(&mut self, index: NodeIndex) {
        if !self.state(index).running {
            self.state(index).stamp = self.moment.micros;
        }
    }

    pub(super) fn has_elapsed(&mut self, index: NodeIndex, seconds: Setting) -> Option<bool> {
        let micros = (self.number(index, seconds)? * 1e6 + 0.5) as u64;
        Some(self.moment.micros.saturating_sub(self.state(index).stamp) >= micros)
    }

    pub(super) fn wait(&mut self, index: NodeIndex, seconds: Setting) -> Option<Status> {
        self.start_clock(index);
        Some(if self.has_elapsed(index, seconds)? { Success } else { Running })
    }

    pub(super) fn timeout(&mut self, index: NodeIndex, seconds: Setting) -> Option<Status> {
        self.start_clock(index);
        let expired = self.has_elapsed(index, seconds)? && self.state(index).running;
        Some(if expired { Failure } else { self.tick_node(index + 1) })
    }

    pub(super) fn delay(&mut self, index: NodeIndex, seconds: Setting) -> Option<Status> {
        if !self.state(index).latch && self.wait(index, seconds)? == Running {
            return Some(Running);
        }
        self.state(index).latch = true;
        Some(self.tick_node(index + 1))
    }

    pub(super) fn cooldown(&mut self, index: NodeIndex, seconds: Setting) -> Option<Status> {
        if !self.has_elapsed(index, seconds)? && self.state(index).latch {
            return Some(Failure);
        }
        let status = self.tick_node(index + 1);
        self.state(index).latch = status.is_finished();
        self.state(index).stamp = self.moment.micros;
        Some(status)
    }

    pub(super) fn run_once(&mut self, index: NodeIndex, then_skip: bool) -> Status {
        let state = *self.state(index);
        if state.latch {
            return if then_skip { Skipped } else { Status::from_success(state.count == 1) };
        }
        let status = self.tick_node(index + 1);
        self.state(index).latch = status.is_finished();
        self.state(index).count = u32::from(status == Success);
        status
    }

    pub(super) fn verified(&mut self, index: NodeIndex, verifiers: Span) -> Status {
        let mark = self.commands().mark();
        let status = self.tick_node(index + 1);
        if self.commands().mark() == mark {
            return status;
        }
        self.trace(index, Event::Proposed { mark });
        let outcome = self.verify(index, self.program.list(verifiers), mark, None);
        self.trace(index, Event::Judged(outcome));
        if outcome.passes() {
            return status;
        }
        self.commands().drop_since(mark);
        Failure
    }
}
