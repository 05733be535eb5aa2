//! Two wide graphs with native leaves, against a plain loop over the same leaves and against bonsai-bt.
//!
//! bt-wide is a reactive sequence of 10 reactive fallbacks of 10 conditions, of which each last succeeds.
//! arb-wide is a priority of 10 cost arbitrators of 10 interruptible behaviors. Only the last ten apply,
//! and the verifier rejects the cheapest.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::Arc;

use arbitree::agent::{Agent, Clock, Context, Leaf, LeafResult, Observation, Value, leaf};
use arbitree::graph::{Json, Kind};
use arbitree::sim::Registry;
use arbitree::sim::link::{Host, HostOptions};
use bonsai_bt::{BT, Behavior, Event, UpdateArgs};
use serde_json::json;

use crate::measure::{compare_times, prepare, race};

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
}

#[inline(always)]
fn counted<T>(answer: T) -> T {
    CALLS.set(CALLS.get() + 1);
    answer
}

pub(crate) fn calls_of(tick: &mut dyn FnMut()) -> u64 {
    tick();
    CALLS.set(0);
    tick();
    CALLS.get()
}

#[inline(never)]
pub(crate) fn holds<const ANSWER: bool>() -> bool {
    counted(ANSWER)
}

/// A root over ten groups of ten leaves.
pub(crate) fn wide(
    root: Json,
    group: Json,
    leaf: impl Fn(usize, usize) -> Json,
    child: fn(String) -> Json,
) -> Json {
    let mut nodes = json!({ "root": root });
    nodes["root"]["children"] = (0..10).map(|outer| child(format!("g{outer}"))).collect();
    for outer in 0..10 {
        let id = format!("g{outer}");
        nodes[&id] = group.clone();
        nodes[&id]["children"] = (0..10).map(|inner| child(format!("{id}_{inner}"))).collect();
        (0..10).for_each(|inner| nodes[format!("{id}_{inner}")] = leaf(outer, inner));
    }
    json!({ "version": 2, "root": "root", "on_finish": "restart", "nodes": nodes })
}

pub(crate) fn bt_wide() -> Json {
    let leaf = |_, inner| json!({ "type": "condition", "native": if inner == 9 { "yes" } else { "no" } });
    wide(json!({ "type": "reactive_sequence" }), json!({ "type": "reactive_fallback" }), leaf, Json::from)
}

pub(crate) fn bt_floor() -> impl FnMut() {
    let groups: [[fn() -> bool; 10]; 10] = [std::array::from_fn(|inner| {
        if inner == 9 { holds::<true> as fn() -> bool } else { holds::<false> }
    }); 10];
    move || assert!(black_box(&groups).iter().all(|group| group.iter().any(|leaf| leaf())))
}

fn bonsai() -> impl FnMut() {
    let leaf =
        |inner| Behavior::Action(if inner == 9 { holds::<true> as fn() -> bool } else { holds::<false> });
    let group = |_| Behavior::Select((0..10).map(leaf).collect());
    let mut tree = BT::new(Behavior::Sequence((0..10).map(group).collect()), ());
    let event: Event = UpdateArgs { dt: 0.1 }.into();
    move || {
        let ended = tree.tick(&event, &mut |args, _| {
            (if (args.action)() { bonsai_bt::Success } else { bonsai_bt::Failure }, args.dt)
        });
        assert!(matches!(ended, Some((bonsai_bt::Success, _))));
        tree.reset_bt();
    }
}

/// A behavior of arb-wide, whose command is also its cost.
struct Offer(bool, i64);

trait Plain {
    fn applies(&self) -> bool;
    fn is_committed(&self) -> bool;
    fn offer(&self) -> i64;
    fn hand_over(&self);
}

impl Plain for Offer {
    fn applies(&self) -> bool {
        counted(self.0)
    }

    fn is_committed(&self) -> bool {
        counted(false)
    }

    fn offer(&self) -> i64 {
        counted(self.1)
    }

    fn hand_over(&self) {
        counted(());
    }
}

impl Leaf for Offer {
    fn applicable(&self, _: &mut Context) -> LeafResult<bool> {
        Ok(self.applies())
    }

    fn committed(&self, _: &mut Context) -> LeafResult<bool> {
        Ok(self.is_committed())
    }

    fn command(&self, _: &mut Context) -> LeafResult<Value> {
        Ok(self.offer().into())
    }

    fn gain_control(&self, _: &mut Context) -> LeafResult<()> {
        self.hand_over();
        Ok(())
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.gain_control(ctx)
    }
}

fn arb_wide() -> Json {
    let leaf = |outer, inner| json!({ "type": "behavior", "native": format!("offer{}", outer * 10 + inner) });
    let group = json!({ "type": "cost", "verifier": "verifier", "estimator": "estimator" });
    let mut graph = wide(json!({ "type": "priority" }), group, leaf, |id| json!(id));
    for helper in ["verifier", "estimator"] {
        graph["nodes"][helper] = json!({ "type": helper, "native": helper });
    }
    graph
}

fn offers() -> impl Iterator<Item = Offer> {
    (0..100).map(|number| Offer(number >= 90, number % 10))
}

/// The calls that the rules of arbitration ask for, and nothing else.
fn arb_floor() -> impl FnMut() {
    let offers = Vec::from_iter(offers().map(|offer| Box::new(offer) as Box<dyn Plain>));
    let passes: fn(i64) -> bool = |command| counted(command != 0);
    let cost: fn(i64) -> f64 = |command| counted(command as f64);
    move || {
        let (offers, passes, cost) = black_box((&offers, passes, cost));
        // The root asks whether its option is committed, and then that asks its own.
        assert!(!offers[91].is_committed() && offers[90].applies() && !offers[91].is_committed());
        let mut best = (f64::INFINITY, 0);
        for offer in offers.iter().filter(|offer| offer.applies()) {
            offer.hand_over();
            let command = offer.offer();
            if let Some(cost) = passes(command).then(|| cost(command)).filter(|&cost| cost < best.0) {
                best = (cost, command);
            }
            offer.hand_over();
        }
        assert_eq!(best.1, 1);
    }
}

fn registry() -> Registry {
    let verifier = leaf::verifier(|_, command| Ok(counted(command.as_int() != Some(0)).into()));
    let estimator = leaf::estimator(|_, command, _| Ok(counted(command.as_float().unwrap())));
    let registry = Registry::default()
        .native("yes", Kind::Condition, "", leaf::condition(|_| Ok(counted(true))))
        .native("no", Kind::Condition, "", leaf::condition(|_| Ok(counted(false))))
        .native("verifier", Kind::Verifier, "", verifier)
        .native("estimator", Kind::Estimator, "", estimator);
    offers().enumerate().fold(registry, |registry, (number, offer)| {
        registry.native(&format!("offer{number}"), Kind::Behavior, "", Arc::new(offer))
    })
}

fn ticker(graph: &Json, traced: bool) -> impl FnMut() + use<> {
    let mut agent = Agent::new(prepare(&registry(), graph, &[]).plans[0].compiled.clone(), 0, 0);
    let (world, mut tick): (Arc<dyn Observation>, _) = (Arc::new(Value::Unit), 0);
    move || {
        tick += 1;
        let clock = Clock::at(tick, 0.1);
        black_box(if traced {
            agent.tick_traced(world.clone(), clock)
        } else {
            agent.tick(world.clone(), clock)
        });
    }
}

fn contest(name: &str, graph: &Json, floor: &mut dyn FnMut()) {
    let (mut plain, mut traced) = (ticker(graph, false), ticker(graph, true));
    let calls = calls_of(floor);
    assert_eq!((calls_of(&mut plain), calls_of(&mut traced)), (calls, calls));
    let allocations = allocation_counter::measure(&mut plain).count_total;
    println!("  {name}: {calls} leaf calls and {allocations} allocations a tick");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("graph.json"), graph.to_string()).unwrap();
    let mut host = Host::open(folder.path().join("graph.json"), registry(), HostOptions::default()).unwrap();
    let mut hosted = || drop(black_box(host.tick::<i64>(&()).unwrap()));
    assert_eq!(calls_of(&mut hosted), calls);
    let [floor, plain, traced, hosted] = race([floor, &mut plain, &mut traced, &mut hosted]);
    compare_times(&format!("{name} in a host, against its floor"), hosted, floor);
    compare_times(&format!("{name}, against its floor"), plain, floor);
    compare_times(&format!("{name} traced, against untraced"), traced, plain);
}

pub(crate) fn run() {
    contest("bt-wide", &bt_wide(), &mut bt_floor());
    let (mut ours, mut peer) = (ticker(&bt_wide(), false), bonsai());
    assert_eq!(calls_of(&mut peer), calls_of(&mut ours));
    let [ours, peer] = race([&mut ours, &mut peer]);
    compare_times("bt-wide on bonsai-bt, against Arbitree", peer, ours);
    contest("arb-wide", &arb_wide(), &mut arb_floor());
}
