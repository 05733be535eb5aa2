//! What a world must offer.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::{Agent, AgentEvent, LeafError, Observation, Text, Value};
use dyn_clone::DynClone;
use indexmap::IndexMap;
use serde::Serialize;

use crate::drawing::{Drawing, Point};
use crate::queries::Answerer;
use crate::run::Member;

/// An error can be made from a string with `.into()`.
pub type WorldResult<T> = Result<T, LeafError>;

/// Named figures, in the order in which they are shown.
pub type Metrics = IndexMap<Cow<'static, str>, Value>;

/// What makes a scenario hard, by name. More must mean harder.
pub type Features = IndexMap<Cow<'static, str>, f64>;

/// How a world ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorldOutcome {
    Success,
    Failure,
}

/// What agents act on.
///
/// A clone is a snapshot, and putting it back restores the world. So all state, the random
/// generator's included, must be in the value itself; share what never changes through an `Arc`.
pub trait World: DynClone + Any + Send + Sync {
    /// Goes to the start state. The same seed must give the same run.
    fn reset(&mut self, seed: u64) -> WorldResult<()>;

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>>;

    /// Applies one tick's commands.
    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()>;

    /// What has happened to the agent since its last tick.
    fn events(&self, _agent: usize) -> Vec<AgentEvent> {
        Vec::new()
    }

    /// How many agents there are at the start. A step may [add](Turn::add_agent) and remove some.
    fn agents(&self) -> usize {
        1
    }

    /// Picks the agent's graph from the file's `roles`.
    fn role(&self, _agent: usize) -> Option<Cow<'_, str>> {
        None
    }

    /// The seconds since the start, in a world whose ticks differ in length.
    fn time(&self) -> Option<f64> {
        None
    }

    /// For a world whose observations are plain data: what answers the queries of the graph's interface in this tick.
    fn answerer(&self) -> Option<Answerer> {
        None
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        None
    }

    fn metrics(&self) -> Metrics {
        Metrics::new()
    }

    /// What must always hold. An error makes the run invalid.
    fn check(&self) -> WorldResult<()> {
        Ok(())
    }

    /// The state as plain data; by default, the metrics. A NaN or an infinity in it makes the run invalid,
    /// and if it stays the same for long, the run makes no progress.
    fn state(&self) -> Value {
        Value::map(self.metrics().into_iter().map(|(name, value)| (Text::from(name), value)))
    }

    /// What can be told of a scenario's difficulty before it is run. It is asked after the reset.
    fn features(&self) -> Features {
        Features::new()
    }

    /// Roughly the memory that a clone takes, so that the debugger's history can keep to its cap.
    fn snapshot_bytes(&self) -> usize {
        4_096 + 256 * self.agents()
    }

    fn draw(&self) -> Drawing {
        Drawing::default()
    }

    /// What an agent observes, in the shapes that [`draw`](Self::draw) would use if it were true.
    fn draw_observed(&self, _agent: usize) -> Option<Drawing> {
        None
    }

    /// Where each agent is in the drawing, so that it can be picked there and leaves a trail.
    fn positions(&self) -> Vec<Option<Point>> {
        Vec::new()
    }

    /// Where a command would take an agent, as a line in the drawing.
    fn path_of(&self, _agent: usize, _command: &Value) -> Vec<Point> {
        Vec::new()
    }

    fn takes_pointer(&self) -> bool {
        false
    }

    fn point(&mut self, _pointer: Pointer) -> WorldResult<()> {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(World);

/// What the user does with the mouse in a world's drawing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pointer {
    pub kind: PointerKind,
    pub x: f64,
    pub y: f64,
    pub button: PointerButton,
    /// Those that are held, in lower case: `shift`, `ctrl`, `alt`, `w`, `space`.
    pub keys: Vec<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PointerButton {
    #[default]
    Left,
    Right,
    Middle,
}

impl Pointer {
    /// With the left button and no keys.
    pub fn new(kind: PointerKind, x: f64, y: f64) -> Self {
        Self { kind, x, y, button: PointerButton::Left, keys: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PointerKind {
    Press,
    Drag,
    Release,
}

/// A command that the world did not carry out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub agent: usize,
    pub reason: String,
}

/// One tick, as the world sees it.
pub struct Turn<'a> {
    pub(crate) agents: &'a [Agent],
    pub(crate) dt: f64,
    pub(crate) refusals: &'a mut Vec<Refusal>,
    pub(crate) members: &'a [Member],
    pub(crate) added: Vec<(usize, Option<Text>)>,
    pub(crate) removed: Vec<usize>,
}

impl<'a> Turn<'a> {
    /// The length of the tick in seconds.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// The agent's commands, in order.
    pub fn commands(&self, agent: usize) -> &'a [Value] {
        self.agents.get(agent).map_or(&[], Agent::commands)
    }

    /// Whether an agent has this number in this tick.
    pub fn has_agent(&self, agent: usize) -> bool {
        self.members.get(agent).is_some_and(|member| member.is_present)
    }

    /// Adds an agent from the next tick on, under a number that none has in this one.
    pub fn add_agent(&mut self, agent: usize, role: Option<&str>) {
        self.added.push((agent, role.map(Text::from)));
    }

    /// What runs in the agent is halted. The commands that it gives then come in the next tick, under its number.
    pub fn remove_agent(&mut self, agent: usize) {
        self.removed.push(agent);
    }

    /// Tells that a command was not carried out, which degrades the run's health.
    pub fn refuse(&mut self, agent: usize, reason: impl Into<String>) {
        self.refusals.push(Refusal { agent, reason: reason.into() });
    }
}
