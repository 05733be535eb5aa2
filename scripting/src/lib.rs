//! Sandboxed Rhai leaves for Arbitree.
//!
//! A script reaches nothing but its `ctx`, and each call has a budget. One that throws, loops,
//! recurses or eats memory fails that call alone, with its file and line.

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(not(any(feature = "std", feature = "no_std")))]
compile_error!("enable the feature `std`, or `no_std` for bare metal");

extern crate alloc;

#[cfg(feature = "std")]
mod analysis;
mod api;
mod array_view;
mod budget;
mod bundle;
#[cfg(feature = "std")]
mod bytecode;
mod closures;
mod compare;
#[cfg(feature = "std")]
mod compile;
#[cfg(feature = "std")]
mod completion;
mod convert;
#[cfg(feature = "std")]
mod engines;
mod error;
mod imports;
#[cfg(feature = "std")]
mod inspect;
#[cfg(feature = "std")]
pub mod keys;
mod leaf;
mod library;
#[cfg(feature = "std")]
mod locks;
#[cfg(feature = "std")]
mod outline;
#[cfg(feature = "std")]
mod parse;
mod replacements;
mod sandbox;
mod sorting;
#[cfg(feature = "std")]
mod syntax;
#[cfg_attr(not(feature = "std"), path = "thread_bare.rs")]
mod thread;
#[cfg(feature = "std")]
mod top_level;
#[cfg(feature = "std")]
mod typing;
#[cfg(feature = "watch")]
mod watch;
#[cfg(feature = "std")]
mod world;
#[cfg(feature = "std")]
mod world_fields;

pub use bundle::load_bundle;
#[cfg(feature = "watch")]
pub use watch::Watcher;
#[cfg(feature = "std")]
pub use {compile::Rhai, completion::complete, parse::syntax_error};
