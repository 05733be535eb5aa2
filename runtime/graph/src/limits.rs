//! The limits of the file format.

/// The newest version of the file format.
pub const FORMAT_VERSION: u64 = 2;
/// The most nodes that a graph may have, with its subtrees expanded.
pub const MOST_NODES: usize = 100_000;
/// The most levels that a graph may have, with its subtrees expanded.
pub const MOST_LEVELS: usize = 256;
