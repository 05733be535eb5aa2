//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod forester;
mod nav2;
mod readers;
mod xml;
