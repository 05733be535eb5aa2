//! The tests of the open graph, and how they have come out.

use std::sync::atomic::AtomicBool;

use arbitree_agent::Text;
use arbitree_agent::script::{folder_of, join_path};
use arbitree_debugger::{Change, Request};
use arbitree_graph::saving::Replaces;
use arbitree_graph::{Folder, Problem, Project, ReadError};
use arbitree_run::Registry;
use arbitree_testing::{ENDING, Failure, Gap, Results, Suite, Test, TestFile};

use super::editor::Editor;
use super::effect::ViewChange;
use super::pane::Pane;

#[derive(Default)]
pub struct TestState {
    /// They are to be run, or run again.
    pub is_due: bool,
    pub is_running: bool,
    pub last: Option<TestRun>,
    pub shows_coverage: bool,
}

pub struct TestRun {
    pub files: Vec<String>,
    pub results: Results,
    pub problems: Vec<Problem>,
}

/// The test files of a graph, with their texts. One that is broken counts if it mentions the graph.
pub fn files_of(folder: &Folder, graph: &str) -> Vec<(String, Text)> {
    let is_own = |(path, text): &(String, Text)| match TestFile::parse(path, text) {
        Ok(file) => join_path(folder_of(path), &file.graph) == graph,
        Err(_) => text.contains(graph) || *path == usual_file(graph),
    };
    let paths = folder.list("json").into_iter().filter(|path| path.ends_with(ENDING));
    paths.filter_map(|path| Some((path.clone(), folder.read(&path).ok()?))).filter(is_own).collect()
}

fn usual_file(graph: &str) -> String {
    format!("{}{ENDING}", graph.rsplit_once('.').map_or(graph, |(stem, _)| stem))
}

impl TestRun {
    pub fn of(project: &Project, registry: &Registry, cancel: &AtomicBool) -> Self {
        let (mut files, mut suites, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for (path, text) in files_of(&project.folder, &project.name) {
            let file = TestFile::parse(&path, &text).map_err(|problem| vec![*problem]);
            match file.and_then(|file| Suite::new(&path, &text, file, project, registry)) {
                Ok(suite) => problems.extend(suites.push_mut(suite).warnings.clone()),
                Err(found) => problems.extend(found.into_iter().filter(Problem::is_error)),
            }
            files.push(path);
        }
        // One core is left to the window.
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1);
        Self { files, results: arbitree_testing::run(&suites, Some(registry), threads, cancel), problems }
    }
}

impl TestState {
    /// How many tests have failed, and files could not be run.
    pub fn failures(&self) -> usize {
        self.last.as_ref().map_or(0, |run| {
            let failed = run.results.outcomes.iter().filter(|outcome| outcome.failure.is_some());
            failed.count() + run.problems.iter().filter(|problem| problem.is_error()).count()
        })
    }

    /// What the canvas marks at the node with this key.
    pub fn gap_at(&self, key: &Text) -> Option<Gap> {
        let coverage = self.last.as_ref().filter(|_| self.shows_coverage)?.results.coverage.first()?;
        coverage.gaps.iter().find(|(_, keys)| keys.contains(key)).map(|(gap, _)| *gap)
    }
}

/// Shows the run of the failed test at this place, at the tick of its failure.
pub(crate) fn open_failure(editor: &mut Editor, place: usize) {
    let outcome = editor.tests.last.as_ref().and_then(|run| run.results.outcomes.get(place));
    let Some((name, failure)) = outcome.and_then(|it| Some((it.name.clone(), it.failure.clone()?))) else {
        return;
    };
    show_run(editor, failure, &format!("the run of the test `{name}`"));
}

pub(crate) fn show_run(editor: &mut Editor, failure: Failure, what: &str) {
    editor.send(Request::SelectAgent(failure.agent));
    editor.send(Change::Repeat(Box::new(failure.inputs)));
    editor.send(Request::GoTo(failure.tick));
    editor.change_view(ViewChange::Show(Pane::Graph));
    editor.tell(Ok(format!("This is {what}. Reset leaves it.")));
}

/// Those of the graph's tests.
pub(crate) fn names(editor: &Editor) -> Vec<String> {
    let files = files_of(&editor.workspace.folder, &editor.workspace.name).into_iter();
    files
        .flat_map(|(path, text)| TestFile::parse(&path, &text))
        .flat_map(|file| file.tests)
        .map(|test| test.name)
        .collect()
}

/// Adds them to the graph's first test file, or starts one.
pub fn add(editor: &mut Editor, tests: Vec<Test>) -> Result<String, String> {
    let what = if let [only] = &tests[..] {
        format!("the test `{}`", only.name)
    } else {
        format!("{} tests", tests.len())
    };
    let workspace = &mut editor.workspace;
    let (path, text, replaces) = match files_of(&workspace.folder, &workspace.name).into_iter().next() {
        Some((path, text)) => {
            let added =
                tests.iter().try_fold(text.to_string(), |text, test| TestFile::with_test(&path, &text, test));
            let added =
                added.map_err(|it| format!("The test is not saved. {}: {}.", it.place(), it.message))?;
            (path, added, Replaces::Text(text))
        }
        None => {
            let path = usual_file(&workspace.name);
            if workspace.folder.read(&path) != Err(ReadError::Missing) {
                return Err(format!("The test is not saved, as {path} is of another graph."));
            }
            (path, TestFile::new(&workspace.name, tests).to_text(), Replaces::Nothing)
        }
    };
    workspace.replace_file(&path, &text, replaces)?;
    editor.tests.is_due = true;
    editor.change_view(ViewChange::Show(Pane::Tests));
    Ok(format!("Added {what} to {path}."))
}
