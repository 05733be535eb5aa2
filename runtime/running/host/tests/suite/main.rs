//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod agents;
mod events;
mod field_recordings;
mod host_files;
mod hosts;
mod recordings;
mod saves;
mod teams;
