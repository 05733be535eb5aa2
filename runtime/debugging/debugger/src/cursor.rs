//! A run that stands between a tick's decision and the world's step, which is where one looks at it.

use std::sync::Arc;

use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::{Agent, BoardEntry, Compiled, NodeReport, Observation, Value, reports};
use arbitree_run::{Intervention, Run, RunInputs, Tracing};

#[derive(Clone)]
pub(crate) struct Cursor {
    pub(crate) run: Run,
    /// The agent that is traced.
    pub(crate) agent: usize,
    pub(crate) reports: Vec<NodeReport>,
    pub(crate) before: Before,
    /// The agent just before its decision, from which that can be repeated. `None` if there was no decision,
    /// or if the graph has no scripts to look into.
    undecided: Option<Agent>,
    /// What the agent observed in the tick before.
    pub(crate) seen_before: Option<Arc<dyn Observation>>,
}

/// An agent as a tick found it.
#[derive(Clone, Default)]
pub struct Before {
    pub(crate) board: Vec<BoardEntry>,
    pub(crate) memories: Vec<Value>,
    pub(crate) intervened: bool,
    program: Arc<Compiled>,
}

impl Before {
    pub fn of(agent: &Agent, intervened: bool) -> Self {
        Self {
            board: agent.board(),
            memories: agent.memories(),
            intervened,
            program: agent.compiled().clone(),
        }
    }

    /// To be called after the tick. If a reload has given the nodes new indices, the memories follow them there.
    pub fn follow(&mut self, agent: &Agent) {
        if !Arc::ptr_eq(&self.program, agent.compiled()) {
            let indices = agent.compiled().counterparts_in(&self.program).into_iter();
            self.memories = indices
                .map(|old| old.map(|old| self.memories[old as usize].clone()).unwrap_or_default())
                .collect();
            self.program = agent.compiled().clone();
        }
    }
}

impl Cursor {
    /// Has `run`, which is between ticks, decide.
    pub(crate) fn new(run: Run, agent: usize, inputs: &RunInputs) -> Self {
        let agent = agent.min(run.agents().len() - 1);
        let mut cursor = Self {
            run,
            agent,
            reports: Vec::new(),
            before: Before::default(),
            undecided: None,
            seen_before: None,
        };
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
        self.before = Before::of(
            self.agent(),
            inputs.interventions_at(self.tick()).iter().any(|each| !matches!(each, Intervention::Pointer(_))),
        );

        self.undecided = (self.run.setup().has_scripts() && !self.has_ended()).then(|| {
            self.run.agent_mut(self.agent).into_iter().for_each(Agent::forget_tick);
            self.agent().clone()
        });
        self.run.decide(Tracing::Agent(self.agent));
        self.undecided.iter_mut().for_each(|agent| self.run.catch_up(self.agent, agent));
        for entry in self.run.received_keys(self.agent) {
            self.before.board.retain(|it| it.key != entry.key);
            self.before.board.extend(Some(entry.clone()).filter(|it| !it.value.is_unit()));
        }
        self.before.follow(&self.run.agents()[self.agent]);
        self.reports = reports(self.agent().compiled(), self.agent().trace());
    }

    /// Has the world carry out the commands, and returns whether that has led to another tick.
    pub(crate) fn apply(&mut self) -> bool {
        let (tick, seen) = (self.tick(), self.run.observed(self.agent).ok());
        self.run.apply();
        let moved = self.tick() > tick;
        if moved {
            self.seen_before = seen;
        }
        moved
    }

    /// Goes to the next tick, and returns false if there is none.
    pub(crate) fn advance(&mut self, inputs: &RunInputs) -> bool {
        let moved = self.apply();
        if moved {
            self.decide(inputs);
        }
        moved
    }

    pub(crate) fn can_repeat(&self) -> bool {
        self.undecided.is_some()
    }

    /// Repeats the agent's decision on a copy, and looks inside its calls.
    pub(crate) fn repeat_with(&self, wanted: &Inspection) -> Vec<InspectedCall> {
        // An agent whose tree has finished has no trace, and has not been ticked.
        let agent = self.undecided.clone().filter(|_| !self.agent().trace().is_empty());
        let Some((mut agent, seen)) = agent.zip(self.run.observed(self.agent).ok()) else {
            return Vec::new();
        };
        agent.repeat_timeouts(self.agent().timeouts().to_vec());
        agent.inspect(wanted.clone());
        agent.tick_traced(seen, self.run.clock());
        agent.take_inspected_calls()
    }
}
