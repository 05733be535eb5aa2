//! What the engine remembers between ticks.

use crate::program::{Kind, NodeIndex};

/// What a node of a behavior tree returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    pub(crate) running: bool,
    pub(crate) in_control: bool,
    /// A fact that the node's rule must keep: a child ran, an earlier child failed, a delay is over.
    pub(crate) latch: bool,
    /// Set by a `random` parent: not asked yet.
    pub(crate) candidate: bool,
    /// Set by a `random` parent: the bits of a sum of its candidates' weights.
    pub(crate) weight_sum: u64,
    /// Set by a `parallel` parent: how this child ended.
    pub(crate) ended: Option<Status>,
    /// The answer that `stamp` dates.
    pub(crate) applicable: bool,
    /// The child to resume or the option in control. The root is nobody's child, so 0 is "none".
    pub(crate) cursor: NodeIndex,
    /// Attempts so far.
    pub(crate) count: u32,
    /// When the node started, in its rule's unit; for an arbitrator, behavior or condition, the
    /// round of questions in which it last answered.
    pub(crate) stamp: u64,
    /// The low bits of the tick in which an action started or a behavior gained control.
    pub(crate) started: u32,
}

/// What a [`NodeState`] holds between ticks, for taking up a run that has happened on a device.
#[derive(Clone, Copy, Debug, Default)]
pub struct StateParts {
    pub is_running: bool,
    pub has_control: bool,
    pub latch: bool,
    pub ended: Option<Status>,
    pub cursor: NodeIndex,
    pub count: u32,
    pub stamp: u64,
    pub started: u32,
}

impl From<StateParts> for NodeState {
    fn from(
        StateParts { is_running, has_control, latch, ended, cursor, count, stamp, started }: StateParts,
    ) -> Self {
        Self {
            running: is_running,
            in_control: has_control,
            latch,
            ended,
            cursor,
            count,
            stamp,
            started,
            ..Self::default()
        }
    }
}

impl NodeState {
    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn has_control(&self) -> bool {
        self.in_control
    }

    /// When the clock of a node of this kind started, in microseconds, if it is counting.
    pub fn clock_start(&self, kind: Kind) -> Option<u64> {
        let counts = match kind {
            Kind::Cooldown { .. } => self.latch,
            Kind::Wait { .. } | Kind::Delay { .. } | Kind::Timeout { .. } => self.running && !self.latch,
            _ => false,
        };
        counts.then_some(self.stamp)
    }

    /// This state for the same node in an edited program. `moved` gives a child's new index.
    pub fn carried_over(mut self, moved: impl FnOnce(NodeIndex) -> Option<NodeIndex>) -> Self {
        if self.cursor != 0 {
            self.cursor = moved(self.cursor).unwrap_or(0);
        }
        self
    }
}
