//! A host and its native leaves in terms of plain values, for the bindings to other languages.
//!
//! This crate promises nothing. The tests of both bindings cover it.

mod host;
mod leaf;

pub use host::{Binding, Native};
pub use leaf::{ForeignLeaf, TYPES};
