//! A graph that is ticked from a program's own loop.

mod agents;
mod options;
mod reloading;
mod ticking;

use std::borrow::Cow;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use arbitree_agent::{Agent, Observation, Status, Value};
use arbitree_graph::display::escape_controls;
use arbitree_graph::{Json, Project};
use arbitree_run::teams::Teams;
use arbitree_run::{Cores, Drawing, Health, HostWorld, Registry};

use crate::cast::Cast;
use crate::recording::{HostRecorder, Journal};
use crate::server::{Server, Turn};
pub use options::HostOptions;
use reloading::Files;

/// Why a host cannot do what was asked.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HostError(String);

impl HostError {
    fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// As its message, which is what a `main` that returns it shows.
impl std::fmt::Debug for HostError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&escape_controls(&self.0, &['\n', '\t']))
    }
}

/// What is wrong, apart from the run itself.
#[derive(Default)]
struct Trouble {
    /// Why the latest files or edit were refused.
    files: Option<String>,
    /// That of the recording and the server, which no reload mends.
    lasting: Vec<String>,
    all: String,
}

/// A graph with its scripts and agents, for a program that is its own world. Dropping it halts what runs.
pub struct Host {
    cast: Cast,
    teams: Teams,
    files: Files,
    dt: Option<f64>,
    /// A node or a rule that needs the time, as a message names it.
    user_of_time: Option<String>,
    /// The last tick was not told the time.
    lacks_dt: bool,
    trouble: Trouble,
    server: Option<Server>,
    /// The editor has let the next tick go ahead.
    turn: Option<Turn>,
    /// When the editor last got the list of agents.
    listed: Option<Instant>,
    recorder: Option<HostRecorder>,
    /// The ticks that are being asked for. It is kept for its room.
    asked: Vec<(usize, Arc<dyn Observation>, Option<f64>)>,
    /// The latest tick of each agent as `run --trace` prints it, if that is wanted.
    traces: Option<Vec<Json>>,
    /// The id of the process that has opened it.
    process: u32,
    has_noticed_fork: bool,
}

impl Drop for Host {
    fn drop(&mut self) {
        // The goals that a forked process would cancel are its parent's.
        if !self.let_go_after_fork() {
            self.halt_all();
        }
    }
}

impl Host {
    /// Loads the graph at `path`.
    pub fn open(path: impl AsRef<Path>, registry: Registry, options: HostOptions) -> Result<Self, HostError> {
        options.dt.map(ticking::checked_dt).transpose()?;
        if let Some(seconds) = options.kept_seconds.filter(|seconds| !(*seconds > 0.0 && seconds.is_finite()))
        {
            return Err(HostError(format!("`record_last` must be more than 0 seconds, and is {seconds}")));
        }
        let world = HostWorld { answerer: options.queries.answerer(), ..HostWorld::default() };
        let is_seen = options.serve.is_some() || options.record.is_some() || options.kept_seconds.is_some();
        let registry = if is_seen { registry.noting_natives() } else { registry }.with_host_world(world);
        let project = Project::open(&path).map_err(HostError::of)?;
        let (files, setup) = Files::open(path.as_ref(), &project, registry, &options).map_err(HostError)?;
        setup.prepare_fast_path(None);
        let mut cast = Cast::new(setup.clone(), options.seed).map_err(HostError::of)?;
        if options.is_thread_safe {
            cast.run.use_cores(Cores::All);
        } else if !options.queries.0.is_empty() {
            cast.run.use_cores(Cores::One);
        }
        for (agent, role) in options.roles.into_iter().enumerate() {
            cast.join(agent, role, None).map_err(HostError::of)?;
        }
        let server = options.serve.map(|serve| Server::start(serve, options.seed)).transpose();
        let mut host = Self {
            server: server.map_err(|error| HostError(format!("cannot serve the trace: {error}")))?,
            recorder: HostRecorder::start(options.record, options.kept_seconds, options.seed)
                .map_err(HostError)?,
            cast,
            teams: Teams::default(),
            files,
            dt: options.dt,
            user_of_time: setup.user_of_time(),
            lacks_dt: false,
            trouble: Trouble::default(),
            turn: None,
            listed: None,
            asked: Vec::new(),
            traces: None,
            process: std::process::id(),
            has_noticed_fork: false,
        };
        host.add_trouble(host.server.as_ref().and_then(Server::trouble));
        host.watch_files();
        Ok(host)
    }

    /// Returns whether this is a forked process. That shares its parent's files and sockets, and writing or closing them
    /// would spoil them for the parent.
    fn let_go_after_fork(&mut self) -> bool {
        let is_forked = self.process != std::process::id();
        if is_forked && !std::mem::replace(&mut self.has_noticed_fork, true) {
            std::mem::forget((self.recorder.take(), self.server.take(), self.files.watch.take()));
            self.add_trouble(Some(
                "a forked process does not record, serve or reload; open the host after the fork".into(),
            ));
        }
        is_forked
    }

    fn add_trouble(&mut self, lasting: Option<String>) {
        self.trouble.lasting.extend(lasting);
        self.set_trouble_with_files(self.trouble.files.clone());
    }

    fn set_trouble_with_files(&mut self, files: Option<String>) {
        self.trouble.all =
            Vec::from_iter(self.trouble.lasting.iter().chain(&files).map(String::as_str)).join("\n");
        self.trouble.files = files;
        self.server.iter().for_each(|server| server.tell_trouble(self.trouble()));
    }

    /// Adds to the recording, if there is one.
    fn record(&mut self, add: impl FnOnce(&mut Journal, &Cast)) {
        if let Some(recorder) = &mut self.recorder {
            recorder.journal.follow(&self.cast);
            add(&mut recorder.journal, &self.cast);
        }
    }

    /// Sets the picture for the next ticks. `draw` is only called if an editor or a recording would get it.
    pub fn draw(&mut self, draw: impl FnOnce() -> Drawing) {
        if self.is_seen() {
            self.cast.change_world(|world| world.drawing = Arc::new(draw()));
        }
    }

    fn is_seen(&self) -> bool {
        self.recorder.is_some() || self.server.as_ref().is_some_and(Server::is_attached)
    }

    /// Sets a figure for the editor to show and plot.
    pub fn metric(&mut self, name: &'static str, value: impl Into<Value>) {
        self.set_metric(name.into(), value.into());
    }

    pub fn set_metric(&mut self, name: Cow<'static, str>, value: Value) {
        self.cast.change_world(|world| drop(Arc::make_mut(&mut world.metrics).insert(name, value)));
    }

    /// Writes the last seconds, which [`HostOptions::record_last`] keeps. An earlier recording at `path` moves aside.
    pub fn write_recording(&mut self, path: impl AsRef<Path>) -> Result<(), HostError> {
        self.let_go_after_fork();
        let written = self.recorder.as_mut().and_then(|recorder| recorder.write_kept(path.as_ref()));
        written
            .ok_or_else(|| {
                HostError::of("nothing is kept to be written; open the host with the option `record_last`")
            })?
            .map_err(HostError)
    }

    /// By number, with those that are gone. [`numbers`](Self::numbers) lists the present ones.
    pub fn agents(&self) -> &[Agent] {
        self.cast.run.agents()
    }

    /// What each agent's root returned last. A tree that has finished gives no more commands, unless the
    /// file says to restart it.
    pub fn statuses(&self) -> &[Status] {
        self.cast.run.statuses()
    }

    pub fn health(&self) -> &Health {
        self.cast.run.health()
    }

    /// Why the latest files or edit were refused, and what is wrong with the recording or with serving.
    pub fn trouble(&self) -> Option<&str> {
        Some(&*self.trouble.all).filter(|all| !all.is_empty())
    }

    /// Why the latest files or edit were refused.
    pub fn trouble_with_files(&self) -> Option<&str> {
        self.trouble.files.as_deref()
    }

    /// The files from outside the graph's folder that a recording holds, and an attached editor gets.
    pub fn outside_files(&self) -> impl Iterator<Item = &str> {
        self.cast.run.setup().outside_files()
    }

    /// Where the trace is served. Port 0 has been replaced by the real one.
    pub fn address(&self) -> Option<SocketAddr> {
        self.server.as_ref().map(|server| server.address)
    }

    pub fn keep_traces(&mut self) {
        self.traces = Some(Vec::new());
    }

    pub fn traces(&self) -> Option<&[Json]> {
        self.traces.as_deref()
    }
}
