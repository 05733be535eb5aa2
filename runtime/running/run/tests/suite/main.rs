//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cores;
mod failures;
mod fast_path;
mod rules;
mod timed_faults;
mod worlds;
