//! Arbitree's document: what is drawn and saved, its checks, and its compilation.

mod check;
mod compiler;
#[doc(hidden)]
pub mod display;
mod document;
#[doc(hidden)]
pub mod edit;
mod folder;
#[doc(hidden)]
pub mod kinds;
#[doc(hidden)]
pub mod layout;
mod locate;
mod problem;
mod project;
mod read;
#[doc(hidden)]
pub mod refusal;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod text;
mod write;

pub use compiler::{Build, Environment, Native, Natives, Plan, Source, build, plan};
pub use document::{
    Child, Direction, Document, Id, Json, JsonMap, Link, Logic, Node, OnFinish, Position, WorldSettings,
    board_key, board_reference, to_json, to_value,
};
pub use folder::{Folder, Reader, write_atomically, write_with_folders};
pub use kinds::Kind;
pub use problem::{Problem, Severity, choose_from, nearest};
pub use project::{OpenError, Project};

/// The newest version of the file format.
pub const FORMAT_VERSION: u64 = 1;
/// The most nodes that a graph may have, with its subtrees expanded.
pub const MOST_NODES: usize = 100_000;
/// The most levels that a graph may have, with its subtrees expanded.
pub const MOST_LEVELS: usize = 256;
