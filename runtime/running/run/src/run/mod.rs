//! A graph and its world, tick by tick.

mod cast;
mod deciding;
mod summary;

use std::any::Any;
use std::sync::Arc;

use arbitree_agent::{Agent, Clock, LeafError, Observation, Status, Text, Value, guarded};
use arbitree_graph::OnFinish;

use crate::dice::Dice;
use crate::drawing::Point;
use crate::failure;
use crate::fault::{Fault, active_at, inject};
use crate::health::{FlagKind, Health};
use crate::host_world::HostWorld;
use crate::interface::RunInterface;
use crate::process::{Answers, ProcessWorld};
use crate::renaming::with_streams_of;
use crate::rules::CompiledRule;
use crate::scripted::ScriptWorld;
use crate::sensors::Sensors;
use crate::setup::Setup;
use crate::teams::Teams;
use crate::world::{Metrics, Pointer, Refusal, Turn, World, WorldOutcome, WorldResult};

pub use cast::{MOST_AGENTS, Member, plan_of};
pub(crate) use cast::{members_of, plans_of_agents};
pub use deciding::{Cores, Order};
pub use summary::{Ending, Summary, summary_of_failed_start};

/// How long a run may last unless told otherwise.
pub const DEFAULT_TICKS: u64 = 10_000;

const TICKS_PER_PROGRESS_CHECK: u64 = 100;
const TICKS_WITHOUT_PROGRESS: u64 = 500;

/// Which agents leave a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracing {
    Off,
    Agent(usize),
    All,
}

/// A clone is a snapshot: it goes on exactly as the original does.
#[derive(Clone)]
pub struct Run {
    setup: Arc<Setup>,
    faults: Arc<[Fault]>,
    world: Box<dyn World>,
    /// The interface that a simulator has given for a graph without one.
    supplied: Option<Arc<RunInterface>>,
    /// By number. One that is gone keeps its place until another takes it.
    agents: Vec<Agent>,
    members: Vec<Member>,
    seed: u64,
    /// What each agent's root returned last.
    statuses: Vec<Status>,
    tick: u64,
    decided: bool,
    ending: Option<Ending>,
    health: Health,
    refusals: Vec<Refusal>,
    /// The world's state when it was last looked at, and since when.
    progress: (Value, u64),
    dice: Dice,
    /// By agent, if an observation has a fault.
    sensors: Vec<Sensors>,
    /// By rule.
    applied: Vec<u64>,
    cores: Cores,
    /// A host has its own, whose deliveries are inputs of its recording.
    teams: Teams,
}

impl Run {
    /// An error is one of the world's reset.
    pub fn new(setup: Arc<Setup>, seed: u64, faults: &[Fault]) -> WorldResult<Self> {
        Self::start(setup.clone(), setup.world.clone(), seed, faults, None)
    }

    /// With `answers`, a simulator in another process is only asked what those do not hold yet.
    pub(crate) fn start(
        setup: Arc<Setup>,
        mut world: Box<dyn World>,
        seed: u64,
        faults: &[Fault],
        answers: Option<&Answers>,
    ) -> WorldResult<Self> {
        if let Some((world, answers)) =
            (&mut *world as &mut dyn Any).downcast_mut::<ProcessWorld>().zip(answers)
        {
            world.share(answers);
        }
        let count = guarded(|| world.reset(seed).map(|()| world.agents()))?;
        if !(1..=MOST_AGENTS).contains(&count) && !(&*world as &dyn Any).is::<HostWorld>() {
            return Err(format!("the world has {count} agents, but needs from 1 to {MOST_AGENTS}").into());
        }
        let members = guarded(|| Ok(members_of(&*world, count)))?;
        let plans = plans_of_agents(&setup, &members)?;
        let programs =
            Vec::from_iter(setup.plans.iter().map(|plan| inject(&plan.compiled, &active_at(faults, 0))));
        let start = |(index, plan): (usize, usize)| {
            let mut agent = Agent::new(programs[plan].clone(), seed, index);
            agent.keep_results();
            agent
        };
        let mut run = Self {
            agents: plans.into_iter().enumerate().map(start).collect(),
            statuses: vec![Status::Running; count],
            progress: (Value::Unit, 0),
            faults: faults.into(),
            supplied: None,
            dice: Dice::new(seed),
            sensors: Vec::new(),
            members,
            seed,
            applied: Vec::new(),
            cores: Cores::AllWithoutNatives,
            teams: Teams::default(),
            setup,
            world,
            tick: 0,
            decided: false,
            ending: None,
            health: Health::default(),
            refusals: Vec::new(),
        };
        if let Some(json) =
            run.process().and_then(ProcessWorld::interface).filter(|_| run.setup.document.interface.is_none())
        {
            match RunInterface::supplied(json) {
                Ok(interface) => run.supplied = Some(interface.into()),
                Err(error) => {
                    run.freeze(
                        FlagKind::WorldError,
                        None,
                        &format!("the simulator's interface is wrong {error}").into(),
                    );
                    return Ok(run);
                }
            }
        }
        match inspect(&*run.world) {
            Ok(outcome) => run.ending = outcome,
            Err((flag, error)) => run.freeze(flag, None, &error),
        }
        Ok(run)
    }

    /// One whole tick, unless the run has ended.
    pub fn step(&mut self, tracing: Tracing) {
        self.decide(tracing);
        self.apply();
    }

    /// Runs without a trace until the run ends or has had `ticks` ticks.
    pub fn finish(&mut self, ticks: u64) -> Summary {
        while self.ending.is_none() && self.tick < ticks {
            self.step(Tracing::Off);
        }
        self.summary()
    }

    /// The second half: the world carries out the commands.
    pub fn apply(&mut self) {
        if self.ending.is_some() || !self.decided {
            return;
        }
        // The step is taken on a copy, so that the last good state is still there if it goes wrong.
        let mut world = self.world.clone();
        self.refusals.clear();
        let mut turn = Turn {
            agents: &self.agents,
            dt: self.setup.document.dt(),
            refusals: &mut self.refusals,
            members: &self.members,
            added: Vec::new(),
            removed: Vec::new(),
        };
        let stepped = guarded(|| world.step(&mut turn));
        let Turn { added, removed, .. } = turn;
        let stepped = stepped.and_then(|()| self.check_changes(&added, &removed));
        let outcome =
            match stepped.map_err(|error| (FlagKind::WorldError, error)).and_then(|()| inspect(&*world)) {
                Ok(outcome) => outcome,
                Err((flag, error)) => return self.freeze(flag, None, &error),
            };
        for Refusal { agent, reason } in &self.refusals {
            let node = self.agents.get(*agent).map(Agent::last_to_command);
            let severity =
                self.health.raise(FlagKind::CommandRefused, self.tick, Some(*agent), node, || reason.clone());
            self.members.get_mut(*agent).into_iter().for_each(|member| member.note(severity));
        }
        if let Err(error) = self.change_cast(added, &removed) {
            return self.freeze(FlagKind::WorldError, None, &error);
        }
        self.world = world;
        self.ending = outcome.or_else(|| self.outcome_of_trees());
        // A run that ends here says so by its outcome.
        if self.ending.is_none() {
            (0..self.agents.len()).for_each(|agent| self.note_failed_root(agent, self.tick));
        }
        self.decided = false;
        self.sensors.iter_mut().for_each(|sensors| sensors.altered = None);
        self.move_to(self.tick + 1);
        self.watch_progress();
    }

    /// Whether an agent decides no more, as its tree has ended or it is gone.
    pub fn has_finished(&self, agent: usize) -> bool {
        let has_ended =
            self.statuses[agent] != Status::Running && self.setup.document.on_finish == OnFinish::Stop;
        has_ended || !self.members[agent].is_present
    }

    /// The world goes on without this agent's commands.
    fn note_failed_root(&mut self, agent: usize, tick: u64) {
        if self.statuses[agent] == Status::Failure && self.setup.document.on_finish == OnFinish::Stop {
            let root = self.agents[agent].compiled().key(0);
            let cause = || format!("the root `{root}` has failed, so the agent gives no more commands");
            self.members[agent].note(self.health.raise(
                FlagKind::RootFailed,
                tick,
                Some(agent),
                Some(root),
                cause,
            ));
        }
    }

    /// A world without agents may still add some.
    fn outcome_of_trees(&self) -> Option<Ending> {
        let all_finished = (0..self.agents.len()).all(|agent| self.has_finished(agent));
        (all_finished && self.members.iter().any(|member| member.is_present))
            .then(|| if self.statuses.contains(&Status::Failure) { Ending::Failure } else { Ending::Success })
    }

    /// Switches the agents' programs if a fault of a node begins or ends in between.
    fn move_to(&mut self, tick: u64) {
        let before = std::mem::replace(&mut self.tick, tick);
        let changes = |fault: &Fault| fault.is_active(tick) != fault.is_active(before);
        if self.faults.iter().any(|fault| fault.field().is_none() && changes(fault)) {
            self.switch_programs(&self.setup.clone(), &self.faults.clone());
        }
    }

    fn watch_progress(&mut self) {
        if !self.tick.is_multiple_of(TICKS_PER_PROGRESS_CHECK) {
            return;
        }
        let progress = guarded(|| Ok(self.world.state())).unwrap_or_default();
        let since = self.progress.1;
        if progress != self.progress.0 || progress.as_map().is_some_and(|map| map.is_empty()) {
            self.progress = (progress, self.tick);
        } else if self.tick - since >= TICKS_WITHOUT_PROGRESS {
            self.health.raise(FlagKind::NoProgress, self.tick - 1, None, None, || {
                format!("the world has made no progress since tick {since}")
            });
            self.progress.1 = self.tick;
        }
    }

    fn freeze(&mut self, flag: FlagKind, agent: Option<usize>, error: &LeafError) {
        self.health.raise(flag, self.tick, agent, None, || error.to_string());
        self.ending = Some(Ending::Invalid);
    }

    /// Goes on with an edited graph and these faults from the next decision.
    pub fn reload(&mut self, setup: Arc<Setup>, faults: &[Fault]) {
        if !self.switch_programs(&setup, faults) {
            return;
        }
        self.forget_tick();
        if setup.document.rules != self.setup.document.rules {
            self.members.iter_mut().for_each(|member| member.waiting.clear());
            self.applied.clear();
        }
        if *faults != *self.faults {
            self.sensors.clear();
        }
        if let Some((world, edited)) = (&mut *self.world as &mut dyn Any)
            .downcast_mut::<ScriptWorld>()
            .zip((&*setup.world as &dyn Any).downcast_ref())
        {
            world.take_rules_of(edited);
        }
        (self.setup, self.faults) = (setup, faults.into());
    }

    /// Returns false if the run has frozen.
    fn switch_programs(&mut self, setup: &Setup, faults: &[Fault]) -> bool {
        let plans = match plans_of_agents(setup, &self.members) {
            Ok(plans) => plans,
            Err(error) => return (self.freeze(FlagKind::WorldError, None, &error), false).1,
        };
        // Agents of one role share their program.
        let (mut programs, faults) = (vec![None; setup.plans.len()], active_at(faults, self.tick));
        for (agent, plan) in self.agents.iter_mut().zip(plans) {
            let program = || with_streams_of(agent.compiled(), inject(&setup.plans[plan].compiled, &faults));
            let program = programs[plan].get_or_insert_with(program).clone();
            agent.reload(program);
        }
        true
    }

    pub fn setup(&self) -> &Arc<Setup> {
        &self.setup
    }

    pub fn faults(&self) -> &Arc<[Fault]> {
        &self.faults
    }

    pub fn world(&self) -> &dyn World {
        &*self.world
    }

    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    pub fn agent_mut(&mut self, agent: usize) -> Option<&mut Agent> {
        self.agents.get_mut(agent)
    }

    /// What each agent's root returned last.
    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    /// How many ticks have been applied, and so the number of the next.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The time of the next tick in a world. Each agent of a host has its own.
    pub fn clock(&self) -> Clock {
        let fixed = Clock::at(self.tick, self.setup.document.dt());
        Clock { seconds: self.world.time().unwrap_or(fixed.seconds), ..fixed }
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    /// Each rule's name, and in how many ticks of all agents its `when` has held.
    pub fn rules_applied(&self) -> impl Iterator<Item = (Text, u64)> {
        let counts = self.applied.iter().copied().chain(std::iter::repeat(0));
        self.setup.rules.iter().map(|rule| rule.name.clone()).zip(counts)
    }

    /// Each rule that still waits for its `then`, with the agent and the tick since which it does.
    pub fn open_rules(&self) -> impl Iterator<Item = (&CompiledRule, usize, u64)> {
        let present = self.members.iter().enumerate().filter(|(_, member)| member.is_present);
        present.flat_map(|(agent, member)| {
            let rules = self.setup.rules.iter().zip(&member.waiting);
            rules.filter_map(move |(rule, waiting)| Some((rule, agent, waiting.front()?.tick)))
        })
    }

    /// What the world refused in its last step.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    pub fn metrics(&self) -> Metrics {
        guarded(|| Ok(self.world.metrics())).unwrap_or_default()
    }

    /// A run that has not ended counts as having reached its tick limit.
    pub fn summary(&self) -> Summary {
        let metrics = self.metrics();
        Summary {
            ticks: self.tick,
            outcome: self.ending.unwrap_or(Ending::TickLimit),
            metrics,
            health: self.health.clone(),
            causes: match self.ending {
                Some(Ending::Failure) => failure::causes(&self.agents, &self.statuses),
                _ => Vec::new(),
            },
        }
    }

    /// A copy to go on from, without what only the last tick needed, and roughly its size.
    pub fn snapshot(&self) -> (Self, usize) {
        let mut snapshot = self.clone();
        if self.ending.is_none() {
            snapshot.forget_tick();
            // Cloning again frees the room that the lists had.
            snapshot = snapshot.clone();
        }
        let agents: usize = self.agents.iter().map(Agent::bytes).sum();
        (
            snapshot,
            size_of::<Self>() + self.world.snapshot_bytes() + agents + size_of_val(self.health.flags()),
        )
    }

    pub fn process(&self) -> Option<&ProcessWorld> {
        (&*self.world as &dyn Any).downcast_ref()
    }

    /// Passes the user's mouse to the world, before a decision.
    pub fn point(&mut self, pointer: Pointer) {
        if self.ending.is_some() || !self.world.takes_pointer() {
            return;
        }
        let mut world = self.world.clone();
        match guarded(|| world.point(pointer))
            .map_err(|error| (FlagKind::WorldError, error))
            .and_then(|()| inspect(&*world))
        {
            Ok(ending) => (self.world, self.ending) = (world, ending),
            Err((flag, error)) => self.freeze(flag, None, &error),
        }
    }

    pub fn world_mut(&mut self) -> &mut dyn World {
        &mut *self.world
    }

    /// What an agent has got to see in the tick that has been decided, with its faults.
    pub fn observed(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        self.altered_observation(agent).map_or_else(|| self.true_observation(agent), Ok)
    }

    /// `None` unless faults have changed what the agent has got to see.
    pub fn altered_observation(&self, agent: usize) -> Option<Arc<dyn Observation>> {
        self.sensors.get(agent)?.altered.clone()
    }

    /// An agent's observation as plain data.
    pub fn observation(&self, agent: usize) -> Value {
        self.observed(agent).map(|seen| self.setup.interface.plain(&*seen)).unwrap_or_default()
    }

    /// Whether the fault at this place has changed what an agent has seen.
    pub fn has_altered(&self, fault: usize) -> bool {
        self.sensors.iter().any(|sensors| sensors.have_counted.get(fault) == Some(&true))
    }

    pub fn positions(&self) -> Vec<Option<Point>> {
        guarded(|| Ok(self.world.positions())).unwrap_or_default()
    }

    /// Drops the last tick's commands and traces.
    pub fn forget_tick(&mut self) {
        self.agents.iter_mut().for_each(Agent::forget_tick);
    }
}

/// The world's outcome, or what makes its state invalid.
fn inspect(world: &dyn World) -> Result<Option<Ending>, (FlagKind, LeafError)> {
    let (state, outcome) =
        guarded(|| Ok((world.state(), world.outcome()))).map_err(|error| (FlagKind::WorldError, error))?;
    if !state.is_finite() {
        let (name, value) = state
            .as_map()
            .into_iter()
            .flatten()
            .find(|(_, value)| !value.is_finite())
            .map_or(("this", &state), |(name, value)| (name, value));
        return Err((
            FlagKind::NonFiniteState,
            format!("in the world, `{name}` is {}", value.brief(80)).into(),
        ));
    }
    guarded(|| world.check()).map_err(|error| (FlagKind::InvariantBroken, error))?;
    Ok(outcome
        .map(|outcome| if outcome == WorldOutcome::Success { Ending::Success } else { Ending::Failure }))
}
