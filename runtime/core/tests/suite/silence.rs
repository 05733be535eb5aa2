//! An option that has control and gives no command.

use arbitree_graph::Json;
use arbitree_testkit::support::{column, flags, graph, project, start, tick};
use serde_json::json;

/// `top` has these settings besides its options.
fn waiting(top: Json, has_last_resort: bool) -> Json {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": ["inner", { "node": "stop", "last_resort": has_last_resort }] },
        "inner": { "type": "priority", "children": ["job"] },
        "job": { "type": "sequence", "children": ["pause", "go"] },
        "pause": { "type": "wait", "seconds": 0.2 },
        "go": { "type": "action", "expr": "ctx.emit(\"go\"); Status::Running" },
        "stop": { "type": "behavior" },
        "any": { "type": "verifier", "expr": "true" },
    }));
    graph["nodes"]["top"].as_object_mut().unwrap().extend(top.as_object().unwrap().clone());
    graph
}

#[test]
fn under_a_verifier_the_last_resort_stands_in_and_the_winner_goes_on() {
    let mut run = start(&waiting(json!({ "verifier": "any" }), true), &[]);
    let line = tick(&mut run);
    let nodes = &line["nodes"];
    assert_eq!((&line["commands"], &nodes["top"]["stand_in"]), (&json!(["stop"]), &json!("stop")));
    assert_eq!((&nodes["job"]["active"], &nodes["stop"]["verification"]), (&json!(true), &json!("passed")));
    assert_eq!(column(&mut run, 2, "commands"), json!([["stop"], ["go"]]));
    assert_eq!((flags(&run), run.health().ok()), (vec!["LAST_RESORT_USED"], true));
}

#[test]
fn a_committed_stand_in_goes_on_from_tick_to_tick_and_loses_control_once() {
    let ramp = "fn gain_control(ctx) { this.v = 3; } fn committed(ctx) { true } fn command(ctx) { this.v -= 1; this.v }
        fn lose_control(ctx) { ctx.emit(\"done\") }";
    let mut graph = waiting(json!({ "verifier": "any" }), true);
    graph["nodes"]["stop"]["script"] = "ramp.rhai".into();
    let commands = column(&mut start(&graph, &[("ramp.rhai", ramp)]), 4, "commands");
    assert_eq!(commands, json!([[2], [1], ["done", "go"], ["go"]]));
}

#[test]
fn a_verified_arbitrator_in_a_tree_that_goes_on_without_a_command_is_flagged() {
    let mut graph = graph(json!({
        "all": { "type": "reactive_sequence", "children": ["top"] },
        "top": { "type": "priority", "verifier": "none", "children": ["go"] },
        "go": { "type": "behavior" },
        "none": { "type": "verifier", "expr": "false" },
    }));
    graph["on_finish"] = "restart".into();
    let mut run = start(&graph, &[]);
    tick(&mut run);
    assert_eq!(flags(&run), ["NO_COMMAND"]);
}

#[test]
fn otherwise_the_tick_is_silent_and_health_says_how_grave_that_is() {
    for (top, has_last_resort, expected) in [
        (json!({ "verifier": "any" }), false, &["NO_COMMAND"][..]),
        (json!({ "verifier": "any", "allow_silence": true }), true, &["SILENT_TICK"]),
        (json!({}), true, &[]),
    ] {
        let mut run = start(&waiting(top, has_last_resort), &[]);
        assert_eq!(column(&mut run, 3, "commands"), json!([[], [], ["go"]]));
        assert_eq!(flags(&run), expected);
    }
}

#[test]
fn under_require_command_the_next_option_takes_over() {
    let mut run = start(&waiting(json!({ "require_command": true }), false), &[]);
    let line = tick(&mut run);
    assert_eq!((&line["commands"], flags(&run)), (&json!(["stop"]), vec!["FALLBACK_USED"]));
    let inner = &line["nodes"]["inner"];
    assert_eq!(
        (&inner["verification"], &inner["reason"]),
        (&json!("rejected"), &json!("no command, and top requires one"))
    );
}

#[test]
fn a_wait_beside_an_action_that_emits_ends_under_require_command() {
    let graph = graph(json!({
        "top": { "type": "priority", "require_command": true, "children": ["job", { "node": "stop", "last_resort": true }] },
        "job": { "type": "sequence", "children": ["hold", "go"] },
        "hold": { "type": "parallel", "successes": 1, "children": ["pause", "brake"] },
        "pause": { "type": "wait", "seconds": 0.2 },
        "brake": { "type": "action", "expr": "ctx.emit(0); Status::Running" },
        "go": { "type": "action", "expr": "ctx.emit(1); Status::Running" },
        "stop": { "type": "behavior" },
    }));
    assert_eq!(arbitree_testkit::support::usual_registry().prepare(&project(&graph, &[])).problems, []);
    let commands = column(&mut start(&graph, &[]), 4, "commands");
    assert_eq!((&commands[0], &commands[3]), (&json!([0]), &json!([1])));
}
