//! Opening graphs for a command.

use std::path::Path;
use std::sync::Arc;

use arbitree_graph::internal::display::counted;
use arbitree_graph::{OpenError, Problem, Project};
use arbitree_run::process::Program;
use arbitree_sim::{Registry, Setup};

use super::{Failure, say};

/// Makes problems name their files as the user would, from the working folder.
pub(super) fn from_working_folder(mut problems: Vec<Problem>, graph: &Path) -> Vec<Problem> {
    for problem in &mut problems {
        problem.file = graph.with_file_name(&problem.file).display().to_string();
    }
    problems
}

/// Prints the errors among `problems`, and says what they keep from being done.
pub(super) fn refuse(path: &Path, problems: Vec<Problem>) -> Failure {
    let errors: Vec<Problem> =
        from_working_folder(problems, path).into_iter().filter(Problem::is_error).collect();
    errors.iter().for_each(say);
    format!("{} has {}", path.display(), counted(errors.len(), "error")).into()
}

pub(super) fn project(path: &Path) -> Result<Project, Failure> {
    Project::open(path).map_err(|error| match error {
        OpenError::Broken { problems, .. } => refuse(path, problems),
        error => error.to_string().into(),
    })
}

pub(super) fn prepare(path: &Path, project: &Project, registry: &Registry) -> Result<Arc<Setup>, Failure> {
    let prepared = registry.prepare(project);
    prepared.setup.ok_or_else(|| refuse(path, prepared.problems))
}

pub(super) fn setup(path: &Path, registry: &Registry) -> Result<Arc<Setup>, Failure> {
    prepare(path, &project(path)?, registry)
}

#[derive(clap::Args)]
pub(super) struct Trust {
    /// Start the program that the graph names as its world
    #[arg(long)]
    trust: bool,
}

impl Trust {
    /// The registry to run a graph with. It is an error if that would start a program unasked.
    pub(super) fn registry_for(&self, project: &Project, registry: &Registry) -> Result<Registry, Failure> {
        match Program::of(project) {
            Some(program) if !self.trust => Err(format!(
                "the world of {} is the program `{program}`; add --trust to let it start",
                project.name
            )
            .into()),
            _ => Ok(registry.clone().with_trust(|_| true)),
        }
    }
}
