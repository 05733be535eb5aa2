//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod conformance;
mod document;
mod forester;
mod opening;
mod readers;
mod side_files;
mod xml;
