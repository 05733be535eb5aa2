//! Worlds, and runs of a graph in one.
//!
//! A [`Registry`] knows the [`World`]s and native leaves of a program. It prepares a project into a
//! [`Setup`], from which any number of [`Run`]s start.

mod blank;
#[doc(hidden)]
pub mod debug;
mod dice;
mod drawing;
mod failure;
mod fault;
mod health;
mod inputs;
pub mod link;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod recording;
mod registry;
mod renaming;
mod run;
mod scripted;
mod setup;
#[doc(hidden)]
pub mod sweep;
mod world;
mod world_type;

pub use dice::Dice;
pub use drawing::{Color, Drawing, Point, Shape};
pub use failure::FailureCause;
pub use fault::{Fault, FaultKind};
pub use health::{Flag, FlagKind, Health, Severity};
pub use inputs::{Intervention, RunInputs};
pub use registry::{Prepared, Registry};
pub use run::{DEFAULT_TICKS, Ending, Run, Summary, Tracing};
pub use setup::Setup;
pub use world::{Features, Metrics, Refusal, Turn, World, WorldOutcome, WorldResult};
pub use world_type::{ParamSpec, WorldParams, WorldType};

/// Another name for [`WorldOutcome`].
pub use WorldOutcome as Outcome;
