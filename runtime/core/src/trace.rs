//! What the engine tells about a tick.

use crate::blackboard::Slot;
use crate::charts::Firing;
use crate::leaves::{Call, Leaves};
use crate::program::NodeIndex;
use crate::state::Status;

/// Hears every step of a tick, in order.
pub trait Tracer<L> {
    /// Whether the engine should also ask the options that the decision did not need.
    const EXPLAINS: bool = false;

    /// `leaves` is lent so that the tracer can fetch what only the host knows, such as a reason.
    fn event(&mut self, leaves: &mut L, node: NodeIndex, event: Event);

    /// Follows [`Event::Proposed`] if the proposal ends with a command that the host has held back.
    fn held_command(&mut self, _leaves: &mut L, _node: NodeIndex, _command: &L::Command)
    where
        L: Leaves,
    {
    }

    /// Whether [`Event::Applicable`] has been told of `node` in this tick, and with what answer.
    fn applicability(&self, _node: NodeIndex) -> Option<bool> {
        None
    }
}

/// The tracer that costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Untraced;

impl<L> Tracer<L> for Untraced {
    #[inline(always)]
    fn event(&mut self, _: &mut L, _: NodeIndex, _: Event) {}
}

/// One step of a tick. `needed` is false for what was asked only to explain the tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Applicable {
        answer: bool,
        needed: bool,
    },
    Committed(bool),
    /// The node's arbitrator turns to it for a command.
    Asked,
    Gained,
    Lost(Loss),
    /// The node proposes the commands since this mark.
    Proposed {
        mark: usize,
    },
    /// A verifier has judged one of the node's commands.
    Verified {
        verifier: NodeIndex,
        verdict: Verdict,
    },
    /// How asking the node came out.
    Judged(OptionOutcome),
    Cost {
        estimator: NodeIndex,
        cost: f64,
    },
    /// The arbitrator has decided. `kept` says that the winner was not interruptible.
    Decided {
        winner: Option<NodeIndex>,
        kept: bool,
    },
    FallbackTaken,
    LastResortWon,
    /// The node is a last resort, and has given the command that its arbitrator's winner lacks.
    StoodIn,
    /// The option has finished, and no rejection further up will undo its writes.
    WritesKept,
    /// The root arbitrator has no command.
    NoCommand,
    /// The node has control at the end of the tick.
    Active,
    Returned(Status),
    Halted {
        by: NodeIndex,
    },
    /// A command from the node's `halt` or `lose_control` did not pass this verifier.
    PartingCommandDropped {
        verifier: NodeIndex,
    },
    /// A `set` node has written this slot.
    Wrote(Slot),
    /// A call of the leaf returned [`crate::Failed`].
    Failed {
        call: Call,
        needed: bool,
    },
    /// A setting in this slot is no usable number, or a `set` could not write it.
    BadValue(Slot),
    CostIsNan,
    NoSuchChild(usize),
    TooManySteps,
    /// The machine has looked at this one of [`Charts::transitions`](crate::Charts::transitions).
    Transition {
        index: u32,
        firing: Firing,
    },
    /// The machine has entered this state.
    Entered(NodeIndex),
    /// A transition has written an event's data to this slot, and nothing undoes that.
    WroteForGood(Slot),
    /// This slot does not take an event's data.
    BadData(Slot),
    /// A `best_of` has rated the item that its key holds. `is_present` says that this was its pick before.
    Rated {
        position: u32,
        cost: f64,
        is_present: bool,
    },
    /// Its filter or an error has ruled out the item that its key holds.
    LeftOut {
        position: u32,
    },
    Picked {
        position: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Rejected,
    Error,
}

/// How asking an option came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionOutcome {
    Passed,
    /// A last resort passed although its arbitrator's verifier objected.
    Waived,
    /// A verifier objected.
    Rejected,
    /// A tree failed, or no option of an arbitrator passed.
    Failed,
    Error,
    /// A tree was skipped or ended without a command while only tried, or an arbitrator had nobody to ask.
    /// This is no rejection.
    Empty,
    /// It succeeded without a command. Its writes stand, and its arbitrator decides anew.
    Finished,
}

impl OptionOutcome {
    #[inline]
    pub fn passes(self) -> bool {
        matches!(self, Self::Passed | Self::Waived)
    }

    #[inline]
    pub fn is_rejection(self) -> bool {
        matches!(self, Self::Rejected | Self::Failed | Self::Error)
    }
}

/// Why a node lost control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    NotCommitted,
    /// It was asked and did not pass.
    DidNotPass,
    /// This option won.
    OutdoneBy(NodeIndex),
    /// This ancestor lost control or halted it.
    Above(NodeIndex),
}
