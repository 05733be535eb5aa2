//! Repeating a host's ticks from its recording.

use std::sync::Arc;

use arbitree_agent::answers::Repeated;
use arbitree_agent::{AgentEvent, Observation, Value};
use arbitree_debugger::AgentMark;
use arbitree_graph::Project;
use arbitree_run::{Fault, FirstIds, HostWorld, MOST_AGENTS, Member, Registry, Tracing};
use arbitree_stored::converted;
use serde_json::json;

use super::events::{AgentStep, Event};
use super::reader::{Happening, Reader, damaged};
use crate::cast::Cast;
use crate::payload::{AgentTick, Graph, LAST_TICK};
use crate::recording::read::prepare;
use crate::recording::{Divergence, RecordingError};
use crate::saved::SavedAgent;

/// What has come of one message.
pub(super) enum Played {
    Step {
        agent: usize,
        stops: bool,
        divergence: Option<Box<Divergence>>,
        /// With the commands that were recorded, if the player traces.
        tick: Option<Box<AgentTick>>,
    },
    Other,
    End,
}

pub(super) struct Player {
    pub(super) reader: Reader,
    registry: Registry,
    /// Runs in place of the recorded graphs.
    against: Option<Project>,
    /// Agents do not depend on each other, so one can be repeated alone.
    pub(super) only: Option<usize>,
    pub(super) traces: bool,
    /// The agents know the time only as a device does, and their ticks keep the commands that they give then.
    pub(super) counts_micros: bool,
    graph: Option<Graph>,
    pub(super) cast: Option<Cast>,
    /// Every number that an agent has had, with the worst health under it.
    pub(super) agents: Vec<AgentMark>,
}

impl Player {
    pub(super) fn new(reader: Reader, registry: &Registry, against: Option<Project>) -> Self {
        // A recording of traces has no answers, so it needs the natives themselves.
        let registry = if reader.has_traces {
            registry.clone().with_host_world(HostWorld::default())
        } else {
            registry.clone().for_repeating()
        };
        Self {
            reader,
            registry,
            against,
            only: None,
            traces: false,
            counts_micros: false,
            graph: None,
            cast: None,
            agents: Vec::new(),
        }
    }

    fn cast(&mut self) -> Result<&mut Cast, RecordingError> {
        self.cast.as_mut().ok_or_else(|| damaged("it does not start with a graph"))
    }

    fn cast_with(&mut self, agent: usize) -> Option<&mut Cast> {
        self.cast.as_mut().filter(|cast| cast.has(agent) && self.only.is_none_or(|only| only == agent))
    }

    pub(super) fn next(&mut self) -> Result<Played, RecordingError> {
        match self.reader.next()? {
            None => return Ok(Played::End),
            Some(Happening::Step(step)) => return Ok(self.step(step)),
            Some(Happening::Start(agent, role)) => self.cast()?.join(agent, role, None).map_err(damaged)?,
            Some(Happening::Event(event)) => self.take(event)?,
        }
        Ok(Played::Other)
    }

    fn take(&mut self, event: Event) -> Result<(), RecordingError> {
        match event {
            Event::Focus(agent) if self.traces => self.only = self.only.or(Some(agent)),
            Event::Graph(graph) => self.take_graph(graph)?,
            Event::Faults(faults) => {
                let (cast, faults): (_, Vec<Fault>) = (self.cast()?, converted(faults));
                if **cast.run.faults() != *faults {
                    cast.reload(cast.run.setup().clone(), &faults);
                }
            }
            Event::Round(round) => self.cast()?.round = round.min(LAST_TICK),
            Event::Join { agent, ticks } => self.join(*agent, ticks, true)?,
            Event::Known { agent, ticks } => self.join(*agent, ticks, false)?,
            Event::Name { agent, name } => {
                self.agents.get_mut(agent).into_iter().for_each(|mark| mark.name = Some(name.clone()))
            }
            Event::Set { agent, key, value } => {
                // A value that an edited graph refuses is left out.
                let _ = self
                    .cast_with(agent)
                    .and_then(|cast| cast.run.agent_mut(agent))
                    .map(|it| it.set(&key, value));
            }
            Event::Send { agent, name, data } => {
                // So is such an event.
                let _ = self
                    .cast_with(agent)
                    .and_then(|cast| cast.run.agent_mut(agent))
                    .map(|it| it.send(AgentEvent { name, data }));
            }
            Event::Leave(agent) => self.cast_with(agent).into_iter().for_each(|cast| cast.leave(agent)),
            Event::Metrics(changed) => self.cast()?.change_world(|world| {
                Arc::make_mut(&mut world.metrics)
                    .extend(changed.into_iter().map(|(name, value)| (name.into(), value)));
            }),
            Event::Drawing(drawing) => {
                self.cast()?.change_world(|world| world.drawing = Arc::new(drawing.into()))
            }
            Event::Focus(_) | Event::Step(_) | Event::Tick(_) | Event::End => {}
        }
        Ok(())
    }

    fn take_graph(&mut self, graph: Graph) -> Result<(), RecordingError> {
        let setup = match &self.against {
            _ if self.graph.as_ref() == Some(&graph) => return Ok(()),
            Some(_) if self.cast.is_some() => return Ok(()),
            Some(project) => prepare(project, FirstIds::default(), &self.registry)?,
            None => prepare(&graph.project()?, graph.first_ids.clone(), &self.registry)?,
        };
        self.graph = Some(graph);
        match &mut self.cast {
            Some(cast) => cast.reload(setup, &cast.run.faults().clone()),
            None => self.cast = Some(Cast::new(setup, self.reader.seed).map_err(damaged)?),
        }
        Ok(())
    }

    fn join(&mut self, saved: SavedAgent, ticks: u64, replaces: bool) -> Result<(), RecordingError> {
        let snapshot = saved.checked().filter(|it| it.number < MOST_AGENTS && ticks <= LAST_TICK);
        let snapshot = snapshot.ok_or_else(|| damaged("an agent has an impossible number or time"))?;
        let agent = snapshot.number;
        let absent = AgentMark { is_present: false, ..AgentMark::of(&Member::new(None, None), None) };
        self.agents.resize(self.agents.len().max(agent + 1), absent);
        self.agents[agent] = AgentMark {
            role: snapshot.role.clone(),
            name: snapshot.name.clone(),
            is_present: true,
            ..self.agents[agent]
        };
        if self.only.is_none_or(|only| only == agent) && (replaces || !self.cast()?.has(agent)) {
            let cast = self.cast()?;
            cast.restore(agent, &snapshot).map_err(damaged)?;
            cast.seats[agent].ticks = ticks;
        }
        Ok(())
    }

    fn step(&mut self, step: AgentStep) -> Played {
        let AgentStep { agent, dt, observation, commands, severity, answers, timeouts, stops } = step;
        self.agents.get_mut(agent).into_iter().for_each(|mark| mark.severity = mark.severity.max(severity));
        let (has_answers, is_own_graph, traces) =
            (!self.reader.has_traces, self.against.is_none(), self.traces && !stops);
        let counts_micros = self.counts_micros;
        let Some(cast) = self.cast_with(agent) else { return Played::Other };
        cast.counts_micros = counts_micros;
        let watched = traces.then(|| (cast.watch(agent), answers.clone()));
        let seen: Arc<dyn Observation> =
            if has_answers { Arc::new(Repeated { observation, answers }) } else { Arc::new(observation) };
        if let Some(found) = cast.run.agent_mut(agent).filter(|_| has_answers && is_own_graph) {
            found.repeat_timeouts(timeouts);
        }
        if stops {
            cast.stop(agent, seen);
        } else {
            // The host has traced, and the answers of natives come in the order of those calls.
            cast.decide([(agent, seen, dt)].into_iter(), Tracing::All);
        }
        let (order, decided, recorded) =
            (&cast.orders()[0], cast.agent(agent), commands.as_list().unwrap_or_default());
        let unanswered = decided.unanswered().map(ToString::to_string);
        let divergence = (decided.commands() != recorded || unanswered.is_some()).then(|| Divergence {
            unanswered,
            tick: order.tick,
            agent,
            recorded: json!(recorded),
            replayed: json!(decided.commands()),
            node: (!decided.commands().is_empty()).then(|| decided.last_to_command().to_string()),
        });
        let mut tick = watched.map(|(watched, answers)| Box::new(cast.tick_of(watched, order, answers)));
        tick.iter_mut()
            .filter(|_| !cast.counts_micros)
            .for_each(|tick| tick.commands = Vec::<Value>::from(recorded));
        Played::Step { agent, stops, divergence: divergence.map(Box::new), tick }
    }
}
