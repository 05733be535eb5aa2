//! What many tests need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree::graph::{Folder, Json, Problem, Project};
use arbitree::sim::output::trace_lines;
use arbitree::sim::{Run, Setup, Tracing};
use arbitree_samples::Sample;
use serde_json::json;
use tempfile::TempDir;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// A graph whose root is its first node.
pub(crate) fn graph(nodes: Json) -> Json {
    json!({ "version": 1, "root": nodes.as_object().unwrap().keys().next(), "nodes": nodes })
}

pub(crate) fn project(graph: &Json, files: &[(&str, &str)]) -> Project {
    Project::parse("graph.json", graph.to_string().into(), Folder::in_memory(files.iter().copied())).unwrap()
}

pub(crate) fn prepare(project: &Project) -> Arc<Setup> {
    let prepared = crate::random_graph::registry().prepare(project);
    prepared.setup.unwrap_or_else(|| {
        panic!("{}", Vec::from_iter(prepared.problems.iter().map(Problem::to_string)).join("\n"))
    })
}

pub(crate) fn start(graph: &Json, files: &[(&str, &str)]) -> Run {
    Run::new(prepare(&project(graph, files)), 0, &[]).unwrap()
}

pub(crate) fn sample(name: &str) -> Project {
    Sample::find(name).unwrap().open().unwrap()
}

/// Runs a tick, and returns the first agent's line of `--trace`.
pub(crate) fn tick(run: &mut Run) -> Json {
    run.decide(Tracing::All);
    let line = json!(trace_lines(run).next().unwrap());
    run.apply();
    line
}

pub(crate) fn column(run: &mut Run, ticks: usize, key: &str) -> Json {
    (0..ticks).map(|_| tick(run)[key].clone()).collect()
}

pub(crate) fn flags(run: &Run) -> Vec<&'static str> {
    run.health().flags().iter().map(|flag| flag.flag.name()).collect()
}

/// Polls until `done`. The deadline only keeps a broken test from hanging.
#[track_caller]
pub(crate) fn eventually(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !done() {
        assert!(Instant::now() < deadline, "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// A temporary folder in which the program can be run.
pub(crate) struct Desk(TempDir);

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Output {
    pub(crate) fn lines(&self) -> Vec<Json> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn expect(self, status: i32, said: &str) -> Self {
        assert!(
            self.status == status && (self.err.contains(said) || self.out.contains(said)),
            "expected {status} and {said:?}: {self:?}"
        );
        self
    }
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn with_sample(name: &str) -> Self {
        let desk = Self::new();
        Sample::find(name).unwrap().files.iter().for_each(|(file, text)| desk.write(file, text));
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, self.read(name).replace(old, new));
    }

    /// The arguments are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbitree"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// A folder with one of the projects in `tests/projects`.
pub(crate) fn desk_with(project: &str) -> Desk {
    let desk = Desk::new();
    for file in repository().join("editor/tests/projects").join(project).read_dir().unwrap().flatten() {
        desk.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    desk
}
