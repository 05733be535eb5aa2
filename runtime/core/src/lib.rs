//! The tick engine of Arbitree: arbitrators and behavior trees, without `std`.
//!
//! An [`Engine`] walks a flat, immutable [`Program`]. All that changes lives with the caller: one
//! [`NodeState`] for each node, and the [`Effects`] that the [`Leaves`] write to. A [`Tracer`] hears
//! of every step; with [`Untraced`] that code compiles away.

#![no_std]

extern crate alloc;

mod blackboard;
mod charts;
mod commands;
mod engine;
mod events;
mod leaves;
mod list;
mod plan;
mod program;
pub mod random;
mod state;
mod trace;

pub use blackboard::{Blackboard, BoardValue, Slot};
pub use charts::{Charts, Ended, Firing, Transition};
pub use commands::Commands;
pub use engine::{Engine, MOST_FINISHES, STEPS_OF_ALL_CONTROLS, STEPS_OF_ONE_CONTROL};
pub use events::{EventId, Events, MOST_EVENTS};
pub use leaves::{Call, Effects, Failed, Items, Leaves, Next};
pub use list::Full;
pub use plan::Plan;
pub use program::{
    Kind, Mode, Node, NodeIndex, OptionSettings, Policy, Program, Ranking, Setting, Silence, Span,
};
pub use state::{Moment, NodeState, Retention, StateVariable, Status};
pub use trace::{Event, Loss, OptionOutcome, Tracer, Untraced, Verdict};
