//! Many agents decide on all cores just as on one.

use std::sync::{Arc, Mutex};

use arbitree_agent::{Observation, Value, leaf};
use arbitree_graph::{Json, Kind};
use arbitree_run::{Registry, Run, Tracing, Turn, World, WorldResult, WorldType};
use arbitree_testkit::support::{graph, project, usual_registry};
use serde_json::json;

/// The agent that cannot observe in the last tick.
const BLIND: usize = 417;

#[derive(Clone)]
struct Walkers {
    places: Vec<i64>,
    tick: u64,
}

impl World for Walkers {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn agents(&self) -> usize {
        self.places.len()
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        if self.tick == 12 && agent >= BLIND {
            return Err("too dark".into());
        }
        Ok(Arc::new(Value::map([("at", self.places[agent].into())])))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        for (agent, place) in self.places.iter_mut().enumerate() {
            *place += turn.commands(agent).iter().filter_map(Value::as_int).sum::<i64>();
        }
        self.tick += 1;
        Ok(())
    }
}

fn start(registry: Registry, mut graph: Json, faults: &[&str]) -> Run {
    let walkers = WorldType::new("walkers", |_| Ok(Walkers { places: vec![0; 600], tick: 0 }));
    graph["world"] = json!({ "type": "walkers" });
    let setup = registry.world(walkers).prepare(&project(&graph, &[])).setup.unwrap();
    Run::new(setup, 7, &Vec::from_iter(faults.iter().map(|fault| fault.parse().unwrap()))).unwrap()
}

#[test]
fn commands_traces_and_health_are_the_same() {
    let mut graph = graph(json!({
        "walk": { "type": "priority", "verifier": "near", "children": ["on", "back"] },
        "on": { "type": "behavior", "expr": "ctx.set(\"last\", ctx.random()); 12 / (ctx.random() * 9.0).to_int()" },
        "back": { "type": "behavior", "expr": "-3" },
        "near": { "type": "verifier", "expr": "ctx.world.at + command < 9" },
    }));
    graph["interface"] = json!({ "observation": { "at": "int in -4..9" }, "command": "int in -3..5" });
    graph["rules"] =
        json!({ "returns": { "when": "ctx.world.at > 6", "then": "ctx.world.at < 3", "within": 2 } });
    let mut all = start(usual_registry(), graph, &["world.at=stale:2@4..8"]);
    let mut one = all.clone();
    one.use_cores(arbitree_run::Cores::One);
    while one.ending().is_none() {
        one.step(Tracing::All);
        all.step(Tracing::All);
        assert_eq!(one.summary(), all.summary());
        for (one, all) in one.agents().iter().zip(all.agents()) {
            assert_eq!(
                (one.commands(), one.trace(), one.board()),
                (all.commands(), all.trace(), all.board())
            );
        }
    }
    assert_eq!((all.tick(), all.health().worst().unwrap().agent), (12, Some(BLIND)));
    for flag in ["SCRIPT_ERROR", "FALLBACK_USED", "RULE_BROKEN", "INTERFACE_MISMATCH"] {
        assert!(all.health().flags().iter().any(|raised| raised.flag.name() == flag), "{flag}");
    }
}

#[test]
fn native_leaves_are_called_in_order_on_the_callers_thread() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let noted = calls.clone();
    let step = leaf::behavior(move |ctx| {
        noted.lock().unwrap().push((ctx.agent(), std::thread::current().id()));
        Ok(1.into())
    });
    let graph = graph(json!({ "step": { "type": "behavior", "native": "step" } }));
    start(usual_registry().native("step", Kind::Behavior, "", step), graph, &[]).step(Tracing::Off);
    assert_eq!(
        *calls.lock().unwrap(),
        Vec::from_iter((0..600).map(|agent| (agent, std::thread::current().id())))
    );
}
