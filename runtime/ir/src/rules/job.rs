//! The kinds of functions that the rules have for a node, with their signatures.

use arbitree_agent::Call;

use super::leaves;
use super::vocabulary::*;
use crate::form::{Expr, Type};

/// What a function does for its node. Its name is this in snake case, then the node's. So that no two functions get
/// one name, no variant's name may be the first words of another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Job {
    Tick,
    Rule,
    // Each `Child` job takes one of the node's children.
    ChildTick,
    ChildIsRunning,
    ChildHalt,
    /// Returns the child that a switch takes.
    MatchingCase,
    /// Halts every child but one.
    KeepOnly,
    // Each `Fire` job takes a machine's first transition that fires, and returns success, or else failure.
    /// Before its state runs.
    FireBefore,
    /// After its state has ended with a status. Returns running if the transition has to wait for the next tick.
    FireAfter,
    /// While it does not run.
    FireSuspended,
    /// Starts a machine's time in its state.
    Enter,
    Leave,
    /// Has the machines among the node and its descendants start anew.
    Forget,
    /// Settles a timed condition's answer for the tick.
    Look,
    Decide,
    AnyApplicable,
    // Each `Option` job takes one of an arbitrator's options.
    OptionIsApplicable,
    OptionIsCommitted,
    OptionIsUninterruptible,
    OptionIsLastResort,
    OptionHasControl,
    OptionHasTurnsLeft,
    /// Counts that the option has finished.
    OptionFinish,
    /// Has a last resort give the command that the winner lacks.
    StandIn,
    OptionWeight,
    /// Asks an option for its commands, and judges them.
    Ask,
    OptionPropose,
    OptionRelease,
    /// Returns the cost of one of an option's commands.
    EstimateCommand,
    OptionCost,
    Propose,
    Release,
    /// Whether the commands since a mark fit the interface.
    CommandsFit,
    /// Whether the commands since a mark pass the node's verifiers.
    AllCommandsPass,
    /// Whether one command passes the node's verifiers.
    PassesOwnVerifiers,
    /// Whether one command passes the verifiers above the node.
    PassesOuterVerifiers,
    Halt,
    /// Calls `halt` or `lose_control`.
    Stop,
    /// Calls a function of a leaf, by its index in [`Call::ALL`].
    Call(usize),
    /// Resets the node. It comes last, when all fields to reset are known.
    End,
}

impl Job {
    pub(super) fn signature(self) -> (Vec<Expr>, Type) {
        match self {
            Self::Tick | Self::Rule | Self::FireBefore | Self::FireSuspended => (vec![], Type::Status),
            Self::FireAfter => (vec![STATUS], Type::Status),
            Self::ChildTick => (vec![CHILD], Type::Status),
            Self::ChildIsRunning => (vec![CHILD], Type::Bool),
            Self::ChildHalt | Self::KeepOnly => (vec![CHILD], Type::Unit),
            Self::MatchingCase => (vec![], Type::Node),
            Self::Decide | Self::Propose => (vec![], Type::Outcome),
            Self::AnyApplicable => (vec![], Type::Bool),
            Self::OptionIsApplicable
            | Self::OptionIsCommitted
            | Self::OptionIsUninterruptible
            | Self::OptionHasControl
            | Self::OptionHasTurnsLeft
            | Self::OptionIsLastResort => (vec![OPTION], Type::Bool),
            Self::OptionWeight => (vec![OPTION], Type::Float),
            Self::Ask | Self::OptionPropose => (vec![OPTION], Type::Outcome),
            Self::OptionRelease | Self::OptionFinish => (vec![OPTION], Type::Unit),
            Self::StandIn => (vec![WINNER], Type::Unit),
            Self::EstimateCommand => (vec![OPTION, POSITION, ACTIVE], Type::Float),
            Self::OptionCost => (vec![OPTION, MARK, ACTIVE], Type::Float),
            Self::AllCommandsPass | Self::CommandsFit => (vec![MARK], Type::Bool),
            Self::PassesOwnVerifiers | Self::PassesOuterVerifiers => (vec![POSITION], Type::Bool),
            Self::Release
            | Self::Halt
            | Self::Stop
            | Self::End
            | Self::Enter
            | Self::Leave
            | Self::Forget
            | Self::Look => (vec![], Type::Unit),
            Self::Call(call) => leaves::signature(Call::ALL[call]),
        }
    }
}
