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
    /// For Rust and C: exports the roots of all roles together, with a key that picks one.
    pub all_roles: bool,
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
            all_roles: false,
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

/// Tells which roles an export holds, and what a team needs of it.
pub(crate) fn roles_and_team(project: &arbitree_graph::Project, options: &Options, is_code: bool) -> String {
    let (document, mut text) = (&project.document, String::new());
    let roles = (1..).zip(document.roles.keys()).filter(|(_, role)| Some(*role) != options.role.as_ref());
    if options.all_roles && is_code && !document.roles.is_empty() {
        let numbers = Vec::from_iter(roles.map(|(number, role)| format!("{number} for {role}, "))).concat();
        text += &format!(
            "Set the key `{}` to {numbers}or leave it at 0 for the graph's own root.\n",
            document.key_of_role()
        );
    } else if let roles @ [_, ..] = &Vec::from_iter(roles.map(|(_, role)| role.as_str()))[..] {
        let or_all = if is_code { ", or one with --all-roles" } else { "" };
        text += &format!(
            "These roles have roots of their own, and need an export each{or_all}: {}.\n",
            roles.join(", ")
        );
    }
    if let keys @ [_, ..] = &Vec::from_iter(document.team.keys.keys().map(|key| &**key))[..] {
        text += &format!(
            "An export has no team. Your program must pass these keys between its agents: {}.\n",
            keys.join(", ")
        );
    }
    text
}
