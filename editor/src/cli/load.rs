//! Opening graphs for a command.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_formats::xml::{self, Depth, Lookup, Opened};
use arbitree_graph::display::counted;
use arbitree_graph::saving::{Replaces, SaveError, save};
use arbitree_graph::{OpenError, Problem, Project};
use arbitree_run::process::Program;
use arbitree_run::{Registry, Setup};

use super::{Failure, say};

/// Makes problems name their files as the user would, from the working folder.
pub(super) fn from_working_folder(mut problems: Vec<Problem>, graph: &Path) -> Vec<Problem> {
    for problem in &mut problems {
        problem.file = xml::entry_of(graph).with_file_name(&problem.file).display().to_string();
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

/// Where to look for what an XML file does not hold itself.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "For BehaviorTree.CPP's XML")]
pub(super) struct XmlFlags {
    /// A folder in which to look for trees, includes and ROS packages
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// The tree to run
    #[arg(long, value_name = "TREE")]
    root: Option<String>,
    /// A file with a <TreeNodesModel>, which declares your nodes and their ports
    #[arg(long = "model", value_name = "NODES.xml")]
    models: Vec<PathBuf>,
}

impl XmlFlags {
    pub(super) fn lookup(&self) -> Result<Lookup, Failure> {
        match self.paths.iter().find(|path| !path.is_dir()) {
            Some(path) => Err(format!("--path {}: there is no such folder", path.display()).into()),
            None => Ok(Lookup {
                paths: self.paths.clone(),
                root: self.root.clone(),
                models: self.models.clone(),
                trees: Vec::new(),
            }),
        }
    }
}

pub(super) fn is_xml(path: &Path) -> bool {
    path.is_dir() || xml::is_document(path)
}

/// A project and its warnings, or why it was refused.
type Reading = Result<(Project, Vec<Problem>), Vec<Problem>>;

/// With what only the XML can have wrong, from the project's folder.
pub(super) fn open_xml(path: &Path, flags: &XmlFlags) -> Result<Reading, Failure> {
    path.metadata().map_err(|error| format!("{}: {error}", path.display()))?;
    let with_problems = |Opened { project, warnings, .. }| {
        let mut problems = xml::problems(&project, Depth::Library);
        xml::locate(&project, &mut problems);
        (project, [warnings, problems].concat())
    };
    Ok(xml::open(path, &flags.lookup()?).map(with_problems).map_err(|refusal| refusal.0))
}

/// A graph, or XML, whose warnings it prints.
pub(super) fn project_with(path: &Path, flags: &XmlFlags) -> Result<Project, Failure> {
    if !is_xml(path) {
        return graph(path);
    }
    match open_xml(path, flags)? {
        Ok((project, problems)) if !problems.iter().any(Problem::is_error) => {
            from_working_folder(problems, path).iter().for_each(say);
            let trees = if path.is_dir() { xml::trees(&project.document) } else { Vec::new() };
            if let Some(root) = trees.iter().find(|tree| Some(&tree.top) == project.document.root.as_ref()) {
                say(format_args!("The root is the tree `{}` in {}.", root.name, root.file));
            }
            Ok(project)
        }
        Ok((_, problems)) | Err(problems) => Err(refuse(path, problems)),
    }
}

/// The files that the graph at `path` is read from: for XML, also its includes, node models and side file.
pub(super) fn files_of(path: &Path, flags: &XmlFlags) -> Result<Vec<PathBuf>, Failure> {
    if !is_xml(path) {
        return Ok(vec![path.into()]);
    }
    let opened = xml::open(path, &flags.lookup()?).map_err(|refusal| refuse(path, refusal.0))?;
    Ok(opened.digests.keys().map(|file| xml::entry_of(path).with_file_name(file)).collect())
}

pub(super) fn project(path: &Path) -> Result<Project, Failure> {
    project_with(path, &XmlFlags::default())
}

/// For commands that write the graph's file again.
pub(super) fn graph(path: &Path) -> Result<Project, Failure> {
    Project::open(path).map_err(|error| match error {
        OpenError::Broken { problems, .. } => refuse(path, problems),
        error => error.to_string().into(),
    })
}

/// Writes a graph back to the file that [`graph`] has read it from, unless that has changed meanwhile.
pub(super) fn save_graph(path: &Path, project: &Project) -> Result<(), Failure> {
    let as_read = project.text().cloned().map_or(Replaces::Nothing, Replaces::Text);
    save(path, project.document.to_text(), as_read).map_err(|error| match error {
        SaveError::Conflicts(_) => format!("{error}, and is left as it is; run the command again").into(),
        error => error.into(),
    })
}

fn setup_and_warnings(
    path: &Path,
    project: &Project,
    registry: &Registry,
) -> Result<(Arc<Setup>, Vec<Problem>), Failure> {
    let mut prepared = registry.prepare(project);
    let Some(setup) = prepared.setup else {
        if is_xml(path) {
            xml::locate(project, &mut prepared.problems);
        }
        return Err(refuse(path, prepared.problems));
    };
    Ok((setup, prepared.problems))
}

pub(super) fn prepare(path: &Path, project: &Project, registry: &Registry) -> Result<Arc<Setup>, Failure> {
    Ok(setup_and_warnings(path, project, registry)?.0)
}

/// As [`prepare`], and prints what `check` would warn of.
pub(super) fn prepare_and_warn(
    path: &Path,
    project: &Project,
    registry: &Registry,
) -> Result<Arc<Setup>, Failure> {
    let (setup, warnings) = setup_and_warnings(path, project, registry)?;
    warn(path, project, warnings);
    note_stand_ins(path, &setup);
    Ok(setup)
}

pub(super) fn note_stand_ins(path: &Path, setup: &Setup) {
    setup
        .note_on_stand_ins()
        .into_iter()
        .for_each(|note| say(format_args!("{}: note: {note}", path.display())));
}

/// Prints the warnings among a graph's problems.
pub(super) fn warn(path: &Path, project: &Project, mut warnings: Vec<Problem>) {
    warnings.retain(|problem| !problem.is_error());
    if is_xml(path) {
        xml::locate(project, &mut warnings);
    }
    from_working_folder(warnings, path).iter().for_each(say);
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
            Some(program) if !self.trust => {
                // The error may go into a JUnit file, and so must not hold the program's arguments.
                say(format_args!("The world of {} is the program `{program}`.", project.name));
                Err(format!("the world of {} is a program; add --trust to let it start", project.name).into())
            }
            _ => Ok(registry.clone().with_trust(|_| true)),
        }
    }
}
