//! One agent's run state, and its tick.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use arbitree_core::{Call, Engine, Kind, Moment, NodeIndex, NodeState, Silence, Slot, Status, random};

use crate::compiled::Compiled;
use crate::context::Context;
use crate::error::guarded;
use crate::host::Host;
use crate::incident::{Incident, IncidentKind, Watch};
use crate::leaf::{Leaf, LeafResult};
use crate::lists::clear;
use crate::memories::Memories;
use crate::observation::Observation;
use crate::results::{FailedNode, ResultLog};
use crate::trace::{Entry, Recorder, Step};
use crate::value::{Text, Value};

/// The time of a tick. It is the world's, never the wall clock's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    pub tick: u64,
    pub seconds: f64,
}

impl Clock {
    /// The time of `tick` with a fixed step of `dt` seconds.
    pub fn at(tick: u64, dt: f64) -> Self {
        Self { tick, seconds: tick as f64 * dt }
    }

    pub fn micros(self) -> u64 {
        (self.seconds * 1e6 + 0.5) as u64
    }

    /// The time that an export works out from whole microseconds. `dt` is that of its graph.
    pub fn on_device(self, dt: f64) -> Self {
        let ticked = Self::at(self.tick, dt);
        if ticked.micros() == self.micros() {
            ticked
        } else {
            Self { seconds: self.micros() as f64 / 1e6, ..self }
        }
    }
}

/// Names a call that missed the wall-clock deadline, so that a repeat of its tick can follow suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeout {
    pub node: NodeIndex,
    pub call: Call,
    /// Tells the calls of one function in a tick apart.
    pub index: u32,
}

/// A key of the blackboard, with what it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct BoardEntry {
    /// Within a subtree, `use/key`.
    pub key: Text,
    pub value: Value,
}

impl BoardEntry {
    pub fn new(key: Text, value: Value) -> Self {
        Self { key, value }
    }
}

/// A graph's state for one agent. A clone is a snapshot.
#[derive(Clone)]
pub struct Agent {
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) states: Vec<NodeState>,
    pub(crate) ctx: Context,
    pub(crate) watch: Watch,
    /// Takes over at the start of the next tick.
    pub(crate) successor: Option<Arc<Compiled>>,
    applicability: Vec<Option<bool>>,
    /// What the root returned last.
    pub(crate) status: Status,
}

impl Agent {
    /// Agent number `agent` of the run with this `seed`.
    pub fn new(compiled: Arc<Compiled>, seed: u64, agent: usize) -> Self {
        let mut ctx = Context { agent, ..Context::of(compiled.clone()) };
        ctx.moment.seed = random::agent_seed(seed, agent);
        ctx.effects.board.reserve(compiled.slots.len());
        for slot in &compiled.slots {
            // The compiler's limits keep a program's slots far below the storage's.
            let _ = ctx.effects.board.declare(slot.first.clone().into());
        }
        ctx.board_bytes =
            (0..compiled.slots.len() as Slot).map(|slot| ctx.effects.board.get(slot).bytes()).sum();
        let states = vec![NodeState::default(); compiled.nodes.len()];
        Self {
            compiled,

            states,
            ctx,
            watch: Watch::default(),
            successor: None,
            applicability: Vec::new(),
            status: Status::Running,
        }
    }

    /// Decides on this tick's [`commands`](Self::commands), and returns the root's status. A root that has finished
    /// gives no more commands, unless its file says `"on_finish": "restart"`.
    pub fn tick(&mut self, world: Arc<dyn Observation>, clock: Clock) -> Status {
        let moment = self.begin(world, clock, false);
        if !self.has_stopped() {
            self.deliver_events();
            let mut host = Host::new(&self.compiled.leaves, &mut self.ctx);
            self.status =
                Engine::new(self.compiled.program(), &mut self.states, &mut host, &mut self.watch, moment)
                    .with_plans(&self.compiled.shortcuts.plans)
                    .tick();
            if self.ctx.mail.is_some() {
                self.settle_events();
            }
        }
        self.end()
    }

    /// Makes the same decision as [`tick`](Self::tick), and leaves a [`trace`](Self::trace).
    pub fn tick_traced(&mut self, world: Arc<dyn Observation>, clock: Clock) -> Status {
        let moment = self.begin(world, clock, true);
        for (node, state) in self.states.iter().enumerate() {
            if state.running | state.in_control {
                self.ctx.record(node as NodeIndex, Step::WasBusy);
            }
        }
        self.applicability.clear();
        self.applicability.resize(self.states.len(), None);
        if self.has_stopped() {
            return self.end();
        }
        self.deliver_events();
        let mut recorder = Recorder { watch: &mut self.watch, applicability: &mut self.applicability };
        let mut host = Host::new(&self.compiled.leaves, &mut self.ctx);
        self.status =
            Engine::new(self.compiled.program(), &mut self.states, &mut host, &mut recorder, moment)
                .with_plans(&self.compiled.shortcuts.plans)
                .tick();
        if self.ctx.mail.is_some() {
            self.settle_events();
        }
        self.trace_charts();
        if !self.compiled.shortcuts.lacks_clocks {
            self.trace_clocks();
        }
        self.end()
    }

    /// Halts all that runs, as before the agent goes. What `halt` and `lose_control` emit are its commands.
    pub fn stop(&mut self, world: Arc<dyn Observation>, clock: Clock) {
        let moment = self.begin(world, clock, false);
        let mut host = Host::new(&self.compiled.leaves, &mut self.ctx);
        Engine::new(self.compiled.program(), &mut self.states, &mut host, &mut self.watch, moment).stop(0);
        self.ctx.effects.board.commit();
        self.end();
    }

    /// Brings its state into the processor's cache, all at once. A tick would wait for one part after another.
    #[doc(hidden)]
    pub fn prefetch(&self) {
        const MOST: usize = 128;
        let board = (0..self.compiled.slots.len().min(MOST) as Slot).map(|slot| self.ctx.value(slot));
        let states =
            self.states.iter().take(MOST).step_by(2).fold(0, |sum, state| sum ^ state.count as usize);
        let maps = self.commands().iter().take(MOST).chain(board).filter_map(Value::as_map);
        let values = maps.filter_map(|map| map.keys().next()).fold(0, |sum, key| sum ^ key.len());
        core::hint::black_box(states ^ values);
    }

    /// Whether an edited graph is yet to take over.
    pub fn awaits_reload(&self) -> bool {
        self.successor.is_some()
    }

    /// Whether a leaf or a rule has ever asked for the time.
    pub fn has_read_time(&self) -> bool {
        self.ctx.has_read_time.get()
    }

    /// What the root returned last.
    pub fn status(&self) -> Status {
        self.status
    }

    fn has_stopped(&self) -> bool {
        self.status != Status::Running && self.compiled.stops
    }

    fn trace_clocks(&mut self) {
        for (node, (it, state)) in (0..).zip(self.compiled.nodes.iter().zip(&self.states)) {
            if let Some(seconds) = it.kind.retention().clock
                && let Some(start) = state.clock_start(it.kind)
            {
                self.ctx.trace_seconds_left(node, seconds, start);
            }
        }
    }

    fn trace_charts(&mut self) {
        for &machine in &self.compiled.charts.machines {
            let NodeState { latch, cursor: state, stamp, .. } = self.states[machine as usize];
            if latch && state != 0 {
                self.ctx.record(machine, Step::InState { state, seconds: self.ctx.seconds_since(stamp) });
            }
        }
        for &node in &self.compiled.charts.timed_conditions {
            if let (
                Kind::TimedCondition { for_seconds, release_seconds, .. },
                NodeState { latch, count: 1, stamp, .. },
            ) = (self.compiled.nodes[node as usize].kind, self.states[node as usize])
            {
                self.ctx.trace_seconds_left(node, if latch { release_seconds } else { for_seconds }, stamp);
            }
        }
    }

    fn begin(&mut self, world: Arc<dyn Observation>, clock: Clock, tracing: bool) -> Moment {
        self.forget_tick();
        let ctx = &mut self.ctx;
        ctx.world = Some(world);
        ctx.view = 0;
        ctx.time = clock.seconds;
        ctx.tracing = tracing;
        ctx.calls = 0;
        ctx.remarks = 0;
        ctx.answers_used.clear();
        (ctx.moment.tick, ctx.moment.micros) = (clock.tick, clock.micros());
        if let Some(successor) = self.successor.take() {
            self.switch_to(successor);
        }
        self.ctx.moment
    }

    fn end(&mut self) -> Status {
        if self.ctx.mail.is_some() {
            self.ctx.collect_raised();
        }
        if self.commands().is_empty() && (self.watch.has_winner || self.watch.undecided.is_some()) {
            self.note_silence();
        }
        // Holding on to the observation would make a copy-on-write world copy itself.
        self.ctx.world = None;
        self.ctx.call = None;
        self.ctx.timeouts = None;
        self.ctx.reason = "".into();
        self.status
    }

    #[inline(never)]
    fn note_silence(&mut self) {
        let program = self.compiled.program();
        let Some(option) = self.option_in_control() else {
            // A root that arbitrates has said so itself.
            let goes_on = !program.arbitrates(0) && !self.has_stopped();
            let unchecked =
                self.watch.undecided.filter(|&it| goes_on && program.silence_under(it) == Silence::Unsafe);
            return self.watch.incidents.extend(unchecked.map(|node| (node, IncidentKind::NoCommand)));
        };
        let winners = program.nodes.iter().zip(&self.states);
        let winners = winners.filter(|(node, state)| state.in_control && node.option.is_some());
        let silence = winners.map(|(node, _)| program.silence_under(node.parent)).max();
        if let Some(silence @ (Silence::Allowed | Silence::Unsafe)) = silence {
            let running = self.running_below(option).map(|node| self.compiled.key(node).clone());
            let is_allowed = silence == Silence::Allowed;
            self.watch.incidents.push((option, IncidentKind::Silent { running, is_allowed }));
        }
    }

    /// The last of a node's descendants that is running.
    pub fn running_below(&self, node: NodeIndex) -> Option<NodeIndex> {
        (node + 1..self.compiled.program().node(node).end).rfind(|&below| self.states[below as usize].running)
    }

    /// The first option that has control and is no arbitrator.
    pub fn option_in_control(&self) -> Option<NodeIndex> {
        let program = self.compiled.program();
        (0..program.node(0).end).find(|&node| {
            let stands_for_options = program.arbitrates(node) && program.node(node).kind != Kind::Behavior;
            self.states[node as usize].in_control
                && program.node(node).option.is_some()
                && !stands_for_options
        })
    }

    /// Switches to an edited graph at the start of the next tick. The blackboard and the state of
    /// nodes that still exist carry over; nodes that are gone lose control first.
    pub fn reload(&mut self, compiled: Arc<Compiled>) {
        self.successor = Some(compiled);
    }

    /// The graph that it runs, by which the nodes of a trace are numbered.
    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    /// What the last tick decided on, in order.
    pub fn commands(&self) -> &[Value] {
        self.ctx.effects.commands.as_slice()
    }

    /// Every step of the last tick, if it was traced. [`reports`](crate::reports) sums it up by node.
    pub fn trace(&self) -> &[Entry] {
        &self.ctx.trace
    }

    /// The value of a key, as [`board`](Self::board) names it.
    pub fn get(&self, key: &str) -> &Value {
        let (scope, key) = self.compiled.scope_of(key);
        self.ctx.slot(scope, key).map_or(&Value::Unit, |slot| self.ctx.value(slot))
    }

    /// A key of the root's blackboard that the graph declares, with its count of writes and its declaration.
    #[doc(hidden)]
    pub fn root_key(&self, key: &str) -> Option<(&Value, u32, &crate::SlotInfo)> {
        let slot = *self.compiled.scopes[0].keys.get(key)?;
        let stored = self.ctx.effects.board.get(slot);
        Some((&stored.value, stored.writes, &self.compiled.slots[slot as usize]))
    }

    /// Writes a key, as [`board`](Self::board) names it, between ticks.
    pub fn set(&mut self, key: &str, value: Value) -> LeafResult<()> {
        let (scope, key) = self.compiled.scope_of(key);
        self.ctx.write(scope, key, value.into())?;
        self.ctx.effects.board.commit();
        Ok(())
    }

    /// Every key that holds something, in all scopes.
    pub fn board(&self) -> Vec<BoardEntry> {
        let entries =
            self.ctx.named_slots().map(|(key, slot)| BoardEntry { key, value: self.ctx.value(slot).clone() });
        entries.filter(|entry| !entry.value.is_unit()).collect()
    }

    /// Drops the last tick's commands, trace and incidents, as for an agent that sits one out.
    pub fn forget_tick(&mut self) {
        self.ctx.effects.commands.clear();
        // Items that may own memory are overwritten with a variant that owns none.
        clear(&mut self.ctx.trace, |entry| {
            if !matches!(entry.step, Step::Event(_)) {
                entry.step = Step::WasBusy;
            }
        });
        clear(&mut self.watch.incidents, |(_, kind)| {
            if !matches!(kind, IncidentKind::FallbackTaken) {
                *kind = IncidentKind::FallbackTaken;
            }
        });
        self.watch.former = None;
        self.watch.timeouts.clear();
        self.watch.commander = 0;
        self.watch.has_winner = false;
        self.watch.undecided = None;
        self.ctx.tick_bytes = 0;
    }

    /// Takes on the state that the same graph has on a device. `seed` is the agent's own, as the device has it.
    pub fn resume(&mut self, seed: u64, states: Vec<NodeState>, memories: Vec<Value>) {
        self.ctx.moment.seed = seed;
        self.states = states;
        self.ctx.memories = Memories::of(memories);
    }

    /// Starts keeping what [`failed_nodes`](Self::failed_nodes) and [`last_in_control`](Self::last_in_control) need.
    pub fn keep_results(&mut self) {
        self.ctx.results = Some(Box::new(ResultLog::new(&self.compiled)));
    }

    /// The nodes that made the root fail, if it has.
    pub fn failed_nodes(&self) -> Vec<FailedNode> {
        self.ctx.results.as_ref().map(|results| results.failed_nodes(&self.compiled)).unwrap_or_default()
    }

    /// The node that gave the last tick's last command, or else the option that had control without one,
    /// with its notes.
    pub fn last_in_control(&self) -> Option<(NodeIndex, Option<String>)> {
        let node = if self.commands().is_empty() { self.option_in_control()? } else { self.watch.commander };
        Some((
            node,
            self.ctx.results.as_ref().and_then(|results| results.note(node, self.ctx.moment.tick as u32)),
        ))
    }

    /// The command of a leaf that is no part of the graph. It is asked as a question, at the root.
    pub fn ask(&self, leaf: &dyn Leaf, world: Arc<dyn Observation>, clock: Clock) -> LeafResult<Value> {
        let ctx = &self.ctx;
        guarded(|| {
            leaf.command(&mut Context {
                effects: ctx.effects.clone(),

                new_keys: ctx.new_keys.clone(),
                world: Some(world),
                agent: ctx.agent,
                moment: Moment { tick: clock.tick, ..ctx.moment },
                time: clock.seconds,
                call: Some(Call::Check),
                ..Context::of(ctx.compiled.clone())
            })
        })
    }

    /// Declares the next tick a repeat of one in which just these calls timed out.
    pub fn repeat_timeouts(&mut self, timeouts: Vec<Timeout>) {
        self.ctx.timeouts = Some(timeouts);
    }

    /// The key of the node that the last of the commands came from.
    pub fn last_to_command(&self) -> &Text {
        self.compiled.key(self.watch.commander)
    }

    pub fn incidents(&self) -> impl ExactSizeIterator<Item = Incident<'_>> {
        self.watch.incidents.iter().enumerate().map(|(place, (node, kind))| {
            let former = self.watch.former.as_ref().filter(|(_, count)| place < *count);
            Incident { node: former.map_or(&self.compiled, |(compiled, _)| compiled).key(*node), kind }
        })
    }

    pub fn timeouts(&self) -> &[Timeout] {
        &self.watch.timeouts
    }

    /// Roughly the memory that a clone takes.
    pub fn bytes(&self) -> usize {
        let board = self.ctx.named_slots().map(|(_, slot)| self.ctx.effects.board.get(slot).bytes());
        let values = self.ctx.memories.bytes() + board.sum::<usize>();
        let results = self.ctx.results.as_deref().map_or(0, ResultLog::bytes);
        size_of::<Self>() + self.states.len() * 2 * size_of::<NodeState>() + values + results
    }

    /// Each node's `this`.
    pub fn memories(&self) -> Vec<Value> {
        self.ctx.memories.by_node(self.states.len())
    }
}
