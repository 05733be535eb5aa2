//! A world whose rules are a script.

pub(crate) mod shapes;
pub(crate) mod unread;

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::script::{CastChanges, Surroundings, WorldScript};
use arbitree_agent::{AgentEvent, LeafError, Map, Observation, Text, Value};
use arbitree_core::random;

use crate::drawing::{Drawing, Point};
use crate::queries::Answerer;
use crate::world::{Features, Metrics, Pointer, Turn, World, WorldOutcome, WorldResult};

/// The functions of a world's script with their arguments. The first three are required. `path_of` and
/// `pointer` are not here: a world may have helpers of those names, with other arguments.
const WORLD_FUNCTIONS: [(&str, &[&str]); 12] = [
    ("init", &["params", "seed"]),
    ("observe", &["agent"]),
    ("step", &["commands"]),
    ("agents", &[]),
    ("role", &["agent"]),
    ("outcome", &[]),
    ("metrics", &[]),
    ("check", &[]),
    ("features", &[]),
    ("draw", &[]),
    ("draw_observed", &["agent"]),
    ("position", &["agent"]),
];
const MOST_AGENTS: i64 = 100_000;

#[derive(Clone)]
pub(crate) struct ScriptWorld {
    script: Arc<dyn WorldScript>,
    file: Text,
    params: Value,
    dt: f64,
    seed: u64,
    tick: u64,
    state: Value,
    /// Of the agents at the start.
    roles: Arc<[Value]>,
    /// By number.
    is_present: Arc<[bool]>,
    /// Asked once after each change, for all agents together: each call would copy the state.
    answers: WorldResult<Arc<Answers>>,
}

#[derive(Default)]
struct Answers {
    observations: Vec<Arc<Value>>,
    /// By agent. Empty if the script has no such function.
    events: Vec<Vec<AgentEvent>>,
    outcome: Option<WorldOutcome>,
    metrics: Metrics,
    broken: Option<LeafError>,
}

impl ScriptWorld {
    pub(crate) fn new(script: Arc<dyn WorldScript>, file: Text, params: Value, dt: f64) -> WorldResult<Self> {
        for (index, (name, arguments)) in WORLD_FUNCTIONS.into_iter().enumerate() {
            let line = script.line_of(name);
            if !script.takes(name, arguments.len()) && (index < 3 || line.is_some()) {
                return Err(LeafError::new(format!("a world needs `fn {name}({})`", arguments.join(", ")))
                    .at(file, line));
            }
        }
        let answers = Ok(Arc::default());
        let mut world = Self {
            script,
            file,
            params,
            dt,
            seed: 0,
            tick: 0,
            state: Value::Unit,
            roles: Arc::new([]),
            is_present: Arc::new([]),
            answers,
        };
        // So that a world which cannot start is a problem of the graph, and its last good version runs.
        world.reset(0).map(|()| world)
    }

    /// Goes on from the present state by the rules of `edited`.
    pub(crate) fn take_rules_of(&mut self, edited: &Self) {
        self.script = edited.script.clone();
        self.answers = self.answer();
    }

    pub(crate) fn why_slow(&self) -> Option<String> {
        self.script.why_slow()
    }

    fn surroundings(&self, function: &str) -> Surroundings {
        Surroundings::new(random::mix(random::mix(random::stream(function), self.seed), self.tick), self.dt)
    }

    fn wrong(&self, function: &str, expected: &str, found: &Value) -> LeafError {
        let message = format!("`{function}` must return {expected}, but returned {}", found.brief(60));
        LeafError::new(message).at(self.file.clone(), self.script.line_of(function))
    }

    /// A function that the script lacks answers with nothing.
    fn ask_each(&self, function: &str, calls: Vec<Vec<Value>>) -> WorldResult<Vec<Value>> {
        match self.script.line_of(function) {
            Some(_) => self.script.ask(function, &self.state, &calls, &mut self.surroundings(function)),
            None => Ok(vec![Value::Unit; calls.len()]),
        }
    }

    fn ask(&self, function: &str, arguments: &[Value]) -> WorldResult<Value> {
        Ok(self.ask_each(function, vec![arguments.to_vec()])?.pop().unwrap_or_default())
    }

    /// The answer for a number that no agent has is nothing.
    fn ask_agents(&self, function: &str) -> WorldResult<Vec<Value>> {
        let present = (0..self.is_present.len()).filter(|&agent| self.is_present[agent]);
        let mut answers =
            self.ask_each(function, present.map(|agent| vec![agent.into()]).collect())?.into_iter();
        Ok(self
            .is_present
            .iter()
            .map(|is| is.then(|| answers.next()).flatten().unwrap_or_default())
            .collect())
    }

    fn figures(&self, function: &str) -> WorldResult<Metrics> {
        match self.ask(function, &[])? {
            Value::Unit => Ok(Metrics::new()),
            Value::Map(map) => {
                Ok(map.iter().map(|(name, value)| (name.to_string().into(), value.clone())).collect())
            }
            other => Err(self.wrong(function, "a map", &other)),
        }
    }

    fn answer(&self) -> WorldResult<Arc<Answers>> {
        let outcome = match self.ask("outcome", &[])? {
            Value::Unit => None,
            found if found.as_str() == Some("success") => Some(WorldOutcome::Success),
            found if found.as_str() == Some("failure") => Some(WorldOutcome::Failure),
            found => return Err(self.wrong("outcome", "\"success\", \"failure\" or ()", &found)),
        };
        let broken = match self.ask("check", &[]) {
            Ok(Value::Unit | Value::Bool(true)) => None,
            Ok(found) => Some(
                LeafError::new(found.as_str().unwrap_or("`check` does not hold"))
                    .at(self.file.clone(), self.script.line_of("check")),
            ),
            Err(error) => Some(error),
        };
        // In a world that has ended, there may be nothing left to observe.
        let observations =
            self.ask_agents("observe").or_else(|error| outcome.map(|_| Vec::new()).ok_or(error))?;
        let observations = observations.into_iter().map(Arc::new).collect();
        let events =
            if outcome.is_none() && self.script.takes("events", 1) { self.ask_events()? } else { Vec::new() };
        Ok(Arc::new(Answers { events, observations, outcome, metrics: self.figures("metrics")?, broken }))
    }

    fn ask_events(&self) -> WorldResult<Vec<Vec<AgentEvent>>> {
        let read = |list: &Value| {
            AgentEvent::list_of(list).map_err(|wrong| {
                self.wrong("events", "an array such as [#{ name: \"hit\", data: 3 }]", wrong)
            })
        };
        self.ask_agents("events")?.iter().map(read).collect()
    }

    /// Whatever else fails in a state with a NaN, that is the cause to report.
    fn settle(&mut self) -> WorldResult<()> {
        self.answers = self.answer();
        if self.state.is_finite() { self.answers.clone().map(drop) } else { Ok(()) }
    }

    fn change_cast(
        &mut self,
        CastChanges { mut is_present, added, removed }: CastChanges,
        turn: &mut Turn<'_>,
    ) {
        for (agent, role) in &added {
            is_present.resize(is_present.len().max(agent + 1), false);
            is_present[*agent] = true;
            turn.add_agent(*agent, role.as_deref());
        }
        for &agent in &removed {
            is_present[agent] = false;
            turn.remove_agent(agent);
        }
        if !added.is_empty() || !removed.is_empty() {
            self.is_present = is_present.into();
        }
    }

    fn picture(&self, function: &str, arguments: &[Value]) -> Drawing {
        let placed = |error: LeafError| error.at(self.file.clone(), self.script.line_of(function));
        self.ask(function, arguments)
            .and_then(|found| shapes::drawing(&found).map_err(placed))
            .unwrap_or_else(|error| shapes::notice(&error))
    }
}

impl World for ScriptWorld {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        (self.seed, self.tick) = (seed, 0);
        let arguments = [self.params.clone(), Value::Int(seed as i64)];
        self.state =
            self.script.change("init", &Map::new().into(), &arguments, &mut self.surroundings("init"))?;
        let agents = self.ask("agents", &[])?;
        let count = if agents.is_unit() {
            Some(1)
        } else {
            agents.as_int().filter(|count| (1..=MOST_AGENTS).contains(count))
        };
        let count = count.ok_or_else(|| self.wrong("agents", "a whole number from 1 to 100000", &agents))?;
        self.is_present = vec![true; count as usize].into();
        self.roles = self.ask_agents("role")?.into();
        self.settle()
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(self.answers.clone()?.observations.get(agent).cloned().unwrap_or_default())
    }

    fn events(&self, agent: usize) -> Vec<AgentEvent> {
        self.answers.as_ref().ok().and_then(|answers| answers.events.get(agent)).cloned().unwrap_or_default()
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        let commands = Value::list((0..self.is_present.len()).map(|agent| turn.commands(agent).to_vec()));
        let mut around = self.surroundings("step");
        around.changes_of_cast =
            Some(CastChanges { is_present: self.is_present.to_vec(), ..CastChanges::default() });
        self.state = self.script.change("step", &self.state, &[commands], &mut around)?;
        around.refusals.into_iter().for_each(|(agent, reason)| turn.refuse(agent, reason));
        self.change_cast(around.changes_of_cast.unwrap_or_default(), turn);
        self.tick += 1;
        self.settle()
    }

    fn agents(&self) -> usize {
        self.roles.len()
    }

    fn role(&self, agent: usize) -> Option<Cow<'_, str>> {
        self.roles.get(agent)?.as_str().map(Cow::Borrowed)
    }

    fn answerer(&self) -> Option<Answerer> {
        let world = self.clone();
        Some(Arc::new(move |agent, name, arguments| {
            if !world.script.takes(name, arguments.len() + 1) {
                return Err(format!(
                    "{} has no `fn {name}(agent, …)` with the query's arguments",
                    world.file
                ));
            }
            world.ask(name, &[&[agent.into()], arguments].concat()).map_err(|error| error.to_string())
        }))
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        self.answers.as_ref().ok()?.outcome
    }

    fn metrics(&self) -> Metrics {
        self.answers.as_ref().map(|answers| answers.metrics.clone()).unwrap_or_default()
    }

    fn check(&self) -> WorldResult<()> {
        self.answers.clone()?.broken.clone().map_or(Ok(()), Err)
    }

    fn state(&self) -> Value {
        self.state.clone()
    }

    fn features(&self) -> Features {
        self.figures("features")
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name, value.as_float()?)))
            .collect()
    }

    fn snapshot_bytes(&self) -> usize {
        let observations = self.answers.iter().flat_map(|answers| &answers.observations);
        1_024 + self.state.bytes() + observations.map(|observation| observation.bytes()).sum::<usize>()
    }

    fn draw(&self) -> Drawing {
        self.picture("draw", &[])
    }

    fn draw_observed(&self, agent: usize) -> Option<Drawing> {
        self.script.line_of("draw_observed").map(|_| self.picture("draw_observed", &[agent.into()]))
    }

    fn path_of(&self, agent: usize, command: &Value) -> Vec<Point> {
        if !self.script.takes("path_of", 2) {
            return Vec::new();
        }
        let path = self.ask("path_of", &[agent.into(), command.clone()]).unwrap_or_default();
        path.as_list().into_iter().flatten().filter_map(shapes::point).collect()
    }

    fn takes_pointer(&self) -> bool {
        self.script.takes("pointer", 1)
    }

    fn point(&mut self, pointer: Pointer) -> WorldResult<()> {
        let event = arbitree_graph::to_value(&serde_json::json!(pointer));
        self.state =
            self.script.change("pointer", &self.state, &[event], &mut self.surroundings("pointer"))?;
        self.settle()
    }

    fn positions(&self) -> Vec<Option<Point>> {
        self.ask_agents("position").iter().flatten().map(shapes::point).collect()
    }
}
