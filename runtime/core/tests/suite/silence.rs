//! An option that has control and gives no command.

use arbitree_graph::Json;
use arbitree_testkit::support::{column, flags, graph, project, start, tick};
use serde_json::json;

fn waiting(require_command: bool, last_resort: bool) -> Json {
    graph(json!({
        "top": { "type": "priority", "verifier": "any", "require_command": require_command,
                 "children": [{ "node": "inner", "last_resort": last_resort }, "stop"] },
        "inner": { "type": "priority", "children": ["pause"] },
        "pause": { "type": "wait", "seconds": 9 },
        "stop": { "type": "behavior" },
        "any": { "type": "verifier", "expr": "true" },
    }))
}

#[test]
fn a_silent_tick_is_shown_and_counted() {
    let mut run = start(&waiting(false, false), &[]);
    let nodes = &column(&mut run, 3, "nodes")[2];
    for option in ["inner", "pause"] {
        assert_eq!((&nodes[option]["silent"], &nodes[option]["verification"]), (&json!(true), &Json::Null));
    }
    let flag = &run.health().flags()[0];
    assert_eq!(
        (flags(&run), flag.count, flag.node.as_deref(), run.health().ok()),
        (vec!["SILENT_TICK"], 3, Some("pause"), true)
    );
}

#[test]
fn a_tick_with_a_command_from_elsewhere_or_without_an_arbitrator_is_not_silent() {
    let beside = json!({
        "both": { "type": "parallel_all", "children": ["top", "drive"] },
        "top": { "type": "priority", "children": ["pause"] },
        "pause": { "type": "wait", "seconds": 9 },
        "drive": { "type": "behavior" },
    });
    for nodes in [beside, json!({ "pause": { "type": "wait", "seconds": 9 } })] {
        let mut run = start(&graph(nodes), &[]);
        tick(&mut run);
        assert_eq!(flags(&run), [""; 0]);
    }
}

#[test]
fn under_require_command_the_next_option_takes_over_even_from_a_last_resort() {
    for last_resort in [false, true] {
        let mut run = start(&waiting(true, last_resort), &[]);
        let line = tick(&mut run);
        assert_eq!((&line["commands"], flags(&run)), (&json!(["stop"]), vec!["FALLBACK_USED"]));
        let inner = &line["nodes"]["inner"];
        assert_eq!(
            (&inner["verification"], &inner["reason"]),
            (&json!("rejected"), &json!("no command, and top requires one"))
        );
    }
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
