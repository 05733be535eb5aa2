//! The first half of a tick, on one core or on all.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use arbitree_agent::threads::STACK_BYTES;
use arbitree_agent::{Agent, Clock, Observation, Status, guarded};
use arbitree_graph::Logic;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Run, Tracing};
use crate::health::{FlagKind, Severity};
use crate::interface::RunInterface;
use crate::rules::Waiting;
use crate::sensors::Sensors;
use crate::world::WorldResult;

/// With fewer agents, waking the other threads can take longer than the work.
const FEWEST_AGENTS_FOR_ALL_CORES: usize = 256;
/// How many agents' observations are held at once.
const AGENTS_IN_A_BATCH: usize = 16_384;
const AGENTS_IN_A_JOB: usize = 32;

/// `None` if there is one core, or no thread can be started.
static THREADS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(|_| "arbitree agents".into());
    threads.build().ok().filter(|threads| threads.current_num_threads() > 1)
});

/// One agent's way through the tick.
struct Decision {
    /// Until the agent has decided on it.
    observation: Option<Arc<dyn Observation>>,
    /// Rules see the world as it is, whatever faults the observation has.
    truth: Option<Arc<dyn Observation>>,
    /// Boxed, as they are rare.
    wrong_observation: Option<Box<(Severity, String)>>,
    wrong_command: Option<Box<(Severity, String)>>,
    has_incidents: bool,
}

impl Decision {
    fn make(
        &mut self,
        agent: &mut Agent,
        is_traced: bool,
        clock: Clock,
        interface: &RunInterface,
    ) -> Option<Status> {
        let Some(observation) = self.observation.take() else {
            agent.forget_tick();
            return None;
        };
        let status =
            if is_traced { agent.tick_traced(observation, clock) } else { agent.tick(observation, clock) };
        self.wrong_command =
            agent.commands().iter().find_map(|command| interface.check_command(command)).map(Box::new);
        self.has_incidents = agent.incidents().len() > 0;
        Some(status)
    }
}

impl Tracing {
    fn includes(self, agent: usize) -> bool {
        self == Self::All || self == Self::Agent(agent)
    }
}

impl Run {
    /// The first half of a tick: every agent observes the world and decides on its commands.
    /// Many agents without native leaves do so on all cores, with the same results as on one.
    pub fn decide(&mut self, tracing: Tracing) {
        if self.ending.is_some() || std::mem::replace(&mut self.decided, true) {
            return;
        }
        let (count, clock) = (self.agents.len(), Clock::at(self.tick, self.setup.document.dt()));
        if count >= FEWEST_AGENTS_FOR_ALL_CORES
            && self.may_use_all_cores()
            && let Some(threads) = &*THREADS
        {
            return threads.install(|| {
                for start in (0..count).step_by(AGENTS_IN_A_BATCH) {
                    if self.ending.is_none() {
                        self.decide_together(start..count.min(start + AGENTS_IN_A_BATCH), tracing, clock);
                    }
                }
            });
        }
        for index in 0..count {
            let mut decision = match self.observe(index) {
                Ok(decision) => decision,
                Err(error) => return self.freeze(FlagKind::WorldError, Some(index), &error),
            };
            self.add_faults(index, &mut decision);
            let interface = self.supplied.as_deref().unwrap_or(&self.setup.interface);
            let status = decision.make(&mut self.agents[index], tracing.includes(index), clock, interface);
            self.statuses[index] = status.unwrap_or(self.statuses[index]);
            self.note(index, decision);
        }
    }

    /// Makes the agents decide one after another, for callers that fill the cores with whole runs.
    pub fn keep_to_one_core(&mut self) {
        self.keeps_to_one_core = true;
    }

    /// A native leaf may rely on its thread or on the order of its calls, as those in Python and C do.
    fn may_use_all_cores(&self) -> bool {
        let mut sources = self.setup.plans.iter().flat_map(|plan| &plan.sources);
        !self.keeps_to_one_core && !sources.any(|source| matches!(source.node.logic, Logic::Native(_)))
    }

    /// Takes each step for all `agents` before the next. What they share is changed on one thread, in their order.
    fn decide_together(&mut self, agents: Range<usize>, tracing: Tracing, clock: Clock) {
        let observe = |index| self.observe(index);
        let mut decisions: Vec<_> =
            agents.clone().into_par_iter().with_min_len(AGENTS_IN_A_JOB).map(observe).collect();
        if let Some(failed) = decisions.iter().position(Result::is_err) {
            decisions.truncate(failed + 1);
        }
        if self.has_observation_faults() {
            for (index, decision) in agents.clone().zip(decisions.iter_mut().flatten()) {
                self.add_faults(index, decision);
            }
        }
        let interface = self.supplied.as_deref().unwrap_or(&self.setup.interface);
        (
            agents.clone(),
            &mut self.agents[agents.clone()],
            &mut self.statuses[agents.clone()],
            &mut decisions,
        )
            .into_par_iter()
            .with_min_len(AGENTS_IN_A_JOB)
            .with_max_len(2 * AGENTS_IN_A_JOB)
            .for_each(|(index, agent, status, decision)| {
                if let Ok(decision) = decision {
                    *status =
                        decision.make(agent, tracing.includes(index), clock, interface).unwrap_or(*status);
                }
            });
        for (index, decision) in agents.zip(decisions) {
            match decision {
                Ok(decision) => self.note(index, decision),
                Err(error) => self.freeze(FlagKind::WorldError, Some(index), &error),
            }
        }
    }

    /// What the world shows an agent, without faults.
    pub fn true_observation(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        let interface = self.supplied.as_deref().unwrap_or(&self.setup.interface);
        guarded(|| self.world.observe(agent)).map(|seen| interface.as_declared(seen))
    }

    /// An agent that has finished observes nothing.
    fn observe(&self, agent: usize) -> WorldResult<Decision> {
        let observation = (!self.has_finished(agent)).then(|| self.true_observation(agent)).transpose()?;
        let interface = self.supplied.as_deref().unwrap_or(&self.setup.interface);
        Ok(Decision {
            wrong_observation: observation
                .as_ref()
                .and_then(|seen| interface.check_observation(&**seen, self.tick))
                .map(Box::new),
            truth: observation.as_ref().filter(|_| !self.setup.rules.is_empty()).cloned(),
            observation,
            wrong_command: None,
            has_incidents: false,
        })
    }

    fn has_observation_faults(&self) -> bool {
        self.faults.iter().any(|fault| fault.field().is_some())
    }

    fn add_faults(&mut self, agent: usize, decision: &mut Decision) {
        if let Some(seen) = decision.observation.as_mut().filter(|_| self.has_observation_faults()) {
            self.sensors.resize(self.agents.len(), Sensors::default());
            self.sensors[agent].observe(seen, &self.faults, self.tick, &self.dice.fork(agent as u64));
            if let Some(altered) = &self.sensors[agent].altered {
                *seen = altered.clone();
            }
        }
    }

    /// Adds to the run's health.
    fn note(&mut self, index: usize, decision: Decision) {
        let agent = &self.agents[index];
        if let Some(mismatch) = decision.wrong_observation {
            self.health.raise_mismatch(self.tick, index, None, *mismatch);
        }
        // Another core has the agent in its cache, so it is only read if need be.
        if decision.has_incidents {
            agent.incidents().for_each(|incident| self.health.note(self.tick, index, incident));
        }
        if let Some(mismatch) = decision.wrong_command {
            self.health.raise_mismatch(self.tick, index, Some(agent.last_to_command()), *mismatch);
        }
        decision.truth.iter().for_each(|truth| self.watch_rules(index, truth));
    }

    fn watch_rules(&mut self, index: usize, truth: &Arc<dyn Observation>) {
        let (rules, tick, is_last) = (&self.setup.rules, self.tick, self.has_finished(index));
        self.applied.resize(rules.len(), 0);
        self.waiting.resize(self.agents.len() * rules.len(), Waiting::new());
        let agent = &mut self.agents[index];
        for (rule, state) in
            rules.iter().zip(self.waiting[index * rules.len()..].iter_mut().zip(&mut self.applied))
        {
            let is_traced = agent.is_traced();
            let wants_values = || is_traced || !self.health.has_broken(&rule.name);
            let Some(cause) = rule.watch(state, agent, truth, (tick, is_last), wants_values) else {
                continue;
            };
            let text = || format!("the rule `{}` is broken: {cause}", rule.name);
            self.health.raise(FlagKind::RuleBroken, tick, Some(index), Some(&rule.name), text);
            if is_traced {
                agent.trace_broken_rule(rule.name.clone(), cause.into());
            }
        }
    }
}
