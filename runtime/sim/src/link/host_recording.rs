//! A host's recording: behind the usual header line, the messages that an editor would have got.

use std::any::Any;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::Observation;
use arbitree_graph::Project;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::HostWorld;
use super::wire::{self, FromHost, Graph, Tick};
use crate::recording::{Divergence, Header, open_behind_header};
use crate::registry::Registry;
use crate::renaming::FirstIds;
use crate::run::{Run, Tracing};
use crate::setup::Setup;

pub(crate) struct HostRecordingWriter<W: Write> {
    out: GzEncoder<W>,
    written: Option<Arc<Setup>>,
}

impl<W: Write> HostRecordingWriter<W> {
    pub(super) fn start(out: W, seed: u64) -> io::Result<Self> {
        let mut out = GzEncoder::new(out, Compression::fast());
        writeln!(out, "{}", json!(Header::new(seed, true)))?;
        out.flush().map(|()| Self { out, written: None })
    }

    pub(super) fn tick(&mut self, setup: &Arc<Setup>, tick: Tick) -> io::Result<()> {
        if self.written.replace(setup.clone()).is_none_or(|written| !Arc::ptr_eq(&written, setup)) {
            wire::send(&mut self.out, &FromHost::Graph(Graph::of(setup)))?;
        }
        wire::send(&mut self.out, &FromHost::Tick(tick))?;
        self.out.flush()
    }
}

impl<W: Write> Drop for HostRecordingWriter<W> {
    fn drop(&mut self) {
        // If this fails, the recording counts as cut short, which is true.
        let _ = wire::send(&mut self.out, &FromHost::End);
    }
}

pub(crate) struct HostRecordingReader {
    source: Box<dyn Read + Send>,
    pub(super) seed: u64,
}

impl HostRecordingReader {
    /// `None` where the file stops.
    pub(super) fn next(&mut self) -> Result<Option<Vec<u8>>, String> {
        match wire::receive(&mut self.source, wire::LONGEST_FROM_HOST) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            read => read.map(Some).map_err(damaged),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the recording is damaged: {cause}")
}

/// A recording that a [`Host`](super::Host) wrote. It holds traces, since its world is not there to be run.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct HostRecording(pub(super) PathBuf);

impl HostRecording {
    /// `None` if the file is anything else.
    pub fn at(path: &Path) -> Option<Self> {
        open_behind_header(path).ok().filter(|(header, _)| header.traces).map(|_| Self(path.into()))
    }

    pub(super) fn read(&self) -> Result<HostRecordingReader, String> {
        open_behind_header(&self.0)
            .map(|(header, source)| HostRecordingReader { source: Box::new(source), seed: header.seed })
    }

    /// Gives the recorded observations to the recorded graph, or to `against`. Returns the ticks that were
    /// alike, the first that was not, and whether the recording was cut short.
    pub fn replay(
        &self,
        registry: &Registry,
        against: Option<&Project>,
    ) -> Result<(u64, Option<Divergence>, bool), String> {
        let (mut reader, mut run, mut next, mut ticks) =
            (self.read()?, None::<Run>, against.map(|project| (project.clone(), FirstIds::default())), 0);
        while let Some(bytes) = reader.next()? {
            let tick = match wire::decode(&bytes).map_err(damaged)? {
                FromHost::Graph(graph) if against.is_none() => {
                    next = Some((graph.project()?, graph.first_ids));
                    continue;
                }
                FromHost::Tick(tick) if !tick.frames.is_empty() => tick,
                FromHost::End => return Ok((ticks, None, false)),
                _ => continue,
            };
            let first = &tick.frames[0];
            let outside = || HostWorld::new(first.agents.iter().map(|mark| mark.role.clone()).collect());
            let edited = next
                .take()
                .map(|(project, first_ids)| prepare(&registry.clone().around(outside()), &project, first_ids))
                .transpose()?;
            let run = match (&mut run, edited.clone()) {
                (Some(run), _) => run,
                (none, Some(setup)) => none.insert(Run::new(setup, reader.seed, &[]).map_err(damaged)?),
                (None, None) => return Err(damaged("it does not start with a graph")),
            };
            if edited.is_some() || *run.faults() != first.faults {
                run.reload(edited.unwrap_or_else(|| run.setup().clone()), &first.faults);
            }
            if let Some(divergence) = repeat(run, &tick) {
                return Ok((ticks, Some(divergence), false));
            }
            ticks += 1;
        }
        Ok((ticks, None, true))
    }
}

fn prepare(registry: &Registry, project: &Project, first_ids: FirstIds) -> Result<Arc<Setup>, String> {
    let prepared = registry.prepare_with(project, |_| first_ids);
    let first = prepared.errors().into_iter().next();
    prepared
        .setup
        .ok_or_else(|| format!("the graph cannot run in this program: {}", first.unwrap_or_default()))
}

fn repeat(run: &mut Run, tick: &Tick) -> Option<Divergence> {
    for (agent, key, value) in &tick.sets {
        // A value that an edited graph refuses is left out.
        let _ = run.agent_mut(*agent).map(|agent| agent.set(key, value.clone()));
    }
    if let Some(world) = (run.world_mut() as &mut dyn Any).downcast_mut::<HostWorld>() {
        world.observations = tick
            .frames
            .iter()
            .map(|frame| Arc::new(frame.observation.clone()) as Arc<dyn Observation>)
            .collect();
    }
    run.forget_tick();
    run.step(Tracing::Off);
    let (frame, agent) = tick
        .frames
        .iter()
        .zip(run.agents())
        .find(|(frame, agent)| json!(frame.commands) != json!(agent.commands()))?;
    Some(Divergence {
        tick: frame.tick,
        agent: frame.agent,
        recorded: json!(frame.commands),
        replayed: json!(agent.commands()),
        node: (!agent.commands().is_empty()).then(|| agent.last_to_command().to_string()),
    })
}
