//! A host's ticks, and passing them on to an editor and a recording.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::serializing::value_of;
use arbitree_agent::{Agent, Observation, Value};
use arbitree_debugger::AgentMark;
use arbitree_graph::{Json, to_json};
use arbitree_run::Tracing;
use arbitree_run::output::trace_line;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Host, HostError};
use crate::cast::Watched;
use crate::recording::AgentStep;
use crate::server::{News, Turn};

const BETWEEN_LISTS_OF_AGENTS: Duration = Duration::from_millis(250);
/// About eleven days. A larger `dt` is a time of day, or is not in seconds.
const LONGEST_DT: f64 = 1e6;

pub(super) fn checked_dt(dt: f64) -> Result<f64, HostError> {
    if (0.0..=LONGEST_DT).contains(&dt) {
        Ok(dt)
    } else {
        Err(HostError(format!(
            "`dt` is the seconds since the agent's last tick, from 0 to a million, and cannot be {dt:?}"
        )))
    }
}

fn needs_dt(user: &str) -> HostError {
    HostError(format!(
        "{user} needs to know the time: give each tick its `dt`, or open the host with a fixed `dt`"
    ))
}

impl Host {
    /// As [`tick_agent`](Self::tick_agent), for a host with a single agent, and with the options' [`dt`](super::HostOptions::dt).
    pub fn tick<C: DeserializeOwned>(&mut self, observation: &impl Serialize) -> Result<Vec<C>, HostError> {
        self.tick_agent(self.only_agent()?, observation, None)
    }

    /// The number of the host's agent, if it has just one.
    pub fn only_agent(&self) -> Result<usize, HostError> {
        let count = self.cast.count();
        self.numbers()
            .next()
            .filter(|_| count == 1)
            .ok_or_else(|| HostError(format!("the host has {count} agents; say which is meant")))
    }

    /// Decides for one agent, `dt` seconds after its last tick. Scripts see `observation` as `ctx.world`, and their commands
    /// come back as `C`, both as serde would make them in JSON.
    pub fn tick_agent<C: DeserializeOwned>(
        &mut self,
        agent: usize,
        observation: &impl Serialize,
        dt: impl Into<Option<f64>>,
    ) -> Result<Vec<C>, HostError> {
        let observation = value_of(observation)
            .map_err(|error| HostError(format!("the observation is no plain data: {error}")))?;
        let agent = &self.tick_many([(agent, Arc::new(observation) as _, dt.into())])?[agent];
        let command = |command: &Value| {
            serde_json::from_value(to_json(command)).map_err(|error| {
                HostError(format!(
                    "the command {} of `{}` does not fit: {error}",
                    command.brief(80),
                    agent.last_to_command()
                ))
            })
        };
        agent.commands().iter().map(command).collect()
    }

    /// Decides for every agent, in the order of their numbers, with the options' [`dt`](super::HostOptions::dt).
    pub fn tick_agents(
        &mut self,
        observations: impl IntoIterator<Item = Arc<dyn Observation>>,
    ) -> Result<&[Agent], HostError> {
        let observations = Vec::from_iter(observations);
        let numbers = self.numbers_for(observations.len())?;
        self.tick_many(numbers.into_iter().zip(observations).map(|(agent, seen)| (agent, seen, None)))
    }

    /// All [`numbers`](Self::numbers), unless there are more or fewer than observations.
    pub fn numbers_for(&self, observations: usize) -> Result<Vec<usize>, HostError> {
        match self.cast.count() {
            count if count == observations => Ok(self.numbers().collect()),
            count => Err(HostError(format!("there are {observations} observations for {count} agents"))),
        }
    }

    /// Decides for some agents, each with its observation and its `dt`. Many do so on all cores. Returns all
    /// [`agents`](Self::agents).
    pub fn tick_many(
        &mut self,
        ticks: impl IntoIterator<Item = (usize, Arc<dyn Observation>, Option<f64>)>,
    ) -> Result<&[Agent], HostError> {
        self.asked.clear();
        self.asked.extend(ticks);
        let lacks_dt = self.check_asked()?;
        self.lacks_dt = lacks_dt;
        while !self.wait_for_turn(Duration::from_secs(60)) {}
        let mut turn = self.turn.take().unwrap_or_default();
        self.take_changes(turn.edit.take(), &turn.faults);
        if let Some(user) = self.user_of_time.as_ref().filter(|_| lacks_dt) {
            return Err(needs_dt(user));
        }
        let mut asked = std::mem::take(&mut self.asked);
        let has_team = !self.cast.run.setup().document.team.keys.is_empty();
        if has_team {
            self.meet_teams(&asked)?;
        }
        let watched = self.watched_among(&asked, &turn);
        self.prepare_recording(asked.iter().map(|(agent, ..)| *agent));
        let tracing = match watched {
            // A recording needs the answers to all that a trace asks.
            _ if self.recorder.is_some() || self.traces.is_some() => Tracing::All,
            Some((agent, _)) => Tracing::Agent(agent),
            None => Tracing::Off,
        };
        let fixed = self.dt.unwrap_or(0.0);
        self.cast
            .decide(asked.drain(..).map(|(agent, seen, dt)| (agent, seen, dt.unwrap_or(fixed))), tracing);
        self.asked = asked;
        for order in self.cast.orders().iter().filter(|_| has_team) {
            self.teams.collect(
                order.agent,
                self.cast.agent(order.agent),
                &self.cast.run.setup().document.team,
            );
        }
        self.keep_trace_lines();
        self.pass_on(watched);
        if lacks_dt && self.cast.orders().iter().any(|order| self.cast.agent(order.agent).has_read_time()) {
            return Err(needs_dt(self.user_of_time.insert("a leaf".into())));
        }
        Ok(self.agents())
    }

    /// Gives these agents their teams' keys.
    fn meet_teams<T>(&mut self, asked: &[(usize, Arc<dyn Observation>, T)]) -> Result<(), HostError> {
        let setup = self.cast.run.setup().clone();
        let settings = &setup.document.team;
        asked
            .iter()
            .for_each(|(agent, ..)| self.teams.end_round_of(*agent, settings, &setup.plans[0].compiled));
        for (agent, observation, _) in asked {
            self.teams.prepare(*agent, self.cast.agent(*agent), &**observation, settings);
            for entry in self.teams.received(*agent).to_vec() {
                self.set(*agent, &entry.key, entry.value)?;
            }
        }
        Ok(())
    }

    /// Sorts the ticks that are asked for, and returns whether one is not told the time.
    fn check_asked(&mut self) -> Result<bool, HostError> {
        self.asked.sort_by_key(|(agent, ..)| *agent);
        if let Some(pair) = self.asked.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(HostError(format!("agent {} is named twice in one tick", pair[0].0)));
        }
        for (agent, _, dt) in &self.asked {
            self.check_agent(*agent)?;
            dt.map(checked_dt).transpose()?;
        }
        Ok(self.dt.is_none() && self.asked.iter().any(|(.., dt)| dt.is_none()))
    }

    /// Waits while an editor has the host paused, but no longer than `limit`. After true, the next tick does not wait.
    pub fn wait_for_turn(&mut self, limit: Duration) -> bool {
        if self.is_seen() {
            self.let_go_after_fork();
        }
        let Some(server) = self.server.as_ref().filter(|_| self.turn.is_none()) else { return true };
        self.turn = server.next_turn(limit);
        self.turn.is_some()
    }

    /// The agent that the editor looks at, if it is about to be ticked.
    fn watched_among<T, U>(&mut self, asked: &[(usize, T, U)], turn: &Turn) -> Option<(usize, Watched)> {
        let server = self.server.as_ref().filter(|_| turn.is_watched || turn.is_step)?;
        let agent = turn
            .agent
            .or_else(|| asked.first().map(|first| first.0).inspect(|&first| server.settle_on(first)))?;
        let is_asked = asked.binary_search_by_key(&agent, |asked| asked.0).is_ok();
        if turn.is_step && (is_asked || !self.cast.has(agent)) {
            server.count_step();
        }
        if self.listed.is_none_or(|listed| listed.elapsed() >= BETWEEN_LISTS_OF_AGENTS) {
            self.listed = Some(Instant::now());
            server.offer(News::Agents(
                self.cast.run.members().iter().map(|it| AgentMark::of(it, None).into()).collect(),
            ));
        }
        self.cast.run.agent_mut(agent).filter(|_| is_asked && turn.is_watched)?.note_answers();
        Some((agent, self.cast.watch(agent)))
    }

    pub(super) fn prepare_recording(&mut self, agents: impl Iterator<Item = usize>) {
        if self.recorder.is_some() && !self.let_go_after_fork() {
            for agent in agents {
                self.record(|journal, cast| journal.introduce(cast, agent));
                self.cast.run.agent_mut(agent).into_iter().for_each(Agent::note_answers);
            }
        }
    }

    fn keep_trace_lines(&mut self) {
        if let Some(traces) = &mut self.traces {
            traces.resize(self.cast.seats.len(), Json::Null);
            for order in self.cast.orders() {
                traces[order.agent] =
                    serde_json::json!(trace_line(&self.cast.run, order.agent, order.clock.tick));
            }
        }
    }

    /// Gives what has just been decided to the editor and the recording.
    pub(super) fn pass_on(&mut self, mut watched: Option<(usize, Watched)>) {
        if watched.is_none() && self.recorder.is_none() {
            return;
        }
        self.record(|journal, cast| journal.follow_world(cast));
        for index in 0..self.cast.orders().len() {
            let agent = self.cast.orders()[index].agent;
            let answers = self.cast.run.agent_mut(agent).map(Agent::take_answers).unwrap_or_default();
            let (cast, order) = (&self.cast, &self.cast.orders()[index]);
            if let Some((server, (_, watched))) =
                self.server.as_ref().zip(watched.take_if(|it| it.0 == agent))
            {
                server.offer(News::Tick(
                    cast.run.setup().clone(),
                    cast.tick_of(watched, order, answers.clone()).into(),
                ));
            }
            if let Some(recorder) = &mut self.recorder {
                recorder.journal.step(AgentStep::of(cast, order, answers));
            }
        }
        if let Some(Err(cause)) = self.recorder.as_mut().map(|recorder| recorder.finish_tick(&self.cast)) {
            self.recorder.take_if(|recorder| recorder.has_stopped());
            self.add_trouble(Some(cause));
        }
    }
}
