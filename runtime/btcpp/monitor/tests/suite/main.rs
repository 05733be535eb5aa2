//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod databases;
mod live;
mod logs;
