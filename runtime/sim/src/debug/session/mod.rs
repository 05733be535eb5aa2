//! One graph under the debugger: takes requests, works a little at a time, and tells its state.

mod editing;
mod motion;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use arbitree_agent::{Text, Value};
use arbitree_graph::{Problem, Project};

use super::breakpoint::{Breakpoint, CompiledBreakpoints};
use super::comparison::{Comparison, Origin, Rerun};
use super::frame::Frame;
use super::history::History;
use super::log::LogLine;
use super::overview::{Mark, Overview};
use super::totals::Totals;
use crate::fault::Fault;
use crate::inputs::{Intervention, RunInputs};
use crate::registry::Registry;
use crate::setup::Setup;
use editing::Baseline;
use motion::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// Times the world's own pace.
    Times(f64),
    Full,
}

impl Heading {
    pub(crate) fn nothing_found(self, mark: Option<Mark>) -> String {
        let side = if self == Self::Forward { "later" } else { "earlier" };
        format!("There is no {side} {}.", mark.map_or("breakpoint", Mark::name))
    }
}

impl Speed {
    /// From showing one tick of `dt` seconds to showing the next.
    pub(crate) fn pause(self, dt: f64) -> Duration {
        match self {
            Self::Times(times) => Duration::try_from_secs_f64(dt / times).unwrap_or_default(),
            Self::Full => Duration::ZERO,
        }
    }
}

#[non_exhaustive]
pub enum Request {
    /// Starts on another graph.
    Open(Project),
    /// Starts on a recorded run, and runs it to its end in the background.
    OpenRun(RunInputs),
    /// The graph or one of its files may have changed.
    Update(Project),
    /// Has the latest graph take over at the tick that is looked at.
    ReloadHere,
    Restart {
        seed: u64,
    },
    /// Starts anew with just these faults.
    Rerun {
        seed: u64,
        faults: Vec<Fault>,
    },
    Play,
    Pause,
    SetSpeed(Speed),
    Step(Heading),
    /// Goes to a tick, running up to it if need be.
    GoTo(u64),
    /// Goes to the nearest tick with this mark or, without one, to the nearest breakpoint.
    Find(Option<Mark>, Heading),
    SetBreakpoints(Vec<Breakpoint>),
    SetFaults(Vec<Fault>),
    SetKey(Text, Value),
    SelectAgent(usize),
    /// Asks for an overview of these ticks with a bucket for each.
    Detail(Range<u64>),
    CompareFrom(Origin),
    /// Makes the edited run of the comparison the present one, and goes to where it differs.
    GoToDivergence,
}

/// All that a view needs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct State {
    pub problems: Arc<[Problem]>,
    /// The files that the graph uses or lacks, from its folder.
    pub paths: Arc<BTreeSet<String>>,
    /// The latest version of the graph that had no errors.
    pub setup: Option<Arc<Setup>>,
    pub frame: Option<Arc<Frame>>,
    /// The frame is from before an edit of the graph.
    pub shows_older_graph: bool,
    /// The graph and its files as the frame's tick had them.
    pub setup_of_frame: Option<Arc<Setup>>,
    /// Those of its files that have been edited since.
    pub older_files: Vec<String>,
    /// The ticks that can be looked at, the last included.
    pub first: u64,
    pub last: u64,
    pub has_ended: bool,
    pub seed: u64,
    /// Playing, or on the way to some tick.
    pub moving: bool,
    pub overview: Arc<Overview>,
    pub detail: Option<Arc<Overview>>,
    pub totals: Arc<Totals>,
    pub trails: super::Trails,
    /// Set if the run happens in another program.
    pub remote: Option<crate::link::Remote>,
    pub log: Vec<LogLine>,
    pub comparison: Option<Comparison>,
    pub breakpoint_errors: Vec<(Breakpoint, String)>,
    /// Why the run has stopped, or what could not be done.
    pub message: Option<String>,
}

pub struct Session {
    registry: Registry,
    /// The parts of the state that do not come from the history.
    state: State,
    history: Option<History>,
    agent: usize,
    speed: Speed,
    motion: Motion,
    breakpoints: Vec<Breakpoint>,
    compiled_breakpoints: CompiledBreakpoints,
    baseline: Option<Baseline>,
    origin: Origin,
    rerun: Option<Rerun>,
}

impl Session {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            state: State::default(),
            history: None,
            agent: 0,
            speed: Speed::Times(1.0),
            motion: Motion::Still,
            breakpoints: Vec::new(),
            compiled_breakpoints: CompiledBreakpoints::default(),
            baseline: None,
            origin: Origin::default(),
            rerun: None,
        }
    }

    pub fn handle(&mut self, request: Request) {
        if !matches!(request, Request::Update(_) | Request::Detail(_) | Request::SetSpeed(_)) {
            self.state.message = None;
        }
        match request {
            Request::Open(project) => {
                self.close();
                self.update(&project);
            }
            Request::OpenRun(inputs) => {
                self.close();
                (self.state.seed, self.state.setup) = (inputs.seed, Some(inputs.last_setup().clone()));
                self.motion = Motion::Rebuilding { last: inputs.known.saturating_sub(1), then: 0 };
                self.start(inputs);
            }
            Request::Update(project) => self.update(&project),
            Request::Restart { seed } => {
                self.state.seed = seed;
                self.restart();
            }
            Request::Rerun { seed, faults } => {
                self.state.seed = seed;
                self.restart_with(faults);
            }
            Request::ReloadHere => {
                if let Some(setup) = self.state.setup.clone() {
                    self.intervene(Intervention::Reload(setup));
                }
            }
            Request::Play => self.play(),
            Request::Pause => self.motion = Motion::Still,
            Request::SetSpeed(speed) => self.speed = speed,
            Request::Step(heading) => self.step(heading),
            Request::GoTo(tick) => self.go_to(tick),
            Request::Find(mark, heading) => self.find(mark, heading),
            Request::SetBreakpoints(breakpoints) => {
                self.breakpoints = breakpoints;
                self.compile_breakpoints();
            }
            Request::SetFaults(faults) => self.intervene(Intervention::Faults(faults)),
            Request::SetKey(key, value) => {
                self.intervene(Intervention::Set { agent: self.agent, key, value })
            }
            Request::SelectAgent(agent) => self.select_agent(agent),
            Request::Detail(ticks) => {
                self.state.detail = self.history.as_ref().map(|history| Arc::new(history.detail(ticks)))
            }
            Request::CompareFrom(origin) => {
                self.origin = origin;
                self.compare();
            }
            Request::GoToDivergence => self.go_to_divergence(),
        }
    }

    fn close(&mut self) {
        *self = Self { speed: self.speed, ..Self::new(self.registry.clone()) };
    }

    fn start(&mut self, inputs: RunInputs) {
        self.state.detail = None;
        match History::new(inputs, self.agent) {
            Ok(history) => self.history = Some(history),
            // The last good tick stays on show.
            Err(error) => {
                (self.motion, self.state.message) =
                    (Motion::Still, Some(format!("The world cannot start: {error}")))
            }
        }
        self.compile_breakpoints();
    }

    /// Starts anew with the latest graph, and the faults that are in force.
    fn restart(&mut self) {
        let faults =
            self.history.as_ref().map(|history| history.cursor().run.faults().to_vec()).unwrap_or_default();
        self.restart_with(faults);
    }

    fn restart_with(&mut self, faults: Vec<Fault>) {
        (self.baseline, self.rerun) = (None, None);
        if !matches!(self.motion, Motion::Playing { .. }) {
            self.motion = Motion::Still;
        }
        if let Some(setup) = self.state.setup.clone() {
            self.start(RunInputs::new(setup, self.state.seed, faults));
        }
    }

    /// Only one agent is traced, so the run is repeated for another.
    fn select_agent(&mut self, agent: usize) {
        let Some(history) = self.history.as_ref().filter(|_| agent != self.agent) else { return };
        let (last, then) = match self.motion {
            Motion::Rebuilding { last, then } => (last, then),
            _ => (history.last(), history.tick()),
        };
        (self.agent, self.motion) = (agent, Motion::Rebuilding { last, then });
        self.start(history.inputs().clone());
    }

    fn compile_breakpoints(&mut self) {
        if let Some(setup) = &self.state.setup {
            self.compiled_breakpoints = CompiledBreakpoints::set(&self.breakpoints, &self.registry, setup);
            self.state.breakpoint_errors = self.compiled_breakpoints.errors();
        }
    }

    /// What it takes to save the run as a recording.
    pub fn inputs(&self) -> Option<&RunInputs> {
        self.history.as_ref().map(History::inputs)
    }

    pub fn state(&self) -> State {
        let mut state = self.state.clone();
        state.comparison = self.rerun.as_ref().map(|rerun| rerun.comparison.clone());
        if let Some(history) = &self.history {
            state.frame = Some(Arc::new(history.frame()));
            let then = history.cursor().run.setup();
            state.setup_of_frame = Some(then.clone());
            if let Some(now) = state.setup.as_ref().filter(|now| !Arc::ptr_eq(now, then)) {
                let edited = then
                    .files
                    .iter()
                    .filter(|(path, text)| now.files.get(*path).is_some_and(|now| now != *text));
                state.older_files = edited.map(|(path, _)| path.clone()).collect();
            }
            state.shows_older_graph = state
                .setup
                .as_ref()
                .is_some_and(|now| !Arc::ptr_eq(now, then) && !now.document.runs_like(&then.document));
            (state.first, state.last, state.has_ended) =
                (history.first(), history.last(), history.has_ended());
            (state.overview, state.totals) =
                (Arc::new(history.overview().clone()), Arc::new(history.totals().clone()));
            state.trails = history.trails.clone();
            state.log = history.log().cloned().collect();
            state.moving = !matches!(self.motion, Motion::Still);
        }
        state
    }
}
