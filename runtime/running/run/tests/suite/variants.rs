//! Uses of subtrees that replace branches, and all roles under one root.

use std::sync::Arc;

use arbitree_agent::{Agent, AgentEvent, Clock, Value};
use arbitree_graph::edit::Edit;
use arbitree_graph::{Json, Project};
use arbitree_testkit::random_graph::random_scripted_graph;
use arbitree_testkit::random_machine::random_machine;
use arbitree_testkit::support::{column, graph, prepare, project, start, usual_registry};
use serde_json::json;

fn says(text: &str) -> Json {
    json!({ "type": "action", "expr": format!("ctx.emit({text}); Status::Success") })
}

fn soldier() -> Json {
    json!({
        "soldier": { "type": "state_machine", "declared_params": { "range": "int = 1" }, "children": [
            { "node": "walk", "transitions": [{ "when": "sees", "to": "attack" }] }, "attack" ] },
        "walk": { "type": "wait", "seconds": 9.0 },
        "sees": { "type": "condition" },
        "attack": { "type": "sequence", "children": ["strike", "taunt"] },
        "strike": says("\"strike\""),
        "taunt": { "type": "success", "disabled": true },
    })
}

fn variant(replace: Json) -> Json {
    let mut nodes = json!({ "archer": { "type": "subtree", "root": "soldier", "params": { "range": 6 }, "replace": replace } });
    nodes.as_object_mut().unwrap().extend(soldier().as_object().unwrap().clone());
    nodes["shoot"] = says("ctx.get(\"range\")");
    nodes["more"] = json!({ "type": "sequence", "children": ["usual", "shout"] });
    (nodes["usual"], nodes["shout"]) = (json!({ "type": "subtree", "root": "attack" }), says("\"shout\""));
    graph(nodes)
}

#[test]
fn a_replacement_takes_the_place_and_the_parameters_of_its_branch() {
    for (replace, expected) in [
        (json!({ "attack": "shoot" }), json!([6])),
        (json!({ "attack": "more" }), json!(["strike", "shout"])),
        (json!({ "taunt": "shoot", "strike": "shoot" }), json!([6, 6])),
        (json!({ "soldier": "shoot" }), json!([6])),
    ] {
        assert_eq!(column(&mut start(&variant(replace), &[]), 1, "commands"), json!([expected]));
    }
}

#[test]
fn a_branch_of_another_file_is_replaced_by_a_node_of_the_same_id() {
    let main = graph(json!({
        "archer": { "type": "subtree", "file": "soldier.json", "replace": { "strike": "strike" } },
        "strike": says("ctx.get(\"range\")"),
    }));
    let mut run = start(&main, &[("soldier.json", &graph(soldier()).to_string())]);
    assert_eq!(column(&mut run, 1, "commands"), json!([[1]]));
}

#[test]
fn what_cannot_be_replaced_is_refused() {
    for (replace, said) in [
        (json!({ "atack": "shoot" }), "did you mean `attack`?"),
        (json!({ "attack": "shot" }), "`shot` is named as a replacement, but does not exist"),
        (json!({ "sees": "shoot" }), "it is a condition, verifier or estimator of `soldier`"),
        (json!({ "attack": "shoot", "strike": "shoot" }), "`strike` is replaced, and so is `attack`"),
        (json!({ "attack": "archer" }), "there is a cycle"),
        (json!({ "attack": 3 }), "`replace` must be an object with a node's id"),
    ] {
        let problems = usual_registry().prepare(&project(&variant(replace), &[])).problems;
        assert!(
            problems.iter().any(|it| it.is_error() && it.to_string().contains(said)),
            "{said}: {problems:#?}"
        );
    }
}

#[test]
fn edits_follow_both_ends_of_a_replacement() {
    let document = project(&variant(json!({ "attack": "shoot" })), &[]).document;
    let after =
        |edit: Edit| document.with_edit(edit).unwrap().0.to_json()["nodes"]["archer"]["replace"].clone();
    let rename = |id: &str| Edit::Rename { id: id.into(), to: "new".into() };
    assert_eq!(
        [after(rename("attack")), after(rename("shoot"))],
        [json!({ "new": "shoot" }), json!({ "attack": "new" })]
    );
    assert_eq!(["attack", "shoot"].map(|id| after(Edit::Delete(vec![id.into()]))), [Json::Null, Json::Null]);
    let wrap = Edit::Wrap { ids: vec!["shoot".into()], kind: arbitree_graph::Kind::Retry };
    assert_eq!(after(wrap), json!({ "attack": "retry" }));
}

#[test]
fn joined_roles_decide_as_each_does_alone() {
    for seed in 0..120 {
        let mut project: Project =
            if seed % 2 == 0 { random_scripted_graph(seed / 2) } else { random_machine(seed, true) };
        let document = Arc::make_mut(&mut project.document);
        let root = document.root.clone().unwrap();
        let mut children = document.nodes[&root].children.iter().map(|child| &child.node);
        let first_child = children.find(|id| !document.nodes[*id].disabled).unwrap_or(&root).clone();
        document.roles.extend([("same".into(), root), ("part".into(), first_child)]);
        let (setup, joined) = (prepare(&project), prepare(&project.with_roles_joined()));
        for (role, plan) in setup.plans.iter().enumerate() {
            let mut agents = [plan, &joined.plans[0]].map(|plan| Agent::new(plan.compiled.clone(), seed, 1));
            agents[1].set("agent_role", role.into()).unwrap();
            let mut dice = arbitree_run::Dice::new(seed);
            for tick in 0..40 {
                let seen = Arc::new(Value::map([("noise", dice.below(8).into())]));
                let events = Vec::from_iter(plan.compiled.events.iter().filter(|_| dice.chance(0.2)));
                let [alone, among_all] = agents.each_mut().map(|agent| {
                    events.iter().for_each(|it| drop(agent.send(AgentEvent::new(it.name.clone(), ()))));
                    (agent.tick(seen.clone(), Clock::at(tick, 0.1)), Vec::<Value>::from(agent.commands()))
                });
                assert_eq!(alone, among_all, "seed {seed}, role {role}, tick {tick}");
            }
        }
    }
}

#[test]
fn a_branch_that_is_extended_without_sharing_its_keys_is_warned_of() {
    let graph = graph(json!({
        "use": { "type": "subtree", "root": "pick", "replace": { "say": "again" } },
        "pick": { "type": "sequence", "children": ["keep", "say"] },
        "keep": { "type": "set", "key": "it", "value": 1 },
        "say": { "type": "action", "expr": "ctx.emit(ctx.get(\"it\")); Status::Success" },
        "again": { "type": "subtree", "root": "say" },
    }));
    let problems = usual_registry().prepare(&project(&graph, &[])).problems;
    assert!(
        problems.iter().any(|it| it.message.contains("`it`, which is out of this subtree's scope")),
        "{problems:#?}"
    );
}
