//! The messages between a host and an editor: each is its length as a little-endian `u32`, then CBOR.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use arbitree_agent::{Step, Text, Value};
use arbitree_core::{Event, Loss};
use arbitree_graph::{Folder, Project};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::debug::Frame;
use crate::fault::Fault;
use crate::renaming::FirstIds;
use crate::run::plan_of;
use crate::setup::Setup;

pub(super) const VERSION: u32 = 1;
pub(super) const LONGEST_FROM_HOST: u32 = 256 << 20;
pub(super) const LONGEST_FROM_EDITOR: u32 = 64 << 10;
/// Each end says something this often, and gives the other up after [`PATIENCE`].
pub(super) const PULSE: Duration = Duration::from_millis(400);
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum FromEditor {
    Hello { arbitree: u32, token: Option<String> },
    Pulse,
    Watch(usize),
    Pause,
    Resume,
    Step,
    Faults(Vec<Fault>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum FromHost {
    /// `run` tells a host that has restarted from one that was only out of reach.
    Welcome {
        run: u64,
        seed: u64,
        may_control: bool,
    },
    Refused(String),
    Pulse {
        paused: bool,
    },
    Graph(Graph),
    Tick(Tick),
    End,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Graph {
    name: String,
    text: String,
    files: BTreeMap<String, Text>,
    /// The nodes of each program in order, which traces go by.
    keys: Vec<Vec<Text>>,
    #[serde(default, skip_serializing_if = "FirstIds::is_empty")]
    pub(super) first_ids: FirstIds,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tick {
    /// One for each agent that was traced. Only the first has the drawing and the agents' marks.
    pub(super) frames: Vec<Frame>,
    /// What the host wrote to blackboards before this tick.
    pub(super) sets: Vec<(usize, Text, Value)>,
}

fn keys_of(setup: &Setup) -> Vec<Vec<Text>> {
    setup
        .plans
        .iter()
        .map(|plan| plan.compiled.instances.iter().map(|instance| instance.key.clone()).collect())
        .collect()
}

impl Graph {
    pub(super) fn of(setup: &Setup) -> Self {
        Self {
            name: setup.name.clone(),
            text: setup.document.to_text(),
            files: setup.files_to_pack(),
            keys: keys_of(setup),
            first_ids: setup.first_ids.clone(),
        }
    }

    pub(super) fn project(&self) -> Result<Project, String> {
        Project::parse(&self.name, self.text.as_str().into(), Folder::in_memory(self.files.clone()))
            .map_err(|error| error.to_string())
    }

    /// The graph with stubs for leaves: enough to show it. No script of the host's is run here.
    pub(super) fn outline(&self) -> Result<Arc<Setup>, String> {
        let setup = Setup::outline(&self.project()?).filter(|setup| keys_of(setup) == self.keys);
        setup
            .map(|setup| Arc::new(setup.with_first_ids(self.first_ids.clone())))
            .ok_or_else(|| "its graph does not compile to the same nodes here".into())
    }
}

impl Tick {
    /// The frame of `agent`, or else the first, made whole with its graph.
    pub(super) fn frame(mut self, agent: usize, setup: &Setup) -> Result<Frame, String> {
        let place = self.frames.iter().position(|frame| frame.agent == agent).unwrap_or(0);
        let first = self.frames.first_mut().ok_or("a tick has no frame")?;
        let shared = (std::mem::take(&mut first.drawing), std::mem::take(&mut first.agents));
        let mut frame = self.frames.swap_remove(place);
        (frame.drawing, frame.agents) = shared;
        let role = frame.agents.get(frame.agent).and_then(|mark| mark.role.as_deref());
        let compiled = crate::fault::inject(&setup.plans[plan_of(setup, role)].compiled, &frame.faults);
        let is_node = |node: u32| (node as usize) < compiled.nodes.len();
        if frame.tick >= 1 << 52
            || !frame
                .trace
                .iter()
                .all(|entry| is_node(entry.node) && other_node(&entry.step).is_none_or(is_node))
        {
            return Err("a trace does not fit its graph".into());
        }
        frame.reports = arbitree_agent::reports(&compiled, &frame.trace);
        (frame.document, frame.documents, frame.compiled) =
            (setup.document.clone(), setup.documents.clone(), compiled);
        Ok(frame)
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

pub(super) fn send(out: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = vec![0; 4];
    ciborium::into_writer(message, &mut bytes).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).ok().filter(|&length| length <= LONGEST_FROM_HOST);
    bytes[..4].copy_from_slice(&length.ok_or_else(|| malformed("a message is over 256 MiB"))?.to_le_bytes());
    out.write_all(&bytes)
}

pub(super) fn malformed(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

/// Memory is taken as the bytes arrive, not as the length promises.
pub(super) fn receive(source: &mut impl Read, longest: u32) -> io::Result<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 4], Vec::new());
    source.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > longest {
        return Err(malformed(format!("a message of {length} bytes is past the limit of {longest}")));
    }
    source.take(length.into()).read_to_end(&mut bytes)?;
    if bytes.len() == length as usize { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    ciborium::from_reader(bytes).map_err(|_| malformed("a message is malformed"))
}
