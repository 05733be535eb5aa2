//! `check` warns of graphs that run, but not safely, and `export` repeats that.

use arbitree_graph::Json;
use arbitree_testkit::support::{graph, project};
use serde_json::json;

fn warnings(nodes: Json, script: &str) -> Vec<String> {
    let problems = arbitree_testkit::support::usual_registry()
        .prepare(&project(&graph(nodes), &[("s.rhai", script)]))
        .problems;
    problems.iter().map(ToString::to_string).collect()
}

#[test]
fn a_locked_option_that_can_go_on_without_a_limit_is_said_to_shut_others_out() {
    let forever = json!({ "type": "until_failure", "children": ["work"] });
    for (option, script, goes_on) in [
        (json!({ "type": "behavior", "script": "s.rhai" }), "fn committed(ctx) { true }", true),
        (json!({ "type": "behavior", "script": "s.rhai" }), "fn committed(ctx) { ctx.tick < 5 }", true),
        (json!({ "type": "behavior", "script": "s.rhai" }), "", false),
        (json!({ "type": "action", "expr": "Status::Running" }), "", true),
        (json!({ "type": "action", "expr": "ctx.emit(1); Status::Success" }), "", false),
        (json!({ "type": "wait", "seconds": 30 }), "", true),
        (json!({ "type": "sequence", "children": ["forever"] }), "", true),
        (json!({ "type": "subtree", "root": "forever" }), "", true),
        (json!({ "type": "priority", "children": ["always"] }), "", true),
        (json!({ "type": "timeout", "seconds": 5, "children": ["forever"] }), "", false),
    ] {
        let nodes = json!({
            "top": { "type": "priority", "children": [{ "node": "brake", "when": "near" }, { "node": "option", "interruptible": false }, { "node": "stop", "last_resort": true }] },
            "brake": { "type": "behavior" }, "near": { "type": "condition" }, "stop": { "type": "behavior" },
            "option": option, "forever": forever, "work": { "type": "action" }, "always": { "type": "behavior", "expr": "1" },
        });
        let found = warnings(nodes, &format!("{script} fn command(ctx) {{ 1 }}"));
        assert_eq!(
            found.iter().any(|warning| warning.contains("can shut out `brake`")),
            goes_on,
            "{option}: {found:?}"
        );
    }
}

#[test]
fn a_last_resort_with_an_applicable_of_its_own_is_warned_of_unless_another_always_applies() {
    let nodes = |children: Json| json!({ "top": { "type": "priority", "children": children }, "stop": { "type": "behavior", "script": "s.rhai" }, "halt": { "type": "behavior" } });
    let [stop, halt] = ["stop", "halt"].map(|id| json!({ "node": id, "last_resort": true }));
    let script = |answer: &str| format!("fn applicable(ctx) {{ {answer} }} fn command(ctx) {{ 1 }}");
    assert!(
        warnings(nodes(json!([stop])), &script("ctx.tick > 3"))[0]
            .contains("only when its `applicable` is true")
    );
    assert_eq!(warnings(nodes(json!([stop])), &script("return true;")), [""; 0]);
    assert_eq!(warnings(nodes(json!([stop, halt])), &script("ctx.tick > 3")), [""; 0]);
}

#[test]
fn a_constant_of_the_top_level_is_pointed_to_global() {
    let found = |script| warnings(json!({ "r": { "type": "behavior", "script": "s.rhai" } }), script);
    assert_eq!(
        found("const LIMIT = 3;\nfn command(ctx) { [1].map(|x| x + LIMIT) }"),
        [
            "s.rhai:2: warning: node `r`: a function cannot see `LIMIT` of the top level by that name\n  fix: write `global::LIMIT`"
        ]
    );
    let fine = "const A = 3; const B = A; fn own(A) { A } fn command(ctx) { let B = 1; [global::A].map(|x| x + B + own(B)) }";
    assert_eq!(found(fine), [""; 0]);
}

#[test]
fn a_parameter_that_a_script_needs_and_its_node_lacks_is_named() {
    for (body, is_needed) in [
        ("ctx.tick < ctx.params.low", true),
        ("ctx.params.low.abs() > 1", true),
        ("let low = ctx.params.low; low > 1", true),
        ("ctx.params.high > 1 // ctx.params.low\n", false),
        ("(ctx.params.low ?? 2) > 1", false),
        ("ctx.params.low != () && ctx.params.low > 1", false),
        ("let low = ctx.params.low; low == () || low > 1", false),
        ("\"low\" in ctx.params && ctx.params.low > 1", false),
        ("ctx.params.contains(\"low\") && ctx.params.low > 1", false),
        ("ctx.params.len() > 1", false),
    ] {
        let nodes = json!({ "near": { "type": "condition", "script": "s.rhai", "params": { "high": 1 } } });
        let found = warnings(nodes, &format!("fn check(ctx) {{ ctx.params.high; {body} }}"));
        assert_eq!(found.len(), usize::from(is_needed), "{body}: {found:?}");
        assert!(found.iter().all(|warning| warning.contains("lacks the parameter `low`")), "{found:?}");
    }
}
