//! A graph that is ticked from a program's own loop.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use arbitree_agent::script::Watch;
use arbitree_agent::{Agent, Observation, Status, Text, Value};
use arbitree_debugger::{Before, Frame};
use arbitree_graph::display::escape_controls;
use arbitree_graph::live_file::LiveFile;
use arbitree_graph::{Json, Project, to_json, to_value};
use arbitree_run::output::trace_lines;
use arbitree_run::{
    Drawing, Ending, Fault, Health, HostWorld, Prepared, Registry, Run, Setup, Tracing, errors_among,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::payload::Tick;
use crate::recording::HostRecordingWriter;
use crate::server::{Serve, Server, Turn};

/// Why a host cannot do what was asked.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HostError(String);

/// As its message, which is what a `main` that returns it shows.
impl std::fmt::Debug for HostError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&escape_controls(&self.0, &['\n', '\t']))
    }
}

/// How a [`Host`] starts. By default it has one agent, seed 0, and reloads files as they change.
#[derive(Clone, Debug)]
pub struct HostOptions {
    seed: u64,
    roles: Arc<[Option<Text>]>,
    reloads: bool,
    serve: Option<Serve>,
    record: Option<PathBuf>,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self { seed: 0, roles: Arc::new([None]), reloads: true, serve: None, record: None }
    }
}

impl HostOptions {
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// One agent for each of `roles`. A role that the file does not name runs its root.
    pub fn agents<'a>(self, roles: impl IntoIterator<Item = &'a str>) -> Self {
        Self { roles: roles.into_iter().map(|role| Some(role.into())).collect(), ..self }
    }

    pub fn without_reloading(self) -> Self {
        Self { reloads: false, ..self }
    }

    /// Lets `arbitree attach` watch.
    pub fn serve(self, serve: Serve) -> Self {
        Self { serve: Some(serve), ..self }
    }

    /// Writes every agent's trace to a recording. An earlier one at `path` moves to the next free number, as in
    /// `robot.1.rec`.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }
}

/// What is wrong, apart from the run itself.
#[derive(Default)]
struct Trouble {
    /// That of the files as they are now.
    files: Option<String>,
    /// That of the recording and the server, which no reload mends.
    lasting: Vec<String>,
    all: String,
}

impl Trouble {
    fn set_files(&mut self, files: Option<String>) {
        self.files = files;
        self.all = Vec::from_iter(self.lasting.iter().chain(&self.files).map(String::as_str)).join("\n");
    }

    fn add_lasting(&mut self, trouble: Option<String>) {
        self.lasting.extend(trouble);
        self.set_files(self.files.clone());
    }
}

/// A graph with its scripts, for a program that is its own world. The file's `world` gives only `dt`.
pub struct Host {
    path: PathBuf,
    registry: Registry,
    run: Run,
    watch: Option<Box<dyn Watch>>,
    /// The files that the graph names, from its folder.
    watched: BTreeSet<String>,
    trouble: Trouble,
    server: Option<Server>,
    /// The editor has let the next tick go ahead.
    turn: Option<Turn>,
    host_recording: Option<HostRecordingWriter<LiveFile>>,
    sets: Vec<(usize, Text, Value)>,
    is_reloaded: bool,
    /// The latest tick of each agent as `run --trace` prints it, if that is wanted.
    traces: Option<Vec<Json>>,
    /// The id of the process that the recording, the server and the watch belong to.
    process: u32,
}

impl Drop for Host {
    fn drop(&mut self) {
        self.let_go_after_fork();
    }
}

impl Host {
    /// Loads the graph at `path`, and by default reloads it whenever its files change.
    pub fn open(path: impl AsRef<Path>, registry: Registry, options: HostOptions) -> Result<Self, HostError> {
        let registry = registry.with_host_world(HostWorld::new(options.roles));
        let prepared = registry.prepare(&Project::open(&path).map_err(|error| HostError(error.to_string()))?);
        let setup =
            prepared.setup.clone().ok_or_else(|| HostError(errors_among(&prepared.problems).join("\n")))?;
        let serve = |serve| {
            Server::start(serve, options.seed)
                .map_err(|error| HostError(format!("cannot serve the trace: {error}")))
        };
        let record = |path: PathBuf| {
            let file =
                crate::recording::create_for_host(&path).map_err(|error| HostError(error.to_string()))?;
            HostRecordingWriter::start(file, options.seed)
                .map_err(|error| HostError(format!("cannot write {}: {error}", path.display())))
        };
        let mut host = Self {
            run: Run::new(setup, options.seed, &[]).map_err(|error| HostError(error.to_string()))?,
            watch: registry.watch().filter(|_| options.reloads),
            server: options.serve.map(serve).transpose()?,
            host_recording: options.record.map(record).transpose()?,
            trouble: Trouble::default(),
            turn: None,
            sets: Vec::new(),
            is_reloaded: false,
            traces: None,
            process: std::process::id(),
            // The program may change its working folder later.
            path: std::path::absolute(path).map_err(|error| HostError(error.to_string()))?,
            watched: prepared.paths,
            registry,
        };
        host.trouble.add_lasting(host.server.as_ref().and_then(Server::trouble));
        host.watch_files();
        Ok(host)
    }

    /// Decides for a single agent. Scripts see `observation` as `ctx.world`, and their commands come back
    /// as `C`, both as serde would make them in JSON.
    pub fn tick<C: DeserializeOwned>(&mut self, observation: &impl Serialize) -> Result<Vec<C>, HostError> {
        let observation = serde_json::to_value(observation)
            .map_err(|error| HostError(format!("the observation is no plain data: {error}")))?;
        let agent = &self.tick_agents([Arc::new(to_value(&observation)) as Arc<dyn Observation>])?[0];
        let command = |command: &Value| {
            serde_json::from_value(to_json(command)).map_err(|error| {
                HostError(format!(
                    "the command {} of `{}` does not fit: {error}",
                    command.brief(80),
                    agent.last_to_command()
                ))
            })
        };
        agent.commands().iter().map(command).collect()
    }

    /// Decides for every agent, each on its observation. Once the run is invalid, every tick is an error.
    pub fn tick_agents(
        &mut self,
        observations: impl IntoIterator<Item = Arc<dyn Observation>>,
    ) -> Result<&[Agent], HostError> {
        let observations: Arc<[_]> = observations.into_iter().collect();
        if observations.len() != self.run.agents().len() {
            return Err(HostError(format!(
                "there are {} observations for {} agents",
                observations.len(),
                self.run.agents().len()
            )));
        }
        while !self.wait_for_turn(Duration::from_secs(60)) {}
        let Turn { watched, faults } = self.turn.take().unwrap_or_default();
        if self.watch.as_ref().is_some_and(|watch| watch.has_changed()) {
            self.reload();
        }
        if **self.run.faults() != faults {
            self.take_over(self.run.setup().clone(), &faults);
        }
        self.host_world(|world| world.observations = observations);
        match watched.map(|agent| agent.min(self.run.agents().len() - 1)) {
            _ if self.run.ending().is_some() => self.run.forget_tick(),
            None if !self.traces_all() => self.run.step(Tracing::Off),
            watched => self.traced_step(watched),
        }
        self.sets.clear();
        self.is_reloaded = false;
        match self.run.ending() {
            Some(Ending::Invalid) => Err(HostError(format!(
                "the run is invalid: {}",
                self.run.health().worst().map_or("", |flag| &flag.cause)
            ))),
            _ => Ok(self.run.agents()),
        }
    }

    /// A forked process shares its parent's files and sockets. Writing or closing them would spoil them for the parent.
    fn let_go_after_fork(&mut self) {
        if std::mem::replace(&mut self.process, std::process::id()) != self.process {
            std::mem::forget((self.host_recording.take(), self.server.take(), self.watch.take()));
            let cause = "a forked process does not record, serve or reload; open the host after the fork";
            self.trouble.add_lasting(Some(cause.into()));
        }
    }

    fn traces_all(&self) -> bool {
        self.host_recording.is_some() || self.traces.is_some()
    }

    fn traced_step(&mut self, watched: Option<usize>) {
        let traced = watched
            .filter(|_| !self.traces_all())
            .map_or(0..self.run.agents().len(), |agent| agent..agent + 1);
        let before = Vec::from_iter(
            traced.clone().map(|agent| Before::of(&self.run.agents()[agent], self.is_reloaded)),
        );
        self.run.decide(if traced.len() == 1 { Tracing::Agent(traced.start) } else { Tracing::All });
        if let Some(traces) = &mut self.traces {
            *traces = trace_lines(&self.run).map(|line| serde_json::json!(line)).collect();
        }
        let tick_of = |agents: std::ops::Range<usize>| {
            let frame = |agent: usize| {
                Frame::new(&self.run, agent, &before[agent - traced.start], agent == agents.start).into()
            };
            Tick { frames: agents.clone().map(frame).collect(), sets: self.sets.clone() }
        };
        if let Some((server, agent)) = self.server.as_ref().zip(watched) {
            server.offer(self.run.setup().clone(), tick_of(agent..agent + 1));
        }
        if let Some(Err(error)) = self
            .host_recording
            .as_mut()
            .map(|host_recording| host_recording.tick(self.run.setup(), tick_of(traced.clone())))
        {
            self.host_recording = None;
            self.trouble.add_lasting(Some(format!("the recording has stopped: {error}")));
        }
        self.run.apply();
    }

    /// Reads the files again. Those with errors stay as they were, and [`trouble`](Self::trouble) tells.
    pub fn reload(&mut self) {
        self.let_go_after_fork();
        // Watching before and after the reading misses no change between the two.
        self.watch_files();
        match Project::open(&self.path) {
            Ok(project) => self.take_files(self.registry.prepare_over(&project, self.run.setup())),
            Err(error) => self.trouble.set_files(Some(error.to_string())),
        }
        self.watch_files();
    }

    fn take_files(&mut self, prepared: Prepared) {
        self.trouble
            .set_files(Some(errors_among(&prepared.problems).join("\n")).filter(|errors| !errors.is_empty()));
        if let Some(setup) = prepared.setup.filter(|setup| {
            setup.document != self.run.setup().document || setup.files != self.run.setup().files
        }) {
            self.take_over(setup, &self.run.faults().clone());
        }
        self.watched = prepared.paths;
    }

    fn take_over(&mut self, setup: Arc<Setup>, faults: &[Fault]) {
        self.run.reload(setup, faults);
        self.is_reloaded = true;
    }

    fn watch_files(&mut self) {
        let files = self.watched.iter().map(|path| self.path.with_file_name(path)).chain([self.path.clone()]);
        let files = Vec::from_iter(files.map(|file| file.display().to_string()));
        if let Some(Err(cause)) = self.watch.as_mut().map(|watch| watch.follow(&files)) {
            self.trouble.set_files(Some(cause.to_string()));
        }
    }

    fn host_world(&mut self, change: impl FnOnce(&mut HostWorld)) {
        (self.run.world_mut() as &mut dyn Any).downcast_mut().map(change);
    }

    /// Sets the picture for the next ticks. `draw` is only called if an editor or a recording would get it.
    pub fn draw(&mut self, draw: impl FnOnce() -> Drawing) {
        if self.host_recording.is_some() || self.server.as_ref().is_some_and(Server::is_attached) {
            self.host_world(|world| world.drawing = Arc::new(draw()));
        }
    }

    /// Sets a figure for the editor to show and plot.
    pub fn metric(&mut self, name: &'static str, value: impl Into<Value>) {
        self.set_metric(name.into(), value.into());
    }

    /// Writes an agent's blackboard between ticks.
    pub fn set(&mut self, agent: usize, key: &str, value: impl Into<Value>) -> Result<(), HostError> {
        let (found, value) = (
            self.run.agent_mut(agent).ok_or_else(|| HostError(format!("there is no agent {agent}")))?,
            value.into(),
        );
        found.set(key, value.clone()).map_err(|error| HostError(error.to_string()))?;
        self.sets.push((agent, key.into(), value));
        Ok(())
    }

    pub fn agents(&self) -> &[Agent] {
        self.run.agents()
    }

    /// What each agent's root returned last. A tree that has finished gives no more commands, unless the
    /// file says to restart it.
    pub fn statuses(&self) -> &[Status] {
        self.run.statuses()
    }

    pub fn health(&self) -> &Health {
        self.run.health()
    }

    /// What is wrong with the files as they are now, with the recording, or with serving.
    pub fn trouble(&self) -> Option<&str> {
        Some(&*self.trouble.all).filter(|all| !all.is_empty())
    }

    /// The files from outside the graph's folder that a recording holds, and an attached editor gets.
    pub fn outside_files(&self) -> impl Iterator<Item = &str> {
        self.run.setup().outside_files()
    }

    /// Where the trace is served. Port 0 has been replaced by the real one.
    pub fn address(&self) -> Option<SocketAddr> {
        self.server.as_ref().map(|server| server.address)
    }

    /// Waits while an editor has the host paused, but no longer than `limit`. After true, the next tick does not wait.
    pub fn wait_for_turn(&mut self, limit: Duration) -> bool {
        if self.host_recording.is_some() || self.server.as_ref().is_some_and(Server::is_attached) {
            self.let_go_after_fork();
        }
        let Some(server) = self.server.as_ref().filter(|_| self.turn.is_none()) else { return true };
        self.turn = server.next_turn(limit);
        self.turn.is_some()
    }

    /// What is wrong with the files alone.
    pub fn trouble_with_files(&self) -> Option<&str> {
        self.trouble.files.as_deref()
    }

    pub fn keep_traces(&mut self) {
        self.traces = Some(Vec::new());
    }

    pub fn traces(&self) -> Option<&[Json]> {
        self.traces.as_deref()
    }

    pub fn set_metric(&mut self, name: Cow<'static, str>, value: Value) {
        self.host_world(|world| drop(Arc::make_mut(&mut world.metrics).insert(name, value)));
    }
}
