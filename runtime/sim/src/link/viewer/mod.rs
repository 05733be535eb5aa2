//! The debugger on a run that happens elsewhere: a host on the link, or its recording.

mod received;

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::client::Client;
use super::wire::{self, FromEditor, FromHost};
use super::{HostRecording, HostRecordingReader};
use crate::debug::{Breakpoint, CompiledBreakpoints, Frame, Heading, Mark, Overview, Request, Speed, State};
use crate::registry::Registry;
use crate::setup::Setup;
use received::ReceivedTicks;

const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

/// How it stands with a run that happens elsewhere.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Remote {
    /// The host's address, or the recording's path.
    pub source: String,
    pub is_recording: bool,
    /// Why there is no link, or what is wrong with the recording.
    pub trouble: Option<String>,
    pub may_control: bool,
    pub is_paused: bool,
    /// The ticks that were dropped.
    pub gaps: Vec<Range<u64>>,
}

enum Source {
    Link(Client),
    HostRecording(HostRecordingReader),
    Spent,
}

#[derive(Clone, Copy)]
enum Motion {
    Still,
    /// Shows each tick as it comes.
    Following,
    Playing(Instant),
    /// Has looked up to the tick at this place.
    Searching(Option<Mark>, Heading, usize),
}

/// Takes the requests that a [`Session`](crate::debug::Session) does, as far as they can be met from afar.
#[doc(hidden)]
pub struct Viewer {
    registry: Registry,
    source: Source,
    remote: Remote,
    /// The host's run, and the one that the received ticks belong to.
    runs: [u64; 2],
    /// Keeps the host's reason on show when it then hangs up.
    is_refused: bool,
    seed: u64,
    setup: Option<Arc<Setup>>,
    received: ReceivedTicks,
    frame: Option<Arc<Frame>>,
    agent: usize,
    motion: Motion,
    speed: Speed,
    awaits_step: bool,
    breakpoints: Vec<Breakpoint>,
    compiled_breakpoints: CompiledBreakpoints,
    detail: Option<Arc<Overview>>,
    message: Option<String>,
    has_news: bool,
}

impl Viewer {
    /// Attaches to a host, now or whenever it is there.
    pub fn attach(registry: Registry, address: &str, token: Option<String>) -> Result<Self, String> {
        let client = Client::start(address.into(), token).map_err(|error| error.to_string())?;
        let remote =
            Remote { source: address.into(), trouble: Some("connecting".into()), ..Remote::default() };
        Ok(Self { motion: Motion::Following, ..Self::new(registry, Source::Link(client), remote) })
    }

    pub fn open(registry: Registry, host_recording: &HostRecording) -> Result<Self, String> {
        let (reader, source) = (host_recording.read()?, host_recording.0.display().to_string());
        Ok(Self {
            seed: reader.seed,
            ..Self::new(
                registry,
                Source::HostRecording(reader),
                Remote { source, is_recording: true, ..Remote::default() },
            )
        })
    }

    fn new(registry: Registry, source: Source, remote: Remote) -> Self {
        Self {
            registry,
            source,
            remote,
            runs: [0; 2],
            is_refused: false,
            seed: 0,
            setup: None,
            received: ReceivedTicks::default(),
            frame: None,
            agent: 0,
            motion: Motion::Still,
            speed: Speed::Times(1.0),
            awaits_step: false,
            breakpoints: Vec::new(),
            compiled_breakpoints: CompiledBreakpoints::default(),
            detail: None,
            message: None,
            has_news: true,
        }
    }

    pub fn handle(&mut self, request: Request) {
        self.has_news = true;
        if !matches!(request, Request::Update(_) | Request::Detail(_) | Request::SetSpeed(_)) {
            self.message = None;
        }
        let (place, is_live) = (self.place(), matches!(self.source, Source::Link(_)));
        match request {
            Request::Play if is_live => {
                self.go(self.received.ticks.len(), Motion::Following);
                self.control(FromEditor::Resume);
            }
            Request::Play => self.go(
                if place + 1 < self.received.ticks.len() { place } else { 0 },
                Motion::Playing(Instant::now()),
            ),
            Request::Pause => {
                self.motion = Motion::Still;
                self.control(FromEditor::Pause);
            }
            Request::Step(Heading::Forward) => {
                self.awaits_step = place + 1 >= self.received.ticks.len() && self.control(FromEditor::Step);
                self.go(place + 1, Motion::Still);
            }
            Request::Step(Heading::Backward) => self.go(place.saturating_sub(1), Motion::Still),
            Request::GoTo(tick) => self.go(self.received.place_of(tick), Motion::Still),
            Request::Find(mark, heading) => self.motion = Motion::Searching(mark, heading, place),
            Request::SetSpeed(speed) => self.speed = speed,
            Request::SetBreakpoints(breakpoints) => {
                self.breakpoints = breakpoints;
                self.compile_breakpoints();
            }
            Request::SetFaults(faults) => {
                let text = if self.control(FromEditor::Faults(faults)) {
                    "The faults hold from the host's next tick."
                } else {
                    "The host does not allow faults."
                };
                self.message = Some(text.into());
            }
            Request::SelectAgent(agent) => {
                self.agent = agent;
                self.tell(Some(FromEditor::Watch(agent)));
                self.received.forget_digest();
                self.go(place, self.motion);
            }
            Request::Detail(ticks) => {
                let mut detail = Overview::starting_at(ticks.start);
                let frames = (self.received.place_of(ticks.start)..=self.received.place_of(ticks.end))
                    .filter_map(|place| self.received.frame(place, self.agent));
                frames
                    .filter(|frame| ticks.contains(&frame.tick) && frame.agent == self.agent)
                    .for_each(|frame| detail.add(&frame));
                self.detail = Some(Arc::new(detail));
            }
            Request::Update(_) => {}
            _ => self.message = Some("That cannot be done to a run of another program.".into()),
        }
    }

    fn tell(&self, message: Option<FromEditor>) {
        if let Source::Link(client) = &self.source {
            // The link's thread lives as long as the client.
            let _ = client.requests.send(message);
        }
    }

    /// Returns whether the host takes such requests.
    fn control(&mut self, request: FromEditor) -> bool {
        if self.remote.may_control {
            self.remote.is_paused = match request {
                FromEditor::Faults(_) => self.remote.is_paused,
                _ => !matches!(request, FromEditor::Resume),
            };
            self.tell(Some(request));
        }
        self.remote.may_control
    }

    fn place(&self) -> usize {
        self.frame.as_ref().map_or(0, |frame| self.received.place_of(frame.tick))
    }

    fn go(&mut self, place: usize, motion: Motion) {
        self.frame = self
            .received
            .frame(place.min(self.received.ticks.len().saturating_sub(1)), self.agent)
            .map(Arc::new);
        self.motion = motion;
    }

    fn compile_breakpoints(&mut self) {
        self.compiled_breakpoints = self
            .setup
            .as_ref()
            .map(|setup| CompiledBreakpoints::set(&self.breakpoints, &self.registry, setup))
            .unwrap_or_default();
    }

    /// Works for about `slice`, and returns when there may be more to do.
    pub fn work(&mut self, slice: Duration) -> Option<Instant> {
        let started = Instant::now();
        while self.move_on() | self.received.catch_up(self.agent) | self.listen() {
            self.has_news = true;
            if started.elapsed() >= slice {
                return Some(started);
            }
        }
        match (&self.source, self.motion) {
            (_, Motion::Playing(due)) => Some(due),
            (Source::Link(_), _) => Some(Instant::now() + BETWEEN_LOOKS),
            _ => None,
        }
    }

    /// Whether the state has changed since this was last asked.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Takes one message, and returns whether it changed anything.
    fn listen(&mut self) -> bool {
        let before = (self.remote.trouble.clone(), self.remote.is_paused, self.received.last(), self.runs);
        let news = match &mut self.source {
            Source::Link(client) => client.news.try_recv().ok(),
            Source::HostRecording(reader) => {
                Some(reader.next().and_then(|message| message.ok_or_else(|| "it was cut short".into())))
            }
            Source::Spent => None,
        };
        let Some(news) = news else { return false };
        let is_message = news.is_ok();
        if let Err(cause) = news.and_then(|message| self.take(&message)) {
            if is_message {
                self.tell(None);
            }
            if !std::mem::replace(&mut self.is_refused, is_message) || is_message {
                self.remote.trouble = Some(cause);
            }
            (self.remote.may_control, self.remote.is_paused) = (false, false);
            if self.remote.is_recording {
                self.source = Source::Spent;
            }
        }
        self.remote.is_recording
            || before != (self.remote.trouble.clone(), self.remote.is_paused, self.received.last(), self.runs)
    }

    fn take(&mut self, message: &[u8]) -> Result<(), String> {
        match wire::decode(message).map_err(|error| error.to_string())? {
            FromHost::Welcome { run, seed, may_control } => {
                (self.runs[0], self.seed, self.remote.may_control, self.remote.trouble) =
                    (run, seed, may_control, None);
                self.tell(Some(FromEditor::Watch(self.agent)));
            }
            FromHost::Refused(cause) => return Err(cause.chars().take(200).collect()),
            FromHost::Pulse { paused } => self.remote.is_paused = paused,
            FromHost::Graph(graph) => {
                self.setup = Some(graph.outline()?);
                self.compile_breakpoints();
            }
            FromHost::Tick(tick) => {
                let setup = self.setup.clone().ok_or("a tick came before its graph")?;
                self.add(message, tick.frame(self.agent, &setup)?, setup);
            }
            FromHost::End if self.remote.is_recording => self.source = Source::Spent,
            FromHost::End => {}
        }
        Ok(())
    }

    fn add(&mut self, message: &[u8], frame: Frame, setup: Arc<Setup>) {
        if self.runs[0] != self.runs[1] || self.received.last() >= Some(frame.tick) {
            self.message = self.frame.take().map(|_| "The host has started a new run.".into());
            (self.received, self.runs[1], self.detail) = (ReceivedTicks::default(), self.runs[0], None);
        }
        self.received.add(message, &frame, setup);
        let follows = matches!(self.motion, Motion::Following);
        if let Some(message) = self.compiled_breakpoints.sprung(&frame).filter(|_| follows) {
            self.handle(Request::Pause);
            self.message = Some(message);
        }
        if follows || std::mem::take(&mut self.awaits_step) || self.frame.is_none() {
            self.frame = Some(Arc::new(frame));
        }
    }

    /// Takes one step of playing or searching, and returns whether there was one.
    fn move_on(&mut self) -> bool {
        match self.motion {
            Motion::Playing(due) if due <= Instant::now() => {
                let (next, dt) =
                    (self.place() + 1, self.setup.as_ref().map_or(0.1, |setup| setup.document.dt()));
                self.go(next, Motion::Playing(Instant::now() + self.speed.pause(dt)));
                self.message =
                    self.frame.as_deref().and_then(|frame| self.compiled_breakpoints.sprung(frame));
                if self.message.is_some() || next + 1 >= self.received.ticks.len() {
                    self.motion = Motion::Still;
                }
            }
            Motion::Searching(mark, heading, place) => {
                let next = if heading == Heading::Forward { place + 1 } else { place.wrapping_sub(1) };
                match self.received.frame(next, self.agent) {
                    Some(frame)
                        if mark.map_or_else(
                            || self.compiled_breakpoints.sprung(&frame).is_some(),
                            |mark| mark.is_at(&frame),
                        ) =>
                    {
                        self.go(next, Motion::Still)
                    }
                    Some(_) => self.motion = Motion::Searching(mark, heading, next),
                    None => (self.motion, self.message) = (Motion::Still, Some(heading.nothing_found(mark))),
                }
            }
            _ => return false,
        }
        true
    }

    pub fn state(&self) -> State {
        State {
            setup: self.received.ticks.get(self.place()).map(|kept| kept.setup.clone()),
            frame: self.frame.clone(),
            first: self.received.ticks.front().map_or(0, |kept| kept.tick),
            last: self.received.last().unwrap_or(0),
            seed: self.seed,
            moving: !matches!(self.motion, Motion::Still),
            overview: Arc::new(self.received.overview.clone()),
            detail: self.detail.clone(),
            totals: Arc::new(self.received.totals.clone()),
            log: self.received.log.lines().cloned().collect(),
            breakpoint_errors: self.compiled_breakpoints.errors(),
            message: self.message.clone(),
            remote: Some(Remote { gaps: self.received.gaps.clone(), ..self.remote.clone() }),
            ..State::default()
        }
    }
}
