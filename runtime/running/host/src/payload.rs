//! A host's graphs and ticks as they are sent and saved. Recordings hold these types, so a field may be
//! added with a default, but never renamed or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbitree_agent::answers::Repeated;
use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::{Agent, Clock, Compiled, Entry, Step, Text, Value, reports};
use arbitree_core::{Event, Loss};
use arbitree_debugger::{AgentMark, Frame};
use arbitree_graph::{Folder, OpenError, Project};
use arbitree_run::fault::{active_at, inject};
use arbitree_run::{FirstIds, Point, Registry, Setup, plan_of};
use arbitree_stored::{converted, optional, trace};
use serde::{Deserialize, Serialize};

use crate::saved::{Moment, SavedAgent, Snapshot};
use crate::stored::{Answers, Drawing, Fault, Refusal, Severity, Summary, Timeout};

/// Later ticks would not be exact on the timeline, which counts in `f64`.
pub(crate) const LAST_TICK: u64 = (1 << 52) - 1;

/// Why what a host has sent or saved cannot be shown.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error(transparent)]
    UnreadableGraph(#[from] OpenError),
    #[error("its graph does not compile to the same nodes here")]
    OtherNodes,
    #[error("a tick came before its graph")]
    TickBeforeGraph,
    #[error("a tick has no frame")]
    EmptyTick,
    #[error("a trace does not fit its graph")]
    TraceDoesNotFit,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Graph {
    name: String,
    text: String,
    files: BTreeMap<String, Text>,
    /// The nodes of each program in order, which traces go by.
    keys: Vec<Vec<Text>>,
    #[serde(default, skip_serializing_if = "FirstIds::is_empty")]
    pub(crate) first_ids: FirstIds,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tick {
    /// One for each agent that was traced. Only the first has the drawing and the agents' marks.
    pub(crate) frames: Vec<AgentTick>,
    /// What the host wrote to blackboards before this tick, in a recording of traces.
    pub(crate) sets: Vec<(usize, Text, Value)>,
}

/// One agent's part of a tick. [`Frame`] describes the fields.
#[derive(Serialize, Deserialize)]
pub(crate) struct AgentTick {
    pub(crate) tick: u64,
    pub(crate) agent: usize,
    trace: Vec<trace::Entry>,
    pub(crate) commands: Vec<Value>,
    commander: Option<Text>,
    pub(crate) observation: Value,
    board_before: Vec<trace::BoardEntry>,
    board: Vec<trace::BoardEntry>,
    memories_before: Vec<Value>,
    memories: Vec<Value>,
    drawing: Drawing,
    observed: Option<Drawing>,
    pub(crate) agents: Vec<Marker>,
    summary: Summary,
    refusals: Vec<Refusal>,
    pub(crate) faults: Vec<Fault>,
    intervened: bool,
    /// Recordings of traces lack it.
    #[serde(default)]
    pub(crate) inputs: Option<Inputs>,
}

/// What it takes to repeat an agent's tick, besides the observation.
#[derive(Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub(crate) before: SavedAgent,
    clock: Moment,
    pub(crate) dt: f64,
    answers: Answers,
    pub(crate) timeouts: Vec<Timeout>,
}

/// An agent in the list of all.
#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    pub(crate) role: Option<Text>,
    position: Option<Point>,
    #[serde(default)]
    name: Option<Text>,
    #[serde(default)]
    severity: Option<Severity>,
    #[serde(default)]
    is_gone: bool,
}

impl From<AgentMark> for Marker {
    fn from(AgentMark { role, name, position, severity, is_present }: AgentMark) -> Self {
        Self { role, position, name, severity: Some(severity.into()), is_gone: !is_present }
    }
}

impl From<Marker> for AgentMark {
    fn from(Marker { role, position, name, severity, is_gone }: Marker) -> Self {
        Self {
            role,
            name,
            position,
            severity: severity.map_or(arbitree_run::Severity::Ok, Into::into),
            is_present: !is_gone,
        }
    }
}

impl AgentTick {
    pub(crate) fn of(frame: Frame, before: Snapshot, timeouts: &[arbitree_agent::Timeout]) -> Self {
        Self {
            inputs: Some(Inputs {
                before: before.into(),
                clock: frame.clock.into(),
                dt: frame.dt,
                answers: frame.answers.into(),
                timeouts: converted(timeouts.to_vec()),
            }),
            tick: frame.tick,
            agent: frame.agent,
            trace: converted(frame.trace),
            commands: frame.commands,
            commander: frame.commander,
            observation: frame.observation,
            board_before: converted(frame.board_before),
            board: converted(frame.board),
            memories_before: frame.memories_before,
            memories: frame.memories,
            drawing: frame.drawing.into(),
            observed: optional(frame.observed),
            agents: converted(frame.agents),
            summary: frame.summary.into(),
            refusals: converted(frame.refusals),
            faults: converted(frame.faults.to_vec()),
            intervened: frame.intervened,
        }
    }
}

fn keys_of(setup: &Setup) -> Vec<Vec<Text>> {
    setup
        .plans
        .iter()
        .map(|plan| plan.compiled.instances.iter().map(|instance| instance.key.clone()).collect())
        .collect()
}

impl Graph {
    pub(crate) fn of(setup: &Setup) -> Self {
        let shared = setup.shared_project();
        Self {
            name: shared.name,
            text: shared.document.to_text(),
            files: shared.folder.memory,
            keys: keys_of(setup),
            first_ids: setup.first_ids().clone(),
        }
    }

    pub(crate) fn has_files_of(&self, other: &Self) -> bool {
        (&self.text, &self.files) == (&other.text, &other.files)
    }

    pub(crate) fn project(&self) -> Result<Project, OpenError> {
        Project::parse(&self.name, self.text.as_str().into(), Folder::in_memory(self.files.clone()))
    }

    /// The graph with its scripts, so that its ticks can be repeated, or else its outline.
    pub(crate) fn setup(&self, registry: &Registry) -> Result<Arc<Setup>, PayloadError> {
        let prepared = registry.prepare_with(&self.project()?, |_| self.first_ids.clone());
        prepared.setup.filter(|setup| keys_of(setup) == self.keys).map_or_else(|| self.outline(), Ok)
    }

    /// The graph with stubs for leaves: enough to show it.
    pub(crate) fn outline(&self) -> Result<Arc<Setup>, PayloadError> {
        let setup = Setup::outline(&self.project()?).filter(|setup| keys_of(setup) == self.keys);
        setup
            .map(|setup| Arc::new(setup.with_first_ids(self.first_ids.clone())))
            .ok_or(PayloadError::OtherNodes)
    }
}

impl From<AgentTick> for Tick {
    fn from(frame: AgentTick) -> Self {
        Self { frames: vec![frame], sets: Vec::new() }
    }
}

impl Tick {
    /// Repeats the tick, and looks inside the calls of its scripts.
    pub(crate) fn calls(mut self, setup: &Setup, wanted: &Inspection) -> Option<Vec<InspectedCall>> {
        let sent = self.frames.pop().filter(|sent| setup.has_scripts() && !sent.trace.is_empty())?;
        let inputs = sent.inputs?;
        let program = program_of(setup, inputs.before.role(), &converted(sent.faults), sent.tick);
        let mut agent = Agent::restored(program, sent.agent, &inputs.before.checked()?.state);
        agent.repeat_timeouts(converted(inputs.timeouts));
        agent.inspect(wanted.clone());
        let seen = Repeated { observation: sent.observation, answers: inputs.answers.into() };
        agent.tick_traced(Arc::new(seen), inputs.clock.into());
        Some(agent.take_inspected_calls())
    }

    /// The frame of `agent`, or else of the first.
    pub(crate) fn into_frame(mut self, agent: usize, setup: &Setup) -> Result<Frame, PayloadError> {
        let index = self.frames.iter().position(|frame| frame.agent == agent).unwrap_or(0);
        let first = self.frames.first_mut().ok_or(PayloadError::EmptyTick)?;
        let drawing = std::mem::replace(&mut first.drawing, arbitree_run::Drawing::default().into()).into();
        let markers = std::mem::take(&mut first.agents);
        let sent = self.frames.swap_remove(index);
        let marked = markers.get(sent.agent).and_then(|marker| marker.role.as_deref());
        let role = sent.inputs.as_ref().map_or(marked, |inputs| inputs.before.role());
        let faults = converted(sent.faults);
        let compiled = program_of(setup, role, &faults, sent.tick);
        let trace: Vec<Entry> = converted(sent.trace);
        let is_node = |node: u32| (node as usize) < compiled.nodes.len();
        let fits = |entry: &Entry| is_node(entry.node) && other_node(&entry.step).is_none_or(is_node);
        if sent.tick > LAST_TICK || !trace.iter().all(fits) {
            return Err(PayloadError::TraceDoesNotFit);
        }
        let (clock, dt, answers) = match sent.inputs {
            Some(inputs) => (inputs.clock.into(), inputs.dt, inputs.answers.into()),
            None => (Clock::at(sent.tick, setup.document.dt()), setup.document.dt(), Default::default()),
        };
        Ok(Frame {
            document: setup.document.clone(),
            documents: setup.documents.clone(),
            reports: reports(&compiled, &trace),
            compiled,
            proposals: Vec::new(),
            drawing,
            agents: converted(markers),
            clock,
            dt,
            answers,
            tick: sent.tick,
            agent: sent.agent,
            trace,
            commands: sent.commands,
            commander: sent.commander,
            observation: sent.observation,
            board_before: converted(sent.board_before),
            board: converted(sent.board),
            memories_before: sent.memories_before,
            memories: sent.memories,
            observed: optional(sent.observed),
            summary: sent.summary.into(),
            refusals: converted(sent.refusals),
            faults: faults.into(),
            intervened: sent.intervened,
        })
    }
}

fn program_of(setup: &Setup, role: Option<&str>, faults: &[arbitree_run::Fault], tick: u64) -> Arc<Compiled> {
    inject(&setup.plans[plan_of(setup, role)].compiled, &active_at(faults, tick))
}

fn other_node(step: &Step) -> Option<u32> {
    match *step {
        Step::Event(
            Event::Lost(Loss::OutdoneBy(node) | Loss::Above(node))
            | Event::Verified { verifier: node, .. }
            | Event::PartingCommandDropped { verifier: node }
            | Event::Cost { estimator: node, .. }
            | Event::Decided { winner: Some(node), .. }
            | Event::Halted { by: node },
        ) => Some(node),
        _ => None,
    }
}
