//! A host on the link as a source of traces.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_debugger::{
    AgentMark, Background, Capabilities, Change, Connection, Source, SourceEvent, State, Ticks,
};
use arbitree_graph::{Problem, Project};
use arbitree_run::{Registry, Setup};
use arbitree_stored::converted;

use crate::client::{Client, LinkError};
use crate::framing;
use crate::payload::{Graph, PayloadError, Tick};
use crate::received::{Decode, ReceivedTicks};
use crate::wire::{FromEditor, FromHost};

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Of those that the host has not answered.
const MOST_EDITS: usize = 256;

pub struct AttachedHost {
    client: Client,
    connection: Connection,
    /// Names the host's present run.
    run: u64,
    /// Names the run that the ticks belong to.
    run_of_ticks: u64,
    /// Keeps the reason for a refusal on show when the connection then closes.
    is_refused: bool,
    seed: u64,
    setup: Option<Arc<Setup>>,
    registry: Registry,
    /// `None` until the user or the host has picked one.
    agent: Option<usize>,
    agents: Vec<AgentMark>,
    /// Those of the user's last edit.
    problems: Arc<[Problem]>,
    /// The edits that have been sent, from the one that the host runs on.
    edits: Vec<Graph>,
    /// The host has put other files in the place of the user's edits.
    has_dropped_edits: bool,
    ticks: Option<ReceivedTicks>,
    events: Vec<SourceEvent>,
}

impl AttachedHost {
    /// Attaches now, or whenever the host is there.
    pub fn new(address: &str, token: Option<String>, registry: &Registry) -> io::Result<Self> {
        Ok(Self {
            client: Client::start(address.into(), token)?,
            connection: Connection {
                source: address.into(),
                trouble: Some("connecting".into()),
                ..Connection::default()
            },
            run: 0,
            run_of_ticks: 0,
            is_refused: false,
            seed: 0,
            setup: None,
            registry: registry.clone().for_repeating(),
            agent: None,
            agents: Vec::new(),
            problems: Arc::default(),
            edits: Vec::new(),
            has_dropped_edits: false,
            ticks: None,
            events: Vec::new(),
        })
    }

    /// Sends a request if the host takes such, and returns whether it does.
    fn control(&mut self, request: FromEditor, pauses: bool) -> bool {
        if self.connection.may_control {
            self.connection.is_paused = pauses;
            self.client.send(request);
        }
        self.connection.may_control
    }

    /// Takes one message, and returns whether there was one that may have changed the state.
    fn listen(&mut self) -> bool {
        let Some(news) = self.client.try_receive() else { return false };
        let (before, is_message) = (self.connection.clone(), news.is_ok());
        let has_data = news.and_then(|message| self.take(&message)).unwrap_or_else(|error| {
            if is_message {
                self.client.reconnect();
            }
            if !std::mem::replace(&mut self.is_refused, is_message) || is_message {
                self.connection.trouble = Some(error.to_string());
            }
            (self.connection.may_control, self.connection.is_paused) = (false, false);
            false
        });
        has_data || self.connection != before
    }

    /// Returns whether the message had a graph or a tick.
    fn take(&mut self, message: &[u8]) -> Result<bool, LinkError> {
        match framing::decode(message)? {
            FromHost::Welcome { run, seed, may_control } => {
                (self.run, self.seed, self.connection.warning) = (run, seed, None);
                self.agent = self.agent.filter(|_| run == self.run_of_ticks);
                (self.connection.may_control, self.connection.trouble) = (may_control, None);
                self.client.send(FromEditor::Watch(self.agent));
            }
            FromHost::Refused(cause) => return Err(LinkError::Refused(cause.chars().take(200).collect())),
            FromHost::Pulse { paused } => self.connection.is_paused = paused,
            FromHost::End => {}
            FromHost::Trouble(trouble) => self.connection.warning = trouble.as_deref().map(in_one_line),
            FromHost::Agents(agents) => {
                self.agents = converted(agents);
                return Ok(true);
            }
            FromHost::Graph(graph) => {
                self.setup = Some(graph.setup(&self.registry)?);
                match self.edits.iter().position(|edit| edit.has_files_of(&graph)) {
                    Some(taken) => drop(self.edits.drain(..taken)),
                    None => self.has_dropped_edits |= !std::mem::take(&mut self.edits).is_empty(),
                }
                return Ok(true);
            }
            FromHost::Tick(tick) => {
                self.add(message, tick)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn add(&mut self, message: &[u8], tick: Tick) -> Result<(), PayloadError> {
        let setup = self.setup.clone().ok_or(PayloadError::TickBeforeGraph)?;
        let frame = tick.into_frame(0, &setup)?;
        if *self.agent.get_or_insert(frame.agent) != frame.agent {
            return Ok(());
        }
        // Each agent counts its own ticks.
        if self.ticks.take_if(|ticks| ticks.latest().agent != frame.agent).is_some() {
            self.events.push(SourceEvent::Restarted);
        }
        let is_other_host =
            std::mem::replace(&mut self.run_of_ticks, self.run) != self.run && self.ticks.take().is_some();
        if ReceivedTicks::receive(&mut self.ticks, Arc::new(Decode(tick_in)), message, frame, setup)
            || is_other_host
        {
            self.events.extend([
                SourceEvent::Restarted,
                SourceEvent::Notice("The host has started a new run.".into()),
            ]);
        }
        Ok(())
    }

    /// The host has the last word, as only it knows its natives and queries.
    fn edit(&mut self, project: &Project) {
        let prepared = self.registry.prepare(project);
        self.problems = prepared.problems.into();
        if let Some(graph) = prepared.setup.map(|setup| Graph::of(&setup)) {
            self.client.send(FromEditor::Edit(graph.clone()));
            self.edits.drain(..self.edits.len().saturating_sub(MOST_EDITS));
            self.edits.push(graph);
            self.has_dropped_edits = false;
        }
    }
}

/// The first of the host's problems, without its fix.
fn in_one_line(trouble: &str) -> String {
    let mut problems = trouble.lines().filter(|line| !line.starts_with(' '));
    let first = problems.next().unwrap_or_default();
    match problems.count() {
        0 => format!("In the host, {first}"),
        more => format!("In the host, {first} (and {more} more)"),
    }
}

fn tick_in(message: &[u8]) -> Option<Tick> {
    if let FromHost::Tick(tick) = framing::decode(message).ok()? { Some(tick) } else { None }
}

impl Source for AttachedHost {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            seeks: true,
            steps_within_tick: true,
            injects_faults: self.connection.may_control,
            gives_reasons: true,
            has_transitions: false,
            reruns: false,
            is_live: true,
            takes_edits: self.connection.may_control,
            is_of_host: true,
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
        if self.ticks.as_mut().is_some_and(ReceivedTicks::summarize_next) | self.listen() {
            Background::Progressed
        } else {
            Background::PollAt(Instant::now() + POLL_INTERVAL)
        }
    }

    fn expects_more(&self) -> bool {
        true
    }

    fn play(&mut self) {
        self.ticks.iter_mut().for_each(|ticks| ticks.seek(u64::MAX));
        self.control(FromEditor::Resume, false);
    }

    fn pause(&mut self) {
        self.control(FromEditor::Pause, true);
    }

    fn request_tick(&mut self) -> bool {
        self.control(FromEditor::Step, true)
    }

    fn select_agent(&mut self, agent: usize) {
        self.agent = Some(agent);
        self.client.send(FromEditor::Watch(self.agent));
        if self.connection.is_paused {
            self.events.push(SourceEvent::Notice("That agent shows from its next tick on.".into()));
        }
    }

    fn change(&mut self, change: Change) {
        if let Change::Update(project) = &change {
            self.edit(project);
        } else if let Change::SetFaults(faults) = change {
            self.client.send(FromEditor::Faults(converted(faults)));
            self.events.push(SourceEvent::Notice("The faults hold from the host's next tick.".into()));
        }
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let mut connection = self.connection.clone();
        if self.has_dropped_edits {
            connection.warning.get_or_insert_with(|| {
                "The host has loaded other files in place of your edits. The next edit sends them again."
                    .into()
            });
        }
        let mut state = ReceivedTicks::state_with(self.ticks.as_ref(), self.seed, &connection, &self.agents);
        state.problems = self.problems.clone();
        // What is edited is the graph that runs now, whichever tick is on show.
        if let Some((now, then)) = self
            .setup
            .clone()
            .zip(state.setup.clone())
            .filter(|_| connection.may_control || !self.edits.is_empty())
        {
            state.compare_setups(&now, &then);
            state.setup = Some(now);
        }
        state
    }

    fn save(&self, path: &Path) -> Option<Result<String, String>> {
        let ticks =
            self.ticks.as_ref()?.messages().filter_map(|(message, setup)| Some((tick_in(&message)?, setup)));
        let saved = crate::recording::save_received(path, self.seed, ticks);
        Some(saved.map(|()| format!("Saved this agent's ticks as {}.", path.display())))
    }
}
