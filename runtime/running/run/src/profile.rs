//! Where the time of a tick goes, by leaf.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arbitree_agent::{Context, Leaf, LeafResult, Next, NodeIndex, Ruling, Status, Text, Value};
use serde::Serialize;

use crate::fast_path::Pace;
use crate::run::{Cores, Run, Tracing};
use crate::scripted::ScriptWorld;
use crate::setup::Setup;

/// Each time is in seconds for one tick of all agents, without the cost of reading the clock.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    pub ticks: u64,
    pub seconds: f64,
    /// The world's step. One in Rhai works out its observations there too.
    pub world: f64,
    /// Why the interpreter has made calls of a world in Rhai.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world_slow_path: Option<String>,
    /// Observing, the nodes that are no leaves, and the rules.
    pub graph: f64,
    /// Why the interpreter has been asked about rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_slow_path: Option<String>,
    /// Those that were called, the slowest first.
    pub leaves: Vec<LeafTime>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LeafTime {
    pub node: Text,
    pub seconds: f64,
    /// In all ticks.
    pub calls: u64,
    /// Why the interpreter has made some or all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slow_path: Option<String>,
}

impl Profile {
    /// The parts that are no leaves, by name, each with why it is slow.
    pub fn other_parts(&self) -> [(&'static str, f64, Option<&str>); 2] {
        [
            ("the world", self.world, self.world_slow_path.as_deref()),
            ("the graph itself, with its rules", self.graph, self.rules_slow_path.as_deref()),
        ]
    }

    /// From 0 to 1.
    pub fn share(&self, seconds: f64) -> f64 {
        if self.seconds > 0.0 { seconds / self.seconds } else { 0.0 }
    }

    pub fn calls_per_tick(&self, leaf: &LeafTime) -> f64 {
        leaf.calls as f64 / self.ticks.max(1) as f64
    }
}

/// Such as `1.2 µs`.
pub fn shown(seconds: f64) -> String {
    let time = Duration::from_secs_f64(seconds);
    if time.as_nanos() < 1_000 {
        format!("{} ns", time.as_nanos())
    } else {
        format!("{time:.1?}").replace('µ', " µ").replace("ms", " ms")
    }
}

pub(crate) struct Timed {
    leaf: Arc<dyn Leaf>,
    plan: usize,
    node: NodeIndex,
    calls: AtomicU64,
    nanos: AtomicU64,
}

impl Timed {
    fn new(leaf: Arc<dyn Leaf>, plan: usize, node: NodeIndex) -> Self {
        Self { leaf, plan, node, calls: 0.into(), nanos: 0.into() }
    }

    #[inline(always)]
    fn time<T>(&self, call: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let answer = call();
        self.nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        self.calls.fetch_add(1, Relaxed);
        answer
    }

    /// The seconds that timing adds to a call: within what it measures, and in all.
    fn overhead(&self) -> (f64, f64) {
        const CALLS: u32 = 1_000;
        let round = |_| {
            let (idle, started) = (Self::new(self.leaf.clone(), 0, 0), Instant::now());
            (0..CALLS).for_each(|_| idle.time(|| ()));
            (started.elapsed(), Duration::from_nanos(idle.nanos.into_inner()))
        };
        let (all, within) = (0..5).map(round).min().unwrap_or_default();
        (within.as_secs_f64() / f64::from(CALLS), all.as_secs_f64() / f64::from(CALLS))
    }
}

macro_rules! timed {
    ($($function:ident($($argument:ident: $holds:ty),*) -> $answer:ty;)*) => {$(
        fn $function(&self, ctx: &mut Context, $($argument: $holds),*) -> LeafResult<$answer> {
            self.time(|| self.leaf.$function(ctx, $($argument),*))
        }
    )*};
}

impl Leaf for Timed {
    timed! {
        applicable() -> bool;
        committed() -> bool;
        gain_control() -> ();
        lose_control() -> ();
        command() -> Value;
        verify(command: &Value) -> Ruling;
        cost(command: &Value, active: bool) -> f64;
        check() -> bool;
        tick() -> Status;
        halt() -> ();
        next(last: Option<(usize, Status)>) -> Next;
    }
}

impl Setup {
    pub(crate) fn time_leaves(&mut self) {
        for (index, plan) in self.plans.iter_mut().enumerate() {
            for (node, leaf) in (0..).zip(&mut Arc::make_mut(&mut plan.compiled).leaves) {
                let timed = Arc::new(Timed::new(leaf.clone(), index, node));
                self.timers.push(timed.clone());
                *leaf = timed;
            }
        }
    }
}

/// Takes the steps of a run whose setup is from [`Registry::timing_leaves`](crate::Registry::timing_leaves).
#[derive(Default)]
pub struct Profiler {
    is_on: bool,
    ticks: u64,
    deciding: Duration,
    applying: Duration,
}

impl Profiler {
    /// The run then keeps to one core, so that the times add up.
    pub fn start(run: &mut Run) -> Self {
        run.use_cores(Cores::One);
        run.setup().prepare_fast_path(run.true_observation(0).ok().as_deref());
        Self { is_on: true, ..Self::default() }
    }

    /// One that only takes the steps.
    pub fn off() -> Self {
        Self::default()
    }

    pub fn decide(&mut self, run: &mut Run, tracing: Tracing) {
        let started = self.is_on.then(Instant::now);
        run.decide(tracing);
        self.deciding += started.map(|it| it.elapsed()).unwrap_or_default();
        self.ticks += 1;
    }

    pub fn apply(&mut self, run: &mut Run) {
        let started = self.is_on.then(Instant::now);
        run.apply();
        self.applying += started.map(|it| it.elapsed()).unwrap_or_default();
    }

    pub fn finish(self, setup: &Setup) -> Profile {
        let (within, all) = setup.timers.first().map_or((0.0, 0.0), |timer| timer.overhead());
        let (ticks, mut by_key) = (self.ticks.max(1) as f64, BTreeMap::<&Text, LeafTime>::new());
        for timer in &setup.timers {
            let (key, calls) = (setup.plans[timer.plan].compiled.key(timer.node), timer.calls.load(Relaxed));
            if calls > 0 {
                let leaf = by_key
                    .entry(key)
                    .or_insert_with(|| LeafTime { node: key.clone(), ..LeafTime::default() });
                leaf.calls += calls;
                leaf.seconds +=
                    (timer.nanos.load(Relaxed) as f64 / 1e9 - within * calls as f64).max(0.0) / ticks;
                leaf.slow_path =
                    leaf.slow_path.take().or(setup.pace_at(timer.plan, timer.node).and_then(Pace::why_slow));
            }
        }
        let mut leaves = Vec::from_iter(by_key.into_values());
        leaves.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
        let in_leaves: f64 = leaves.iter().map(|leaf| leaf.seconds).sum();
        let in_clock = all * leaves.iter().map(|leaf| leaf.calls as f64).sum::<f64>();
        let graph = ((self.deciding.as_secs_f64() - in_clock) / ticks - in_leaves).max(0.0);
        let world = self.applying.as_secs_f64() / ticks;
        let world_slow_path = (&*setup.world as &dyn Any).downcast_ref().and_then(ScriptWorld::why_slow);
        Profile {
            ticks: self.ticks,
            seconds: in_leaves + graph + world,
            world,
            world_slow_path,
            graph,
            rules_slow_path: setup.why_rules_are_slow(),
            leaves,
        }
    }
}
