//! The compiled form of a graph.

use alloc::vec;
use alloc::vec::Vec;

use crate::blackboard::Slot;
use crate::charts::Charts;
use crate::events::EventId;

/// A node's index in its [`Program`].
pub type NodeIndex = u32;

/// A graph with its subtrees expanded, in pre-order: node 0 is the root and each node's descendants
/// follow it. Verifiers, estimators and `when` conditions stand behind the root's descendants.
///
/// The engine trusts a program: it panics on an index out of range or a missing child.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    pub nodes: &'a [Node],
    /// The lists that [`Span`]s point into.
    pub links: &'a [u32],
    pub charts: &'a Charts,
}

impl<'a> Program<'a> {
    #[inline]
    pub fn node(self, index: NodeIndex) -> &'a Node {
        &self.nodes[index as usize]
    }

    #[inline]
    pub fn children(self, parent: NodeIndex) -> impl Iterator<Item = NodeIndex> + 'a {
        let end = self.node(parent).end;
        let mut next = parent + 1;
        core::iter::from_fn(move || {
            let child = next;
            (child < end).then(|| {
                next = self.node(child).end;
                child
            })
        })
    }

    pub fn parent(self, index: NodeIndex) -> Option<NodeIndex> {
        let parent = self.node(index).parent;
        (parent != index).then_some(parent)
    }

    #[inline]
    pub fn list(self, span: Span) -> &'a [u32] {
        &self.links[span.start as usize..span.end as usize]
    }

    /// The conditions that are asked outside the order of a tree: timed ones, and those that options, transitions and settings
    /// name. Such a node may be a child in a tree as well.
    pub fn option_conditions(self) -> impl Iterator<Item = NodeIndex> {
        (0..self.nodes.len() as NodeIndex)
            .flat_map(move |node| self.conditions_of(node))
            .chain(self.charts.timed_conditions.iter().copied())
    }

    fn conditions_of(self, index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let node = self.node(index);
        let own = match node.kind {
            Kind::TimedCondition { release_when: own, .. } | Kind::BestOf { filter: own, .. } => own,
            _ => None,
        };
        let of_transitions = self.transitions_of(index).1.iter().filter_map(|transition| transition.when);
        node.option.into_iter().flat_map(OptionSettings::conditions).chain(of_transitions).chain(own)
    }

    /// Whether each node can ever be called: it is not disabled, and nor is what leads to it.
    pub fn live_nodes(self) -> Vec<bool> {
        let (mut live, mut waiting) = (vec![false; self.nodes.len()], vec![0]);
        while let Some(index) = waiting.pop() {
            let node = self.node(index);
            if node.mode != Mode::Disabled && !core::mem::replace(&mut live[index as usize], true) {
                waiting.extend(self.children(index).chain(self.conditions_of(index)));
                waiting.extend(node.estimators());
                if let Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } = node.kind {
                    waiting.extend(self.list(verifiers));
                }
            }
        }
        live
    }

    /// The node, its parent, and so on.
    pub fn upwards(self, index: NodeIndex) -> impl Iterator<Item = NodeIndex> + Clone + 'a {
        core::iter::successors(Some(index), move |&node| self.parent(node))
    }

    pub fn silence_under(self, arbitrator: NodeIndex) -> Silence {
        let mut is_allowed = false;
        for kind in self.upwards(arbitrator).map(|node| self.node(node).kind) {
            is_allowed |= matches!(kind, Kind::Arbitrator { allow_silence: true, .. });
            if let Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } = kind
                && self.list(verifiers).iter().any(|&verifier| self.node(verifier).mode != Mode::Disabled)
            {
                return if is_allowed { Silence::Allowed } else { Silence::Unsafe };
            }
        }
        Silence::Ordinary
    }

    /// Whether the node is an arbitrator or a behavior, or a subtree that stands for one.
    #[inline]
    pub fn arbitrates(self, mut index: NodeIndex) -> bool {
        while matches!(self.node(index).kind, Kind::Subtree) {
            index += 1;
        }
        matches!(self.node(index).kind, Kind::Arbitrator { .. } | Kind::Behavior)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub mode: Mode,
    /// The node's own index, if it has no parent.
    pub parent: NodeIndex,
    /// One past the node's last descendant.
    pub end: NodeIndex,
    /// Present on the children of an arbitrator.
    pub option: Option<OptionSettings>,
    /// Sets this instance's random numbers apart from those of all others.
    pub stream: u64,
}

/// A range of [`Program::links`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A number that is fixed, or read from the blackboard at use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Fixed(f64),
    Board(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptionSettings {
    pub interruptible: bool,
    pub last_resort: bool,
    pub weight: Setting,
    /// It must hold for as long as the option has control.
    pub when: Option<NodeIndex>,
    /// It is asked only to start the option.
    pub start_when: Option<NodeIndex>,
    /// The option's own estimator, or else its arbitrator's.
    pub estimator: Option<NodeIndex>,
}

impl OptionSettings {
    /// All that must hold for the option to start.
    #[inline]
    pub fn conditions(self) -> impl Iterator<Item = NodeIndex> {
        self.when.into_iter().chain(self.start_when)
    }
}

/// What it means when an arbitrator's winner has no command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Silence {
    /// There is no verifier at or above the arbitrator.
    Ordinary,
    /// There is one, and `allow_silence` is set on the way to it.
    Allowed,
    /// The verifier would see nothing, so a last resort must give the command.
    Unsafe,
}

/// How an arbitrator orders its options.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    Priority,
    Cost(Ranking),
    Random,
}

/// How a cost arbitrator or a `best_of` compares the values of its estimators.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ranking {
    /// The highest value wins, and not the lowest.
    pub highest: bool,
    /// The last winner counts as better by this much.
    pub margin: f64,
}

impl Ranking {
    /// The lowest of these wins.
    #[inline(always)]
    pub fn rank(self, cost: f64, is_last_winner: bool) -> f64 {
        (if self.highest { -cost } else { cost }) - if is_last_winner { self.margin } else { 0.0 }
    }
}

/// Whether a node runs by its rule, is switched off, or is made to misbehave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Disabled,
    Inapplicable,
    Rejected,
    Succeeds,
    Fails,
}

/// A node's rule. In counts, a negative number means "no limit" or "all".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Arbitrator {
        policy: Policy,
        verifiers: Span,
        /// An option that proposes no command is rejected.
        require_command: bool,
        allow_silence: bool,
    },
    Behavior,
    Verifier,
    Estimator,
    Sequence,
    Fallback,
    ReactiveSequence,
    ReactiveFallback,
    SequenceWithMemory {
        /// It goes on to the next child in the same tick.
        at_once: bool,
    },
    Parallel {
        successes: Setting,
        failures: Setting,
    },
    ParallelAll {
        failures: Setting,
    },
    IfThenElse,
    WhileDoElse,
    /// `cases` lists slots, one for each child but the last.
    Switch {
        variable: Slot,
        cases: Span,
    },
    Control,
    /// `transitions` is a range of [`Charts::transitions`].
    StateMachine {
        transitions: Span,
        history: bool,
    },
    Retry {
        times: Setting,
    },
    Repeat {
        times: Setting,
    },
    Inverter,
    ForceSuccess,
    ForceFailure,
    UntilFailure,
    Timeout {
        seconds: Setting,
    },
    Delay {
        seconds: Setting,
    },
    Cooldown {
        seconds: Setting,
    },
    RunOnce {
        then_skip: bool,
    },
    /// The host knows its list. The estimator, the filter and the child find an item in the slot `to`.
    BestOf {
        ranking: Ranking,
        estimator: NodeIndex,
        filter: Option<NodeIndex>,
        to: Slot,
        /// It picks only when its child starts.
        once: bool,
    },
    Verify {
        verifiers: Span,
    },
    Subtree,
    Action,
    Condition,
    /// It is looked at when each tick begins, and that answer holds through the tick.
    TimedCondition {
        for_seconds: Setting,
        release_seconds: Setting,
        /// It must hold too for the answer to go back to false.
        release_when: Option<NodeIndex>,
    },
    WaitForEvent {
        event: EventId,
        data_to: Option<Slot>,
    },
    Wait {
        seconds: Setting,
    },
    Set {
        from: Slot,
        to: Slot,
    },
    Success,
    Failure,
}

impl Node {
    /// The one that it has as an option, and the one for its items.
    pub fn estimators(&self) -> impl Iterator<Item = NodeIndex> + use<> {
        let own = if let Kind::BestOf { estimator, .. } = self.kind { Some(estimator) } else { None };
        self.option.and_then(|option| option.estimator).into_iter().chain(own)
    }

    /// Whether it is an option with a `when` or a `start_when`.
    #[inline]
    pub fn has_conditions(&self) -> bool {
        self.option.is_some_and(|option| option.conditions().next().is_some())
    }
}

impl Kind {
    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Condition | Self::TimedCondition { .. })
    }

    #[inline]
    pub fn requires_command(&self) -> bool {
        matches!(self, Self::Arbitrator { require_command: true, .. })
    }

    pub fn ranking(&self) -> Option<Ranking> {
        if let Self::Arbitrator { policy: Policy::Cost(ranking), .. } = self { Some(*ranking) } else { None }
    }

    pub fn item_ranking(&self) -> Option<Ranking> {
        if let Self::BestOf { ranking, .. } = self { Some(*ranking) } else { None }
    }
}
