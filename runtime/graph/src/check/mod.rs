//! Finds all that is wrong with a graph and the subtree files that it uses.

pub(crate) mod advice;
pub(crate) mod best_of;
mod commitment;
mod defaults;
pub(crate) mod events;
mod library;
mod links;
mod machines;
mod per_node;
mod settings;
mod size;
pub(crate) mod team;
mod variants;
mod waiting;

pub(crate) use library::{Library, NodeRef};
use per_node::PerNode;

use crate::problem::{Problem, Severity};

/// Collects problems. In a draft they are only warnings, as a draft does not run.
pub(crate) struct Findings<'a> {
    pub(crate) library: &'a Library,
    pub(crate) problems: Vec<Problem>,
    reached: PerNode<bool>,
    /// Searching all ids for a near miss is slow, so only the first few problems get one.
    suggestions_left: usize,
}

impl Findings<'_> {
    pub(crate) fn error(
        &mut self,
        at: NodeRef,
        field: &str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        let severity = if self.reached[at] { Severity::Error } else { Severity::Warning };
        self.report(severity, at, field, message.into(), fix.into());
    }

    pub(crate) fn warning(
        &mut self,
        at: NodeRef,
        field: &str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.report(Severity::Warning, at, field, message.into(), fix.into());
    }

    pub(crate) fn report(
        &mut self,
        severity: Severity,
        at: NodeRef,
        field: &str,
        message: String,
        fix: String,
    ) {
        let problem = Problem::error(self.library.file_name(at), message, fix)
            .on_node(self.library.id(at))
            .in_field(field);
        self.problems.push(Problem { severity, ..problem });
    }

    /// The nodes that are checked: all of the main file, and those that run of the others.
    pub(crate) fn node_refs(&self) -> Vec<NodeRef> {
        self.library.node_refs().filter(|at| at.file == 0 || self.reached[*at]).collect()
    }

    pub(crate) fn is_reached(&self, at: NodeRef) -> bool {
        self.reached[at]
    }
}

/// Checks all but the leaves' logic. If it finds no error, the graph can be compiled.
pub(crate) fn check(library: &Library) -> Findings<'_> {
    let reached = library.reached(|_| true);
    let mut findings =
        Findings { library, problems: library.problems.clone(), reached, suggestions_left: 20 };
    settings::check_document(&mut findings);
    team::check_keys(&mut findings);
    links::check_roots(&mut findings);
    for at in findings.node_refs() {
        settings::check_node(&mut findings, at);
        links::check_node(&mut findings, at);
        machines::check_node(&mut findings, at);
    }
    links::check_parents(&mut findings);
    size::check(&mut findings);
    findings
}
