//! This crate's integration tests, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod alike;
mod best_of;
mod bundles;
mod firmware;
mod scripts;
