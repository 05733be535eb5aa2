//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod conformance;
mod engine;
mod finishing;
mod machines;
mod properties;
mod runs;
mod silence;
