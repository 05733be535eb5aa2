//! A device, or its log, as a source of traces.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::script::ScriptLanguage;
use arbitree_debugger::{Background, Capabilities, Connection, Frame, Source, SourceEvent, State, Ticks};
use arbitree_exchange::stream::Writer;
use arbitree_graph::Project;
use arbitree_graph::display::counted;
use arbitree_host::ReceivedTicks;
use arbitree_run::{Setup, Summary};
use crossbeam_channel::{Receiver, TryRecvError};

use crate::frames::{Frames, Stretch};
use crate::identify::{Export, Reading, other_version};
use crate::port::{Input, Port};

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// What was wrong with a stream so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    pub ticks: u64,
    pub lost_ticks: u64,
    /// Stretches of bytes that were no frame.
    pub damaged: u64,
    pub restarts: u64,
    /// The first tick that the graph here decides otherwise.
    pub first_difference: Option<u64>,
    /// Why the latest frame could not be read.
    pub refusal: Option<String>,
    /// What is not shown, or not sure, as the export is not that of the graph here.
    pub caveat: Option<String>,
}

impl Findings {
    /// A sentence for each thing that was wrong.
    pub fn sentences(&self) -> Vec<String> {
        let some = |count: u64| (count > 0).then_some(count as usize);
        let no_frame = "No whole frame has come. Check that the firmware streams, and the baud rate.";
        let sentences = [
            self.refusal.clone(),
            self.caveat.clone(),
            (self.ticks == 0 && self.damaged > 1 && self.refusal.is_none()).then(|| no_frame.into()),
            some(self.lost_ticks).map(|count| {
                format!(
                    "{} lost or garbled.",
                    if count == 1 { "1 tick was".into() } else { counted(count, "tick") + " were" }
                )
            }),
            some(self.restarts)
                .map(|count| format!("The device has started anew {}.", counted(count, "time"))),
            self.first_difference.map(|tick| {
                format!("The graph here decides otherwise than the device, first in tick {tick}.")
            }),
        ];
        sentences.into_iter().flatten().collect()
    }
}

pub struct Device {
    project: Project,
    setup: Arc<Setup>,
    language: Arc<dyn ScriptLanguage>,
    is_live: bool,
    /// `None` once a log has ended.
    input: Option<Receiver<Input>>,
    frames: Frames,
    waiting: VecDeque<Stretch>,
    /// Who wrote the damaged frames since the latest whole one. At the ends of a stream, no gap shows them.
    damaged_frames: Vec<Writer>,
    /// The export that has written the latest frame.
    export: Option<Export>,
    /// How many of `waiting` have been searched for its description.
    searched: usize,
    ticks: Option<ReceivedTicks>,
    /// Whether the latest tick could be repeated.
    has_reasons: bool,
    connection: Connection,
    findings: Findings,
    summary: Summary,
    has_ended: bool,
    events: Vec<SourceEvent>,
}

impl Device {
    /// `project` is the graph as it was exported, and `setup` the same graph as it runs here.
    pub fn attach(
        port: Port,
        project: Project,
        setup: Arc<Setup>,
        language: Arc<dyn ScriptLanguage>,
    ) -> io::Result<Self> {
        let trouble = port.is_live().then(|| "connecting".into());
        Ok(Self {
            project,
            setup,
            language,
            is_live: port.is_live(),
            connection: Connection { source: port.name(), trouble, ..Connection::default() },
            input: Some(port.listen()?),
            frames: Frames::default(),
            waiting: VecDeque::new(),
            damaged_frames: Vec::new(),
            export: None,
            searched: 0,
            ticks: None,
            has_reasons: false,
            findings: Findings::default(),
            summary: Summary::of_unknown_world(),
            has_ended: false,
            events: Vec::new(),
        })
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Why nothing comes.
    pub fn trouble(&self) -> Option<&str> {
        self.connection.trouble.as_deref()
    }

    /// Whether all is read, of a log or of a connection that the device has closed.
    pub fn has_ended(&self) -> bool {
        self.has_ended && self.waiting.is_empty()
    }

    pub fn latest(&self) -> Option<&Arc<Frame>> {
        self.ticks.as_ref().map(ReceivedTicks::latest)
    }

    /// The frames of another export wait until its description has come, or will not.
    fn can_read_next(&mut self) -> bool {
        let Some(writer) = self.waiting.front().and_then(|next| Writer::of(next.as_ref().ok()?)) else {
            return true;
        };
        if self.export.as_ref().is_none_or(|export| export.writer != writer) {
            (self.export, self.searched) =
                (Some(Export::new(writer, &self.project, &self.setup, &*self.language)), 0);
        }
        let Some(export) = self.export.as_mut().filter(|export| export.reading.is_none()) else {
            return true;
        };
        let is_its = |frame: &&Vec<u8>| Writer::of(frame) == Some(writer);
        let mut is_over = self.has_ended;
        for frame in self.waiting.range(std::mem::replace(&mut self.searched, self.waiting.len())..).flatten()
        {
            if is_its(&frame) { export.description.add(frame) } else { is_over = true }
        }
        let is_settled = is_over || export.description.is_whole() || export.description.is_overdue();
        if is_settled {
            export.settle(&self.setup, self.waiting.iter().flatten().filter(is_its).map(Vec::as_slice));
        }
        is_settled
    }

    fn take_frame(&mut self, message: &[u8]) {
        let export = self.export.as_ref().filter(|export| Writer::of(message) == Some(export.writer));
        let Some(reading) = export.and_then(|export| export.reading.clone()) else { return };
        self.findings.refusal = reading.as_ref().err().cloned();
        let Ok(Reading { repeater, caveat }) = reading else { return };
        self.findings.caveat = caveat;
        let Some((frame, agrees)) = repeater.show(message, &mut self.summary) else {
            return self.findings.damaged += 1;
        };
        let last = self.latest().map(|latest| latest.tick);
        self.findings.ticks += 1;
        let damaged = self.take_damaged_frames();
        self.findings.lost_ticks +=
            last.filter(|last| *last < frame.tick).map_or(damaged, |last| frame.tick - last - 1);
        self.findings.first_difference =
            self.findings.first_difference.or((agrees == Some(false)).then_some(frame.tick));
        self.has_reasons = agrees.is_some();
        if ReceivedTicks::receive(&mut self.ticks, repeater, message, frame, self.setup.clone()) {
            self.findings.restarts += 1;
            self.summary = Summary::of_unknown_world();
            self.events.push(SourceEvent::Restarted);
        }
    }

    /// Counts those that start as the latest whole frame does, which other text does not.
    fn take_damaged_frames(&mut self) -> u64 {
        let known = self.export.as_ref().map(|export| export.writer);
        self.damaged_frames.drain(..).filter(|writer| Some(*writer) == known).count() as u64
    }

    /// Returns whether anything has come.
    fn listen(&mut self) -> bool {
        let input = match self.input.as_ref().map(Receiver::try_recv) {
            Some(Ok(input)) => input,
            Some(Err(TryRecvError::Disconnected)) => {
                (self.input, self.has_ended) = (None, true);
                return true;
            }
            _ => return false,
        };
        let before = self.connection.trouble.take();
        match input {
            Input::Bytes(bytes) => {
                self.has_ended = false;
                self.waiting.extend(bytes.iter().filter_map(|byte| self.frames.push(*byte)));
                return !bytes.is_empty() || before.is_some();
            }
            Input::Trouble(trouble) => {
                self.waiting.extend(self.frames.finish());
                self.connection.trouble = Some(trouble);
            }
            Input::Ended => {
                self.waiting.extend(self.frames.finish());
                (self.has_ended, self.connection.trouble) =
                    (true, self.is_live.then(|| "the device has gone".into()));
            }
        }
        true
    }
}

impl Source for Device {
    fn capabilities(&self) -> Capabilities {
        let is_explained = self.has_reasons && self.findings.first_difference.is_none();
        Capabilities {
            seeks: true,
            steps_within_tick: true,
            gives_reasons: is_explained,
            is_live: self.is_live,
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
        Some(&self.setup)
    }

    fn work(&mut self) -> Background {
        let next = if self.can_read_next() { self.waiting.pop_front() } else { None };
        let has_worked = match next {
            Some(Ok(message)) => {
                self.take_frame(&message);
                true
            }
            Some(Err(bytes)) => {
                self.findings.damaged += 1;
                self.damaged_frames.extend(Writer::of(&bytes).filter(|_| self.damaged_frames.len() < 1000));
                true
            }
            None => self.listen(),
        };
        if self.has_ended() {
            self.findings.lost_ticks += self.take_damaged_frames();
        }
        match (has_worked, &self.input) {
            (true, _) => Background::Progressed,
            (false, Some(_)) => Background::PollAt(Instant::now() + POLL_INTERVAL),
            (false, None) => Background::Done,
        }
    }

    fn expects_more(&self) -> bool {
        self.input.is_some() || !self.waiting.is_empty()
    }

    fn play(&mut self) {
        match &mut self.ticks {
            Some(ticks) if self.is_live => ticks.seek(u64::MAX),
            Some(ticks) if ticks.current().decision().tick == *ticks.range().end() => ticks.seek(0),
            _ => {}
        }
    }

    fn select_agent(&mut self, _: usize) {}

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let mut sentences = self.findings.sentences();
        if self.export.as_ref().is_some_and(|export| export.reading.is_none()) {
            sentences.push(other_version(&self.project.name) + " Waiting for it to describe itself.");
        }
        if sentences.is_empty() && self.ticks.is_none() && self.input.is_none() {
            sentences.push(format!("{} holds no frame of a device.", self.connection.source));
        }
        let connection = Connection {
            warning: (!sentences.is_empty()).then(|| sentences.join(" ")),
            ..self.connection.clone()
        };
        let mut state = ReceivedTicks::state(self.ticks.as_ref(), 0, &connection);
        // A tick that is read again knows nothing of the others, so the health is that of the whole stream.
        state
            .frame
            .iter_mut()
            .for_each(|frame| Arc::make_mut(frame).summary.health = self.summary.health.clone());
        State { setup: Some(self.setup.clone()), setup_of_frame: Some(self.setup.clone()), ..state }
    }
}
