//! State machines, and waiting for an event.
//!
//! A machine's `cursor` is its state, and its `stamp` the time at which it has entered that. Its `latch` says that it is in that
//! state. Without the latch, the cursor is where it will start.

use super::Engine;
use crate::blackboard::Slot;
use crate::charts::{Firing, Transition};
use crate::events::{EventId, Events};
use crate::leaves::Leaves;
use crate::program::{Kind, Mode, NodeIndex};
use crate::state::Status::{self, Failure, Running, Skipped, Success};
use crate::trace::{Event, Tracer};

/// Which transitions a machine looks at.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    BeforeState,
    StateEnded(Status),
    /// The machine does not run in this tick, and so only events move it.
    Suspended,
}

impl<'a, L: Leaves, T: Tracer<L>> Engine<'a, L, T> {
    fn events(&mut self) -> &mut Events {
        self.leaves.effects().events()
    }

    pub(super) fn state_machine(&mut self, machine: NodeIndex) -> Status {
        let outer = self.events().hidden;
        self.events().hidden |= self.events().taken_by(machine);
        let status = if self.start_machine(machine) { self.run_states(machine) } else { Skipped };
        self.events().hidden = outer;
        self.end_round();
        status
    }

    /// Returns false if all its states are disabled.
    fn start_machine(&mut self, machine: NodeIndex) -> bool {
        let (program, own) = (self.program, *self.state(machine));
        let candidates =
            Some(own.cursor).filter(|&state| state != 0).into_iter().chain(program.children(machine));
        let Some(state) = candidates.into_iter().find(|&state| program.node(state).mode != Mode::Disabled)
        else {
            return false;
        };
        if !own.latch || state != own.cursor {
            self.enter(machine, state);
        }
        true
    }

    fn run_states(&mut self, machine: NodeIndex) -> Status {
        loop {
            self.follow_transitions(machine, Occasion::BeforeState);
            let state = self.state(machine).cursor;
            let marks = self.marks();
            // A state that has ended in an earlier tick is waiting for its transition.
            let status = self.state(state).ended.take().unwrap_or_else(|| self.tick_node(state));
            if status == Running {
                return Running;
            }
            let (has_sent, has_retreat) =
                (self.commands().mark() > marks.commands, self.events().retreat_of(machine).is_some());
            let Some((transition, firing)) = self.first_to_fire(machine, Occasion::StateEnded(status)) else {
                return status;
            };
            // The machine will not come back for these writes, so no rejection may undo them.
            if !has_sent && !has_retreat && self.asking > 0 && self.board().mark() > marks.writes {
                self.board().keep(marks.writes);
                self.trace(state, Event::WritesKept);
            }
            if firing != Firing::Fired {
                self.state(state).ended = Some(status);
                return Running;
            }
            if has_sent && !has_retreat {
                self.events().retreats.push((machine, state));
            }
            self.take(machine, transition);
        }
    }

    fn follow_transitions(&mut self, machine: NodeIndex, occasion: Occasion) {
        while let Some((transition, _)) = self.first_to_fire(machine, occasion) {
            self.take(machine, transition);
        }
    }

    /// After a state's end, it may also be one that has to wait for the next tick.
    fn first_to_fire(&mut self, machine: NodeIndex, occasion: Occasion) -> Option<(&'a Transition, Firing)> {
        self.end_round();
        let (program, state) = (self.program, self.state(machine).cursor);
        for (index, transition) in
            program.transitions_from(machine, machine).chain(program.transitions_from(machine, state))
        {
            let is_looked_at = match occasion {
                Occasion::BeforeState => transition.ended.is_none(),
                Occasion::StateEnded(_) => transition.ended.is_some(),
                Occasion::Suspended => transition.ended.is_none() && transition.on.is_some(),
            };
            if is_looked_at {
                let firing = self.firing(machine, transition, occasion);
                self.trace(machine, Event::Transition { index, firing });
                if firing == Firing::Fired || (firing == Firing::EnteredAlready && transition.ended.is_some())
                {
                    return Some((transition, firing));
                }
            }
        }
        None
    }

    fn firing(&mut self, machine: NodeIndex, transition: &Transition, occasion: Occasion) -> Firing {
        let Transition { from, to, on, when, after, ended, .. } = *transition;
        let way = || self.program.states_towards(machine, to);
        let is_in_target = || way().all(|(state, owner)| self.states[owner as usize].cursor == state);
        if self.program.is_disabled(machine, transition) {
            return Firing::Disabled;
        }
        if matches!((ended, occasion), (Some(ended), Occasion::StateEnded(status)) if !ended.includes(status))
        {
            return Firing::NotEnded;
        }
        if from == machine && on.is_none() && is_in_target() {
            return Firing::InTarget;
        }
        let entered = way().last().map_or(to, |(state, _)| state);
        if on.is_some_and(|event| self.events().first(event, 0).is_none()) {
            Firing::NoEvent
        } else if after.is_some_and(|seconds| self.has_elapsed(machine, seconds) != Some(true)) {
            Firing::TooEarly
        } else if when.is_some_and(|condition| !self.holds(condition, true)) {
            Firing::ConditionIsFalse
        } else if on.is_none() && self.events().entered.contains(&entered) {
            Firing::EnteredAlready
        } else {
            Firing::Fired
        }
    }

    fn take(&mut self, machine: NodeIndex, transition: &Transition) {
        if let Some(position) = transition.on.and_then(|event| self.events().first(event, 0)) {
            self.events().take(machine, position);
            self.events().hidden |= 1 << position;
            self.events().retreats.retain(|retreat| retreat.0 != machine);
            // A mode outlasts a rejection, and so must the data that it goes by.
            let mark = self.board().mark();
            if let Some(slot) = transition.data_to.filter(|&slot| self.write_data(machine, position, slot)) {
                self.board().keep(mark);
                self.trace(machine, Event::WroteForGood(slot));
            }
        }
        let left = self.state(machine).cursor;
        self.leave(machine, left);
        for (state, owner) in self.program.states_towards(machine, transition.to) {
            self.state(owner).cursor = state;
        }
        let state = self.state(machine).cursor;
        self.enter(machine, state);
    }

    fn leave(&mut self, machine: NodeIndex, state: NodeIndex) {
        self.halt(state, machine);
        self.state(state).ended = None;
        self.forget_modes(state);
    }

    fn enter(&mut self, machine: NodeIndex, state: NodeIndex) {
        let own = &mut self.states[machine as usize];
        (own.cursor, own.latch, own.stamp) = (state, true, self.moment.micros);
        if !self.events().entered.contains(&state) {
            self.events().entered.push(state);
        }
        self.trace(machine, Event::Entered(state));
    }

    fn write_data(&mut self, node: NodeIndex, position: usize, slot: Slot) -> bool {
        let data = self.leaves.event_data(position);
        let is_written =
            self.leaves.fitted(slot, data).is_some_and(|data| self.board().set(slot, data).is_ok());
        if !is_written {
            self.trace(node, Event::BadData(slot));
        }
        is_written
    }

    /// Has the machines among a node and its descendants start anew.
    pub(super) fn forget_modes(&mut self, node: NodeIndex) {
        for &machine in self.program.machines_in(node) {
            self.state(machine).latch = false;
            if !matches!(self.node(machine).kind, Kind::StateMachine { history: true, .. }) {
                self.state(machine).cursor = 0;
            }
        }
    }

    /// Halts a child that its parent in a tree has turned away from. An arbitrator only suspends its options.
    #[inline]
    pub(super) fn abandon(&mut self, child: NodeIndex, by: NodeIndex) {
        if self.state(child).running {
            self.halt(child, by);
            self.forget_modes(child);
        }
    }

    /// Halts a node that has ended, or its running children, so that their machines start anew. A failure after an objection
    /// leaves their modes as they are. `objections` is their number before the node was ticked.
    #[inline(never)]
    pub(super) fn end_modes(&mut self, node: NodeIndex, status: Status, objections: u32) {
        match self.node(node).kind {
            _ if self.program.machines_in(node).is_empty()
                || (status == Failure && objections != self.objections) => {}
            Kind::Arbitrator { .. } => {}
            Kind::StateMachine { .. } => {
                self.reset_node(node, node);
                self.forget_modes(node);
            }
            _ => self.program.children(node).for_each(|child| self.abandon(child, node)),
        }
    }

    /// A machine that is suspended in the tick in which a state has ended with a command goes back to that state, as the command
    /// has been dropped. Then it takes its events, which would be gone by the time it runs again.
    #[cold]
    pub(super) fn settle_suspended_machines(&mut self) {
        for &machine in &self.program.charts.machines {
            let parent = self.node(machine).parent;
            if !self.state(machine).latch
                && self.is_suspended(parent)
                && self.state(parent).cursor == machine
                && self.events().entered.contains(&machine)
            {
                self.start_machine(machine);
            }
            if self.is_suspended(machine) {
                let left = self.state(machine).cursor;
                if let Some(state) = self.events().retreat_of(machine).filter(|&state| state != left) {
                    self.leave(machine, left);
                    self.enter(machine, state);
                }
                let (above, events) = (self.program.upwards(machine), self.events());
                events.hidden = above.fold(0, |hidden, node| hidden | events.taken_by(node));
                self.follow_transitions(machine, Occasion::Suspended);
            }
        }
        self.events().hidden = 0;
    }

    fn is_suspended(&self, node: NodeIndex) -> bool {
        let own = self.states[node as usize];
        matches!(self.node(node).kind, Kind::StateMachine { .. })
            && own.latch
            && own.cursor != 0
            && !own.running
    }

    pub(super) fn wait_for_event(
        &mut self,
        node: NodeIndex,
        event: EventId,
        data_to: Option<Slot>,
    ) -> Status {
        let spent = self.events().taken_by(node);
        let Some(position) = self.events().first(event, spent) else { return Running };
        self.events().take(node, position);
        let Some(slot) = data_to else { return Success };
        let is_written = self.write_data(node, position, slot);
        if is_written {
            self.trace(node, Event::Wrote(slot));
        }
        self.settle_writes();
        Status::from_success(is_written)
    }

    /// Runs `explain`, whose questions must not count as having noticed an event.
    #[inline(always)]
    pub(super) fn unnoticed<R>(&mut self, explain: impl FnOnce(&mut Self) -> R) -> R {
        let noticed = self.leaves.effects().events.as_ref().map(|events| events.noticed);
        let result = explain(self);
        if let Some(noticed) = noticed {
            self.events().noticed = noticed;
        }
        result
    }
}
