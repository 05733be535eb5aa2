//! Exports a graph for a device, as Rust, as C or as a bundle.
//!
//! This crate promises nothing. Use it through `arbitree-exchange`.

mod arguments;
mod bundle;
mod code;
mod encoding;
mod interface;
pub mod ir;
mod lowered;
pub mod model;
mod names;
mod options;
mod output;
mod print;
mod program;
mod recorded;
mod rules;
mod scripts;
pub mod stream;

pub use bundle::bundle;
pub use code::{c, rust, rust_module};
pub use lowered::uncompiled_leaves;
pub use options::Options;
pub use output::Export;
pub use recorded::{Answer, RecordedRun, RecordedTick};
