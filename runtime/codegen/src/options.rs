//! What can be chosen for an export.

/// How a graph is exported for a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many commands Rust and C have room for in a tick, rival proposals included.
    pub commands: usize,
    /// Exports the root of this role, in place of the graph's root.
    pub role: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { commands: 8, role: None }
    }
}
