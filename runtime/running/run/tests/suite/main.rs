//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod best_of;
mod cores;
mod failures;
mod fast_path;
mod rules;
mod teams;
mod timed_faults;
mod variants;
mod worlds;
