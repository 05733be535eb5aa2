//! The rules that the conformance cases do not reach: time, mixing, scopes and allocation.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, Ruling, Status, Value, leaf};
use arbitree_graph::{Json, Kind};
use arbitree_testkit::support::{column, flags, graph, project, start, tick};
use serde_json::json;

fn action(body: &str) -> Json {
    json!({ "type": "action", "expr": body })
}

fn behavior(body: &str) -> Json {
    json!({ "type": "behavior", "expr": body })
}

fn statuses(mut decorator: Json, child: Json, ticks: usize) -> String {
    decorator["children"] = json!(["child"]);
    let mut graph = graph(json!({ "top": decorator, "child": child }));
    graph["on_finish"] = "restart".into();
    column(&mut start(&graph, &[]), ticks, "status")
        .as_array()
        .unwrap()
        .iter()
        .map(|status| &status.as_str().unwrap()[..2])
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn timers_go_by_the_worlds_time() {
    let (running, success) = (action("Status::Running"), json!({ "type": "success" }));
    assert_eq!(statuses(json!({ "type": "timeout", "seconds": 0.3 }), running, 5), "ru ru ru fa ru");
    assert_eq!(statuses(json!({ "type": "delay", "seconds": 0.2 }), success.clone(), 4), "ru ru su ru");
    assert_eq!(statuses(json!({ "type": "cooldown", "seconds": 0.3 }), success.clone(), 5), "su fa fa su fa");
    assert_eq!(
        statuses(json!({ "type": "inverter" }), json!({ "type": "wait", "seconds": 0.2 }), 3),
        "ru ru fa"
    );
    assert_eq!(statuses(json!({ "type": "run_once" }), success, 2), "su sk");
    assert_eq!(
        statuses(json!({ "type": "sequence" }), json!({ "type": "failure", "disabled": true }), 1),
        "sk"
    );
}

#[test]
fn no_option_sees_a_rivals_writes_and_only_the_winners_last() {
    let write = |name: &str| {
        behavior(&format!(
            "let seen = ctx.get(\"by\"); ctx.set(\"by\", \"{name}\"); ctx.set(\"{name}\", 1); [ctx.params.cost, seen]"
        ))
    };
    let mut nodes = json!({
        "top": { "type": "cost", "estimator": "price", "children": ["dear", "cheap", "late"] },
        "price": { "type": "estimator", "expr": "command[0]" },
    });
    for (name, cost) in [("dear", 3), ("cheap", 1), ("late", 2)] {
        nodes[name] = write(name);
        nodes[name]["params"] = json!({ "cost": cost });
    }
    let mut run = start(&graph(nodes), &[]);
    assert_eq!(tick(&mut run)["commands"], json!([[1, null]]));
    let keys: Vec<_> =
        run.agents()[0].board().into_iter().map(|entry| format!("{}={}", entry.key, entry.value)).collect();
    assert_eq!(keys, ["by=\"cheap\"", "cheap=1"]);
}

#[test]
fn a_halted_action_sends_its_parting_command_first() {
    let motor = "fn tick(ctx) { ctx.emit(\"drive\"); Status::Running } fn halt(ctx) { ctx.emit(\"brake\"); }";
    let graph = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "alarm", "when": "late" }, { "node": "motor", "interruptible": true }] },
        "alarm": behavior("\"beep\""),
        "late": { "type": "condition", "expr": "ctx.tick == 1" },
        "motor": { "type": "action", "script": "motor.rhai" },
    }));
    assert_eq!(
        column(&mut start(&graph, &[("motor.rhai", motor)]), 3, "commands"),
        json!([["drive"], ["brake", "beep"], ["drive"]])
    );
}

#[test]
fn a_last_resort_is_waived_and_a_missing_command_degrades_the_run() {
    let nodes = |last_resort: bool| {
        graph(json!({
            "top": { "type": "priority", "verifier": "never", "children": [{ "node": "only", "last_resort": last_resort }] },
            "only": behavior("1"),
            "never": { "type": "verifier", "expr": "\"no\"" },
        }))
    };
    let mut run = start(&nodes(true), &[]);
    let line = tick(&mut run);
    assert_eq!(
        (&line["nodes"]["only"]["verification"], &line["nodes"]["top"]["fallback_taken"]),
        (&json!("waived"), &json!(true))
    );
    assert!(flags(&run).contains(&"LAST_RESORT_USED"));
    let mut run = start(&nodes(false), &[]);
    assert_eq!(tick(&mut run)["nodes"]["only"]["reason"], "no");
    assert_eq!((flags(&run), run.health().ok()), (vec!["NO_COMMAND"], false));
}

#[test]
fn an_arbitrator_in_a_tree_succeeds_when_nothing_applies_any_more() {
    let graph = graph(json!({
        "top": { "type": "sequence", "children": ["choose"] },
        "choose": { "type": "priority", "children": [{ "node": "go", "when": "early" }] },
        "go": behavior("1"),
        "early": { "type": "condition", "expr": "ctx.tick < 2" },
    }));
    assert_eq!(column(&mut start(&graph, &[]), 3, "status"), json!(["running", "running", "success"]));
}

#[test]
fn each_use_of_a_subtree_has_its_own_scope_and_key() {
    let counter = graph(json!({ "count": action("ctx.set(\"n\", ctx.get(\"n\") + 1); ctx.emit(ctx.get(\"n\")); Status::Running") })).to_string();
    let mut graph = graph(json!({
        "top": { "type": "parallel", "children": ["own", "mapped"] },
        "own": { "type": "subtree", "file": "parts/counter.json", "params": { "n": 10 } },
        "mapped": { "type": "subtree", "file": "parts/counter.json", "params": { "n": { "$board": "total" } } },
    }));
    graph["blackboard"] = json!({ "total": 0 });
    let mut run = start(&graph, &[("parts/counter.json", &counter)]);
    tick(&mut run);
    let line = tick(&mut run);
    assert_eq!(
        (&line["commands"], &line["nodes"]["own/count"]["status"]),
        (&json!([12, 2]), &json!("running"))
    );
    assert_eq!(run.agents()[0].get("total"), &Value::Int(2));
}

#[test]
fn a_random_arbitrator_draws_by_weight() {
    let graph = graph(json!({
        "top": { "type": "random", "children": [{ "node": "often", "weight": 3 }, "seldom"] },
        "often": behavior("1"),
        "seldom": behavior("0"),
    }));
    let often = column(&mut start(&graph, &[]), 2_000, "commands")
        .as_array()
        .unwrap()
        .iter()
        .filter(|commands| commands[0] == 1)
        .count();
    assert!((1_400..1_600).contains(&often), "{often}");
}

#[test]
fn a_tick_with_native_leaves_allocates_nothing() {
    let registry = arbitree_testkit::support::usual_registry()
        .native("go", Kind::Behavior, "", leaf::behavior(|ctx| Ok(Value::Int(ctx.tick() as i64))))
        .native(
            "odd",
            Kind::Verifier,
            "",
            leaf::verifier(|_, command| {
                Ok(if command.as_int().unwrap() % 2 == 1 { Ruling::Pass } else { Ruling::reject("even") })
            }),
        )
        .native("price", Kind::Estimator, "", leaf::estimator(|ctx, _, _| Ok(ctx.random())))
        .native(
            "work",
            Kind::Action,
            "",
            leaf::action(|ctx| ctx.set("n", 1).and(ctx.emit(1)).map(|()| Status::Running)),
        );
    let graph = graph(json!({
        "top": { "type": "cost", "verifier": "odd", "estimator": "price", "children": [{ "node": "tree", "interruptible": true }, "go"] },
        "tree": { "type": "sequence", "children": ["work"] },
        "work": { "type": "action", "native": "work" },
        "go": { "type": "behavior", "native": "go" },
        "odd": { "type": "verifier", "native": "odd" },
        "price": { "type": "estimator", "native": "price" },
    }));
    let mut agent =
        Agent::new(registry.prepare(&project(&graph, &[])).setup.unwrap().plans[0].compiled.clone(), 0, 0);
    let world = Arc::new(Value::Unit);
    let mut run = |ticks: std::ops::Range<u64>| {
        ticks
            .map(|tick| (agent.tick(world.clone(), Clock::at(tick, 0.1)), agent.commands().len()).1)
            .sum::<usize>()
    };
    run(0..200);
    let allocated = allocation_counter::measure(|| assert_eq!(run(200..1_200), 1_000));
    assert_eq!(allocated.count_total, 0);
}

#[test]
fn random_reads_each_weight_a_few_times_when_all_its_options_are_rejected() {
    let count = 2_000;
    // Each reading of this weight is an error, and so can be counted.
    let option = |n: usize| json!({ "node": n.to_string(), "weight": if n == 0 { json!({ "$board": "none" }) } else { json!(0.7) } });
    let mut nodes = json!({ "top": { "type": "random", "verifier": "no", "children": Vec::from_iter((0..count).map(option)) } });
    (0..count).for_each(|n| nodes[n.to_string()] = json!({ "type": "behavior" }));
    nodes["no"] = json!({ "type": "verifier", "result": "failure" });
    let mut run = start(&graph(nodes), &[]);
    let line = tick(&mut run);
    assert!((0..count).all(|n| line["nodes"][n.to_string()]["verification"] == "rejected"));
    assert!(run.health().flags()[0].count < 20, "{:?}", run.health().flags()[0]);
}
