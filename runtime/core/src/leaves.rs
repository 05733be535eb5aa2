//! What the host supplies: the logic of the leaves.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use crate::blackboard::{Blackboard, BoardValue, Slot};
use crate::commands::Commands;
use crate::engine::Weight;
use crate::events::Events;
use crate::program::NodeIndex;
use crate::state::Status;

/// A leaf's call went wrong. The host keeps the details, in whatever form it can afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

/// Which function of a leaf is meant. The numbers go into random draws and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Call {
    Applicable = 0,
    Committed = 1,
    GainControl = 2,
    LoseControl = 3,
    Command = 4,
    Verify = 5,
    Cost = 6,
    Check = 7,
    Tick = 8,
    Halt = 9,
    Next = 10,
    /// No function of a leaf: the rule of a built-in node.
    Rule = 11,
}

impl Call {
    pub const ALL: [Self; 12] = [
        Self::Applicable,
        Self::Committed,
        Self::GainControl,
        Self::LoseControl,
        Self::Command,
        Self::Verify,
        Self::Cost,
        Self::Check,
        Self::Tick,
        Self::Halt,
        Self::Next,
        Self::Rule,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Applicable => "applicable",
            Self::Committed => "committed",
            Self::GainControl => "gain_control",
            Self::LoseControl => "lose_control",
            Self::Command => "command",
            Self::Verify => "verify",
            Self::Cost => "cost",
            Self::Check => "check",
            Self::Tick => "tick",
            Self::Halt => "halt",
            Self::Next => "next",
            Self::Rule => "rule",
        }
    }

    /// Questions must not change anything.
    pub fn is_question(self) -> bool {
        matches!(self, Self::Applicable | Self::Committed | Self::Verify | Self::Cost | Self::Check)
    }
}

/// What a `control` node does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Tick the child at this position, counted from 0.
    Child(usize),
    Return(Status),
}

/// The list that a `best_of` picks from.
pub struct Items<V> {
    pub list: V,
    pub count: usize,
    /// The position of the item that the node's key holds.
    pub present: Option<usize>,
}

/// All that leaves can change in a tick, apart from their own state.
#[derive(Clone)]
pub struct Effects<C: Clone, V: Clone> {
    pub commands: Commands<C>,
    pub board: Blackboard<V>,
    /// The options that have finished in this tick, in rising order, each as often as it has.
    pub(crate) finished: Vec<NodeIndex>,
    /// Those of the draws that are under way.
    pub(crate) weights: Vec<Weight>,
    /// Most agents never have any.
    pub(crate) events: Option<Box<Events>>,
}

impl<C: Clone, V: Clone> Default for Effects<C, V> {
    fn default() -> Self {
        Self {
            commands: Commands::default(),
            board: Blackboard::default(),
            finished: Vec::new(),
            weights: Vec::new(),
            events: None,
        }
    }
}

impl<C: Clone, V: Clone> Effects<C, V> {
    pub fn events(&mut self) -> &mut Events {
        self.events.get_or_insert_default()
    }

    /// Whether a tick has ever used [`Self::events`], which must then begin anew for each.
    #[inline]
    pub fn uses_events(&self) -> bool {
        self.events.is_some()
    }
}

/// The leaves of one program, told apart by their index.
///
/// The engine may repeat a question or leave it out, so a question must not change anything.
pub trait Leaves {
    type Command: Clone;
    type Value: BoardValue;

    fn effects(&mut self) -> &mut Effects<Self::Command, Self::Value>;

    fn applicable(&mut self, node: NodeIndex) -> Result<bool, Failed>;
    fn committed(&mut self, node: NodeIndex) -> Result<bool, Failed>;
    fn gain_control(&mut self, node: NodeIndex) -> Result<(), Failed>;
    fn lose_control(&mut self, node: NodeIndex) -> Result<(), Failed>;
    /// Emits the behavior's command into [`Self::effects`].
    fn command(&mut self, node: NodeIndex) -> Result<(), Failed>;
    fn verify(&mut self, node: NodeIndex, command: &Self::Command) -> Result<bool, Failed>;
    /// `command` is `None` for a tree that is running without one.
    fn cost(&mut self, node: NodeIndex, command: Option<&Self::Command>, active: bool)
    -> Result<f64, Failed>;
    fn check(&mut self, node: NodeIndex) -> Result<bool, Failed>;
    fn tick(&mut self, node: NodeIndex) -> Result<Status, Failed>;
    fn halt(&mut self, node: NodeIndex) -> Result<(), Failed>;
    /// `last` is the position and status of the child just ticked.
    fn next(&mut self, node: NodeIndex, last: Option<(usize, Status)>) -> Result<Next, Failed>;

    /// What a `set` node writes to the slot `to`, unless that takes no such value.
    fn fitted(&self, to: Slot, value: Self::Value) -> Option<Self::Value>;

    /// A host whose values are never lists keeps this and [`Self::item`] as they are.
    fn items(&mut self, _node: NodeIndex) -> Result<Items<Self::Value>, Failed> {
        Err(Failed)
    }

    /// An item of a `best_of`, as its key takes it.
    fn item(
        &mut self,
        _node: NodeIndex,
        _list: &Self::Value,
        _position: usize,
    ) -> Result<Self::Value, Failed> {
        Err(Failed)
    }

    /// The data of the event at this position among those of the tick.
    fn event_data(&self, position: usize) -> Self::Value;

    /// Calls `gain_control` if the behavior `gains` it, and then `command`. Returns the call that has failed.
    ///
    /// A host may leave the last command in `held` and not emit it, if there is room for it. The engine
    /// then judges it there, and emits it only if it is wanted.
    fn gain_and_command(
        &mut self,
        node: NodeIndex,
        gains: bool,
        _held: &mut Option<Self::Command>,
    ) -> Result<(), Call> {
        if gains {
            self.gain_control(node).map_err(|Failed| Call::GainControl)?;
        }
        self.command(node).map_err(|Failed| Call::Command)
    }

    /// Asks one leaf after another while the answer is `GO_ON`. `call` is `Check` or `Applicable`. Returns
    /// the first leaf with another answer or an error, or else the end of `run`.
    fn ask_while<const GO_ON: bool>(
        &mut self,
        call: Call,
        run: Range<NodeIndex>,
    ) -> (NodeIndex, Result<(), Failed>)
    where
        Self: Sized,
    {
        for node in run.clone() {
            let answer = if call == Call::Check { self.check(node) } else { self.applicable(node) };
            if answer != Ok(GO_ON) {
                return (node, answer.map(drop));
            }
        }
        (run.end, Ok(()))
    }

    /// The position of a child that the last call of `next` wants halted before the node goes on.
    fn take_child_to_halt(&mut self) -> Option<usize> {
        None
    }
}
