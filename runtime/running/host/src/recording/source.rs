//! A host's recording as a source of traces. It is read in the background.

use std::sync::Arc;

use arbitree_debugger::{Background, Capabilities, Connection, Source, SourceEvent, State, Ticks};
use arbitree_run::Setup;

use super::error::RecordingError;
use super::hosted::{HostRecording, HostRecordingReader, Saved};
use crate::framing;
use crate::payload::{PayloadError, Tick};
use crate::received::{Decode, ReceivedTicks};

pub struct RecordedHost {
    /// `None` once it has been read to its end, or to an error.
    reader: Option<HostRecordingReader>,
    connection: Connection,
    seed: u64,
    setup: Option<Arc<Setup>>,
    agent: usize,
    ticks: Option<ReceivedTicks>,
}

impl RecordedHost {
    pub fn open(recording: &HostRecording) -> Result<Self, RecordingError> {
        let reader = recording.read()?;
        let connection = Connection { source: recording.0.display().to_string(), ..Connection::default() };
        Ok(Self { seed: reader.seed, reader: Some(reader), connection, setup: None, agent: 0, ticks: None })
    }

    /// Returns false at the recording's end.
    fn take(&mut self, message: &[u8]) -> Result<bool, RecordingError> {
        match framing::decode(message)? {
            Saved::Graph(graph) => self.setup = Some(graph.outline()?),
            Saved::Tick(tick) => {
                let setup = self.setup.clone().ok_or(PayloadError::TickBeforeGraph)?;
                let frame = tick.into_frame(self.agent, &setup)?;
                ReceivedTicks::receive(&mut self.ticks, Arc::new(Decode(tick_in)), message, frame, setup);
            }
            Saved::End => return Ok(false),
        }
        Ok(true)
    }
}

fn tick_in(message: &[u8]) -> Option<Tick> {
    if let Saved::Tick(tick) = framing::decode(message).ok()? { Some(tick) } else { None }
}

impl Source for RecordedHost {
    fn capabilities(&self) -> Capabilities {
        Capabilities { seeks: true, steps_within_tick: true, gives_reasons: true, ..Capabilities::default() }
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
        let Some(mut reader) = self.reader.take() else {
            return if has_summarized { Background::Progressed } else { Background::Done };
        };
        match reader.next().and_then(|message| self.take(&message.ok_or(RecordingError::CutShort)?)) {
            Ok(has_more) => self.reader = has_more.then_some(reader),
            Err(error) => self.connection.trouble = Some(error.to_string()),
        }
        Background::Progressed
    }

    fn expects_more(&self) -> bool {
        self.reader.is_some()
    }

    fn play(&mut self) {
        if let Some(ticks) =
            self.ticks.as_mut().filter(|ticks| ticks.current().decision().tick == *ticks.range().end())
        {
            ticks.seek(0);
        }
    }

    fn select_agent(&mut self, agent: usize) {
        self.agent = agent;
        self.ticks.iter_mut().for_each(|ticks| ticks.select_agent(agent));
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        Vec::new()
    }

    fn state(&self) -> State {
        ReceivedTicks::state(self.ticks.as_ref(), self.seed, &self.connection)
    }
}
