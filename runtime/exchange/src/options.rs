//! What can be chosen for an export.

/// How a graph is exported for a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many commands Rust and C have room for in a tick, rival proposals included. `None` works it out from the graph.
    pub commands: Option<usize>,
    /// How long a string may be that C keeps beyond a tick. One that the graph itself has always fits.
    pub text_bytes: usize,
    /// Exports the root of this role, in place of the graph's root.
    pub role: Option<String>,
    /// Compiles the leaves' scripts into the Rust or C too. The graph must have an interface.
    pub scripts: bool,
    /// With `scripts`: how many items an array without a bound has room for.
    pub items: usize,
    /// With `scripts`: makes `int` and `float` 32 bits wide, and not 64.
    pub is_32_bit: bool,
    /// With `scripts`: adds a program that checks the export against this run.
    pub recorded: Option<std::sync::Arc<crate::RecordedRun>>,
    /// The program goes on to check these, each from a fresh start.
    pub further: Vec<crate::RecordedRun>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            commands: None,
            text_bytes: 63,
            role: None,
            scripts: false,
            items: 32,
            is_32_bit: false,
            recorded: None,
            further: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn of_ir(&self) -> arbitree_ir::Options<'_> {
        let Self { scripts, items, is_32_bit, .. } = *self;
        arbitree_ir::Options { role: self.role.as_deref(), scripts, items, is_32_bit }
    }
}

/// Tells of the roots that an export does not hold.
pub(crate) fn other_roles(project: &arbitree_graph::Project, options: &Options) -> String {
    let others = project.document.roles.keys().filter(|role| Some(*role) != options.role.as_ref());
    match Vec::from_iter(others.map(String::as_str)).join(", ") {
        none if none.is_empty() => none,
        roles => format!("These roles have roots of their own, and need an export each: {roles}.\n"),
    }
}
