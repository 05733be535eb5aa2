//! All integration tests, as one program: each further one would cost a link of the whole window.
#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod command_line;
mod conformance;
mod debugger;
mod docs;
mod edits;
mod engine;
mod export;
mod generated_files;
mod hosts;
mod import;
mod promises;
mod properties;
mod random_graph;
mod recordings;
mod reloading;
mod samples;
mod sandbox;
mod support;
mod sweeps;
#[cfg(feature = "window")]
mod window;
mod worlds;
