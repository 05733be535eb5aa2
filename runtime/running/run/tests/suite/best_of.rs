//! Picking the best item of a list.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, reports};
use arbitree_graph::{Json, to_json, to_value};
use arbitree_testkit::support::{graph, prepare, project, usual_registry};
use serde_json::json;

fn picker(settings: Json) -> Json {
    let mut graph = graph(json!({
        "pick": { "type": "best_of", "items": "seen.all", "to": "it", "estimator": "far", "children": ["chase"] },
        "far": { "type": "estimator", "expr": "ctx.get(\"it\").far" },
        "is_new": { "type": "condition", "expr": "ctx.get(\"it\").id != 0" },
        "chase": { "type": "action", "script": "chase.rhai" },
    }));
    graph["nodes"]["pick"].as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    graph["on_finish"] = "restart".into();
    graph
}

const CHASE: &[(&str, &str)] = &[(
    "chase.rhai",
    "fn tick(ctx) { ctx.emit(ctx.get(\"it\").id); Status::Running } fn halt(ctx) { ctx.emit(`left ${ctx.get(\"it\").id}`); }",
)];

fn agent(graph: &Json) -> Agent {
    Agent::new(prepare(&project(graph, CHASE)).plans[0].compiled.clone(), 0, 0)
}

/// The commands for each list of distances.
fn commands(agent: &mut Agent, lists: Json) -> Json {
    let tick = |(tick, list): (u64, &Json)| {
        let items = list
            .as_array()
            .map(|all| Json::from_iter((0..).zip(all).map(|(id, far)| json!({ "id": id, "far": far }))));
        agent.tick_traced(
            Arc::new(to_value(&json!({ "seen": { "all": items.unwrap_or(list.clone()) } }))),
            Clock::at(tick, 0.1),
        );
        Json::from_iter(agent.commands().iter().map(to_json))
    };
    (0..).zip(lists.as_array().unwrap()).map(tick).collect()
}

#[test]
fn a_rival_must_beat_the_margin_and_then_restarts_the_child() {
    let mut agent = agent(&picker(json!({ "same_by": "id", "margin": 1.0 })));
    assert_eq!(
        commands(&mut agent, json!([[5, 5], [5, 4.5], [5, 3.5], [3, 3.5], [], null, [4, 4.5]])),
        json!([[0], [0], ["left 0", 1], [1], ["left 1"], [], [1]])
    );
    let report = &reports(agent.compiled(), agent.trace())[0];
    assert_eq!(
        Vec::from_iter(report.items.iter().map(|it| (it.cost, it.is_present))),
        [(Some(4.0), false), (Some(4.5), true)]
    );
    assert_eq!(report.pick, Some(1));
}

#[test]
fn settings_choose_the_highest_the_first_pick_or_some_items() {
    for (settings, expected) in [
        (json!({ "highest": true, "same_by": "id" }), json!([[1], ["left 1", 2]])),
        (json!({ "once": true }), json!([[0], [0]])),
        (json!({ "filter": "is_new", "same_by": "id" }), json!([[2], ["left 2", 1]])),
        (json!({}), json!([[0], ["left 0", 1]])),
        (json!({ "items": [{ "id": 7, "far": 1 }] }), json!([[7], [7]])),
    ] {
        assert_eq!(
            commands(&mut agent(&picker(settings.clone())), json!([[1, 3, 2], [2, 1, 3]])),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn an_error_costs_one_item_and_a_wrong_list_fails_the_node() {
    let mut agent = agent(&picker(json!({})));
    assert_eq!(commands(&mut agent, json!([["near", 9]])), json!([[1]]));
    assert_eq!(Vec::from_iter(agent.incidents().map(|it| it.node.to_string())), ["far"]);
    assert_eq!(commands(&mut agent, json!([["near"]])), json!([[]]));
    assert_eq!(to_json(agent.get("it")), json!({ "id": 1, "far": 9 }));
    commands(&mut agent, json!([3]));
    assert!(
        format!("{:?}", Vec::from_iter(agent.incidents())).contains("`items` must be an array, but is 3")
    );
}

#[test]
fn the_check_knows_the_types_of_the_items() {
    for (settings, said) in [
        (json!({ "items": "seen.al" }), "did you mean `all`?"),
        (json!({ "items": "ctx.world.seen.all" }), "write \"seen.all\""),
        (json!({ "items": "seen" }), "and no list"),
        (json!({ "same_by": "di" }), "the items have no field `di`"),
        (json!({}), "name a field such as an id in `same_by`"),
        (json!({ "items": { "$board": "it" } }), "the item would take the place of its list"),
        (json!({ "items": "posts" }), "for the key, write { \"$board\": \"posts\" }"),
        (json!({ "items": { "$board": "post" } }), "did you mean `posts`?"),
        (json!({ "to": "target" }), "nothing sets the `it` that the estimator reads"),
        (json!({ "estimator": "typo", "same_by": "id" }), "did you mean `far`?"),
    ] {
        let mut graph = picker(settings);
        graph["nodes"]["typo"] = json!({ "type": "estimator", "expr": "ctx.get(\"it\").fra" });
        graph["blackboard"] = json!({ "posts": [] });
        graph["interface"] = json!({ "observation": { "seen": { "all": "Item[4]" } }, "types": { "Item": { "id": "int", "far": "float" } } });
        let problems = usual_registry().prepare(&project(&graph, CHASE)).problems;
        assert!(problems.iter().any(|it| it.to_string().contains(said)), "{said}: {problems:#?}");
    }
}
