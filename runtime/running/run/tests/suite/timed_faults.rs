//! Faults that hold in some ticks, and faults of observations.

use arbitree_run::Run;
use arbitree_testkit::support::{column, graph, prepare, project};
use serde_json::json;

const WORLD: &str =
    "fn init(params, seed) { this.x = 0.0; } fn observe(agent) { this } fn step(commands) { this.x += 1.0; }";

fn commands(fault: &str) -> String {
    let mut document = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "read", "interruptible": true }, { "node": "stop", "last_resort": true, "interruptible": true }] },
        "read": { "type": "behavior", "expr": "`${ctx.world.x ?? \"none\"}`" },
        "stop": { "type": "behavior", "expr": "\"stop\"" },
    }));
    document["world"] = json!({ "script": "w.rhai" });
    let mut run =
        Run::new(prepare(&project(&document, &[("w.rhai", WORLD)])), 0, &[fault.parse().unwrap()]).unwrap();
    let all = column(&mut run, 6, "commands");
    Vec::from_iter(all.as_array().unwrap().iter().map(|tick| tick[0].as_str().unwrap())).join(" ")
}

#[test]
fn a_fault_starts_ends_and_comes_again() {
    assert_eq!(commands("read=reject@4.."), "0.0 1.0 2.0 3.0 stop stop");
    assert_eq!(commands("read=inapplicable@1..3"), "0.0 stop stop 3.0 4.0 5.0");
    assert_eq!(commands("read=reject@1..2/3"), "0.0 stop 2.0 3.0 stop 5.0");
}

#[test]
fn an_observation_can_be_stale_stuck_missing_nan_or_noisy() {
    assert_eq!(commands("world.x=stale:2"), "0.0 0.0 0.0 1.0 2.0 3.0");
    assert_eq!(commands("world.x=stuck@2..5"), "0.0 1.0 1.0 1.0 1.0 5.0");
    assert_eq!(commands("world.x=missing@1..2"), "0.0 none 2.0 3.0 4.0 5.0");
    assert_eq!(commands("world.x=nan@1..2"), "0.0 NaN 2.0 3.0 4.0 5.0");
    let noisy = commands("world.x=noisy:0.1@1..");
    let errors = Vec::from_iter(
        noisy.split(' ').zip(0..).map(|(text, x)| (text.parse::<f64>().unwrap() - f64::from(x)).abs()),
    );
    assert!(errors[0] == 0.0 && errors[1..].iter().all(|error| *error > 0.0 && *error < 0.6), "{noisy}");
    assert_eq!(commands("world.x=noisy:0.1@1.."), noisy);
}
