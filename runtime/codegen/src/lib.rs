//! Exports a graph for a device, as Rust, as C or as a bundle.
//!
//! This crate promises nothing. Use it through `arbitree-exchange`.

mod arguments;
mod bundle;
mod code;
mod interface;
mod ir;
mod names;
mod options;
mod output;
mod print;
mod program;
mod rules;

pub use bundle::bundle;
pub use code::{c, rust, rust_module};
pub use options::Options;
pub use output::Export;
