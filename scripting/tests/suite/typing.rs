//! The type check of scripts: what it finds, where, and what it leaves alone.

use arbitree_graph::{Json, Problem};
use arbitree_testkit::support::{graph, project, usual_registry};
use serde_json::json;

pub(crate) fn interface() -> Json {
    json!({
        "observation": { "hp": "int -- Health.", "me": "Point", "enemy": "Point?", "ghosts": "Point[4]", "mode": "Op", "gap": "float?" },
        "command": { "v": "float", "op": "Op", "cell": "int?" },
        "queries": { "nearest(to: Point)": "Point?" },
        "types": { "Point": { "x": "int", "y": "int" }, "Op": ["none", "brake"] }
    })
}

const NAV: &str = "const FAR = 9;\nfn gap(a, b) { (a.x - b.x).abs() }";

fn problems(nodes: Json, script: &str) -> Vec<Problem> {
    let mut graph = graph(nodes);
    (graph["interface"], graph["blackboard"]) = (interface(), json!({ "cruise": 1.5, "count": 0 }));
    let prepared = usual_registry().prepare(&project(&graph, &[("s.rhai", script), ("nav.rhai", NAV)]));
    assert!(prepared.setup.is_some(), "{script}: {:?}", prepared.problems);
    prepared.problems.into_iter().filter(|problem| !problem.message.contains("last resort")).collect()
}

/// The script is an action's if it has `tick`, and else a behavior's whose `command` is added where it lacks one.
fn found(script: &str) -> Vec<Problem> {
    let kind = if script.contains("fn tick") { "action" } else { "behavior" };
    let rest = if script.contains("fn command") { "" } else { "fn command(ctx) { #{ v: 0, op: \"none\" } }" };
    problems(
        json!({ "leaf": { "type": kind, "script": "s.rhai" } }),
        &format!("{script}\n{rest}\nimport \"nav\" as nav;"),
    )
}

fn question(body: &str) -> String {
    if body.starts_with("fn ") { body.into() } else { format!("fn applicable(ctx) {{ {body} }}") }
}

#[test]
fn a_mistake_is_found_at_its_place_with_a_fix() {
    // `^` marks the place.
    for (body, expected) in [
        ("ctx.world.^hpp > 1", "the observation has no field `hpp`\n  fix: did you mean `hp`?"),
        ("ctx.world.^enemmy != ()", "did you mean `enemy`?"),
        ("ctx.world[^\"hpp\"] > 1", "no field `hpp`"),
        ("ctx.^wrold.hp > 1", "did you mean `world`?"),
        ("ctx.^hp > 1", "write `ctx.world.hp`"),
        (
            "let w = ctx.world; let p = w.me; p.^z > 1",
            "`p`, of type Point, has no field `z`\n  fix: use one of: x, y",
        ),
        ("for g in ctx.world.ghosts { if g.^xx > 1 { return true; } } false", "no field `xx`"),
        ("ctx.world.ghosts.filter(|g| g.x > 0).some(|g| g.^z > 1)", "no field `z`"),
        (
            "let best = (); for g in ctx.world.ghosts { if best == () || best.^z < 1 { best = g; } } true",
            "no field `z`",
        ),
        ("fn far(p) { p.^z > 1 } fn applicable(ctx) { far(ctx.world.me) }", "no field `z`"),
        ("ctx.world.ghosts.^x > 1", "is an array, which has no field `x`"),
        ("nav::^gapp(ctx.world.me, ctx.world.me) > nav::FAR", "did you mean `gap`?"),
        ("ctx.world.^nerest(ctx.world.me) != ()", "did you mean `nearest`?"),
        ("ctx.world.nearest(^3) != ()", "the argument `to` must be Point, but is a number"),
        ("^ctx.world.enemy.x > 1", "`ctx.world.enemy` may be () here"),
        ("let e = ctx.world.enemy; e == () && ^e.x > 1", "`e`, which is `ctx.world.enemy`, may be ()"),
        ("if ctx.world.enemy != () { print(1) } ^ctx.world.enemy.x > 1", "may be ()"),
        ("^ctx.world.gap < 2.0", "may be ()"),
        ("^ctx.world.nearest(ctx.world.me).x > 1", "may be ()"),
        ("ctx.world.mode == ^\"break\"", "did you mean `brake`?"),
        ("^ctx.world.hp == \"low\"", "is a number, and is compared with a string"),
        ("^ctx.world.me < 3", "is a map, which `<` does not take"),
        ("if ^ctx.world.hp { true } else { false }", "a condition must be true or false"),
        ("^ctx.world.hp", "`applicable` must return true or false, but returns a number"),
        ("ctx.world.hp < ctx.params.^low", "the node lacks the parameter `low`"),
        ("ctx.get(^\"cruse\") > 1.0", "did you mean `cruise`?"),
        ("fn command(ctx) { #{ v: 1.0, op: ^\"brak\" } }", "`op` of the command cannot be \"brak\""),
        (
            "fn command(ctx) { #{ ^vv: 1.0, op: \"none\" } }",
            "the command has no field `vv`\n  fix: did you mean `v`?",
        ),
        (
            "fn command(ctx) { if ctx.tick > 1 { ^#{ v: 1.0 } } else { #{ v: 1.0, op: \"none\" } } }",
            "lacks the field `op`",
        ),
        ("fn command(ctx) { #{ v: 1.0, op: \"none\", ^cell: ctx.world.hp / 2.0 } }", "`.to_int()`"),
        ("fn command(ctx) { #{ ^v: ctx.world.gap, op: \"none\" } }", "`v` of the command may be ()"),
        ("fn command(ctx) { ^\"left\" }", "the command must be #{ v, op, cell }, but is a string"),
        ("fn tick(ctx) { ctx.emit(#{ v: 1, op: ^\"go\" }); Status::Running }", "cannot be \"go\""),
        ("fn tick(ctx) { ctx.set(\"count\", ^0.5); Status::Running }", "the key `count` must be int"),
        ("fn tick(ctx) { ^Status::Sucess }", "did you mean `Success`?"),
    ] {
        let script = question(body);
        let problems = found(&script.replace('^', ""));
        let [problem] = &problems[..] else { panic!("{body}: {problems:?}") };
        assert!(problem.to_string().contains(expected) && !problem.is_error(), "{body}: {problem}");
        assert_eq!(
            problem.place(),
            format!("s.rhai:1:{}", script.find('^').unwrap() + 1),
            "{body}: {problem}"
        );
    }
}

#[test]
fn a_mistake_in_an_import_is_placed_there() {
    let problems = found(&question("nav::gap(ctx.world.me, ctx.world.enemy) < 3"));
    assert_eq!(Vec::from_iter(problems.iter().map(Problem::place)), ["nav.rhai:2:23"]);
}

#[test]
fn sound_scripts_and_what_cannot_be_typed_are_left_alone() {
    for body in [
        "ctx.world.enemy != () && ctx.world.enemy.x > 1",
        "let e = ctx.world.enemy; if e == () || e.x > 2 { return false; } e.y > 1",
        "let e = ctx.world.enemy; if e == () { e = ctx.world.me; } e.y > 1",
        "let seen = ctx.world.enemy != (); seen && ctx.world.enemy.x > 1",
        "!(ctx.world.enemy == ()) && ctx.world.enemy.x > 1",
        "(ctx.world.enemy ?? ctx.world.me).x > 1 && (ctx.world.enemy?.x ?? 0) > (ctx.world.gap ?? 0.0)",
        "type_of(ctx.world.enemy) == \"map\" && ctx.world.enemy.x > 1",
        "switch ctx.world.gap { () => false, _ => ctx.world.gap > 1.0 }",
        "let x = 0; try { x = ctx.world.enemy.x; } catch { x = 1; } x > 0",
        "for g in ctx.world.ghosts { let n = ctx.world.nearest(g); if n == () { continue; } if n.x > 1 { return true; } } false",
        "let n = ctx.world.nearest(ctx.world.me); while n != () && n.x > 0 { n = ctx.world.nearest(n); } true",
        "fn sees(ctx) { if ctx.world.enemy == () { return false; } true } fn applicable(ctx) { sees(ctx) && ctx.world.enemy.x > 1 }",
        "fn need(e) { if e == () { throw \"none\"; } e } fn applicable(ctx) { need(ctx.world.enemy).x > 1 }",
        "fn applicable(ctx) { ctx.world.gap != () } fn command(ctx) { #{ v: ctx.world.gap * 2.0, op: \"none\" } }",
        "let p = ctx.world.me; p.z = 3; p.z > 1",
        "let p = ctx.world.me; p.mixin(#{ z: 1 }); p.z > 1",
        "let p = ctx.world.me; p += #{ z: 1 }; p.z > 1",
        "let m = #{}; m[`${ctx.tick}`] = 1; m.anything == 1 && this.whatever.deep > 1",
        "let open = [[ctx.world.me, \"wait\"]]; open[0][0].x > 1 && open[0][1] == \"wait\"",
        "ctx.world.ghosts.len > 1 && ctx.world.len() > 1 && \"hp\" in ctx.world && ctx.world.mode in [\"none\", \"brake\"]",
        "ctx.get(\"set_by_the_host\") == 1 && (ctx.params.low ?? 3) > 1 && ctx.params.fast == true",
        "fn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } } fn applicable(ctx) { fib(ctx.world.hp) > 1 }",
        "let a = [1]; for i in 0..3 { a = [a, a]; } a.len() > 1",
        "fn command(ctx) { let c = #{ v: 0.0 }; c.op = \"none\"; c }",
        "fn command(ctx) { let op = \"unset\"; if ctx.tick > 1 { op = \"brake\"; } #{ v: 0, op: if op == \"unset\" { \"none\" } else { op } } }",
        "fn command(ctx) { let row = [\"slow down\", \"brake\"]; #{ v: 0, op: row[1] } }",
        "fn command(ctx) { ctx.emit(#{ v: 0, op: ctx.world.mode, cell: () }); }",
    ] {
        assert_eq!(found(&question(body)), [], "{body}");
    }
}

#[test]
fn a_test_by_a_node_that_runs_before_counts() {
    let script = "fn tick(ctx) { ctx.note(ctx.world.enemy.x); Status::Running }\nfn cost(ctx, command, active) { ctx.world.enemy.x }";
    let (sees, chase) = (
        json!({ "type": "condition", "expr": "ctx.world.enemy != ()" }),
        json!({ "type": "action", "script": "s.rhai" }),
    );
    for (root, warnings) in [
        (json!({ "type": "sequence", "children": ["sees", "chase"] }), 0),
        (json!({ "type": "sequence", "children": ["chase", "sees"] }), 1),
        (json!({ "type": "cost", "estimator": "far", "children": [{ "node": "chase", "when": "sees" }] }), 0),
        (json!({ "type": "cost", "estimator": "far", "children": ["chase"] }), 2),
    ] {
        let nodes = json!({ "root": root, "sees": sees, "chase": chase, "far": { "type": "estimator", "script": "s.rhai" } });
        let found = problems(nodes, script);
        assert_eq!(
            found.iter().filter(|problem| problem.message.contains("may be ()")).count(),
            warnings,
            "{root}: {found:?}"
        );
    }
}

#[test]
fn a_shared_script_has_its_mistake_reported_once_and_on_all_its_nodes() {
    let leaf = json!({ "type": "condition", "script": "s.rhai" });
    let found = problems(
        json!({ "root": { "type": "sequence", "children": ["a", "b"] }, "a": leaf, "b": leaf }),
        "fn check(ctx) { ctx.world.hpp > 1 }",
    );
    assert_eq!(Vec::from_iter(found.iter().map(|problem| problem.nodes().count())), [2]);
}

#[test]
fn a_mistake_in_an_expression_has_its_column_in_the_graph_file() {
    let mut graph =
        graph(json!({ "a": { "type": "condition", "expr": "\"ä\" != \"b\" &&\n ctx.world.hpp > 1" } }));
    graph["interface"] = interface();
    let problem = usual_registry().prepare(&project(&graph, &[])).problems.remove(0);
    let column = graph.to_string().split("hpp").next().unwrap().chars().count() + 1;
    assert_eq!(problem.place(), format!("graph.json:1:{column}"));
}

#[test]
fn scripts_that_multiply_their_types_or_calls_are_checked_in_bounded_work() {
    let doubling = "let a = #{ l: a, r: a };".repeat(100);
    let calls =
        String::from_iter((0..20).map(|n| format!("fn f{n}(x) {{ f{0}(x) + f{0}(x) + f{0}(x) }}", n + 1)));
    let loops = "for i in 0..2 { let b = a; a = [b]; ".repeat(20) + "}".repeat(20).as_str();
    let script =
        format!("fn applicable(ctx) {{ let a = 1; {doubling} {loops} f0(1) > 1 }} {calls} fn f20(x) {{ x }}");
    assert_eq!(found(&script), []);
}
