//! The tests of the command line and the window, as one program: each further one would cost a link of the whole window.
#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod command_line;
mod devices;
mod docs;
mod export;
mod failures;
mod generated_files;
mod hosts;
mod import;
mod interfaces;
mod machines;
mod overwriting;
mod profiles;
mod program;
mod promises;
mod proofs;
mod recordings;
mod safe_defaults;
mod sandbox;
mod silence;
mod simulators;
mod squads;
mod sweeps;
mod testing;
mod verdicts;
mod versions;
mod warnings;
#[cfg(feature = "window")]
mod window;
mod worlds;
