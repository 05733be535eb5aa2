//! The rules of nodes with several children.
//!
//! A rule only returns a status. Halting the children and resetting the node when it ends is the
//! wrapper's job.

use core::ops::Range;

use super::{Engine, runs};
use crate::blackboard::{BoardValue, Slot};
use crate::leaves::{Call, Leaves, Next};
use crate::program::{NodeIndex, Setting, Span};
use crate::state::Status::{self, Failure, Running, Skipped, Success};
use crate::trace::{Event, Tracer};

/// How often a `control` node may be asked in one tick, beyond once for each child.
pub const STEPS_OF_ONE_CONTROL: usize = 256;
/// The most steps of all `control` nodes together, as nesting multiplies their steps.
pub const STEPS_OF_ALL_CONTROLS: u32 = 16_384;

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// `sequence` and `fallback`: goes on to the next child while they return `go_on`.
    #[inline(always)]
    pub(super) fn in_order(&mut self, index: NodeIndex, go_on: Status) -> Status {
        let first = self.state(index).cursor.max(index + 1);
        let so_far = if self.state(index).latch { go_on } else { Skipped };
        let (status, child, so_far) = self.in_turn(index, first, so_far, go_on);
        (self.state(index).cursor, self.state(index).latch) = (child, so_far == go_on);
        status
    }

    #[inline(always)]
    pub(super) fn reactive(&mut self, index: NodeIndex, go_on: Status) -> Status {
        let (status, child, _) = self.in_turn(index, index + 1, Skipped, go_on);
        if status == Running {
            self.make_current(index, child);
        }
        status
    }

    /// Ticks the children from `child` on while they return `go_on`, given what those before it have
    /// come to. Returns the node's status, the child that decided it or 0, and what those before came to.
    #[inline(always)]
    fn in_turn(
        &mut self,
        index: NodeIndex,
        mut child: NodeIndex,
        mut so_far: Status,
        go_on: Status,
    ) -> (Status, NodeIndex, Status) {
        let (end, mut fell_back) = (self.node(index).end, false);
        while child < end {
            let plan = self.plan(child);
            if plan.run_end != 0 {
                let second = if fell_back { 0 } else { child + NodeIndex::from(so_far != Failure) };
                let other = self.run_of_conditions(child..plan.run_end, go_on, index, second);
                fell_back |= second < plan.run_end;
                if other > child {
                    so_far = go_on;
                }
                if other < plan.run_end {
                    return (go_on.inverted(), other, so_far);
                }
                child = plan.run_end;
                continue;
            }
            let (status, next) = match plan.children_end {
                0 => (self.tick_node(child), self.node(child).end),
                // After a reload, it may still be running from the children that it had before.
                next if self.state(child).running => (self.tick_node(child), next),
                next if plan.is_sequence => (self.over_conditions::<true>(child, next), next),
                next => (self.over_conditions::<false>(child, next), next),
            };
            if status != Skipped {
                if go_on == Failure && so_far == Failure && !core::mem::replace(&mut fell_back, true) {
                    self.trace(index, Event::FallbackTaken);
                }
                if status != go_on {
                    return (status, child, so_far);
                }
                so_far = go_on;
            }
            child = next;
        }
        (so_far, 0, so_far)
    }

    /// Ticks the conditions of `parent` while they return `go_on`. Returns the first that does not, or the run's end.
    #[inline(never)]
    fn run_of_conditions(
        &mut self,
        run: Range<NodeIndex>,
        go_on: Status,
        parent: NodeIndex,
        second: NodeIndex,
    ) -> NodeIndex {
        match go_on {
            Success => runs::conditions::<L, T, true>(self.leaves, self.tracer, run, parent, second),
            _ => runs::conditions::<L, T, false>(self.leaves, self.tracer, run, parent, second),
        }
    }

    /// Ticks a sequence or fallback of nothing but conditions. It never runs, so it has no state to look after.
    #[inline(always)]
    fn over_conditions<const GO_ON: bool>(&mut self, index: NodeIndex, end: NodeIndex) -> Status {
        let other =
            runs::conditions::<L, T, GO_ON>(self.leaves, self.tracer, index + 1..end, index, index + 2);
        let status = Status::from_success((other < end) != GO_ON);
        self.trace(index, Event::Returned(status));
        status
    }

    /// Halts the child that was current before, if it is another.
    fn make_current(&mut self, index: NodeIndex, child: NodeIndex) {
        let before = core::mem::replace(&mut self.state(index).cursor, child);
        if before != 0 && before != child {
            self.abandon(before, index);
        }
    }

    pub(super) fn sequence_with_memory(&mut self, index: NodeIndex, at_once: bool) -> Status {
        let end = self.node(index).end;
        let mut child = self.state(index).cursor.max(index + 1);
        while child < end {
            self.state(index).cursor = child;
            let resumed = self.state(child).running;
            let status = self.tick_node(child);
            if matches!(status, Running | Failure) {
                return status;
            }
            self.state(index).latch |= status == Success;
            child = self.node(child).end;
            if status == Success && !resumed && child < end && !at_once {
                self.state(index).cursor = child;
                return Running;
            }
        }
        self.state(index).cursor = 0;
        if core::mem::take(&mut self.state(index).latch) { Success } else { Skipped }
    }

    /// How many children there are, and how many have succeeded and failed so far.
    fn tally(&mut self, index: NodeIndex) -> (u32, u32, u32) {
        self.program.children(index).fold((0, 0, 0), |(all, succeeded, failed), child| {
            let ended = self.state(child).ended;
            (
                all + 1,
                succeeded + u32::from(ended == Some(Success)),
                failed + u32::from(ended == Some(Failure)),
            )
        })
    }

    /// Ticks a child of a parallel node, unless it has ended.
    fn tick_unfinished(&mut self, child: NodeIndex) -> Option<Status> {
        if self.state(child).ended.is_some() {
            return None;
        }
        let status = self.tick_node(child);
        self.state(child).ended = status.is_finished().then_some(status);
        Some(status)
    }

    pub(super) fn parallel(
        &mut self,
        index: NodeIndex,
        successes: Setting,
        failures: Setting,
    ) -> Option<Status> {
        let (all, mut succeeded, mut failed) = self.tally(index);
        let successes = self.count(index, successes, u32::MAX)?;
        let failures = self.count(index, failures, all)?.max(1);
        let mut skipped = 0;
        for (seen, child) in (1..).zip(self.program.children(index)) {
            match self.tick_unfinished(child) {
                Some(Success) => succeeded += 1,
                Some(Failure) => failed += 1,
                Some(Skipped) => skipped += 1,
                Some(Running) | None => {}
            }
            // Nothing is judged while the node may yet turn out to be skipped as a whole.
            if skipped == seen {
                continue;
            }
            let needed = if successes == u32::MAX { all - skipped } else { successes };
            if succeeded >= needed {
                return Some(Success);
            }
            if failed >= failures || all - skipped - failed < needed {
                return Some(Failure);
            }
        }
        Some(if skipped == all { Skipped } else { Running })
    }

    pub(super) fn parallel_all(&mut self, index: NodeIndex, failures: Setting) -> Option<Status> {
        let mut running = false;
        for child in self.program.children(index) {
            running |= self.tick_unfinished(child) == Some(Running);
        }
        let (all, succeeded, failed) = self.tally(index);
        let failures = self.count(index, failures, all)?.max(1);
        Some(if running {
            Running
        } else if succeeded + failed == 0 {
            Skipped
        } else {
            Status::from_success(failed < failures)
        })
    }

    /// The child that a finished test leads to.
    fn branch(&self, index: NodeIndex, test: Status) -> Option<NodeIndex> {
        self.program.children(index).nth(if test == Success { 1 } else { 2 })
    }

    pub(super) fn if_then_else(&mut self, index: NodeIndex) -> Status {
        if self.state(index).cursor == 0 {
            let test = self.tick_node(index + 1);
            match self.branch(index, test) {
                Some(branch) if test.is_finished() => self.state(index).cursor = branch,
                _ => return test,
            }
        }
        let branch = self.state(index).cursor;
        self.tick_node(branch)
    }

    pub(super) fn while_do_else(&mut self, index: NodeIndex) -> Status {
        let test = self.tick_node(index + 1);
        match self.branch(index, test) {
            Some(branch) if test.is_finished() => {
                self.make_current(index, branch);
                self.tick_node(branch)
            }
            _ => test,
        }
    }

    pub(super) fn switch(&mut self, index: NodeIndex, variable: Slot, cases: Span) -> Status {
        let cases = self.program.list(cases);
        let board = self.board();
        let position = cases.iter().position(|&case| board.get(variable).matches(board.get(case)));
        let Some(child) = self.program.children(index).nth(position.unwrap_or(cases.len())) else {
            return Failure;
        };
        self.make_current(index, child);
        self.tick_node(child)
    }

    pub(super) fn control(&mut self, index: NodeIndex) -> Option<Status> {
        self.note_start(index);
        let mut last = None;
        for _ in 0..STEPS_OF_ONE_CONTROL + self.program.children(index).count() {
            self.control_steps += 1;
            if self.control_steps > STEPS_OF_ALL_CONTROLS + 2 * self.node(0).end {
                break;
            }
            let marks = self.marks();
            let result = self.leaves.next(index, last);
            let next = self.checked(index, Call::Next, result);
            if next.is_none() {
                self.undo(marks);
            }
            self.settle_writes();
            let to_halt = self.leaves.take_child_to_halt();
            if let Some(child) = to_halt.and_then(|position| self.program.children(index).nth(position)) {
                self.abandon(child, index);
            }
            match next? {
                Next::Return(status) => return Some(status),
                Next::Child(position) => {
                    let Some(child) = self.program.children(index).nth(position) else {
                        self.trace(index, Event::NoSuchChild(position));
                        return None;
                    };
                    last = Some((position, self.tick_node(child)));
                }
            }
        }
        self.trace(index, Event::TooManySteps);
        None
    }
}
