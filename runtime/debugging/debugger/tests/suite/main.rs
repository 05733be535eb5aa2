//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod calls;
mod debugger;
mod reloading;
mod renaming;
