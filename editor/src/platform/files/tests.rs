//! The graph's test files: finding and running them, and adding tests.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use arbitree_agent::Text;
use arbitree_agent::script::{folder_of, join_path};
use arbitree_graph::saving::Replaces;
use arbitree_graph::{Folder, Problem, Project, ReadError};
use arbitree_model::Editor;
use arbitree_model::requests::{Pane, ViewChange};
use arbitree_model::state::{TestRun, Workspace};
use arbitree_proof::Generated;
use arbitree_run::Registry;
use arbitree_testing::{ENDING, Suite, Test, TestFile};

use super::folder::write;

/// The test files of a graph, with their texts. One that is broken counts if it mentions the graph.
pub(super) fn files_of(folder: &Folder, graph: &str) -> Vec<(String, Text)> {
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

pub(crate) fn run(project: &Project, registry: &Registry, cancel: &AtomicBool) -> TestRun {
    let (mut files, mut suites, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (path, text) in files_of(&project.folder, &project.name) {
        let file = TestFile::parse(&path, &text).map_err(|problem| vec![*problem]);
        match file.and_then(|file| Suite::new(&path, &text, file, project, registry)) {
            Ok(suite) => suites.push(suite),
            Err(found) => problems.extend(found.into_iter().filter(Problem::is_error)),
        }
        files.push(path);
    }
    // One core is left to the window.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1);
    TestRun { files, results: arbitree_testing::run(&suites, Some(registry), threads, cancel), problems }
}

/// Those of the graph's tests.
fn names(editor: &Editor) -> Vec<String> {
    let files = files_of(&editor.workspace.folder, &editor.workspace.name).into_iter();
    files
        .flat_map(|(path, text)| TestFile::parse(&path, &text))
        .flat_map(|file| file.tests)
        .map(|test| test.name)
        .collect()
}

/// Adds them to the graph's first test file, or starts one.
pub(crate) fn add(editor: &mut Editor, tests: Vec<Test>) -> Result<String, String> {
    let said = add_in(&mut editor.workspace, tests)?;
    editor.tests.is_due = true;
    editor.change_view(ViewChange::Show(Pane::Tests));
    Ok(said)
}

/// As [`add`], for a graph that is not open.
pub(crate) fn add_to_graph(path: &Path, test: Test) -> Result<String, String> {
    let project = Project::open(path).map_err(|error| format!("The test is not saved. {error}"))?;
    add_in(&mut Workspace::of(project), vec![test])
}

fn add_in(workspace: &mut Workspace, tests: Vec<Test>) -> Result<String, String> {
    let what = if let [only] = &tests[..] {
        format!("the test `{}`", only.name)
    } else {
        format!("{} tests", tests.len())
    };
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
    write(workspace, &path, &text, replaces)?;
    Ok(format!("Added {what} to {path}."))
}

/// Adds the tests whose names the graph's tests do not have yet.
pub(crate) fn add_generated(
    editor: &mut Editor,
    Generated { mut tests, missing }: Generated,
) -> Result<String, String> {
    let known = names(editor);
    tests.retain(|test| !known.contains(&test.name));
    let missing = String::from_iter(
        missing.iter().take(3).map(|(name, cause)| format!(" No test that {name}: {cause}.")),
    );
    let added = if tests.is_empty() { "There is no new test to add.".into() } else { add(editor, tests)? };
    Ok(added + missing.as_str())
}
