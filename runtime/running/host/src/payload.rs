//! A host's graphs and ticks as they are sent and saved. Recordings hold these types, so a field may be
//! added with a default, but never renamed or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbitree_agent::{Entry, Step, Text, Value, reports};
use arbitree_core::{Event, Loss};
use arbitree_debugger::{AgentMark, Frame};
use arbitree_graph::{Folder, OpenError, Project};
use arbitree_run::fault::{active_at, inject};
use arbitree_run::{FirstIds, Point, Setup, plan_of};
use arbitree_stored::{converted, optional, trace};
use serde::{Deserialize, Serialize};

use crate::stored::{Drawing, Fault, Refusal, Summary};

/// Later ticks would not be exact on the timeline, which counts in `f64`.
const LAST_TICK: u64 = (1 << 52) - 1;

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

#[derive(Serialize, Deserialize)]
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
    /// What the host wrote to blackboards before this tick.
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
}

/// An agent in the drawing.
#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    pub(crate) role: Option<Text>,
    position: Option<Point>,
}

impl From<Frame> for AgentTick {
    fn from(frame: Frame) -> Self {
        Self {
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
            agents: frame
                .agents
                .into_iter()
                .map(|AgentMark { role, position }| Marker { role, position })
                .collect(),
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

    pub(crate) fn project(&self) -> Result<Project, OpenError> {
        Project::parse(&self.name, self.text.as_str().into(), Folder::in_memory(self.files.clone()))
    }

    /// The graph with stubs for leaves: enough to show it. No script of the host's is run here.
    pub(crate) fn outline(&self) -> Result<Arc<Setup>, PayloadError> {
        let setup = Setup::outline(&self.project()?).filter(|setup| keys_of(setup) == self.keys);
        setup
            .map(|setup| Arc::new(setup.with_first_ids(self.first_ids.clone())))
            .ok_or(PayloadError::OtherNodes)
    }
}

impl Tick {
    /// The frame of `agent`, or else of the first.
    pub(crate) fn into_frame(mut self, agent: usize, setup: &Setup) -> Result<Frame, PayloadError> {
        let index = self.frames.iter().position(|frame| frame.agent == agent).unwrap_or(0);
        let first = self.frames.first_mut().ok_or(PayloadError::EmptyTick)?;
        let drawing = std::mem::replace(&mut first.drawing, arbitree_run::Drawing::default().into()).into();
        let markers = std::mem::take(&mut first.agents);
        let sent = self.frames.swap_remove(index);
        let role = markers.get(sent.agent).and_then(|marker| marker.role.as_deref());
        let faults = converted(sent.faults);
        let compiled = inject(&setup.plans[plan_of(setup, role)].compiled, &active_at(&faults, sent.tick));
        let trace: Vec<Entry> = converted(sent.trace);
        let is_node = |node: u32| (node as usize) < compiled.nodes.len();
        let fits = |entry: &Entry| is_node(entry.node) && other_node(&entry.step).is_none_or(is_node);
        if sent.tick > LAST_TICK || !trace.iter().all(fits) {
            return Err(PayloadError::TraceDoesNotFit);
        }
        Ok(Frame {
            document: setup.document.clone(),
            documents: setup.documents.clone(),
            reports: reports(&compiled, &trace),
            compiled,
            proposals: Vec::new(),
            drawing,
            agents: markers
                .into_iter()
                .map(|Marker { role, position }| AgentMark { role, position })
                .collect(),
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
