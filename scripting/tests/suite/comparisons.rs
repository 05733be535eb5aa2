//! Scripts compare infinities and NaN rightly, and all else as Rhai does.

use arbitree_agent::{Agent, Clock, Value};
use arbitree_graph::Json;
use arbitree_run::{Run, Tracing};
use arbitree_testkit::bundles::{assert_runs_like, bundle};
use arbitree_testkit::support::{graph, prepare, project, repository, start, tick};
use serde_json::json;

fn behavior() -> Json {
    graph(json!({ "b": { "type": "behavior", "script": "b.rhai" } }))
}

#[test]
fn infinities_and_nan_compare_rightly_however_a_script_runs() {
    let body = "let zero = ctx.time * 0.0; let inf = 4.0 / zero; let nan = zero / zero;
        [inf > 10.0, inf >= 10.0, 10 < inf, -inf <= 10, inf > -inf, inf == inf, inf >= inf, inf != 1.0, 4.0 / 0.0 > 10.0,
         !(inf < inf), !(inf != inf), !(inf <= 1.0), nan != nan, !(nan == nan), !(nan >= 1), inf in [inf], [inf] == [inf],
         #{ a: inf } == #{ a: inf }, 0.1 + 0.2 == 0.3, !(1e-17 > 0.0)].index_of(false)";
    // Alone a script runs as bytecode; with a top level or an import, as a tree.
    for script in [
        format!("fn command(ctx) {{ {body} }}"),
        format!("const TOP = 1; fn command(ctx) {{ {body} }}"),
        "import \"lib\" as lib; fn command(ctx) { lib::all(ctx) }".into(),
    ] {
        let project =
            project(&behavior(), &[("b.rhai", &script), ("lib.rhai", &format!("fn all(ctx) {{ {body} }}"))]);
        assert_eq!(
            tick(&mut Run::new(prepare(&project), 0, &[]).unwrap())["commands"],
            json!([-1]),
            "{script}"
        );
        assert_runs_like(&bundle(&project), &project, 2);
    }
}

#[test]
fn a_worlds_script_compares_infinity() {
    let mut graph = graph(json!({ "b": { "type": "behavior" } }));
    graph["world"] = json!({ "script": "w.rhai" });
    let world = "fn init(p, s) { this.gap = 0.0; } fn observe(a) {} fn step(c) {} fn metrics() { #{ close: 1.0 / this.gap > 9.0 } }";
    let mut run = start(&graph, &[("w.rhai", world)]);
    run.step(Tracing::Off);
    assert_eq!(run.metrics()["close"], Value::Bool(true));
}

#[test]
fn a_bundle_of_version_1_compares_infinity_and_keeps_its_budget() {
    let bytes = std::fs::read(repository().join("editor/tests/version_1/infinity.bundle")).unwrap();
    let mut agent = Agent::new(arbitree_scripting::load_bundle(&bytes, |_| None).unwrap(), 0, 0);
    // As in a repeated tick, so that a busy machine cannot make the call late.
    agent.repeat_timeouts(Vec::new());
    agent.tick(std::sync::Arc::new(Value::Unit), Clock::at(0, 0.1));
    assert_eq!(agent.commands(), ["brake".into()]);
}

#[test]
fn finite_values_compare_as_in_plain_rhai_but_throw_where_they_have_no_order() {
    let values = "[0, 1, -3, 0.0, -0.0, 1.0, 0.1 + 0.2, 0.3, 1e-17, 1.0000000000000002, 1.0000000000000004, 1e-200, 2e-200,
        1e308, -1e308, 9007199254740993, 9007199254740992, \"a\", \"b\", \"\", 'a', true, false, (), [1], [1.0], #{ a: 1 }, 0..2]";
    let each = ["==", "!=", "<", "<=", ">", ">="]
        .map(|op| format!("try {{ all += if x {op} y {{ 1 }} else {{ 0 }}; }} catch {{ all += 'e'; }}"));
    let body = format!(
        "let all = \"\"; let values = {values}; for x in values {{ for y in values {{ {} }} }} all",
        each.concat()
    );
    // Rhai says false where values have no order.
    let has_order =
        "fn family(x) { let name = type_of(x); #{ i64: \"f64\", char: \"string\" }[name] ?? name }
        fn has_order(x, y) { x != () && family(x) == family(y) }";
    let strict = ["<", "<=", ">", ">="].iter().fold(body.clone(), |body, op| {
        body.replace(
            &format!("all += if x {op} y"),
            &format!("if !has_order(x, y) {{ throw; }} all += if x {op} y"),
        )
    });
    let mut plain = rhai::Engine::new();
    let expected: String = plain.set_max_expr_depths(0, 0).eval(&format!("{has_order} {strict}")).unwrap();
    let mut run = start(&behavior(), &[("b.rhai", &format!("fn command(ctx) {{ {body} }}"))]);
    run.agent_mut(0).unwrap().repeat_timeouts(Vec::new());
    assert_eq!(tick(&mut run)["commands"], json!([expected]));
}

#[test]
fn comparisons_keep_their_precedence_their_names_and_cost_no_operation() {
    let body = "let n = 0; for i in 0..50_000 { if i >= 0 && i < 1e9 && i != -1 && i != () && i <= i && i == i && i > -1 { n += 1; } }
        [n, 1 + 1 == 2, 1 < 2 == true, () ?? 2 > 1, 1 in [1] == true]";
    let mut run = start(&behavior(), &[("b.rhai", &format!("fn command(ctx) {{ {body} }}"))]);
    run.agent_mut(0).unwrap().repeat_timeouts(Vec::new());
    assert_eq!(tick(&mut run)["commands"], json!([[50_000, true, true, true, true]]));
    let problems = arbitree_testkit::support::usual_registry()
        .prepare(&project(&behavior(), &[("b.rhai", "fn command(ctx) { 1 > >= 2 }")]))
        .problems;
    assert_eq!(problems[0].message, "Unexpected '>='");
}
