//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cards;
mod charts;
mod layout;
