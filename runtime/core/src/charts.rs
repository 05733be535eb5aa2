//! What a program has for state machines, besides its nodes.

use alloc::vec::Vec;

use crate::blackboard::Slot;
use crate::events::EventId;
use crate::program::{Kind, NodeIndex, Program, Setting};
use crate::state::Status;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Charts {
    /// Those of each machine are in a row: first its own, then those of each state in turn.
    pub transitions: Vec<Transition>,
    /// These two lists rise, and leave out what is disabled.
    pub machines: Vec<NodeIndex>,
    pub timed_conditions: Vec<NodeIndex>,
}

/// It fires when all that it names is so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// A state, or the machine for one that applies in every state.
    pub from: NodeIndex,
    /// A state of the machine, or of a machine inside it.
    pub to: NodeIndex,
    pub on: Option<EventId>,
    pub when: Option<NodeIndex>,
    pub after: Option<Setting>,
    pub ended: Option<Ended>,
    /// It gets the event's data.
    pub data_to: Option<Slot>,
}

/// How a state must have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ended {
    Success,
    Failure,
    Any,
}

impl Ended {
    pub const ALL: [Self; 3] = [Self::Success, Self::Failure, Self::Any];

    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Any => "any",
        }
    }

    pub fn includes(self, status: Status) -> bool {
        matches!(
            (self, status),
            (Self::Any, _) | (Self::Success, Status::Success) | (Self::Failure, Status::Failure)
        )
    }
}

/// What came of looking at a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Firing {
    Fired,
    /// It, its condition or its target is disabled.
    Disabled,
    /// The state has not ended, or not in that way.
    NotEnded,
    /// It is the machine's own and has no event, and the machine is in its target.
    InTarget,
    NoEvent,
    TooEarly,
    /// It has no event, and its target has been entered in this tick.
    EnteredAlready,
    ConditionIsFalse,
}

impl<'a> Program<'a> {
    /// The machine's transitions from one state, or from the machine itself, each with its index in [`Charts::transitions`].
    pub fn transitions_from(
        self,
        machine: NodeIndex,
        from: NodeIndex,
    ) -> impl Iterator<Item = (u32, &'a Transition)> {
        let (first, all) = self.transitions_of(machine);
        let skipped = all.partition_point(|it| it.from < from);
        (first + skipped as u32..).zip(all[skipped..].iter().take_while(move |it| it.from == from))
    }

    /// With the index of the first in [`Charts::transitions`]. Any other node has none.
    pub fn transitions_of(self, machine: NodeIndex) -> (u32, &'a [Transition]) {
        let Kind::StateMachine { transitions, .. } = self.node(machine).kind else { return (0, &[]) };
        (transitions.start, &self.charts.transitions[transitions.start as usize..transitions.end as usize])
    }

    /// The machines among a node and its descendants.
    #[inline]
    pub fn machines_in(self, node: NodeIndex) -> &'a [NodeIndex] {
        let from = &self.charts.machines[self.charts.machines.partition_point(|&it| it < node)..];
        &from[..from.partition_point(|&it| it < self.node(node).end)]
    }

    /// From `target` up to a state of `machine`: each state on the way, with its own machine.
    pub fn states_towards(
        self,
        machine: NodeIndex,
        target: NodeIndex,
    ) -> impl Iterator<Item = (NodeIndex, NodeIndex)> + 'a {
        let way = self
            .upwards(target)
            .take_while(move |&node| node != machine)
            .map(move |node| (node, self.node(node).parent));
        way.filter(move |&(_, parent)| matches!(self.node(parent).kind, Kind::StateMachine { .. }))
    }

    /// Whether the transition can never fire, as its condition or a node on the way to its target is disabled.
    pub fn is_disabled(self, machine: NodeIndex, transition: &Transition) -> bool {
        let way = self.upwards(transition.to).take_while(|&node| node != machine);
        way.chain(transition.when).any(|node| self.node(node).mode == crate::Mode::Disabled)
    }
}
