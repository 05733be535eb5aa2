//! What is wrong with a graph, where, and what to do about it.

use std::fmt;
use std::path::Path;

use arbitree_agent::LeafError;
use serde::Serialize;

use crate::document::Id;

/// A graph with an error does not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The graph cannot run.
    Error,
    Warning,
}

/// Something wrong with a graph or its files: where, why, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub severity: Severity,
    /// From the graph's folder.
    pub file: String,
    pub line: Option<usize>,
    /// In characters, from 1. The findings of the type check have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    pub node: Option<Id>,
    pub message: String,
    pub fix: String,
    /// The key of the node or document from which the line is found.
    #[serde(skip)]
    pub(crate) field: Option<String>,
    /// If that field is a string: how many of its characters come before the problem.
    #[serde(skip)]
    pub(crate) offset_in_field: Option<usize>,
    /// More nodes that have this problem, as they use the same script.
    #[serde(skip)]
    pub(crate) other_nodes: Vec<Id>,
}

impl Problem {
    pub fn error(file: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            file: file.into(),
            line: None,
            node: None,
            message: message.into(),
            fix: fix.into(),
            field: None,
            column: None,
            offset_in_field: None,
            other_nodes: Vec::new(),
        }
    }

    pub fn warning(file: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, message, fix) }
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn on_node(self, node: &Id) -> Self {
        Self { node: Some(node.clone()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `file:line`, or `file:line:column`.
    pub fn place(&self) -> String {
        self.line
            .into_iter()
            .chain(self.column)
            .fold(self.file.clone(), |place, number| format!("{place}:{number}"))
    }

    /// Places it in a node's `expr`, after this many characters.
    pub fn in_expr(self, offset: usize) -> Self {
        Self { offset_in_field: Some(offset), ..self }.in_field("expr")
    }

    /// `None` if the warning has no place.
    pub fn warning_in_script(warning: &LeafError, fix: &str) -> Option<Self> {
        let place = warning.place()?;
        Some(Self::warning(&place.file, warning.message(), fix).at_line(place.line.unwrap_or(1) as usize))
    }

    /// Whether it is in a script or a world's file, rather than in a graph.
    pub fn is_in_script(&self) -> bool {
        !Path::new(&self.file).extension().is_some_and(|found| {
            ["json", "xml", "btproj", "arbitree"].iter().any(|known| found.eq_ignore_ascii_case(known))
        })
    }

    /// Gives the problem to more nodes.
    pub fn also_on(self, other_nodes: Vec<Id>) -> Self {
        Self { other_nodes, ..self }
    }

    /// Every node that has the problem.
    pub fn nodes(&self) -> impl Iterator<Item = &Id> {
        self.node.iter().chain(&self.other_nodes)
    }

    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// Names the key of the node, or of the document, on whose line the problem is.
    pub fn in_field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: ", self.place(), if self.is_error() { "error" } else { "warning" })?;
        if let Some(node) = &self.node {
            write!(f, "node `{node}`: ")?;
        }
        write!(f, "{}\n  fix: {}", self.message, self.fix)
    }
}

/// The name that `wrong` was most likely meant to be.
pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 80;
    let wrong = wrong.to_lowercase();
    let scored = names
        .into_iter()
        .filter(|name| name.len().max(wrong.len()) <= LONGEST_COMPARED)
        .map(|name| (strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// The name that differs from `wrong` by one slip of the fingers. Short names differ so by design.
pub fn near_miss<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_near = |name: &&str| {
        name.len().abs_diff(wrong.len()) < 2
            && (strsim::damerau_levenshtein(name, wrong) == 1
                || (*name != wrong && name.eq_ignore_ascii_case(wrong)))
    };
    (4..80).contains(&wrong.len()).then(|| names.into_iter().find(is_near)).flatten()
}

/// A fix that offers the nearest of `names`, or else lists them.
pub fn choose_from(wrong: &str, names: &[&str]) -> String {
    match nearest(wrong, names.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if names.is_empty() => "there is none to choose from".into(),
        None => format!("use one of: {}", names.join(", ")),
    }
}
