//! Worlds, and runs of a graph in one.
//!
//! A [`Registry`] knows the [`World`]s and native leaves of a program. It prepares a project into a
//! [`Setup`], from which any number of [`Run`]s start.

pub use arbitree_run::{
    Color, DEFAULT_TICKS, Dice, Drawing, Ending, FailureCause, Fault, FaultKind, Features, Flag, FlagKind,
    Health, Metrics, ParamSpec, Point, Prepared, Refusal, Registry, Run, Setup, Severity, Shape, Summary,
    Tracing, Turn, World, WorldOutcome, WorldParams, WorldResult, WorldType,
};

/// A graph that runs in your program's own loop, where the editor can watch it.
pub mod link {
    pub use arbitree_host::{Host, HostError, HostOptions, Serve};
}
