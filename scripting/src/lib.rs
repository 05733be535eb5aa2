//! Sandboxed Rhai leaves for Arbitree.
//!
//! A script reaches nothing but its `ctx`, and each call has a budget. One that throws, loops,
//! recurses or eats memory fails that call alone, with its file and line.

extern crate alloc;

mod api;
mod budget;
mod compile;
mod convert;
mod current;
mod error;
mod leaf;
mod sandbox;
#[cfg(feature = "watch")]
mod watch;

pub use api::CONTEXT_REFERENCE;
pub use compile::Rhai;
#[cfg(feature = "watch")]
pub use watch::Watcher;

/// The stack that a thread should have if it runs scripts. On a smaller one each call first
/// allocates a stack of its own, which is safe but slower.
pub const STACK_BYTES: usize = 256 << 20;
