//! The first half of a tick, on one core or on all.

use std::sync::{Arc, LazyLock};

use arbitree_agent::threads::STACK_BYTES;
use arbitree_agent::{
    Agent, AgentEvent, BoardEntry, Clock, LeafError, Observation, Status, Text, Value, guarded,
};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Run, Tracing, plan_of};
use crate::health::{FlagKind, Severity};
use crate::interface::RunInterface;
use crate::rules::{Now, Waiting};
use crate::sensors::Sensors;
use crate::world::WorldResult;

/// With fewer agents, waking the other threads can take longer than the work.
const FEWEST_AGENTS_FOR_ALL_CORES: usize = 256;
const FEWEST_AGENTS_PAST_THE_CACHE: usize = 256;
/// How many agents' observations are held at once.
const AGENTS_IN_A_BATCH: usize = 16_384;
const AGENTS_IN_A_JOB: usize = 32;

/// With the id of their process, as a forked one lacks them. `None` if there is one core, or no thread can be started.
static THREADS: LazyLock<Option<(ThreadPool, u32)>> = LazyLock::new(|| {
    let threads = ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(|_| "arbitree agents".into());
    Some((threads.build().ok().filter(|threads| threads.current_num_threads() > 1)?, std::process::id()))
});

/// Where many agents decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cores {
    One,
    /// A native leaf may rely on its thread or on the order of its calls, as those in Python and C do.
    AllWithoutNatives,
    All,
}

/// A tick of one agent that a host asks for.
pub struct Order {
    pub agent: usize,
    pub observation: Arc<dyn Observation>,
    pub clock: Clock,
    /// The tick that its flags name.
    pub tick: u64,
    /// The agent halts all that runs, and does not decide.
    pub stops: bool,
}

/// One agent's way through the tick.
struct Decision {
    agent: usize,
    clock: Clock,
    tick: u64,
    stops: bool,
    /// Until the agent has decided on it.
    observation: Option<Arc<dyn Observation>>,
    /// Rules see the world as it is, whatever faults the observation has.
    truth: Option<Arc<dyn Observation>>,
    /// From the world.
    events: Vec<AgentEvent>,
    /// Boxed, as they are rare.
    wrong_event: Option<Box<(Text, LeafError)>>,
    wrong_observation: Option<Box<(Severity, String)>>,
    wrong_command: Option<Box<(Severity, String)>>,
    has_incidents: bool,
}

impl Decision {
    fn sitting_out(agent: usize, clock: Clock, tick: u64) -> Self {
        Self {
            agent,
            clock,
            tick,
            stops: false,
            observation: None,
            truth: None,
            events: Vec::new(),
            wrong_event: None,
            wrong_observation: None,
            wrong_command: None,
            has_incidents: false,
        }
    }

    fn make(&mut self, agent: &mut Agent, status: &mut Status, tracing: Tracing, interface: &RunInterface) {
        for event in self.events.drain(..) {
            let name = event.name.clone();
            self.wrong_event =
                self.wrong_event.take().or(agent.send(event).err().map(|error| (name, error).into()));
        }
        match self.observation.take() {
            None => return agent.forget_tick(),
            Some(observation) if self.stops => agent.stop(observation, self.clock),
            Some(observation) if tracing.includes(self.agent) => {
                *status = agent.tick_traced(observation, self.clock)
            }
            Some(observation) => *status = agent.tick(observation, self.clock),
        }
        self.wrong_command =
            agent.commands().iter().find_map(|command| interface.check_command(command)).map(Box::new);
        self.has_incidents = agent.incidents().len() > 0;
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
        let (count, clock, has_own_time) = (self.agents.len(), self.clock(), self.world.time().is_some());
        if !self.setup.document.team.keys.is_empty() {
            let has_left =
                |agent: &usize| !self.members[*agent].is_present && self.members[*agent].parting.is_none();
            (0..count).filter(has_left).for_each(|agent| self.teams.leave(agent));
            self.teams.end_all_rounds(&self.setup.document.team, &self.setup.plans[0].compiled);
        }
        let Some(threads) = self.threads_for(count) else {
            for agent in 0..count {
                match self.observe(agent, clock) {
                    Ok(decision) => {
                        let takes_part = self.meet_team(&decision);
                        self.decide_alone(decision, tracing, has_own_time);
                        if takes_part {
                            self.tell_team(agent);
                        }
                    }
                    Err(error) => return self.freeze(FlagKind::WorldError, Some(agent), &error),
                }
            }
            return;
        };
        threads.install(|| {
            for start in (0..count).step_by(AGENTS_IN_A_BATCH) {
                let agents = (start..count.min(start + AGENTS_IN_A_BATCH)).into_par_iter();
                let observed: Vec<_> =
                    agents.with_min_len(AGENTS_IN_A_JOB).map(|it| self.observe(it, clock)).collect();
                let mut failure = None;
                let decisions =
                    observed.into_iter().map_while(|it| it.map_err(|error| failure = Some(error)).ok());
                let decisions = Vec::from_iter(decisions);
                let failed = start + decisions.len();
                let members =
                    Vec::from_iter(decisions.iter().filter(|it| self.meet_team(it)).map(|it| it.agent));
                self.decide_together(decisions, tracing, has_own_time);
                members.into_iter().for_each(|agent| self.tell_team(agent));
                if let Some(error) = failure {
                    return self.freeze(FlagKind::WorldError, Some(failed), &error);
                }
            }
        });
    }

    /// Gives an agent its team's keys. Returns whether it takes part in this round.
    #[inline(always)]
    fn meet_team(&mut self, &Decision { agent: number, ref observation, stops, .. }: &Decision) -> bool {
        let settings = &self.setup.document.team;
        let Some(observation) = observation.as_ref().filter(|_| !settings.keys.is_empty()) else {
            return false;
        };
        if !stops {
            self.teams.prepare(number, &self.agents[number], &**observation, settings);
            if let Err(error) = self.teams.deliver(number, &mut self.agents[number]) {
                let cause = || format!("a key of its team cannot be set: {error}");
                self.members[number].note(self.health.raise(
                    FlagKind::ScriptOverBudget,
                    self.tick,
                    Some(number),
                    None,
                    cause,
                ));
            }
        }
        true
    }

    fn tell_team(&mut self, agent: usize) {
        self.teams.collect(agent, &self.agents[agent], &self.setup.document.team);
    }

    /// The keys that its team has changed for an agent's present tick.
    pub fn received_keys(&self, agent: usize) -> &[BoardEntry] {
        if self.setup.document.team.keys.is_empty() { &[] } else { self.teams.received(agent) }
    }

    /// Gives a copy of an agent from before [`Self::decide`] the events and keys that the agent has got in that.
    pub fn catch_up(&self, number: usize, copy: &mut Agent) {
        let events = guarded(|| Ok(self.world.events(number))).unwrap_or_default();
        events.into_iter().for_each(|event| drop(copy.send(event)));
        self.received_keys(number).iter().for_each(|entry| drop(copy.set(&entry.key, entry.value.clone())));
    }

    /// A host's tick, for just these agents, whose numbers must rise. `round` is the tick that faults go by.
    pub fn decide_for(&mut self, round: u64, orders: &[Order], tracing: Tracing) {
        self.move_to(round);
        if let Some(threads) = self.threads_for(orders.len()) {
            threads.install(|| {
                let decisions =
                    orders.par_iter().with_min_len(AGENTS_IN_A_JOB).map(|it| self.follow(it)).collect();
                self.decide_together(decisions, tracing, true);
            });
        } else {
            for order in orders {
                if self.agents.len() >= FEWEST_AGENTS_PAST_THE_CACHE {
                    self.agents[order.agent].prefetch();
                }
                self.decide_alone(self.follow(order), tracing, true);
            }
        }
        for order in orders.iter().filter(|order| !order.stops) {
            self.note_failed_root(order.agent, order.tick);
        }
    }

    /// For callers that fill the cores with whole runs, or that know their natives.
    pub fn use_cores(&mut self, cores: Cores) {
        self.cores = cores;
    }

    fn threads_for(&self, agents: usize) -> Option<&'static ThreadPool> {
        let may_use_all = match self.cores {
            Cores::One => false,
            Cores::AllWithoutNatives => !self.setup.has_natives,
            Cores::All => true,
        };
        let (threads, process) =
            (may_use_all && agents >= FEWEST_AGENTS_FOR_ALL_CORES).then(|| THREADS.as_ref())??;
        (*process == std::process::id()).then_some(threads)
    }

    #[inline(always)]
    fn decide_alone(&mut self, mut decision: Decision, tracing: Tracing, has_own_time: bool) {
        self.add_faults(&mut decision);
        let (agent, interface) = (decision.agent, self.supplied.as_deref().unwrap_or(&self.setup.interface));
        decision.make(&mut self.agents[agent], &mut self.statuses[agent], tracing, interface);
        self.note(decision, has_own_time);
    }

    /// Takes each step for all before the next. What they share is changed on one thread, in their order.
    fn decide_together(&mut self, mut decisions: Vec<Decision>, tracing: Tracing, has_own_time: bool) {
        if self.has_observation_faults() {
            decisions.iter_mut().for_each(|decision| self.add_faults(decision));
        }
        let interface = self.supplied.as_deref().unwrap_or(&self.setup.interface);
        let (mut all, mut next) = (self.agents.iter_mut().zip(&mut self.statuses), 0);
        let with_agents = decisions.iter_mut().map_while(|decision| {
            let skipped = decision.agent.checked_sub(std::mem::replace(&mut next, decision.agent + 1))?;
            Some((all.nth(skipped)?, decision))
        });
        Vec::from_iter(with_agents)
            .into_par_iter()
            .with_min_len(AGENTS_IN_A_JOB)
            .with_max_len(2 * AGENTS_IN_A_JOB)
            .for_each(|((agent, status), decision)| decision.make(agent, status, tracing, interface));
        decisions.into_iter().for_each(|decision| self.note(decision, has_own_time));
    }

    fn interface(&self) -> &RunInterface {
        self.supplied.as_deref().unwrap_or(&self.setup.interface)
    }

    /// What the world shows an agent, without faults.
    pub fn true_observation(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        if self.members.get(agent).is_some_and(|member| !member.is_present) {
            return Ok(Arc::new(Value::Unit));
        }
        guarded(|| self.world.observe(agent)).map(|seen| self.as_seen(agent, seen))
    }

    /// With the declared types, and the world's queries.
    pub fn as_seen(&self, agent: usize, observation: Arc<dyn Observation>) -> Arc<dyn Observation> {
        self.interface().asking(&*self.world, agent, self.interface().as_declared(observation))
    }

    /// An agent that has finished observes nothing.
    #[inline(always)]
    fn observe(&self, agent: usize, clock: Clock) -> WorldResult<Decision> {
        let decision = Decision::sitting_out(agent, clock, self.tick);
        if self.has_finished(agent) {
            let observation = self.members[agent].parting.clone();
            return Ok(Decision { stops: observation.is_some(), observation, ..decision });
        }
        let (observation, events) = guarded(|| Ok((self.world.observe(agent)?, self.world.events(agent))))?;
        Ok(self.on(Decision { events, ..decision }, observation))
    }

    fn follow(&self, &Order { agent, ref observation, clock, tick, stops }: &Order) -> Decision {
        let decision = Decision::sitting_out(agent, clock, tick);
        if stops {
            Decision { stops, observation: Some(self.as_seen(agent, observation.clone())), ..decision }
        } else if self.has_finished(agent) {
            decision
        } else {
            self.on(decision, observation.clone())
        }
    }

    #[inline(always)]
    fn on(&self, decision: Decision, observation: Arc<dyn Observation>) -> Decision {
        let (seen, wrong_observation) = if self.interface().takes_as_it_is(&*observation) {
            (self.interface().asking(&*self.world, decision.agent, observation), None)
        } else {
            let seen = self.as_seen(decision.agent, observation);
            let wrong = self.interface().check_observation(&*seen, decision.tick);
            (seen, wrong.map(Box::new))
        };
        Decision {
            wrong_observation,
            truth: (!self.setup.rules.is_empty()).then(|| seen.clone()),
            observation: Some(seen),
            ..decision
        }
    }

    fn has_observation_faults(&self) -> bool {
        self.faults.iter().any(|fault| fault.field().is_some())
    }

    fn add_faults(&mut self, decision: &mut Decision) {
        let agent = decision.agent;
        if let Some(seen) = decision.observation.as_mut().filter(|_| self.has_observation_faults()) {
            self.sensors.resize(self.agents.len(), Sensors::default());
            self.sensors[agent].observe(seen, &self.faults, decision.tick, &self.dice.fork(agent as u64));
            if let Some(altered) = &self.sensors[agent].altered {
                *seen = altered.clone();
            }
        }
    }

    /// Adds to the run's health.
    #[inline(always)]
    fn note(&mut self, decision: Decision, has_own_time: bool) {
        let Decision { agent: index, tick, clock, .. } = decision;
        let (agent, member) = (&self.agents[index], &mut self.members[index]);
        if decision.stops {
            member.parting = None;
        }
        if let Some(mismatch) = decision.wrong_observation {
            member.note(self.health.raise_mismatch(tick, index, None, *mismatch));
        }
        if let Some((name, error)) = decision.wrong_event.as_deref() {
            member.note(
                self.health
                    .raise(FlagKind::EventRefused, tick, Some(index), Some(name), || error.to_string()),
            );
        }
        // Another core has the agent in its cache, so it is only read if need be.
        if decision.has_incidents {
            agent.incidents().for_each(|incident| member.note(self.health.note(tick, index, incident)));
        }
        if let Some(mismatch) = decision.wrong_command {
            member.note(self.health.raise_mismatch(tick, index, Some(agent.last_to_command()), *mismatch));
        }
        if let Some(truth) = &decision.truth {
            self.watch_rules(
                index,
                truth,
                tick,
                Now { clock, has_own_time, is_last: self.has_finished(index) },
            );
        }
    }

    fn watch_rules(&mut self, index: usize, truth: &Arc<dyn Observation>, tick: u64, now: Now) {
        let (rules, agent, member) = (&self.setup.rules, &mut self.agents[index], &mut self.members[index]);
        self.applied.resize(rules.len(), 0);
        member.waiting.resize(rules.len(), Waiting::new());
        let (plan, is_traced) = (plan_of(&self.setup, member.role.as_deref()), agent.is_traced());
        let mut judge = agent.judge(truth);
        for (number, rule) in rules.iter().enumerate() {
            let wants_values = || is_traced || !self.health.has_broken(&rule.name);
            let state = (&mut member.waiting[number], &mut self.applied[number]);
            let Some(cause) = rule.watch(state, &mut judge, plan, now, wants_values) else { continue };
            let text = || format!("the rule `{}` is broken: {cause}", rule.name);
            member.note(self.health.raise(FlagKind::RuleBroken, tick, Some(index), Some(&rule.name), text));
            judge.trace_broken_rule(rule.name.clone(), cause.into());
        }
    }
}
