//! Rules are watched in every run.

use arbitree_graph::Json;
use arbitree_testkit::support::{graph, project, start, usual_registry};
use serde_json::json;

fn with_rule(rule: Json) -> Json {
    let mut document = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "count", "last_resort": true }] },
        "count": { "type": "behavior", "expr": "ctx.tick" },
    }));
    document["rules"] = json!({ "r": rule });
    document
}

#[test]
fn then_must_hold_in_the_tick_of_when_or_within_the_next() {
    for (rule, broken) in [
        (json!({ "always": "active(\"count\") && status(\"top\") == \"running\"" }), None),
        (json!({ "always": "commands[0] < 8" }), Some((8, 2))),
        (json!({ "when": "ctx.tick == 3", "then": "commands[0] == 5", "within": 2 }), None),
        (json!({ "when": "ctx.tick == 3", "then": "commands[0] == 6", "within": 2 }), Some((5, 1))),
        (json!({ "when": "ctx.tick == 3", "then": "commands[0] == 2", "within": 2 }), Some((5, 1))),
        (json!({ "when": "ctx.tick == 9", "then": "false", "within": 2 }), None),
        (json!({ "when": "ctx.tick == 4", "then": "commands[3] == 0" }), Some((4, 1))),
    ] {
        let health = start(&with_rule(rule.clone()), &[]).finish(10).health;
        let flag = health.flags().iter().find(|flag| flag.rule.as_deref() == Some("r"));
        assert_eq!(
            (flag.map(|flag| (flag.tick, flag.count)), health.ok()),
            (broken, broken.is_none()),
            "{rule}"
        );
    }
}

#[test]
fn a_broken_rule_has_its_values() {
    let health = start(&with_rule(json!({ "always": "commands[0] < 8" })), &[]).finish(10).health;
    assert_eq!(health.worst().unwrap().flag.name(), "RULE_BROKEN");
    assert!(health.worst().unwrap().cause.contains("commands[0] (8) < 8 is false"), "{health:?}");
}

#[test]
fn a_bad_rule_is_an_error_with_a_fix() {
    for (rule, said) in [
        (json!({ "allways": "true" }), "`always`"),
        (json!({ "when": "true" }), "needs either"),
        (json!({ "always": "active(\"cont\")" }), "`count`"),
        (json!({ "when": "true", "then": "true", "within": -1 }), "ticks, or seconds"),
    ] {
        let problems = usual_registry().prepare(&project(&with_rule(rule), &[])).problems;
        assert!(problems.iter().any(|it| it.is_error() && it.to_string().contains(said)), "{problems:?}");
    }
}

#[test]
fn a_rule_about_a_draft_only_warns() {
    let mut document = with_rule(json!({ "always": "!active(\"draft\")" }));
    document["nodes"]["draft"] = json!({ "type": "success" });
    let prepared = usual_registry().prepare(&project(&document, &[]));
    assert!(
        prepared.setup.is_some() && prepared.problems.iter().any(|it| it.message.contains("never active"))
    );
}
