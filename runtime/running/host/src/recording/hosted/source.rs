//! A host's recording as a source of traces. It is read in the background.

use std::sync::Arc;

use arbitree_debugger::{Background, Capabilities, Connection, Source, SourceEvent, State, Ticks};
use arbitree_run::{Registry, Setup};

use super::HostRecording;
use super::events::Event;
use super::player::{Played, Player};
use crate::framing;
use crate::payload::{PayloadError, Tick};
use crate::received::{Decode, ReceivedTicks};
use crate::recording::{Divergence, RecordingError};

pub struct RecordedHost {
    recording: HostRecording,
    registry: Registry,
    player: Player,
    /// It has been read to its end, or to an error.
    is_read: bool,
    connection: Connection,
    setup: Option<Arc<Setup>>,
    ticks: Option<ReceivedTicks>,
    /// The ticks are those of the agent that was shown before.
    has_other_ticks: bool,
    /// The tick to go back to, once it has been read for another agent.
    wanted: Option<u64>,
    /// As the furthest reading has found them.
    agents: Vec<arbitree_debugger::AgentMark>,
    events: Vec<SourceEvent>,
}

fn player_of(
    recording: &HostRecording,
    registry: &Registry,
    only: Option<usize>,
) -> Result<Player, RecordingError> {
    let mut player = Player::new(recording.read()?, registry, None);
    (player.only, player.traces) = (only, true);
    Ok(player)
}

impl RecordedHost {
    pub fn open(recording: &HostRecording, registry: &Registry) -> Result<Self, RecordingError> {
        Ok(Self {
            recording: recording.clone(),
            registry: registry.clone(),
            player: player_of(recording, registry, None)?,
            is_read: false,
            connection: Connection { source: recording.0.display().to_string(), ..Connection::default() },
            setup: None,
            ticks: None,
            has_other_ticks: false,
            wanted: None,
            agents: Vec::new(),
            events: Vec::new(),
        })
    }

    /// Takes one message of a recording that holds its traces.
    fn read_trace(&mut self) -> Result<(), RecordingError> {
        let message = self.player.reader.message()?;
        match framing::decode(&message)? {
            Event::Graph(graph) => self.setup = Some(graph.outline()?),
            Event::Tick(tick) => self.add(&message, tick)?,
            event => self.is_read = matches!(event, Event::End),
        }
        Ok(())
    }

    /// Takes messages up to the next tick of the agent, or a thousand of others.
    fn repeat_tick(&mut self) -> Result<(), RecordingError> {
        for _ in 0..1_000 {
            match self.player.next()? {
                Played::Step { agent, divergence, tick: Some(tick), .. } => {
                    self.player.only = Some(agent);
                    self.setup = self.player.cast.as_ref().map(|cast| cast.run.setup().clone());
                    self.connection.warning =
                        self.connection.warning.take().or(divergence.map(|it| warning(*it)));
                    let (event, mut framed) = (Event::Tick((*tick).into()), Vec::new());
                    ciborium::into_writer(&event, &mut framed).map_err(std::io::Error::other)?;
                    return if let Event::Tick(tick) = event { self.add(&framed, tick) } else { Ok(()) };
                }
                Played::End => {
                    self.is_read = true;
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, message: &[u8], tick: Tick) -> Result<(), RecordingError> {
        let setup = self.setup.clone().ok_or(PayloadError::TickBeforeGraph)?;
        let frame = tick.into_frame(self.player.only.unwrap_or(0), &setup)?;
        if std::mem::take(&mut self.has_other_ticks) {
            self.ticks = None;
            self.events.push(SourceEvent::Restarted);
        }
        let tick = frame.tick;
        ReceivedTicks::receive(&mut self.ticks, Arc::new(Decode(tick_in)), message, frame, setup);
        self.events.extend(self.wanted.take_if(|wanted| *wanted <= tick).map(SourceEvent::GoTo));
        Ok(())
    }
}

fn warning(Divergence { tick, recorded, replayed, .. }: Divergence) -> String {
    format!(
        "From tick {tick} on, the graph decides otherwise here than it did in the host: {replayed} in place of {recorded}. The commands shown are the recorded ones."
    )
}

fn tick_in(message: &[u8]) -> Option<Tick> {
    if let Event::Tick(tick) = framing::decode(message).ok()? { Some(tick) } else { None }
}

impl Source for RecordedHost {
    fn capabilities(&self) -> Capabilities {
        let is_of_host = !self.player.reader.has_traces;
        Capabilities {
            seeks: true,
            steps_within_tick: true,
            gives_reasons: true,
            is_of_host,
            ..Capabilities::default()
        }
    }

    fn ticks(&self) -> Option<&dyn Ticks> {
        Some(self.ticks.as_ref()?)
    }

    fn ticks_mut(&mut self) -> Option<&mut dyn Ticks> {
        Some(self.ticks.as_mut()?)
    }

    fn setup(&self) -> Option<&Arc<Setup>> {
        self.setup.as_ref()
    }

    fn work(&mut self) -> Background {
        let has_summarized = self.ticks.as_mut().is_some_and(ReceivedTicks::summarize_next);
        if self.is_read {
            return if has_summarized { Background::Progressed } else { Background::Done };
        }
        if let Err(error) = if self.player.reader.has_traces { self.read_trace() } else { self.repeat_tick() }
        {
            (self.connection.trouble, self.is_read) = (Some(error.to_string()), true);
        }
        if self.is_read {
            self.agents.clone_from(&self.player.agents);
            if self.has_other_ticks {
                self.events.push(SourceEvent::Notice("The recording has no tick of that agent.".into()));
            } else if self.ticks.is_none() {
                self.connection.trouble.get_or_insert_with(|| "it has no ticks".into());
            }
        }
        Background::Progressed
    }

    fn expects_more(&self) -> bool {
        !self.is_read
    }

    fn play(&mut self) {
        if let Some(ticks) =
            self.ticks.as_mut().filter(|ticks| ticks.current().decision().tick == *ticks.range().end())
        {
            ticks.seek(0);
        }
    }

    /// Only one agent is repeated, so the recording is read again for another.
    fn select_agent(&mut self, agent: usize) {
        if self.player.reader.has_traces {
            self.player.only = Some(agent);
            self.ticks.iter_mut().for_each(|ticks| ticks.select_agent(agent));
        } else if self.player.only != Some(agent) {
            match player_of(&self.recording, &self.registry, Some(agent)) {
                Ok(player) => self.player = player,
                Err(error) => {
                    return self
                        .events
                        .push(SourceEvent::Notice(format!("The recording cannot be read again: {error}.")));
                }
            }
            self.wanted = self.ticks.as_ref().map(|ticks| ticks.current().decision().tick);
            (self.is_read, self.has_other_ticks, self.connection.warning) = (false, true, None);
        }
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let agents = if self.agents.is_empty() { &self.player.agents } else { &self.agents };
        ReceivedTicks::state_with(self.ticks.as_ref(), self.player.reader.seed, &self.connection, agents)
    }
}
