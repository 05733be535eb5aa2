//! What bundles and hosts' recordings hold, and how that becomes the types of the running program.
//!
//! Each type here is a counterpart of a live one. Its names and fields are the format, so they never change, and the
//! live types may. A new variant of a live enum fails to compile here until it has a stored form.

#![no_std]

extern crate alloc;

pub mod bundle;
mod counterpart;
pub mod trace;

pub use counterpart::{converted, optional};
