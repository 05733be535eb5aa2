//! Rhai leaves: a trivial one against Rhai's own call, and whole games of Pac-Man.

use std::hint::black_box;
use std::sync::Arc;

use arbitree::agent::{Agent, Clock, Status, Value};
use arbitree::sim::Run;
use serde_json::json;

use crate::measure::{compare_times, endless_pacman, prepare, race};

const SCRIPT: &str = "fn check(ctx) { true }";
const LEAVES: usize = 100;

pub(crate) fn run() {
    let ids = Vec::from_iter((0..LEAVES).map(|leaf| format!("leaf{leaf}")));
    let mut graph = json!({ "version": 2, "root": "all", "on_finish": "restart", "nodes": { "all": { "type": "sequence", "children": ids } } });
    ids.iter().for_each(|id| graph["nodes"][id] = json!({ "type": "condition", "script": "leaf.rhai" }));
    let registry = arbitree::registry();
    let setup = prepare(&registry.clone().interpreting(), &graph, &[("leaf.rhai", SCRIPT)]);
    let (mut agent, world) = (Agent::new(setup.plans[0].compiled.clone(), 0, 0), Arc::new(Value::Unit));

    let engine = rhai::Engine::new();
    let (ast, mut scope) = (engine.compile(SCRIPT).unwrap(), rhai::Scope::new());
    let [own, ours] = race([
        &mut || {
            (0..LEAVES)
                .for_each(|_| assert!(engine.call_fn::<bool>(&mut scope, &ast, "check", (0_i64,)).unwrap()))
        },
        &mut || assert_eq!(agent.tick(world.clone(), Clock::at(0, 0.1)), Status::Success),
    ]);
    compare_times("a trivial leaf with limits, against call_fn", ours / LEAVES as f64, own / LEAVES as f64);

    let (graph, files) = endless_pacman();
    let start = Run::new(prepare(&registry, &graph, files), 0, &[]).unwrap();
    let [game] = race([&mut || drop(black_box(start.clone().finish(1_000)))]);
    compare_times("a tick of Pac-Man, against one call_fn", game / 1_000.0, own / LEAVES as f64);
}
