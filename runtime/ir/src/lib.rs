//! The intermediate form (IR) of a graph: its rules and its scripts as typed functions without a heap.
//!
//! [`rules`] writes the engine's rules for one graph, and [`scripts`] compiles its leaves. Exports print the result,
//! proofs run it on symbols, and live runs on a register machine.

mod form;
pub mod interface;
pub mod live;
pub mod model;
pub mod names;
mod options;
pub mod program;
mod refusals;
pub mod rules;
pub mod scripts;
pub mod sends;

pub use form::*;
pub use options::Options;
