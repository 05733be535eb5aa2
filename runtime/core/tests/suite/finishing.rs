//! An option that succeeds without a command.

use arbitree_agent::Value;
use arbitree_graph::Json;
use arbitree_testkit::support::{column, graph, start, tick};
use serde_json::json;

const COUNT: &str = "ctx.set(\"n\", (ctx.get(\"n\") ?? 0) + 1); Status::Success";

/// A tree that gives a command in one tick, and writes in the next.
fn guard(top: Json) -> Json {
    let mut graph = graph(json!({
        "top": top,
        "modes": { "type": "priority", "children": [{ "node": "investigate", "when": "is_alarmed" }, "patrol"] },
        "is_alarmed": { "type": "condition", "expr": "ctx.get(\"alarmed\")" },
        "investigate": { "type": "sequence", "children": ["look", "calm_down"] },
        "look": { "type": "action", "expr": "if ctx.tick > 0 { return Status::Success; } ctx.emit(\"look\"); Status::Running" },
        "calm_down": { "type": "set", "key": "alarmed", "value": false },
        "patrol": { "type": "behavior" },
        "stop": { "type": "behavior" },
        "no_patrols": { "type": "verifier", "expr": "command != \"patrol\"" },
    }));
    graph["blackboard"] = json!({ "alarmed": true });
    graph
}

#[test]
fn its_writes_stand_even_if_the_next_winner_is_rejected_further_up() {
    for (top, then) in [
        (json!({ "type": "priority", "children": ["modes"] }), "patrol"),
        (json!({ "type": "priority", "verifier": "no_patrols", "children": ["modes", "stop"] }), "stop"),
    ] {
        let mut run = start(&guard(top), &[]);
        assert_eq!(column(&mut run, 3, "commands"), json!([["look"], [then], [then]]));
        assert_eq!(run.agents()[0].get("alarmed"), &Value::Bool(false));
    }
}

#[test]
fn it_starts_again_in_the_same_tick_under_any_policy() {
    for (policy, interruptible) in [("priority", true), ("priority", false), ("cost", true), ("random", true)]
    {
        let mut graph = graph(json!({
            "top": { "type": policy, "children": [{ "node": "blow", "interruptible": interruptible }] },
            "blow": { "type": "action", "expr": "this.hit = !(this.hit ?? false); if this.hit { ctx.emit(1); Status::Running } else { Status::Success }" },
            "price": { "type": "estimator" },
        }));
        if policy == "cost" {
            graph["nodes"]["top"]["estimator"] = "price".into();
        }
        assert_eq!(column(&mut start(&graph, &[]), 3, "commands"), json!([[1], [1], [1]]), "{policy}");
    }
}

#[test]
fn one_that_finishes_twice_is_passed_over_and_the_option_in_control_is_not_halted() {
    let graph = graph(json!({
        "top": { "type": "priority", "children": ["count", "job"] },
        "count": { "type": "action", "expr": COUNT },
        "job": { "type": "sequence", "children": ["pause", "go"] },
        "pause": { "type": "wait", "seconds": 0.2 },
        "go": { "type": "behavior" },
    }));
    let mut run = start(&graph, &[]);
    assert_eq!(column(&mut run, 3, "commands"), json!([[], [], ["go"]]));
    assert_eq!(run.agents()[0].get("n"), &Value::Int(6));
}

#[test]
fn a_rival_that_cost_only_tried_leaves_nothing_and_the_trace_says_so() {
    for rival in ["count", "inner"] {
        let mut nodes = json!({
            "top": { "type": "cost", "estimator": "price", "children": [rival, "go"] },
            "inner": { "type": "priority", "children": ["count"] },
            "count": { "type": "action", "expr": COUNT },
            "go": { "type": "behavior" },
            "price": { "type": "estimator" },
        });
        if rival == "count" {
            nodes.as_object_mut().unwrap().shift_remove("inner");
        }
        let mut run = start(&graph(nodes), &[]);
        let undone = format!("write undone: {rival} was only tried, and had no command");
        assert_eq!(tick(&mut run)["nodes"]["count"]["undone"], undone);
        assert_eq!(run.agents()[0].board(), []);
    }
}

#[test]
fn deep_nests_of_options_that_always_finish_end_their_tick() {
    let mut nodes = json!({});
    for level in 0..100 {
        let children = [format!("level_{}", level + 1), format!("count_{level}")];
        nodes[format!("level_{level}")] = json!({ "type": "priority", "children": children });
        nodes[format!("count_{level}")] = json!({ "type": "action", "expr": COUNT });
    }
    nodes["level_100"] = json!({ "type": "failure" });
    let mut run = start(&graph(nodes), &[]);
    tick(&mut run);
    assert_eq!(run.agents()[0].get("n"), &Value::Int(200));
}
