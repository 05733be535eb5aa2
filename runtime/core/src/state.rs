//! What the engine remembers between ticks.

use crate::program::{Kind, NodeIndex, Setting};

/// What a node of a behavior tree returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Success,
    Failure,
    Running,
    Skipped,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Success, Self::Failure, Self::Running, Self::Skipped];

    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Running => "running",
            Self::Skipped => "skipped",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.name() == name)
    }

    #[inline]
    pub fn from_success(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }

    #[inline]
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }

    #[inline]
    pub(crate) fn inverted(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            other => other,
        }
    }
}

/// When a tick happens, and for whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// Counts from 0, and must differ from each tick to the next.
    pub tick: u64,
    /// The world's time. Whole microseconds add up exactly, on any processor.
    pub micros: u64,
    /// This agent's seed, from [`crate::random::agent_seed`].
    pub seed: u64,
}

/// One node's share of the run state. The default is the state before the first tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeState {
    pub running: bool,
    pub in_control: bool,
    /// A fact that the node's rule must keep: a child ran, an earlier child failed, a delay is over, a last
    /// resort may be standing in.
    pub latch: bool,
    /// Set by a `parallel` parent, or by a machine whose transition has to wait: how this child ended.
    pub ended: Option<Status>,
    /// The child to resume or the option in control. The root is nobody's child, so 0 is "none".
    pub cursor: NodeIndex,
    /// Attempts so far.
    pub count: u32,
    /// When the node started, in its rule's unit; for an arbitrator, behavior or condition, the
    /// round of questions in which it last answered, which is even, plus 1 if the answer was yes.
    pub stamp: u64,
    /// The low bits of the tick in which an action started or a behavior gained control.
    pub started: u32,
}

/// How the state of a kind of node lasts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retention {
    /// The seconds that its clock counts to, if it has one.
    pub clock: Option<Setting>,
    /// A halt does not reset it.
    pub outlasts_halt: bool,
    /// Its `stamp` is a time, though it has no one clock.
    pub keeps_time: bool,
}

impl Kind {
    /// The name of its rule, as saved agents hold it. A node's state means nothing under another rule.
    pub fn rule_name(&self) -> &'static str {
        match self {
            Self::Arbitrator { .. } => "arbitrator",
            Self::Behavior => "behavior",
            Self::Verifier => "verifier",
            Self::Estimator => "estimator",
            Self::Sequence => "sequence",
            Self::SequenceWithMemory { .. } => "sequence_with_memory",
            Self::Fallback => "fallback",
            Self::ReactiveSequence => "reactive_sequence",
            Self::ReactiveFallback => "reactive_fallback",
            Self::Parallel { .. } => "parallel",
            Self::ParallelAll { .. } => "parallel_all",
            Self::IfThenElse => "if_then_else",
            Self::WhileDoElse => "while_do_else",
            Self::Switch { .. } => "switch",
            Self::Control => "control",
            Self::StateMachine { .. } => "state_machine",
            Self::TimedCondition { .. } => "timed_condition",
            Self::WaitForEvent { .. } => "wait_for_event",
            Self::Retry { .. } => "retry",
            Self::Repeat { .. } => "repeat",
            Self::Inverter => "inverter",
            Self::ForceSuccess => "force_success",
            Self::ForceFailure => "force_failure",
            Self::UntilFailure => "until_failure",
            Self::RunOnce { .. } => "run_once",
            Self::BestOf { .. } => "best_of",
            Self::Wait { .. } => "wait",
            Self::Delay { .. } => "delay",
            Self::Timeout { .. } => "timeout",
            Self::Cooldown { .. } => "cooldown",
            Self::Verify { .. } => "verify",
            Self::Subtree => "subtree",
            Self::Action => "action",
            Self::Condition => "condition",
            Self::Set { .. } => "set",
            Self::Success => "success",
            Self::Failure => "failure",
        }
    }

    #[inline]
    pub fn retention(&self) -> Retention {
        match *self {
            Self::Wait { seconds } | Self::Delay { seconds } | Self::Timeout { seconds } => {
                Retention { clock: Some(seconds), ..Retention::default() }
            }
            Self::Cooldown { seconds } => {
                Retention { clock: Some(seconds), outlasts_halt: true, keeps_time: false }
            }
            Self::StateMachine { .. } | Self::TimedCondition { .. } => {
                Retention { clock: None, outlasts_halt: true, keeps_time: true }
            }
            Self::SequenceWithMemory { .. } | Self::RunOnce { .. } => {
                Retention { outlasts_halt: true, ..Retention::default() }
            }
            Self::Arbitrator { .. }
            | Self::Behavior
            | Self::Verifier
            | Self::Estimator
            | Self::Sequence
            | Self::Fallback
            | Self::ReactiveSequence
            | Self::ReactiveFallback
            | Self::Parallel { .. }
            | Self::ParallelAll { .. }
            | Self::IfThenElse
            | Self::WhileDoElse
            | Self::Switch { .. }
            | Self::Control
            | Self::Retry { .. }
            | Self::Repeat { .. }
            | Self::Inverter
            | Self::ForceSuccess
            | Self::ForceFailure
            | Self::UntilFailure
            | Self::Verify { .. }
            | Self::BestOf { .. }
            | Self::Subtree
            | Self::Action
            | Self::Condition
            | Self::Set { .. }
            | Self::WaitForEvent { .. }
            | Self::Success
            | Self::Failure => Retention::default(),
        }
    }
}

/// Something that a node remembers from tick to tick. Exports and proofs keep each as a variable of its own, and the
/// engine packs them into a [`NodeState`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateVariable {
    /// Whether the node returned `running` when it was last ticked.
    Running,
    /// Whether the behavior has control.
    Control,
    /// The arbitrator's option in control.
    Holder,
    /// The tick in which the leaf started.
    Started,
    /// The position of the child to resume.
    Cursor,
    /// What the first child of an `if_then_else` returned.
    Test,
    /// What the last child that finished has returned.
    Result,
    /// Whether any child of a sequence with memory has succeeded.
    AnySucceeded,
    /// How many children of a parallel node have succeeded.
    Successes,
    /// How many children of a parallel node have failed.
    Failures,
    /// For each child of a parallel node, whether it has finished.
    Ended,
    /// How often a `retry` or `repeat` has run its child.
    Attempts,
    /// When the node's clock started, in microseconds.
    Since,
    /// Whether a delay has passed.
    Over,
    /// Whether a cooldown is counting.
    Cooling,
    /// How often an option has finished in this tick.
    Finishes,
    /// Whether the root has ended for good.
    Stopped,
    /// What the root returned last.
    Outcome,
    /// A machine's state, or the one that it will start in.
    State,
    /// Whether the machine is in that state.
    Entered,
    /// Whether its state has ended, and waits for a transition.
    Waits,
    /// How that state has ended.
    Ending,
    /// For each state of a machine, whether it has been entered in this tick.
    Visited,
    /// The state that a machine goes back to, if it is suspended in this tick.
    Retreat,
    /// For each of the program's events, how many have been sent for the coming tick.
    Sent,
    /// For each event, how many the node has taken in this tick, with those that were hidden from it then.
    Taken,
    /// Whether a verifier has objected since the node that is being ticked began.
    Objected,
    /// A timed condition's answer.
    Answer,
    /// Whether that is about to change.
    Changing,
    /// A script's own state.
    This,
}

impl StateVariable {
    /// Its name in exported code. A device streams its variables in the order of these names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Control => "control",
            Self::Holder => "holder",
            Self::Started => "started",
            Self::Cursor => "cursor",
            Self::Test => "test",
            Self::Result => "result",
            Self::AnySucceeded | Self::Successes => "succeeded",
            Self::Failures => "failed",
            Self::Ended => "ended",
            Self::Attempts => "attempts",
            Self::Since => "since",
            Self::Over => "over",
            Self::Cooling => "cooling",
            Self::Finishes => "finishes",
            Self::Stopped => "stopped",
            Self::Outcome => "outcome",
            Self::State => "state",
            Self::Entered => "entered",
            Self::Waits => "waits",
            Self::Ending => "ending",
            Self::Visited => "visited",
            Self::Retreat => "retreat",
            Self::Sent => "sent",
            Self::Taken => "taken",
            Self::Objected => "objected",
            Self::Answer => "answer",
            Self::Changing => "changing",
            Self::This => "this",
        }
    }

    /// The others have their first values at the start of each tick that decides anything.
    pub fn is_streamed(self) -> bool {
        !matches!(
            self,
            Self::Finishes
                | Self::Stopped
                | Self::Outcome
                | Self::Visited
                | Self::Retreat
                | Self::Taken
                | Self::Objected
        )
    }

    /// Whether it says that its node is active.
    pub fn is_activity(self) -> bool {
        matches!(self, Self::Running | Self::Control)
    }
}

impl NodeState {
    /// What the node has answered in this round, if it has been asked.
    #[inline(always)]
    pub(crate) fn answer_in(&self, round: u64) -> Option<bool> {
        (self.stamp & !1 == round).then_some(self.stamp & 1 == 1)
    }

    #[inline(always)]
    pub(crate) fn keep_answer(&mut self, round: u64, answer: bool) -> bool {
        self.stamp = round | u64::from(answer);
        answer
    }

    /// When the clock of a node of this kind started, in microseconds, if it is counting.
    pub fn clock_start(&self, kind: Kind) -> Option<u64> {
        let Retention { clock, outlasts_halt, .. } = kind.retention();
        let counts = if outlasts_halt { self.latch } else { self.running && !self.latch };
        (clock.is_some() && counts).then_some(self.stamp)
    }

    /// This state without what holds for one tick only.
    pub fn lasting(self, kind: Kind) -> Self {
        let Retention { clock, keeps_time, .. } = kind.retention();
        let stamp = if clock.is_some() || keeps_time { self.stamp } else { 0 };
        Self { stamp, ..self }
    }

    /// This state for the same node in an edited program. `moved` gives a child's new index.
    pub fn carried_over(mut self, moved: impl FnOnce(NodeIndex) -> Option<NodeIndex>) -> Self {
        if self.cursor != 0 {
            self.cursor = moved(self.cursor).unwrap_or(0);
        }
        self
    }
}
