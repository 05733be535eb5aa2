//! The messages of a host's recording, behind the usual header line. Their names never change, and a new field needs a default.

use arbitree_agent::answers::Answers;
use arbitree_agent::{Text, Timeout, Value};
use arbitree_run::{Order, Severity};
use serde::{Deserialize, Serialize};

use super::patch::Patch;
use crate::cast::{Cast, plain};
use crate::payload::{Graph, Tick};
use crate::saved::SavedAgent;
use crate::stored::{self, is_default};

#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    /// The agent to show first.
    Focus(usize),
    Graph(Graph),
    Faults(Vec<stored::Fault>),
    /// The tick that the periods of faults go by.
    Round(u64),
    /// An agent takes the place of any that has had its number. `ticks` is the number of its next tick.
    Join {
        agent: Box<SavedAgent>,
        ticks: u64,
    },
    /// As `Join`, for a reader that has not followed this agent so far.
    Known {
        agent: Box<SavedAgent>,
        ticks: u64,
    },
    Name {
        agent: usize,
        name: Text,
    },
    Set {
        agent: usize,
        key: Text,
        value: Value,
    },
    Send {
        agent: usize,
        name: Text,
        data: Value,
    },
    Leave(usize),
    /// Those that have changed.
    Metrics(Vec<(String, Value)>),
    Drawing(stored::Drawing),
    Step(Step),
    /// Up to version 2, a recording holds the traces of all agents in place of their inputs.
    Tick(Tick),
    End,
}

/// What is left out is as in the agent's step before.
#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) agent: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) dt: Option<f64>,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub(super) seen: Patch,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub(super) sent: Patch,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) severity: Option<stored::Severity>,
    /// From here on, what is left out is empty.
    #[serde(default, skip_serializing_if = "stored::Answers::is_empty")]
    pub(super) answers: stored::Answers,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) timeouts: Vec<stored::Timeout>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) stops: bool,
}

/// A tick of one agent, or its halting, with all that has gone into it.
#[derive(Clone)]
pub(crate) struct AgentStep {
    pub(crate) agent: usize,
    pub(crate) dt: f64,
    pub(crate) observation: Value,
    /// A list.
    pub(crate) commands: Value,
    pub(crate) severity: Severity,
    pub(crate) answers: Answers,
    pub(crate) timeouts: Vec<Timeout>,
    pub(crate) stops: bool,
}

impl AgentStep {
    /// What an order has just led to.
    pub(crate) fn of(cast: &Cast, order: &Order, answers: Answers) -> Self {
        let (agent, decided) = (order.agent, cast.agent(order.agent));
        Self {
            agent,
            dt: cast.dt(agent),
            observation: plain(&*order.observation, &answers),
            commands: Value::List(decided.commands().into()),
            severity: cast.run.members()[agent].severity,
            answers,
            timeouts: decided.timeouts().to_vec(),
            stops: order.stops,
        }
    }

    pub(super) fn blank(agent: usize) -> Self {
        Self {
            agent,
            dt: 0.0,
            observation: Value::Unit,
            commands: Value::Unit,
            severity: Severity::Ok,
            answers: Answers::default(),
            timeouts: Vec::new(),
            stops: false,
        }
    }
}
