//! Rows of plain leaves, which an untraced tick has the host ask in one go.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, IncidentKind, Status, Value};
use arbitree_graph::Json;
use arbitree_testkit::support::{graph, prepare, project};
use serde_json::json;

/// The root's status, the commands and the incidents of one tick, which tracing must not change.
fn tick(nodes: Json, files: &[(&str, &str)]) -> (Status, Vec<Value>, Vec<String>) {
    let compiled = prepare(&project(&graph(nodes), files)).plans[0].compiled.clone();
    let [plain, traced] = [Agent::tick, Agent::tick_traced].map(|tick| {
        let mut agent = Agent::new(compiled.clone(), 0, 0);
        let status = tick(&mut agent, Arc::new(Value::Unit), Clock::at(0, 0.1));
        let incidents = agent.incidents().map(|incident| match incident.kind {
            IncidentKind::Error(_) => format!("{} throws", incident.node),
            IncidentKind::FallbackTaken => format!("{} falls back", incident.node),
            other => format!("{other:?}"),
        });
        (status, agent.commands().to_vec(), incidents.collect())
    });
    assert_eq!(plain, traced);
    plain
}

#[test]
fn a_condition_that_throws_counts_as_false_wherever_it_stands() {
    use Status::{Failure, Success};
    const THROW: &str = "throw 1";
    let cases: [(&str, [&str; 3], Status, &[&str]); 7] = [
        ("fallback", [THROW, "true", THROW], Success, &["a throws", "row falls back"]),
        ("fallback", ["false", THROW, "true"], Success, &["b throws", "row falls back"]),
        ("fallback", ["false", "false", THROW], Failure, &["row falls back", "c throws"]),
        ("reactive_fallback", [THROW, THROW, "false"], Failure, &["a throws", "b throws", "row falls back"]),
        ("reactive_fallback", ["true", THROW, THROW], Success, &[]),
        ("sequence", ["true", THROW, THROW], Failure, &["b throws"]),
        ("reactive_sequence", ["true", "true", "true"], Success, &[]),
    ];
    for (kind, answers, status, incidents) in cases {
        for root in ["sequence", "subtree"] {
            let mut nodes = match root {
                "subtree" => json!({ "top": { "type": root, "root": "row" } }),
                _ => json!({ "top": { "type": root, "children": ["row"] } }),
            };
            nodes["row"] = json!({ "type": kind, "children": ["a", "b", "c"] });
            for (id, expr) in ["a", "b", "c"].into_iter().zip(answers) {
                nodes[id] = json!({ "type": "condition", "expr": expr });
            }
            let (ended, _, found) = tick(nodes, &[]);
            let found = Vec::from_iter(found.iter().map(|incident| incident.trim_start_matches("top/")));
            assert_eq!((ended, &found[..]), (status, incidents), "{kind} of {answers:?} under a {root}");
        }
    }
}

#[test]
fn an_option_whose_question_throws_is_passed_over_and_reported_once() {
    let nodes = json!({
        "top": { "type": "priority", "children": ["none", "some"] },
        "none": { "type": "priority", "children": ["a", "b"] },
        "some": { "type": "priority", "children": ["c", "d", "e"] },
        "a": { "type": "behavior", "script": "throws.rhai" },
        "b": { "type": "behavior", "script": "throws.rhai" },
        "c": { "type": "behavior", "script": "throws.rhai" },
        "d": { "type": "behavior", "expr": "4" },
        "e": { "type": "behavior", "expr": "5" },
    });
    let script = "fn applicable(ctx) { throw 1; } fn command(ctx) { 1 }";
    let (_, commands, incidents) = tick(nodes, &[("throws.rhai", script)]);
    assert_eq!(commands, [4.into()]);
    assert_eq!(incidents, ["a throws", "b throws", "c throws"]);
}
