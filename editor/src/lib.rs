//! Arbitree's editor and command line, as a library for programs with worlds of their own.
//!
//! # Your world in the editor
//!
//! Implement [`sim::World`], register it, and call [`main`].
//!
//! ```no_run
#![doc = include_str!("../examples/own_world.rs")]
//! ```
//!
//! # A graph in your loop
//!
//! A [`sim::link::Host`] reloads the graph as it is edited, and can serve its trace. With
//! `default-features = false`, this crate has no window.
//!
//! ```no_run
#![doc = include_str!("../examples/own_loop.rs")]
//! ```

mod attachment;
mod cli;
mod device;
mod export;
mod git;
#[cfg(feature = "window")]
mod platform;
mod raster;
mod report;
pub mod sim;

/// Public only so that tests and benchmarks can drive the window.
#[cfg(feature = "window")]
pub mod window;

use std::process::ExitCode;

pub use arbitree_agent as agent;
pub use arbitree_exchange as exchange;
pub use arbitree_graph as graph;

/// Rhai and the samples' worlds. Add your own worlds and native leaves to it.
pub fn registry() -> sim::Registry {
    arbitree_samples::register(sim::Registry::default().language(arbitree_scripting::Rhai::default()))
}

/// Does what the program's arguments say: opens the editor, or runs a command.
pub fn main(registry: sim::Registry) -> ExitCode {
    cli::main(registry)
}
