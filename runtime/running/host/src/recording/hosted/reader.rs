//! Reading the messages of a host's recording.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufReader, ErrorKind, Read};

use arbitree_agent::Value;
use arbitree_run::MOST_AGENTS;
use arbitree_stored::converted;

use super::events::{AgentStep, Event, Step};
use crate::framing;
use crate::recording::RecordingError;

pub(super) fn damaged(cause: impl std::fmt::Display) -> RecordingError {
    RecordingError::Damaged(cause.to_string())
}

pub(super) enum Happening {
    /// One that is no step and no tick.
    Event(Event),
    Step(AgentStep),
    /// A new agent with this number and role.
    Start(usize, Option<arbitree_agent::Text>),
}

pub(super) struct Reader {
    source: BufReader<Box<dyn Read + Send>>,
    pub(super) seed: u64,
    pub(super) has_traces: bool,
    /// Each agent's last.
    steps: BTreeMap<usize, AgentStep>,
    waiting: VecDeque<Happening>,
    /// In a recording of traces, that of its graph.
    dt: f64,
    has_agents: bool,
}

impl Reader {
    pub(super) fn new(source: Box<dyn Read + Send>, seed: u64, has_traces: bool) -> Self {
        Self {
            source: BufReader::new(source),
            seed,
            has_traces,
            steps: BTreeMap::new(),
            waiting: VecDeque::new(),
            dt: 0.0,
            has_agents: false,
        }
    }

    pub(super) fn message(&mut self) -> Result<Vec<u8>, RecordingError> {
        framing::receive(&mut self.source, framing::LONGEST_MESSAGE).map_err(|error| {
            if error.kind() == ErrorKind::UnexpectedEof { RecordingError::CutShort } else { damaged(error) }
        })
    }

    /// `None` at the recording's end.
    pub(super) fn next(&mut self) -> Result<Option<Happening>, RecordingError> {
        while self.waiting.is_empty() {
            match framing::decode(&self.message()?).map_err(damaged)? {
                Event::End => return Ok(None),
                Event::Step(step) => return self.whole(step).map(|step| Some(Happening::Step(step))),
                Event::Tick(tick) => self.add_inputs_of(tick),
                event => {
                    if let (Event::Graph(graph), true) = (&event, self.has_traces) {
                        self.dt = graph.project()?.document.dt();
                    }
                    return Ok(Some(Happening::Event(event)));
                }
            }
        }
        Ok(self.waiting.pop_front())
    }

    fn whole(&mut self, step: Step) -> Result<AgentStep, RecordingError> {
        if step.agent >= MOST_AGENTS || step.dt.is_some_and(|dt| !(0.0..f64::MAX).contains(&dt)) {
            return Err(damaged("a tick has an impossible agent or time"));
        }
        let last = self.steps.entry(step.agent).or_insert_with(|| AgentStep::blank(step.agent));
        last.dt = step.dt.unwrap_or(last.dt);
        last.observation = step.seen.apply(&last.observation);
        last.commands = step.sent.apply(&last.commands);
        last.severity = step.severity.map_or(last.severity, Into::into);
        Ok(AgentStep {
            answers: step.answers.into(),
            timeouts: converted(step.timeouts),
            stops: step.stops,
            ..last.clone()
        })
    }

    /// Takes what a tick of traces says of its inputs.
    fn add_inputs_of(&mut self, mut tick: crate::payload::Tick) {
        let Some(first) = tick.frames.first_mut() else { return };
        if !std::mem::replace(&mut self.has_agents, true) {
            self.waiting.extend(
                first
                    .agents
                    .iter()
                    .enumerate()
                    .map(|(agent, mark)| Happening::Start(agent, mark.role.clone())),
            );
        }
        self.waiting.push_back(Happening::Event(Event::Faults(std::mem::take(&mut first.faults))));
        self.waiting.extend(
            tick.sets
                .into_iter()
                .map(|(agent, key, value)| Happening::Event(Event::Set { agent, key, value })),
        );
        self.waiting.extend(tick.frames.into_iter().map(|frame| {
            let commands = Value::from(frame.commands);
            Happening::Step(AgentStep {
                dt: self.dt,
                observation: frame.observation,
                commands,
                ..AgentStep::blank(frame.agent)
            })
        }));
    }
}
