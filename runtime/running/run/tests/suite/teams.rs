//! Keys that the agents of a world share.

use arbitree_graph::{Json, to_json};
use arbitree_run::{Cores, Run, Tracing};
use arbitree_testkit::support::{graph, project, start, usual_registry};
use serde_json::json;

const WORLD: &str = "fn init(params, seed) { this.count = params.count; this.tick = 0; }
    fn agents() { this.count }
    fn observe(agent) { #{ side: if agent < 6 { agent % 2 } else if agent > 6 { agent / 50 + 2 } } }
    fn step(commands) { this.tick += 1; if this.tick == 4 { remove_agent(0); } }";

/// Each agent says what `k` holds, and then runs `change`.
fn sharing(combine: &str, first: Json, change: &str) -> Json {
    let mut graph = graph(json!({
        "act": { "type": "action", "expr": format!("let k = ctx.get(\"k\"); ctx.emit([k]); {change}; Status::Running") },
    }));
    graph["world"] = json!({ "script": "w.rhai", "params": { "count": 7 } });
    (graph["blackboard"], graph["team"]) =
        (json!({ "k": first }), json!({ "by": "side", "keys": { "k": combine } }));
    graph
}

fn seen(run: &mut Run) -> Json {
    run.step(Tracing::Off);
    run.agents()
        .iter()
        .map(|agent| agent.commands().first().map_or(Json::Null, |it| to_json(it)[0].clone()))
        .collect()
}

#[test]
fn the_changes_of_a_round_combine_as_the_key_says() {
    let own = "ctx.set(\"k\", [5, 5, 2, 9, 7, 1, 4][ctx.agent])";
    let claim = "k[`${ctx.agent / 4}`] = ctx.agent; k.remove(\"old\"); ctx.set(\"k\", k)";
    let (even, odd) = (json!({ "0": 0, "1": 4 }), json!({ "0": 1, "1": 5 }));
    for (combine, first, change, expected) in [
        ("first", json!(0), own, json!([5, 5, 5, 5, 5, 5, 4])),
        ("min", json!(0), own, json!([2, 1, 2, 1, 2, 1, 4])),
        ("max", json!(0), own, json!([7, 9, 7, 9, 7, 9, 4])),
        ("sum", json!(1), "ctx.set(\"k\", k + ctx.agent)", json!([7, 10, 7, 10, 7, 10, 7])),
        ("entries", json!({ "old": 1 }), claim, json!([even, odd, even, odd, even, odd, { "1": 6 }])),
    ] {
        let mut run = start(&sharing(combine, first.clone(), change), &[("w.rhai", WORLD)]);
        assert_eq!(seen(&mut run), json!(vec![first; 7]));
        assert_eq!(seen(&mut run), expected, "{combine}");
    }
}

#[test]
fn a_sum_stays_in_its_range_and_what_is_undone_is_not_shared() {
    let mut graph = sharing("sum", json!(2), "if k > 0 { ctx.set(\"k\", k - 1); }");
    graph["interface"] = json!({ "blackboard": { "k": "int in 0..2" } });
    let mut run = start(&graph, &[("w.rhai", WORLD)]);
    seen(&mut run);
    assert_eq!(seen(&mut run), json!([0, 0, 0, 0, 0, 0, 1]));

    let mut graph =
        sharing("sum", json!(0), "ctx.set(\"k\", 1); if ctx.agent > 0 && ctx.tick == 0 { throw \"no\"; }");
    graph["on_finish"] = "restart".into();
    let mut run = start(&graph, &[("w.rhai", WORLD)]);
    seen(&mut run);
    assert_eq!(seen(&mut run), json!([1, 0, 1, 0, 1, 0, 0]));
}

#[test]
fn all_cores_and_a_snapshot_give_what_one_core_does() {
    let mut graph = sharing("sum", json!(0.0), "ctx.set(\"k\", k * 0.99 + ctx.random())");
    graph["world"]["params"]["count"] = 600.into();
    let [mut one, mut all] = [Cores::One, Cores::All].map(|cores| {
        let mut run = start(&graph, &[("w.rhai", WORLD)]);
        run.use_cores(cores);
        run
    });
    for _ in 0..8 {
        all = all.snapshot().0;
        assert_eq!(seen(&mut one), seen(&mut all));
    }
    assert!(seen(&mut one)[599].as_f64() > Some(20.0));
}

#[test]
fn a_key_that_cannot_be_shared_is_refused() {
    for (team, said) in [
        (json!({ "keys": { "kk": "first" } }), "the team's key `kk` is not declared"),
        (json!({ "keys": { "@k": "entries" } }), "`entries` needs a map, and the key `k` starts as 0"),
        (json!({ "by": "sid", "keys": { "k": "sum" } }), "did you mean `side`?"),
    ] {
        let mut graph = sharing("sum", json!(0), "");
        (graph["team"], graph["interface"]) = (team, json!({ "observation": { "side": "int?" } }));
        let problems = usual_registry().prepare(&project(&graph, &[("w.rhai", WORLD)])).problems;
        assert!(
            problems.iter().any(|it| it.is_error() && it.to_string().contains(said)),
            "{said}: {problems:#?}"
        );
    }
}

#[test]
fn a_write_counts_even_if_the_key_holds_that_value() {
    for (combine, winners) in [("first", [3, 4]), ("min", [1, 2]), ("max", [5, 6])] {
        let own = "ctx.set(\"k\", [3, 4, 5, 6, 1, 2, 0][ctx.agent])";
        let mut run = start(&sharing(combine, json!(0), own), &[("w.rhai", WORLD)]);
        seen(&mut run);
        for _ in 0..3 {
            assert_eq!(seen(&mut run).as_array().unwrap()[..2], winners, "{combine}");
        }
    }
}

#[test]
fn a_sum_is_held_in_its_range_whoever_has_changed_it_first() {
    for changes in ["[-1, 0, -1, 0, 1, 0, 0]", "[1, 0, -1, 0, -1, 0, 0]"] {
        let mut graph = sharing(
            "sum",
            json!(1),
            &format!("if ctx.tick == 0 {{ ctx.set(\"k\", k + {changes}[ctx.agent]); }}"),
        );
        graph["interface"] = json!({ "blackboard": { "k": "int in 0..9" } });
        let mut run = start(&graph, &[("w.rhai", WORLD)]);
        seen(&mut run);
        assert_eq!(seen(&mut run)[0], 0, "{changes}");
    }
}

#[test]
fn a_key_set_from_outside_takes_the_place_of_the_round_s_value() {
    // 1 is also what the agent has left in the key.
    for set in [100, 1] {
        let mut run = start(&sharing("sum", json!(0), "ctx.set(\"k\", k + 1)"), &[("w.rhai", WORLD)]);
        seen(&mut run);
        run.agent_mut(0).unwrap().set("k", set.into()).unwrap();
        assert_eq!(seen(&mut run)[0], set);
        assert_eq!(seen(&mut run)[2], set + 3);
    }
}
