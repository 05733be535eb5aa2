//! A test that has tested nothing fails.

use arbitree_graph::Json;
use arbitree_testing::{Results, Suite, TestFile};
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::{graph, project};
use serde_json::json;

const WORLD: &str = "fn init(params, seed) { this.t = 0; }
    fn observe(agent) { #{ person: 5.0 - this.t, pos: #{ x: 1, y: 1 }, mode: \"calm\" } }
    fn step(commands) { this.t += 1; }
    fn outcome() { if this.t >= 6 { \"success\" } }";

/// `more` replaces parts of the graph.
fn results(test: &Json, more: &Json) -> Results {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "stop", "when": "near" }, { "node": "go", "last_resort": true }] },
        "near": { "type": "condition", "expr": "ctx.world.person < 2.0" },
        "stop": { "type": "behavior", "expr": "\"stop\"" },
        "go": { "type": "behavior", "expr": "\"go\"" },
    }));
    (graph["world"], graph["blackboard"]) = (json!({ "script": "world.rhai" }), json!({ "alarm": true }));
    graph.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    graph.as_object_mut().unwrap().retain(|_, part| !part.is_null());
    let mut test = test.clone();
    test["name"] = "it".into();
    let file = TestFile::new("", vec![serde_json::from_value(test).unwrap()]);
    let suite = Suite::new("", "", file, &project(&graph, &[("world.rhai", WORLD)]), &registry()).unwrap();
    arbitree_testing::run(&[suite], Some(&registry()), 1, &false.into())
}

#[test]
fn each_slip_fails_its_test_and_is_named() {
    let (expect, observe) = (
        |text: &str| json!({ "ticks": [{ "expect": text }] }),
        |seen: Json| json!({ "ticks": [{ "observe": seen }] }),
    );
    let (ticks, rule) =
        (json!({ "ticks": [{ "repeat": 3 }] }), |rule: Json| json!({ "rules": { "r": rule } }));
    let typed = json!({ "interface": { "observation": { "person": "float", "mode": ["calm", "alert"] }, "command": ["go", "stop"] } });
    let key = json!({ "interface": { "blackboard": { "mode": ["idle", "land"] } }, "blackboard": { "mode": "idle" } });
    let records = json!({ "interface": { "command": { "op": ["go", "brake"] } }, "nodes": {
        "top": { "type": "action", "expr": "ctx.emit(#{ op: \"go\" }); Status::Running" },
    } });
    let scoped = json!({ "blackboard": null, "nodes": {
        "top": { "type": "subtree", "root": "inner" },
        "inner": { "type": "action", "expr": "ctx.set(\"alarm\", true); Status::Running" },
    } });
    let (usual, no_world) = (json!({}), json!({ "world": null }));
    for (test, more, said) in [
        (
            json!({ "role": "medic", "ticks": [{ "expect": "false" }] }),
            &json!({ "roles": { "medic": "go" } }),
            "no agent of the role `medic`",
        ),
        (expect("ctx.get(\"alram\") != true"), &usual, "the key `alram`"),
        (expect("ctx.get(\"mode\") != \"lnad\""), &key, "\"lnad\" is compared"),
        (expect("commands != [\"stpo\"]"), &typed, "\"stpo\" is compared"),
        (expect("commands[0] != #{ op: \"brak\" }"), &records, "\"brak\" is compared"),
        (expect("commands[0] != #{ opp: \"brake\" }"), &records, "no field `opp`"),
        (expect("\"opp\" !in commands[0]"), &records, "no field `opp`"),
        (expect("\"brake\" !in commands"), &records, "is compared with a map"),
        (expect("ctx.get(\"alarm\") != true"), &scoped, "only a subtree has the key"),
        (expect("!active(\"near\")"), &usual, "only asked"),
        (expect("ctx.world.persn != 1.0"), &usual, "no field `persn`"),
        (expect("commands != \"go\""), &typed, "is compared with a string"),
        (expect("commands[0] != \"stpo\""), &typed, "\"stpo\" is compared"),
        (expect("\"runing\" != status(\"go\")"), &usual, "`runing` is no status"),
        (observe(json!({ "pos": { "xx": 1, "y": 1 } })), &usual, "`pos` has no field `xx`"),
        (observe(json!({ "mode": "alret" })), &typed, "`mode` is never \"alret\""),
        (observe(json!({ "person": "1.0" })), &usual, "a string here"),
        (
            json!({ "ticks": [{ "observe": { "person": 5.0 } }, { "observe": { "persn": 0.2 } }] }),
            &no_world,
            "reads the field `persn`",
        ),
        (
            json!({ "ticks": [{ "observe": { "person": 5.0 }, "expect": "ctx.world.persn != 1.0" }] }),
            &no_world,
            "the field `persn`",
        ),
        (json!({ "blackboard": { "alram": false }, "ticks": [{}] }), &usual, "names the key `alram`"),
        (json!({ "faults": ["go=throw@9.."], "ticks": [{}] }), &usual, "before the fault"),
        (json!({ "ticks": [{ "repeat": 7 }] }), &usual, "goes on to tick 6"),
        (
            ticks.clone(),
            &rule(json!({ "when": "ctx.world.persn < 2.0", "then": "false" })),
            "in the rule `r`",
        ),
        (ticks.clone(), &rule(json!({ "when": "status(\"go\")", "then": "false" })), "must be true or false"),
        (
            ticks.clone(),
            &rule(json!({ "when": "true", "then": "false", "within": 20 })),
            "since tick 0; go on to tick 20",
        ),
        (
            json!({ "faults": ["world.person=stuck@1.."], "ticks": [{ "repeat": 6, "expect": "ctx.world.person >= 2.0 || active(\"stop\")" }] }),
            &usual,
            "ctx.world.person (1.0)",
        ),
    ] {
        let message = results(&test, more).outcomes.remove(0).failure.map(|failure| failure.message);
        assert!(message.as_ref().is_some_and(|message| message.contains(said)), "{test}: {message:?}");
    }
}

#[test]
fn what_only_looks_like_a_slip_passes() {
    let waits = json!({ "rules": { "r": { "when": "true", "then": "false", "within": 20 } } });
    for (test, more) in [
        (json!({ "open_rules": ["r"], "ticks": [{}] }), waits),
        (json!({ "outcome": "success", "ticks": [{ "repeat": 50 }] }), json!({})),
        (json!({ "ticks": [{ "observe": { "pos": { "x": 1, "y": 1, "z": 2 } } }] }), json!({})),
        (
            json!({ "ticks": [{ "observe": { "person": 5.0, "persons": 2 } }, { "observe": { "persons": 3 }, "expect": "ctx.world.persons == 3" }] }),
            json!({ "world": null }),
        ),
    ] {
        let results = results(&test, &more);
        assert!(results.are_fine(), "{test}: {results}");
    }
}

#[test]
fn coverage_counts_how_often_each_rule_applied() {
    let rules = json!({ "rules": {
        "stops": { "when": "ctx.world.person < 2.0", "then": "active(\"stop\")" },
        "idle": { "when": "ctx.world.person < -20.0", "then": "false" },
    } });
    let said = results(&json!({ "seeds": "0..3" }), &rules).to_string();
    assert!(
        said.contains("rules that never applied: idle\n") && said.contains("rules applied: stops 6\n"),
        "{said}"
    );
}
