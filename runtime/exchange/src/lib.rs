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

mod arguments;
mod bundle;
mod code;
mod forester;
mod import;
mod output;
mod picture;
mod program;
mod xml;

use std::fmt;

use arbitree_graph::{Problem, Project};

pub use bundle::bundle;
pub use code::{c, rust, rust_module};
pub use import::{Import, import, is_foreign};
pub use output::Export;
pub use picture::{dot, is_same_kind_of_picture, mermaid, svg};
pub use xml::{is_xml_of, xml};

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

/// Why a graph cannot be exported or imported.
#[derive(Clone, Debug)]
pub struct Refusal(pub Vec<Problem>);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(Problem::to_string)).join("\n"))
    }
}

impl std::error::Error for Refusal {}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl Refusal {
    /// Refuses if there are any `problems` with `project`.
    fn if_any(project: &Project, mut problems: Vec<Problem>) -> Result<(), Self> {
        project.add_lines(&mut problems);
        problems.dedup();
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }
}
