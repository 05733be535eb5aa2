//! Leaves without logic.

use arbitree_graph::Json;
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::{column, graph, project, start, tick};
use serde_json::json;

fn statuses(leaf: Json, ticks: usize) -> String {
    let mut graph = graph(json!({ "leaf": leaf }));
    graph["on_finish"] = "restart".into();
    let statuses = column(&mut start(&graph, &[]), ticks, "status");
    statuses.as_array().unwrap().iter().map(|status| &status.as_str().unwrap()[..1]).collect()
}

#[test]
fn an_action_gives_its_results_in_turn_and_a_condition_by_the_clock() {
    let series = json!(["failure", "failure", "success"]);
    assert_eq!(statuses(json!({ "type": "action", "result": series }), 5), "ffsss");
    assert_eq!(statuses(json!({ "type": "action", "result": series, "ticks": 1 }), 8), "rfrfrsrs");
    assert_eq!(statuses(json!({ "type": "action", "seconds": 0.3 }), 8), "rrrsrrrs");
    assert_eq!(statuses(json!({ "type": "condition", "result": series, "seconds": 0.2 }), 6), "ffffss");
}

#[test]
fn a_halted_stub_starts_its_time_again_and_writes_its_outputs_on_success() {
    let nodes = json!({
        "top": { "type": "reactive_fallback", "children": ["alarm", "plan"] },
        "alarm": { "type": "condition", "result": ["failure", "success", "failure"] },
        "plan": { "type": "action", "ticks": 2, "params": { "path": { "$board": "route" } }, "outputs": { "path": "north" } },
    });
    let mut graph = graph(nodes);
    graph["on_finish"] = "restart".into();
    let mut run = start(&graph, &[]);
    let routes = [(); 5].map(|()| (tick(&mut run), run.agents()[0].get("route").is_unit()).1);
    assert_eq!(routes, [true, true, true, true, false]);
}

#[test]
fn settings_that_a_stub_cannot_follow_are_errors() {
    for (leaf, said) in [
        (json!({ "type": "action", "seconds": 1, "ticks": 1 }), "not both"),
        (json!({ "type": "action", "seconds": 1, "expr": "true" }), "this leaf has logic"),
        (json!({ "type": "action", "ticks": { "$board": "n" } }), "cannot come from the blackboard"),
        (json!({ "type": "action", "result": [] }), "an array of 1 to 100"),
    ] {
        let problems = registry().prepare(&project(&graph(json!({ "leaf": leaf })), &[])).problems;
        assert!(
            problems.iter().any(|problem| problem.is_error() && problem.message.contains(said)),
            "{problems:?}"
        );
    }
}
