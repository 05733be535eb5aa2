//! A host's recording: behind the usual header line, its graphs and ticks as framed messages.

use std::any::Any;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::Observation;
use arbitree_graph::Project;
use arbitree_run::{Fault, FirstIds, HostWorld, Registry, Run, Setup, Tracing};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::RecordingError;
use super::file::open_behind_header;
use super::format::Header;
use super::read::prepare;
use super::replay::Divergence;
use crate::framing;
use crate::payload::{Graph, Tick};

#[derive(Serialize, Deserialize)]
pub(super) enum Saved {
    Graph(Graph),
    Tick(Tick),
    End,
}

pub(crate) struct HostRecordingWriter<W: Write> {
    out: GzEncoder<W>,
    written: Option<Arc<Setup>>,
}

impl<W: Write> HostRecordingWriter<W> {
    pub(crate) fn start(out: W, seed: u64) -> io::Result<Self> {
        let mut out = GzEncoder::new(out, Compression::fast());
        writeln!(out, "{}", json!(Header::new(seed, true)))?;
        out.flush().map(|()| Self { out, written: None })
    }

    pub(crate) fn tick(&mut self, setup: &Arc<Setup>, tick: Tick) -> io::Result<()> {
        if self.written.replace(setup.clone()).is_none_or(|written| !Arc::ptr_eq(&written, setup)) {
            framing::send(&mut self.out, &Saved::Graph(Graph::of(setup)))?;
        }
        framing::send(&mut self.out, &Saved::Tick(tick))?;
        self.out.flush()
    }
}

impl<W: Write> Drop for HostRecordingWriter<W> {
    fn drop(&mut self) {
        // If this fails, the recording counts as cut short, which is true.
        let _ = framing::send(&mut self.out, &Saved::End);
    }
}

pub(super) struct HostRecordingReader {
    source: Box<dyn Read + Send>,
    pub(super) seed: u64,
}

impl HostRecordingReader {
    /// `None` where the file stops.
    pub(super) fn next(&mut self) -> Result<Option<Vec<u8>>, RecordingError> {
        match framing::receive(&mut self.source, framing::LONGEST_MESSAGE) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            read => read.map(Some).map_err(damaged),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> RecordingError {
    RecordingError::Damaged(cause.to_string())
}

/// A recording that a [`Host`](crate::Host) wrote. It holds traces, since its world is not there to be run.
#[derive(Clone, Debug)]
pub struct HostRecording(pub(super) PathBuf);

impl HostRecording {
    /// `None` if the file is anything else.
    pub fn at(path: &Path) -> Option<Self> {
        open_behind_header(path).ok().filter(|(header, _)| header.traces).map(|_| Self(path.into()))
    }

    /// Whether it was decided before some rules were corrected.
    pub fn has_earlier_rules(&self) -> bool {
        open_behind_header(&self.0).is_ok_and(|(header, _)| header.has_earlier_rules())
    }

    pub(super) fn read(&self) -> Result<HostRecordingReader, RecordingError> {
        open_behind_header(&self.0)
            .map(|(header, source)| HostRecordingReader { source: Box::new(source), seed: header.seed })
    }

    /// Gives the recorded observations to the recorded graph, or to `against`. Returns the ticks that were
    /// alike, the first that was not, and whether the recording was cut short.
    pub fn replay(
        &self,
        registry: &Registry,
        against: Option<&Project>,
    ) -> Result<(u64, Option<Divergence>, bool), RecordingError> {
        let (mut reader, mut run, mut next, mut ticks) =
            (self.read()?, None::<Run>, against.map(|project| (project.clone(), FirstIds::default())), 0);
        while let Some(bytes) = reader.next()? {
            let mut tick = match framing::decode(&bytes).map_err(damaged)? {
                Saved::Graph(graph) if against.is_none() => {
                    next = Some((graph.project()?, graph.first_ids));
                    continue;
                }
                Saved::Tick(tick) if !tick.frames.is_empty() => tick,
                Saved::End => return Ok((ticks, None, false)),
                _ => continue,
            };
            let faults: Vec<Fault> = arbitree_stored::converted(std::mem::take(&mut tick.frames[0].faults));
            let first = &tick.frames[0];
            let world = || HostWorld::new(first.agents.iter().map(|mark| mark.role.clone()).collect());
            let edited = next
                .take()
                .map(|(project, first_ids)| {
                    prepare(&project, first_ids, &registry.clone().with_host_world(world()))
                })
                .transpose()?;
            let run = match (&mut run, edited.clone()) {
                (Some(run), _) => run,
                (none, Some(setup)) => none.insert(Run::new(setup, reader.seed, &[]).map_err(damaged)?),
                (None, None) => return Err(damaged("it does not start with a graph")),
            };
            if edited.is_some() || **run.faults() != *faults {
                run.reload(edited.unwrap_or_else(|| run.setup().clone()), &faults);
            }
            if let Some(divergence) = repeat(run, &tick) {
                return Ok((ticks, Some(divergence), false));
            }
            ticks += 1;
        }
        Ok((ticks, None, true))
    }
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
