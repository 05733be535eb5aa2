//! `arbitree test`

use std::io::Write;
use std::path::{Path, PathBuf};

use arbitree_graph::display::counted;
use arbitree_graph::saving::{Save, save};
use arbitree_graph::seal::Seal;
use arbitree_graph::{Problem, Project, text};
use arbitree_run::Registry;
use arbitree_testing::{
    ENDING, Language, Results, Suite, TestFile, check_export, junit, junit_of_error, summary,
};

use super::{Answer, CommandResult, Failure, load, say, write_json_line};

const JUNIT: Seal = Seal::of_markup("JUnit");

/// Run the tests of a graph, and report what they leave uncovered
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree test robot.test.json --junit results.xml")]
pub(super) struct Arguments {
    /// Files named *.test.json, or folders with such
    #[arg(value_name = "FILE", default_value = ".")]
    files: Vec<PathBuf>,
    /// Run only the tests whose name has this in it
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also write the results as JUnit's XML
    #[arg(long, value_name = "OUT")]
    pub(super) junit: Option<PathBuf>,
    /// Let --junit replace a file that is not Arbitree's unedited output
    #[arg(long, requires = "junit")]
    force: bool,
    /// Print a line of JSON for each test, then the summary
    #[arg(long)]
    json: bool,
    /// Also build the export with its scripts, and run the tests on that
    #[arg(long, value_name = "TARGET", value_parser = ["c", "rust"])]
    against: Option<String>,
    /// Leave out the coverage, which takes time in long runs
    #[arg(long)]
    no_coverage: bool,
    #[command(flatten)]
    trust: load::Trust,
    #[command(flatten)]
    xml: load::XmlFlags,
}

/// The file itself, or the test files in and below a folder.
pub(super) fn files_in(path: &Path) -> Vec<PathBuf> {
    let is_hidden = |name: &str| name.starts_with('.') || ["target", "node_modules"].contains(&name);
    let walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let entries = walk
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()))
        .flatten();
    let is_test = |entry: &walkdir::DirEntry| {
        !entry.file_type().is_dir()
            && (entry.depth() == 0 || entry.file_name().to_string_lossy().ends_with(ENDING))
    };
    entries
        .filter(is_test)
        .map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).into())
        .collect()
}

/// With its text, and the path of its graph.
pub(super) fn read(path: &Path) -> Result<(TestFile, String, PathBuf), Failure> {
    let (name, text) = (
        path.display().to_string(),
        text::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?,
    );
    let file = TestFile::parse(&name, &text).map_err(|problem| refuse(&name, vec![*problem]))?;
    let graph = path.with_file_name("").join(&file.graph);
    if !graph.exists() {
        let problem = Problem::error(
            &name,
            format!("there is no graph `{}`", file.graph),
            "give its path from the test file's folder",
        );
        let mut problems = [problem.in_field("graph")];
        arbitree_graph::add_lines(&mut problems, &name, &text);
        return Err(refuse(&name, problems.into()));
    }
    Ok((file, text, graph))
}

fn refuse(name: &str, problems: Vec<Problem>) -> Failure {
    problems.iter().for_each(say);
    format!("{name} cannot be run").into()
}

/// A simulator is only started for tests that need its world.
pub(super) fn suite(
    path: &Path,
    (file, text, graph): (TestFile, String, PathBuf),
    project: &Project,
    registry: &Registry,
    trust: &load::Trust,
) -> Result<Suite, Failure> {
    let needs_world = file.tests.iter().any(|test| test.ticks.iter().all(|tick| tick.observe.is_none()));
    let (name, registry) = (
        path.display().to_string(),
        &if needs_world { trust.registry_for(project, registry)? } else { registry.clone() },
    );
    Suite::new(&name, &text, file, project, registry).map_err(|problems| {
        if problems.iter().all(|problem| problem.file == name) {
            refuse(&name, problems)
        } else {
            load::refuse(&graph, problems)
        }
    })
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let results = match &arguments.junit {
        Some(path) => run_with_junit(path, arguments, registry)?,
        None => run(arguments, registry)?,
    };
    if arguments.json {
        results.outcomes.iter().try_for_each(|outcome| write_json_line(out, &outcome.to_json()))?;
        write_json_line(out, &summary(&results))?;
    } else {
        write!(out, "{results}")?;
    }
    Ok(Answer::fine_if(results.are_fine()))
}

/// However the tests end, the results of an earlier run do not stay to be taken for theirs.
fn run_with_junit(path: &Path, arguments: &Arguments, registry: &Registry) -> Result<Results, Failure> {
    let replaces =
        || JUNIT.replaces("would be replaced, and is no JUnit file of Arbitree's, or has been edited");
    replaces().or_anything(arguments.force).check(path)?;
    if replaces().check(path).is_ok() && !path.is_symlink() {
        let mut earlier = Save::default();
        earlier.remove(path, replaces());
        earlier.commit()?;
    }
    let results = run(arguments, registry);
    let xml = match &results {
        Ok(results) => junit(results),
        Err(Failure::Message(cause)) => junit_of_error(cause),
        Err(Failure::Output(cause)) => junit_of_error(&cause.to_string()),
    };
    save(path, JUNIT.on(&xml), replaces().or_anything(arguments.force))?;
    results
}

fn run(arguments: &Arguments, registry: &Registry) -> Result<Results, Failure> {
    let mut suites = Vec::new();
    let mut warned = std::collections::HashSet::new();
    for given in &arguments.files {
        given.metadata().map_err(|error| format!("{}: {error}", given.display()))?;
        let paths = files_in(given);
        if paths.is_empty() {
            return Err(format!("{} has no file named *{ENDING}", given.display()).into());
        }
        for path in paths {
            let read = read(&path)?;
            let graph = read.2.clone();
            let project = load::project_with(&graph, &arguments.xml)?;
            let suite = suites.push_mut(suite(&path, read, &project, registry, &arguments.trust)?);
            if warned.insert(graph.clone()) {
                load::warn(&graph, &project, suite.warnings_of_graph.clone());
                load::note_stand_ins(&graph, &suite.setup);
            }
            suite
                .cases
                .retain(|case| arguments.filter.as_ref().is_none_or(|part| case.test.name.contains(part)));
        }
    }
    if suites.iter().all(|suite| suite.cases.is_empty()) {
        return Err("there is no test to run".to_owned().into());
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut results = arbitree_testing::run(
        &suites,
        Some(registry).filter(|_| !arguments.no_coverage),
        threads,
        &false.into(),
    );
    if let Some(target) = &arguments.against {
        let (language, mut outcomes) =
            (if target == "c" { Language::C } else { Language::Rust }, &mut results.outcomes[..]);
        for suite in &suites {
            let (typed, _) =
                crate::device::with_interface(&suite.setup.project(), registry).map_err(Failure::of)?;
            let own = outcomes.split_off_mut(..suite.cases.len()).unwrap_or_default();
            check_export(suite, own, language, &typed.document.interface, registry)
                .map_err(|cause| format!("{}: {cause}", suite.name))?;
            let alike =
                own.iter().filter(|outcome| outcome.failure.is_none() && outcome.skipped.is_none()).count();
            say(format_args!(
                "{}: the {target} export decides as the engine does in {}.",
                suite.name,
                counted(alike, "test")
            ));
        }
        if results.outcomes.iter().all(|outcome| outcome.skipped.is_some()) {
            let cause =
                results.outcomes.first().and_then(|outcome| outcome.skipped.clone()).unwrap_or_default();
            return Err(
                format!("no test can run against the export: all are skipped, the first as {cause}").into()
            );
        }
    }
    Ok(results)
}
