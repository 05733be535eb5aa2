//! A host's recording. It holds what went into each tick, and the commands that came of it.

mod events;
mod journal;
mod patch;
mod player;
mod reader;
mod recorder;
mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::{BoardEntry, Value};
use arbitree_debugger::Frame;
use arbitree_graph::Project;
use arbitree_graph::saving::{self, Replaces};
use arbitree_run::{Registry, Setup, Severity};
use arbitree_stored::converted;

use super::file::open_behind_header;
use super::{Divergence, RecordingError};
use crate::payload::Tick;
pub(crate) use events::AgentStep;
use events::Event;
pub(crate) use journal::Journal;
use player::{Played, Player};
use reader::{Happening, Reader};
pub(crate) use recorder::HostRecorder;
pub use source::RecordedHost;

/// A recording that a [`Host`](crate::Host) wrote.
#[derive(Clone, Debug)]
pub struct HostRecording(PathBuf);

impl HostRecording {
    /// `None` if the file is anything else.
    pub fn at(path: &Path) -> Option<Self> {
        open_behind_header(path).ok().filter(|(header, _)| header.traces).map(|_| Self(path.into()))
    }

    /// Whether it was decided before some rules were corrected. It then holds traces, and no answers.
    pub fn has_earlier_rules(&self) -> bool {
        self.read().is_ok_and(|reader| reader.has_traces)
    }

    fn read(&self) -> Result<Reader, RecordingError> {
        open_behind_header(&self.0)
            .map(|(header, source)| Reader::new(Box::new(source), header.seed, header.has_earlier_rules()))
    }

    /// Repeats it with the recorded graph, or with `against`. Returns the most ticks of any agent that were
    /// alike, the first that was not, and whether the recording was cut short.
    pub fn replay(
        &self,
        registry: &Registry,
        against: Option<&Project>,
    ) -> Result<(u64, Option<Divergence>, bool), RecordingError> {
        let mut player = Player::new(self.read()?, registry, against.cloned());
        let (mut ticks, mut most) = (BTreeMap::<usize, u64>::new(), 0);
        loop {
            match player.next() {
                Ok(Played::Step { divergence: Some(divergence), .. }) => {
                    return Ok((most, Some(*divergence), false));
                }
                Ok(Played::Step { agent, stops: false, .. }) => {
                    most = most.max(*ticks.entry(agent).and_modify(|it| *it += 1).or_insert(1))
                }
                Ok(Played::End) => return Ok((most, None, false)),
                Ok(_) => {}
                Err(RecordingError::CutShort) => return Ok((most, None, true)),
                Err(error) => return Err(error),
            }
        }
    }

    /// Visits each tick's number, agent and list of commands, without running anything. Returns whether it was cut short.
    pub fn commands(
        &self,
        mut visit: impl FnMut(u64, usize, Value) -> std::io::Result<()>,
    ) -> Result<bool, RecordingError> {
        let (mut reader, mut next) = (self.read()?, BTreeMap::<usize, u64>::new());
        loop {
            match reader.next() {
                Ok(Some(Happening::Event(Event::Join { agent, ticks } | Event::Known { agent, ticks }))) => {
                    next.extend(agent.checked().map(|agent| (agent.number, ticks)));
                }
                Ok(Some(Happening::Start(agent, _))) => drop(next.insert(agent, 0)),
                Ok(Some(Happening::Step(step))) if !step.stops => {
                    if let Some(tick) = next.get_mut(&step.agent) {
                        visit(*tick, step.agent, step.commands)?;
                        *tick = tick.saturating_add(1);
                    }
                }
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                Err(RecordingError::CutShort) => return Ok(true),
                Err(error) => return Err(error),
            }
        }
    }

    /// Visits the ticks of the first agent that `is_wanted` by its role and is recorded from its start, until it is halted.
    /// Their times are whole microseconds, as on a device. Returns the seed, and the first tick that does not go as it was recorded.
    pub fn first_life(
        &self,
        registry: &Registry,
        is_wanted: impl Fn(Option<&str>) -> bool,
        mut visit: impl FnMut(Frame),
    ) -> Result<(u64, Option<Divergence>), RecordingError> {
        let mut player = Player::new(self.read()?, registry, None);
        let (seed, mut chosen) = (player.reader.seed, None);
        if let (_, Some(divergence), _) = self.replay(registry, None)? {
            return Ok((seed, Some(divergence)));
        }
        player.counts_micros = true;
        loop {
            player.traces = player.cast.is_some();
            match player.next() {
                Ok(Played::Step { agent, tick: Some(tick), .. }) => {
                    let Some(cast) = &player.cast else { continue };
                    let frame = Tick::from(*tick).into_frame(agent, cast.run.setup())?;
                    if chosen.is_none() && frame.clock.tick == 0 && is_wanted(cast.run.role(agent)) {
                        chosen = Some(agent);
                        player.only = chosen;
                    }
                    if chosen.is_some() {
                        visit(frame);
                    }
                }
                Ok(Played::Step { agent, .. }) if chosen == Some(agent) => return Ok((seed, None)),
                Ok(Played::End) | Err(RecordingError::CutShort) => return Ok((seed, None)),
                Ok(_) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Saves the ticks that an attached host has sent of one agent. The user has agreed to replace the file.
pub(crate) fn save_received<'a>(
    path: &Path,
    seed: u64,
    ticks: impl Iterator<Item = (Tick, &'a Arc<Setup>)>,
) -> Result<(), String> {
    let (mut journal, mut last) = (Journal::default(), None::<Frame>);
    for (mut tick, setup) in ticks {
        let Some(inputs) = tick.frames.first_mut().and_then(|frame| frame.inputs.as_mut()) else { continue };
        let timeouts = converted(std::mem::take(&mut inputs.timeouts));
        let before = inputs.before.clone().checked();
        let frame = tick.into_frame(0, setup).map_err(|error| error.to_string())?;
        // The observations are those that the agent got, so their faults are in them already.
        let faults = Vec::from_iter(frame.faults.iter().filter(|fault| fault.field().is_none()).cloned());
        let earlier =
            last.filter(|last| (last.tick + 1, last.clock.tick + 1) == (frame.tick, frame.clock.tick));
        for BoardEntry { key, value } in earlier.iter().flat_map(|earlier| frame.keys_set_since(earlier)) {
            journal.set(frame.agent, key, value);
        }
        journal.run_with(setup, &faults);
        before.into_iter().filter(|_| earlier.is_none()).for_each(|before| journal.join(before, frame.tick));
        journal.show(&frame.summary.metrics, &Arc::new(frame.drawing.clone()));
        journal.step(AgentStep {
            agent: frame.agent,
            dt: frame.dt,
            observation: frame.observation.clone(),
            commands: frame.commands.clone().into(),
            severity: Severity::Ok,
            answers: frame.answers.clone(),
            timeouts,
            stops: false,
        });
        last = Some(frame);
    }
    let bytes =
        journal.error.map_or_else(|| recorder::write_whole(Vec::new(), seed, None, &[&journal.bytes]), Err);
    saving::save(path, bytes.map_err(|error| error.to_string())?, Replaces::Anything)
        .map_err(|error| error.to_string())
}
