//! The error of an export or an import.

use std::fmt;

use crate::problem::Problem;
use crate::project::Project;

/// Why a graph cannot be exported or imported.
#[derive(Clone, Debug)]
pub struct Refusal(pub Vec<Problem>);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(Problem::to_string)).join("\n"))
    }
}

impl std::error::Error for Refusal {}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// Refuses if there are any `problems` with `project`.
pub fn refuse_if_any(project: &Project, mut problems: Vec<Problem>) -> Result<(), Refusal> {
    project.add_lines(&mut problems);
    problems.dedup();
    if problems.is_empty() { Ok(()) } else { Err(Refusal(problems)) }
}
