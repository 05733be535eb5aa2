//! Exports a graph for a device, as Rust, as C or as a bundle.
//!
//! A build script can generate the Rust export, for `include!(concat!(env!("OUT_DIR"), "/graph.rs"))`:
//!
//! ```no_run
//! # fn build() -> Result<(), Box<dyn std::error::Error>> {
//! use arbitree_exchange::{Options, rust_module};
//!
//! let project = arbitree_graph::Project::open("robot.json")?;
//! let module = rust_module(&project, &arbitree_scripting::Rhai::default(), &Options::default())?;
//! std::fs::write(std::env::var("OUT_DIR")? + "/graph.rs", module)?;
//! # Ok(())
//! # }
//! ```

mod bundle;
mod code;
mod encoding;
mod lowered;
mod options;
mod output;
mod print;
mod recorded;
pub mod stream;

pub use arbitree_graph::refusal::Refusal;
pub use bundle::bundle;
pub use code::{c, rust, rust_module};
pub use lowered::uncompiled_leaves;
pub use options::Options;
pub use output::Export;
pub use recorded::{Answer, RecordedRun, RecordedTick};
