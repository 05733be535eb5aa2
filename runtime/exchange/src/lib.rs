//! Gets Arbitree graphs out to embedded targets, and in from other tools.
//!
//! A build script can generate the Rust export, for `include!(concat!(env!("OUT_DIR"), "/graph.rs"))`:
//!
//! ```no_run
//! # fn build(language: &dyn arbitree_agent::script::ScriptLanguage) -> Result<(), Box<dyn std::error::Error>> {
//! use arbitree_exchange::{Options, rust_module};
//!
//! // `language` is `&arbitree_scripting::Rhai::default()`.
//! let project = arbitree_graph::Project::open("robot.json")?;
//! let module = rust_module(&project, language, &Options::default())?;
//! std::fs::write(std::env::var("OUT_DIR")? + "/graph.rs", module)?;
//! # Ok(())
//! # }
//! ```

pub use arbitree_codegen::{Export, Options, bundle, c, rust, rust_module};
pub use arbitree_formats::{Import, import, xml};
pub use arbitree_graph::internal::refusal::Refusal;
pub use arbitree_picture::{dot, mermaid, svg};
