//! How a run has ended.

use arbitree_agent::{Agent, LeafError};
use serde::{Deserialize, Serialize};

use crate::failure::FailureCause;
use crate::health::{FlagKind, Health};
use crate::world::Metrics;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Success,
    Failure,
    TickLimit,
    /// Frozen by its health.
    Invalid,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::TickLimit => "tick_limit",
            Self::Invalid => "invalid",
        }
    }
}

/// What `arbitree run` reports of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub ticks: u64,
    pub outcome: Ending,
    pub metrics: Metrics,
    pub health: Health,
    /// If the outcome is a failure, up to 20 nodes that it goes back to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<FailureCause>,
}

impl Summary {
    /// Whether the run neither failed nor lost its health.
    pub fn is_fine(&self) -> bool {
        self.outcome != Ending::Failure && self.health.ok()
    }

    /// Of a run whose world is elsewhere.
    pub fn of_unknown_world() -> Self {
        Self {
            ticks: 0,
            outcome: Ending::TickLimit,
            metrics: Metrics::new(),
            health: Health::default(),
            causes: Vec::new(),
        }
    }

    /// Adds what has gone wrong in an agent's last tick.
    pub fn note_incidents(&mut self, tick: u64, agent: &Agent) {
        for incident in agent.incidents() {
            self.health.note(tick, 0, incident);
        }
    }
}

pub fn summary_of_failed_start(error: &LeafError) -> Summary {
    let mut health = Health::default();
    health.raise(FlagKind::WorldError, 0, None, None, || format!("the world cannot start: {error}"));
    Summary { ticks: 0, outcome: Ending::Invalid, metrics: Metrics::new(), health, causes: Vec::new() }
}
