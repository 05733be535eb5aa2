//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod edits;
mod interfaces;
mod machines;
mod saving;
mod versions;
mod warnings;
