//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod alike;
mod bundles;
mod firmware;
mod scripts;
