//! Agents that are saved, and loaded into another host.

use std::sync::Arc;

use arbitree_agent::{Observation, Value};
use arbitree_host::{Host, HostOptions};
use arbitree_testkit::hosts::host_of;
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{graph, usual_registry};
use serde_json::json;

fn decide(host: &mut Host, agent: usize, tick: u64) -> (Vec<Value>, String) {
    let dt = 0.03 + (tick * tick % 7) as f64 * 0.05;
    let agent =
        &host.tick_many([(agent, Arc::new(Value::Unit) as Arc<dyn Observation>, Some(dt))]).unwrap()[agent];
    (agent.commands().to_vec(), format!("{:?} {:?}", agent.status(), agent.board()))
}

#[test]
fn an_agent_of_a_random_graph_goes_on_alike_if_it_is_saved_and_loaded_in_every_tick() {
    for seed in 0..300 {
        let graph = random_graph(seed);
        let (mut unbroken, _folder) = host_of(&graph, registry(), HostOptions::default().seed(seed));
        let (mut other, _folder) =
            host_of(&graph, registry(), HostOptions::default().seed(seed + 1).agents([]));
        let mut saved = unbroken.save(0).unwrap();
        for tick in 0..60 {
            let agent = other.load(&saved).unwrap();
            assert_eq!(
                decide(&mut other, agent, tick),
                decide(&mut unbroken, 0, tick),
                "seed {seed}, tick {tick}"
            );
            saved = other.save(agent).unwrap();
            other.remove_agent(agent).unwrap();
        }
    }
}

fn counting() -> serde_json::Value {
    graph(json!({
        "top": { "type": "sequence", "children": ["rest", "count"] },
        "rest": { "type": "wait", "seconds": 1.0 },
        "count": { "type": "action", "expr": "this.n = (this.n ?? 0) + 1; ctx.set(\"odd\", [-0.0, 0.0 / 0.0]); ctx.emit(this.n); Status::Running" },
    }))
}

#[test]
fn a_save_carries_over_to_a_changed_graph_as_a_reload_does() {
    let (mut host, folder) = host_of(&counting(), usual_registry(), HostOptions::default().dt(0.5));
    assert_eq!([(); 4].map(|()| host.tick::<i64>(&()).unwrap()), [vec![], vec![], vec![1], vec![2]]);
    let saved = host.save(0).unwrap();
    let mut changed = counting();
    changed["nodes"]["top"]["children"] = json!(["first", "rest", "count"]);
    changed["nodes"]["first"] = json!({ "type": "wait", "seconds": 9.0 });
    folder.write("g.json", changed.to_string());
    host.reload();
    assert_eq!((host.load(&saved).unwrap(), host.trouble()), (1, None));
    assert!(host.agents()[1].get("odd").is_identical(host.agents()[0].get("odd")));
    assert_eq!([0, 1].map(|agent| host.tick_agent::<i64>(agent, &(), None).unwrap()), [[3], [3]]);
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let (mut host, _folder) = host_of(&counting(), usual_registry(), HostOptions::default().dt(1.0));
    (0..3).for_each(|_| drop(host.tick::<i64>(&()).unwrap()));
    let saved = host.save(0).unwrap();
    for index in 0..saved.len() {
        let mut flipped = saved.clone();
        flipped[index] ^= 1 << (index % 8);
        for bytes in [&flipped[..], &saved[..index], &[&saved[..], &saved[index..]].concat()] {
            let error = host.load(bytes).unwrap_err().to_string();
            assert!(error.contains("damaged") || error.contains("no saved agent"), "{error}");
        }
    }
    assert_eq!(host.tick::<i64>(&()).unwrap(), [3]);
}
