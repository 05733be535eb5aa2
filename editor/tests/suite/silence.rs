//! An option that has control and gives no command.

use arbitree::graph::Json;
use serde_json::json;

use crate::support::{column, desk_with, flags, graph, project, start, tick};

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
fn the_warehouses_silent_mission_is_reported_and_mended_by_require_command() {
    let desk = desk_with("warehouse");
    desk.run("run silent_mission.json")
        .expect(1, "SILENT_TICK at `mission`")
        .expect(1, "no command while `pause` ran")
        .expect(1, "fix: emit a command")
        .expect(1, "`mission` had control, and no command");
    let report = desk.run("sweep silent_mission.json --seeds 0..1 --json").lines().pop().unwrap();
    assert!(report["report"]["groups"][0]["ticks_without_command"].as_u64().unwrap() > 0);
    desk.replace(
        "silent_mission.json",
        "\"type\": \"priority\",",
        "\"type\": \"priority\", \"require_command\": true,",
    );
    let summary = desk.run("run silent_mission.json --ticks 400 --json").expect(0, "").out;
    assert!(summary.contains("\"hits\":0") && !summary.contains("SILENT_TICK"), "{summary}");
    desk.run("check silent_mission.json").expect(0, "`require_command` on `robot` halts it at once");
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
    assert_eq!(arbitree::registry().prepare(&project(&graph, &[])).problems, []);
    let commands = column(&mut start(&graph, &[]), 4, "commands");
    assert_eq!((&commands[0], &commands[3]), (&json!([0]), &json!([1])));
}
