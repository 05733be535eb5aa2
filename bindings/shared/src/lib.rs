//! A host and its native leaves in terms of plain values, for the bindings to other languages.

mod host;
mod leaf;

pub use host::{Binding, Part, Query};
pub use leaf::{ForeignLeaf, Function, Native, TYPES};
