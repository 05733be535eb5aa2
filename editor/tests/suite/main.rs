//! All integration tests, as one program: each further one would cost a link of the whole window.
#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod command_line;
mod comparisons;
mod conformance;
mod debugger;
mod docs;
mod edits;
mod engine;
mod export;
mod failures;
mod generated_files;
mod hosts;
mod import;
mod overwriting;
mod promises;
mod properties;
mod random_graph;
mod recordings;
mod reloading;
mod renaming;
mod samples;
mod sandbox;
mod silence;
mod support;
mod sweeps;
mod warnings;
#[cfg(feature = "window")]
mod window;
mod worlds;
