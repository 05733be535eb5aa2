//! Ticking a node of a behavior tree: the wrapper around every rule, and the leaves.

use super::{Engine, runs};
use crate::blackboard::Slot;
use crate::leaves::{Call, Leaves};
use crate::program::{Kind, Mode, NodeIndex};
use crate::state::Status::{self, Failure, Running, Skipped, Success};
use crate::trace::{Event, Loss, OptionOutcome, Tracer};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    #[inline]
    pub(super) fn tick_node(&mut self, index: NodeIndex) -> Status {
        let node = self.node(index);
        // A condition has no state to look after.
        if matches!(node.kind, Kind::Condition) && node.mode == Mode::Normal {
            let status = self.condition(index);
            self.trace(index, Event::Returned(status));
            return status;
        }
        self.tick_in_mode(index, node.mode)
    }

    /// Ticks the root of a tree that is an option, whose rejection is its arbitrator's business.
    pub(super) fn tick_as_option(&mut self, index: NodeIndex) -> Status {
        match self.node(index).mode {
            Mode::Rejected => self.tick_in_mode(index, Mode::Normal),
            mode => self.tick_in_mode(index, mode),
        }
    }

    fn tick_in_mode(&mut self, index: NodeIndex, mode: Mode) -> Status {
        let objections = self.objections;
        let status = match mode {
            Mode::Normal => self.follow_rule(index).unwrap_or(Failure),
            _ => self.override_rule(index, mode),
        };
        self.state(index).running = status == Running;
        if status != Running {
            if !self.program.charts.machines.is_empty() {
                self.end_modes(index, status, objections);
            }
            self.reset_node(index, index);
        }
        // A root that arbitrates never finishes, whatever it would return in a tree.
        let shown = if index == 0 && self.program.arbitrates(0) { Running } else { status };
        self.trace(index, Event::Returned(shown));
        status
    }

    #[cold]
    fn override_rule(&mut self, index: NodeIndex, mode: Mode) -> Status {
        let was_running = self.state(index).running;
        let status = match mode {
            Mode::Normal | Mode::Disabled => Skipped,
            Mode::Succeeds => Success,
            Mode::Fails => Failure,
            Mode::Inapplicable => Status::from_success(was_running),
            Mode::Rejected => {
                let marks = self.marks();
                self.asking += 1;
                self.state(index).running = self.follow_rule(index) == Some(Running);
                self.asking -= 1;
                self.note_objection();
                self.trace(index, Event::Judged(OptionOutcome::Rejected));
                self.undo(marks);
                Failure
            }
        };
        self.halt(index, index);
        status
    }

    /// `None` is an error that has been recorded.
    #[inline]
    fn follow_rule(&mut self, index: NodeIndex) -> Option<Status> {
        let child = index + 1;
        Some(match self.node(index).kind {
            Kind::Arbitrator { .. } | Kind::Behavior => self.arbitrate_in_tree(index),
            Kind::Sequence => self.in_order(index, Success),
            Kind::Fallback => self.in_order(index, Failure),
            Kind::ReactiveSequence => self.reactive(index, Success),
            Kind::ReactiveFallback => self.reactive(index, Failure),
            Kind::SequenceWithMemory { at_once } => self.sequence_with_memory(index, at_once),
            Kind::Parallel { successes, failures } => self.parallel(index, successes, failures)?,
            Kind::ParallelAll { failures } => self.parallel_all(index, failures)?,
            Kind::IfThenElse => self.if_then_else(index),
            Kind::WhileDoElse => self.while_do_else(index),
            Kind::Switch { variable, cases } => self.switch(index, variable, cases),
            Kind::Control => self.control(index)?,
            Kind::StateMachine { .. } => self.state_machine(index),
            Kind::TimedCondition { .. } => Status::from_success(self.state(index).latch),
            Kind::WaitForEvent { event, data_to } => self.wait_for_event(index, event, data_to),
            Kind::Retry { times } => self.again(index, times, Failure)?,
            Kind::Repeat { times } => self.again(index, times, Success)?,
            Kind::Inverter => self.tick_node(child).inverted(),
            Kind::ForceSuccess => self.map_result(child, Success, Success),
            Kind::ForceFailure => self.map_result(child, Failure, Failure),
            Kind::UntilFailure => self.map_result(child, Running, Failure),
            Kind::Timeout { seconds } => self.timeout(index, seconds)?,
            Kind::Delay { seconds } => self.delay(index, seconds)?,
            Kind::Cooldown { seconds } => self.cooldown(index, seconds)?,
            Kind::RunOnce { then_skip } => self.run_once(index, then_skip),
            Kind::BestOf { .. } => self.best_of(index)?,
            Kind::Verify { verifiers } => self.verified(index, verifiers),
            Kind::Subtree => self.tick_node(child),
            Kind::Action => self.action(index)?,
            Kind::Condition => self.condition(index),
            Kind::Wait { seconds } => self.wait(index, seconds)?,
            Kind::Set { from, to } => self.set(index, from, to)?,
            Kind::Success => Success,
            Kind::Failure | Kind::Verifier | Kind::Estimator => Failure,
        })
    }

    #[inline(always)]
    fn condition(&mut self, index: NodeIndex) -> Status {
        Status::from_success(runs::condition(self.leaves, self.tracer, index))
    }

    fn action(&mut self, index: NodeIndex) -> Option<Status> {
        self.note_start(index);
        let marks = self.marks();
        let result = self.leaves.tick(index);
        let status = self.checked(index, Call::Tick, result);
        if status.is_none() {
            self.undo(marks);
        } else if self.commands().mark() > marks.commands {
            self.trace(index, Event::Proposed { mark: marks.commands });
        }
        self.settle_writes();
        status
    }

    pub(super) fn note_start(&mut self, index: NodeIndex) {
        if !self.state(index).running {
            self.state(index).started = self.moment.tick as u32;
        }
    }

    fn set(&mut self, index: NodeIndex, from: Slot, to: Slot) -> Option<Status> {
        let value = self.board().get(from).clone();
        let written = self.leaves.fitted(to, value).is_some_and(|value| self.board().set(to, value).is_ok());
        self.trace(index, if written { Event::Wrote(to) } else { Event::BadValue(to) });
        self.settle_writes();
        written.then_some(Success)
    }

    /// Keeps the undo log short where nothing can be undone.
    pub(super) fn settle_writes(&mut self) {
        if self.asking == 0 {
            self.board().commit();
        }
    }

    fn arbitrate_in_tree(&mut self, index: NodeIndex) -> Status {
        // The tree may have written to the blackboard since the last question, and may do so after.
        self.end_round();
        let outcome = match self.node(index).kind {
            Kind::Arbitrator { .. } => self.propose(index),
            _ => self.lone_behavior(index),
        };
        self.end_round();
        self.settle_writes();
        match outcome {
            _ if outcome.passes() => Running,
            OptionOutcome::Finished => Success,
            OptionOutcome::Empty => Status::from_success(self.state(index).running),
            _ => Failure,
        }
    }

    /// A behavior in a tree is asked as if it were an arbitrator's only option.
    fn lone_behavior(&mut self, index: NodeIndex) -> OptionOutcome {
        if self.state(index).in_control && !self.committed(index) {
            self.release(index, Loss::NotCommitted);
        }
        if !self.state(index).in_control && !self.applicable(index) {
            return OptionOutcome::Empty;
        }
        if T::EXPLAINS {
            self.explain(index);
        }
        let marks = self.marks();
        let outcome = self.propose(index);
        if outcome.passes() {
            self.trace(index, Event::Proposed { mark: marks.commands });
        } else {
            self.trace(index, Event::Judged(outcome));
            self.undo(marks);
        }
        outcome
    }
}
