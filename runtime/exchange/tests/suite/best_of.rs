//! Exported `best_of` nodes decide as the engine's do.

use arbitree_graph::{Json, Project, to_value};
use arbitree_run::Dice;
use arbitree_testkit::bundles::{assert_runs_like, bundle};
use arbitree_testkit::export::{checked_against_interpreter, quickly, run_c_check, run_rust_check};
use arbitree_testkit::random_graph::random_scripted_graph;
use arbitree_testkit::support::{TestFolder, graph, project};
use serde_json::json;

/// A random graph in which every third child is under a `best_of`.
fn random_picks(seed: u64) -> Project {
    let (plain, mut dice) = (random_scripted_graph(seed), Dice::new(seed));
    let (mut graph, mut added) = (plain.document.to_json(), json!({}));
    let children =
        graph["nodes"].as_object_mut().unwrap().values_mut().filter(|node| node["type"] != "state_machine");
    let children = children.filter_map(|node| node.get_mut("children")?.as_array_mut()).flatten();
    for (number, child) in children.enumerate().filter(|(number, _)| number % 3 == 0) {
        let (id, child) =
            (format!("pick_{number}"), if child.is_string() { child } else { &mut child["node"] });
        let (items, to, value) = [
            (json!("all"), "item", "ctx.get(\"item\").far"),
            (json!("more.few"), "whole", "ctx.get(\"whole\")"),
            (json!([2, 0, 1]), "a", "ctx.get(\"a\")"),
            (json!({ "$board": "@list" }), "b", "ctx.get(\"b\")"),
        ][dice.below(4)]
        .clone();
        let cost = format!(
            "if ctx.world.noise == {value} {{ throw \"no\"; }} ({value} + ctx.world.noise) % 4 + if active {{ 0.5 }} else {{ 0.0 }}"
        );
        added[format!("rate_{number}")] =
            json!({ "type": "estimator", "expr": cost, "disabled": dice.chance(0.1) });
        added[format!("test_{number}")] =
            json!({ "type": "condition", "expr": format!("({value} + ctx.tick) % 3 > 0") });
        added[&id] = json!({ "type": "best_of", "items": items, "to": to, "estimator": format!("rate_{number}"), "children": [child],
            "highest": dice.chance(0.5), "once": dice.chance(0.3), "margin": dice.below(3) });
        if dice.chance(0.5) {
            added[&id]["filter"] = format!("test_{number}").into();
        }
        if to == "item" && dice.chance(0.7) {
            added[&id]["same_by"] = "id".into();
        }
        *child = id.into();
    }
    graph["nodes"].as_object_mut().unwrap().extend(added.as_object().unwrap().clone());
    graph["blackboard"]["list"] = json!([1, 2, 0]);
    graph["interface"]["observation"] = json!({ "noise": "int", "all": "Item[3]", "more": "More?" });
    graph["interface"]["types"] =
        json!({ "Item": { "id": "int", "far": "int" }, "More": { "few": "int[2]" } });
    Project::parse("graph.json", graph.to_string().into(), plain.folder).unwrap()
}

#[test]
fn random_picks_decide_alike_in_c_and_rust() {
    for seed in arbitree_testkit::support::seeds(0..16) {
        let (project, mut dice) = (random_picks(seed), Dice::new(seed));
        let observe = |_| {
            let all = Json::from_iter(
                (0..dice.below(4)).map(|_| json!({ "id": dice.below(3), "far": dice.below(4) })),
            );
            let few = Json::from_iter((0..dice.below(3)).map(|_| dice.below(4)));
            to_value(
                &json!({ "noise": dice.below(12), "all": all, "more": dice.chance(0.8).then(|| json!({ "few": few })) }),
            )
        };
        let mut options = checked_against_interpreter(&project, (0..150).map(observe));
        options.commands = Some(200);
        let said = match seed {
            0 => run_rust_check(&TestFolder::empty(), &project, &options, ""),
            1 => run_c_check(&TestFolder::empty(), &project, &options),
            _ => quickly(&project, &options, if seed % 8 == 2 { "rust" } else { "c" }),
        };
        assert!(said.starts_with("The same decisions"), "seed {seed}: {said:.2000}");
    }
}

#[test]
fn a_bundle_picks_and_a_plain_export_says_why_it_cannot() {
    let nodes = json!({
        "pick": { "type": "best_of", "items": [1, 2, 3], "to": "it", "highest": true, "margin": 1.5, "estimator": "mood", "children": ["say"] },
        "mood": { "type": "estimator", "expr": "(ctx.get(\"it\") + ctx.tick) % 3" },
        "say": { "type": "behavior", "expr": "ctx.get(\"it\")" },
    });
    let project = project(&graph(nodes), &[]);
    assert_eq!(assert_runs_like(&bundle(&project), &project, 9), "[]");
    let refusal = arbitree_exchange::c(&project, &arbitree_scripting::Rhai::default(), &Default::default())
        .unwrap_err();
    assert!(refusal.to_string().contains("export with `--scripts`"), "{refusal}");
}
