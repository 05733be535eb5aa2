//! The agents of a host, each with its own time. A live host and the replay of its recording both tick these.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use arbitree_agent::answers::Answers;
use arbitree_agent::{Agent, Map, Observation, Text, Value};
use arbitree_debugger::{Before, Frame};
use arbitree_run::{Fault, HostWorld, Member, Order, Run, Setup, Tracing, WorldResult};

use crate::clock::AgentClock;
use crate::payload::AgentTick;
use crate::saved::Snapshot;

/// What belongs to an agent's number.
#[derive(Clone, Default)]
pub(crate) struct Seat {
    clock: AgentClock,
    /// Of all agents that have had this number. The timeline and flags go by it.
    pub(crate) ticks: u64,
    /// What the agent saw last, and sees when it is halted.
    seen: Option<Arc<dyn Observation>>,
    is_reloaded: bool,
}

/// An agent just before a tick that is to be shown.
pub(crate) struct Watched {
    before: Before,
    snapshot: Snapshot,
}

pub(crate) struct Cast {
    pub(crate) run: Run,
    pub(crate) seats: Vec<Seat>,
    free: BTreeSet<usize>,
    /// The latest tick of any seat. The periods of faults go by it.
    pub(crate) round: u64,
    /// Times are rounded to whole microseconds, as an export gets them.
    pub(crate) counts_micros: bool,
    /// Those that are about to be decided, or just have been.
    orders: Vec<Order>,
}

impl Cast {
    pub(crate) fn new(setup: Arc<Setup>, seed: u64) -> WorldResult<Self> {
        Ok(Self {
            run: Run::new(setup, seed, &[])?,
            seats: Vec::new(),
            free: BTreeSet::new(),
            round: 0,
            counts_micros: false,
            orders: Vec::new(),
        })
    }

    pub(crate) fn has(&self, agent: usize) -> bool {
        self.run.members().get(agent).is_some_and(|member| member.is_present)
    }

    pub(crate) fn count(&self) -> usize {
        self.seats.len() - self.free.len()
    }

    pub(crate) fn lowest_free_number(&self) -> usize {
        self.free.first().copied().unwrap_or(self.seats.len())
    }

    pub(crate) fn agent(&self, agent: usize) -> &Agent {
        &self.run.agents()[agent]
    }

    pub(crate) fn world(&self) -> Option<&HostWorld> {
        (self.run.world() as &dyn Any).downcast_ref()
    }

    pub(crate) fn change_world(&mut self, change: impl FnOnce(&mut HostWorld)) {
        (self.run.world_mut() as &mut dyn Any).downcast_mut().map(change);
    }

    fn take_seat(&mut self, agent: usize, clock: AgentClock, seen: Option<Arc<dyn Observation>>) {
        self.free.extend(self.seats.len()..agent);
        self.free.remove(&agent);
        self.seats.resize(self.seats.len().max(agent + 1), Seat::default());
        self.seats[agent] =
            Seat { clock, ticks: self.seats[agent].ticks.max(clock.tick), seen, is_reloaded: false };
    }

    pub(crate) fn join(&mut self, agent: usize, role: Option<Text>, name: Option<Text>) -> WorldResult<()> {
        self.run.place_agent(agent, Member::new(role, name), None)?;
        self.take_seat(agent, AgentClock::default(), None);
        Ok(())
    }

    pub(crate) fn restore(&mut self, agent: usize, snapshot: &Snapshot) -> WorldResult<()> {
        let mut member = Member::new(snapshot.role.clone(), snapshot.name.clone());
        let waiting = |name: &Text| snapshot.waiting.get(name).cloned().unwrap_or_default();
        member.waiting = self.run.setup().rules().iter().map(|rule| waiting(&rule.name)).collect();
        self.run.place_agent(agent, member, Some(&snapshot.state))?;
        let seen = Some(snapshot.observation.clone()).filter(|seen| !seen.is_unit());
        self.take_seat(agent, snapshot.clock, seen.map(|seen| Arc::new(seen) as _));
        Ok(())
    }

    pub(crate) fn snapshot(&self, agent: usize) -> Snapshot {
        let (member, seat) = (&self.run.members()[agent], &self.seats[agent]);
        let waiting =
            self.run.setup().rules().iter().zip(&member.waiting).filter(|(_, since)| !since.is_empty());
        Snapshot {
            number: agent,
            role: member.role.clone(),
            name: member.name.clone(),
            clock: seat.clock,
            state: self.agent(agent).state(),
            waiting: waiting.map(|(rule, since)| (rule.name.clone(), since.clone())).collect(),
            observation: seat.seen.as_ref().and_then(|seen| seen.plain().cloned()).unwrap_or_default(),
            team: None,
        }
    }

    pub(crate) fn leave(&mut self, agent: usize) {
        self.run.dismiss(agent);
        self.seats[agent].seen = None;
        self.free.insert(agent);
    }

    pub(crate) fn reload(&mut self, setup: Arc<Setup>, faults: &[Fault]) {
        self.run.reload(setup, faults);
        self.seats.iter_mut().for_each(|seat| seat.is_reloaded = true);
    }

    pub(crate) fn last_seen(&self, agent: usize) -> Arc<dyn Observation> {
        self.seats[agent].seen.clone().unwrap_or_else(|| Arc::new(Value::from(Map::new())))
    }

    /// Ticks agents, whose numbers must rise, each after so many seconds.
    pub(crate) fn decide(
        &mut self,
        ticks: impl Iterator<Item = (usize, Arc<dyn Observation>, f64)>,
        tracing: Tracing,
    ) {
        self.orders.clear();
        for (agent, observation, dt) in ticks {
            let seat = &mut self.seats[agent];
            let (mut clock, tick) = (seat.clock.advance(dt), seat.ticks);
            if self.counts_micros {
                clock = clock.on_device(self.run.setup().document.dt());
            }
            seat.ticks += 1;
            seat.seen = Some(observation.clone());
            seat.is_reloaded = false;
            self.round = self.round.max(tick);
            self.orders.push(Order { agent, observation, clock, tick, stops: false });
        }
        self.run.decide_for(self.round, &self.orders, tracing);
    }

    /// Halts all that runs in the agent.
    pub(crate) fn stop(&mut self, agent: usize, observation: Arc<dyn Observation>) {
        let seat = &self.seats[agent];
        let (clock, tick) = (seat.clock.now(), seat.ticks.saturating_sub(1));
        self.orders = vec![Order { agent, observation, clock, tick, stops: true }];
        self.run.decide_for(self.round, &self.orders, Tracing::Off);
    }

    /// What the last [`Self::decide`] or [`Self::stop`] has carried out.
    pub(crate) fn orders(&self) -> &[Order] {
        &self.orders
    }

    /// The seconds between an agent's last two ticks.
    pub(crate) fn dt(&self, agent: usize) -> f64 {
        self.seats[agent].clock.step
    }

    pub(crate) fn watch(&self, agent: usize) -> Watched {
        Watched {
            before: Before::of(self.agent(agent), self.seats[agent].is_reloaded),
            snapshot: self.snapshot(agent),
        }
    }

    /// The traced tick that `order` has led to.
    pub(crate) fn tick_of(
        &self,
        Watched { mut before, snapshot }: Watched,
        order: &Order,
        answers: Answers,
    ) -> AgentTick {
        let agent = order.agent;
        before.follow(self.agent(agent));
        let seen = self.run.altered_observation(agent);
        let seen = seen.unwrap_or_else(|| self.run.as_seen(agent, order.observation.clone()));
        let frame = Frame {
            tick: order.tick,
            clock: order.clock,
            dt: self.dt(agent),
            observation: plain(&*seen, &answers),
            drawing: self.run.world().draw(),
            answers,
            ..Frame::new(&self.run, agent, &before, false)
        };
        AgentTick::of(frame, Snapshot { observation: Value::Unit, ..snapshot }, self.agent(agent).timeouts())
    }
}

/// Of an observation that is not plain data, the fields that scripts have read.
pub(crate) fn plain(observation: &dyn Observation, answers: &Answers) -> Value {
    observation.plain().cloned().unwrap_or_else(|| answers.fields.clone().into())
}
