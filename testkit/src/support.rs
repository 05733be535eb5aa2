//! What many tests need.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_debugger::{Request, Session, Source};
use arbitree_graph::{Folder, Json, Problem, Project};
use arbitree_run::output::trace_lines;
use arbitree_run::{Registry, Run, Setup, Tracing};
use arbitree_samples::Sample;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;
use tempfile::TempDir;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// A graph whose root is its first node.
pub fn graph(nodes: Json) -> Json {
    json!({ "version": 2, "root": nodes.as_object().unwrap().keys().next(), "nodes": nodes })
}

pub fn project(graph: &Json, files: &[(&str, &str)]) -> Project {
    Project::parse("graph.json", graph.to_string().into(), Folder::in_memory(files.iter().copied())).unwrap()
}

pub fn prepare(project: &Project) -> Arc<Setup> {
    let prepared = crate::random_graph::registry().prepare(project);
    prepared.setup.unwrap_or_else(|| {
        panic!("{}", Vec::from_iter(prepared.problems.iter().map(Problem::to_string)).join("\n"))
    })
}

pub fn start(graph: &Json, files: &[(&str, &str)]) -> Run {
    Run::new(prepare(&project(graph, files)), 0, &[]).unwrap()
}

pub fn sample(name: &str) -> Project {
    Sample::find(name).unwrap().open().unwrap()
}

/// Runs a tick, and returns the first agent's line of `--trace`.
pub fn tick(run: &mut Run) -> Json {
    run.decide(Tracing::All);
    let line = json!(trace_lines(run).next().unwrap());
    run.apply();
    line
}

pub fn column(run: &mut Run, ticks: usize, key: &str) -> Json {
    (0..ticks).map(|_| tick(run)[key].clone()).collect()
}

pub fn flags(run: &Run) -> Vec<&'static str> {
    run.health().flags().iter().map(|flag| flag.flag.name()).collect()
}

/// Polls until `done`. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !done() {
        assert!(Instant::now() < deadline, "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// A temporary folder .
pub struct TestFolder(TempDir);

impl TestFolder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_sample(name: &str) -> Self {
        let folder = Self::empty();
        Sample::find(name).unwrap().files.iter().for_each(|(file, text)| folder.write(file, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, self.read(name).replace(old, new));
    }
}

/// A folder with one of the projects in `editor/tests/projects`.
pub fn folder_with(project: &str) -> TestFolder {
    let folder = TestFolder::empty();
    for file in repository().join("editor/tests/projects").join(project).read_dir().unwrap().flatten() {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

/// What the `arbitree` program knows: Rhai, and the samples' worlds.
pub fn usual_registry() -> Registry {
    arbitree_samples::register(Registry::default().language(arbitree_scripting::Rhai::default()))
}

pub fn watch(source: impl Source + 'static) -> Session {
    let mut session = Session::new(usual_registry());
    session.handle(Request::Watch(Box::new(source)));
    session
}

/// Tries `test` on values of `strategy`, the same ones in every run, and shrinks one that fails.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl FnMut(S::Value)) {
    let test = RefCell::new(test);
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        test.borrow_mut()(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// The seeds in `SEEDS`, as in `0..100`, or else the usual ones.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let given = std::env::var("SEEDS").unwrap_or_default();
    given.split_once("..").map_or(usual, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}
