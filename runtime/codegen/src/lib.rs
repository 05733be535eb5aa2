//! Exports a graph for a device, as Rust, as C or as a bundle.
//!
//! This crate promises nothing. Use it through `arbitree-exchange`.

mod arguments;
mod bundle;
mod code;
mod interface;
mod ir;
mod names;
mod output;
mod print;
mod program;
mod rules;

use arbitree_graph::internal::refusal::Refusal;

pub use bundle::bundle;
pub use code::{c, rust, rust_module};
pub use output::Export;

/// How a graph is exported for a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many commands Rust and C have room for in a tick, rival proposals included.
    pub commands: usize,
    /// Exports the root of this role, in place of the graph's root.
    pub role: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { commands: 8, role: None }
    }
}
