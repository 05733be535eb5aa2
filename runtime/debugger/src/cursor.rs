//! A run that stands between a tick's decision and the world's step, which is where one looks at it.

use arbitree_agent::{Agent, BoardEntry, NodeReport, Value, reports};
use arbitree_run::{Run, RunInputs, Tracing};

#[derive(Clone)]
pub(crate) struct Cursor {
    pub(crate) run: Run,
    /// The agent that is traced.
    pub(crate) agent: usize,
    pub(crate) reports: Vec<NodeReport>,
    pub(crate) before: Before,
}

/// An agent as a tick found it.
#[derive(Clone, Default)]
pub struct Before {
    pub(crate) board: Vec<BoardEntry>,
    pub(crate) memories: Vec<Value>,
    pub(crate) intervened: bool,
}

impl Before {
    pub fn of(agent: &Agent, intervened: bool) -> Self {
        Self { board: agent.board(), memories: agent.memories().to_vec(), intervened }
    }
}

impl Cursor {
    /// Has `run`, which is between ticks, decide.
    pub(crate) fn new(run: Run, agent: usize, inputs: &RunInputs) -> Self {
        let agent = agent.min(run.agents().len() - 1);
        let mut cursor = Self { run, agent, reports: Vec::new(), before: Before::default() };
        cursor.decide(inputs);
        cursor
    }

    pub(crate) fn agent(&self) -> &Agent {
        &self.run.agents()[self.agent]
    }

    pub(crate) fn tick(&self) -> u64 {
        self.run.tick()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.run.ending().is_some()
    }

    /// A run that has ended goes on showing its last decision.
    pub(crate) fn decide(&mut self, inputs: &RunInputs) {
        inputs.prepare(&mut self.run);
        self.before = Before::of(self.agent(), !inputs.interventions_at(self.tick()).is_empty());
        let program = self.agent().compiled().clone();
        self.run.decide(Tracing::Agent(self.agent));
        if !std::sync::Arc::ptr_eq(&program, self.agent().compiled()) {
            // The nodes have new places, so the old memories must follow them there.
            let places = self.agent().compiled().counterparts_in(&program).into_iter();
            let moved = places
                .map(|old| old.map(|old| self.before.memories[old as usize].clone()).unwrap_or_default());
            self.before.memories = moved.collect();
        }
        self.reports = reports(self.agent().compiled(), self.agent().trace());
    }

    /// Goes to the next tick, and returns false if there is none.
    pub(crate) fn advance(&mut self, inputs: &RunInputs) -> bool {
        let tick = self.tick();
        self.run.apply();
        let moved = self.tick() > tick;
        if moved {
            self.decide(inputs);
        }
        moved
    }
}
