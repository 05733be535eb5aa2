//! Claims that a run breaks, and claims that hold for want of a case. None of them is proved.

use arbitree_graph::{Json, Project};
use arbitree_proof::Verdict::{Broken, Proved, Vacuous};
use arbitree_proof::{FindingKind, Options, findings, has_z3};
use arbitree_testing::{Suite, TestFile};
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::{graph, prepare, project};
use serde_json::json;

use crate::claims::{options, proofs_with};

#[test]
fn what_a_known_run_breaks_is_not_proved() {
    for line in include_str!("broken_claims.jsonl").lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let files =
            case["files"].as_object().unwrap().iter().map(|(name, text)| (&**name, text.as_str().unwrap()));
        let project = project(&case["graph"], &Vec::from_iter(files));
        let file = TestFile::new("", vec![serde_json::from_value(case["test"].clone()).unwrap()]);
        let suite = Suite::new("", "", file, &project, &registry()).unwrap();
        assert!(!arbitree_testing::run(&[suite], None, 1, &false.into()).are_fine(), "{}", case["name"]);
        let proofs = proofs_with(&project, &Options { claims_no_throws: true, ..options(has_z3()) });
        let proof = proofs.iter().find(|proof| proof.claim == case["claim"]).unwrap();
        // Without z3, a last resort is only assumed not to throw.
        let is_excused = !has_z3() && !proof.assumes.is_empty();
        assert!(proof.verdict != Proved || is_excused, "{}: {proof}", case["name"]);
    }
}

fn gun(rule: Json, more: Json) -> Project {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "fire", "when": "near" }, { "node": "wait", "last_resort": true }] },
        "near": { "type": "condition", "expr": "ctx.world.gap < 3" },
        "fire": { "type": "behavior", "expr": "\"fire\"" },
        "wait": { "type": "behavior", "expr": "\"wait\"" },
    }));
    graph["interface"] = json!({ "observation": { "gap": "int in 0..9", "foe": { "x": "int?" } }, "command": ["fire", "wait"] });
    graph["rules"] = json!({ "rule": rule });
    graph.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    let world =
        "fn init(params, seed) { this.gap = 5; } fn step(commands) { this.gap = max(this.gap - 1, 0); }
        fn observe(agent) { #{ gap: this.gap, foe: #{} } }";
    project(&graph, &[("world.rhai", world)])
}

#[test]
fn a_rule_that_never_applies_is_vacuous() {
    for (when, needs_z3, verdict) in [
        ("active(\"fire\") && active(\"wait\")", false, Vacuous),
        ("ctx.world.gap > 9", true, Vacuous),
        ("ctx.world.gap > 5 && active(\"fire\")", true, Vacuous),
        ("commands[0] == \"fier\"", true, Vacuous),
        ("active(\"fire\")", false, Proved),
        // The program around the graph may set it.
        ("ctx.get(\"order\") == 1", false, Proved),
    ] {
        if has_z3() || !needs_z3 {
            let project = gun(
                json!({ "when": when, "then": "active(\"top\") || true" }),
                json!({ "blackboard": { "order": 0 } }),
            );
            let proof = proofs_with(&project, &options(needs_z3)).remove(1);
            assert_eq!(proof.verdict, verdict, "{when}: {proof}");
        }
    }
}

#[test]
fn a_rule_need_apply_to_only_one_role() {
    let project = gun(
        json!({ "when": "active(\"fire\")", "then": "!active(\"wait\")" }),
        json!({ "roles": { "idle": "wait" } }),
    );
    assert_eq!(proofs_with(&project, &options(false))[1].verdict, Proved);
}

#[test]
fn a_proof_from_an_assumption_that_the_world_breaks_or_makes_throw_is_vacuous() {
    for (assumed, verdict) in [
        ("ctx.world.gap > 2", Vacuous),
        ("ctx.world.gap > 2 && ctx.world.foe.x + 1 > 0", Vacuous),
        ("ctx.world.gap < 6", Broken),
    ] {
        let more = json!({ "assumptions": { "far": assumed }, "world": { "script": "world.rhai" } });
        let project = gun(json!({ "always": "commands[0] == \"wait\"" }), more);
        if has_z3() {
            assert_eq!(proofs_with(&project, &options(true))[1].verdict, verdict, "{assumed}");
        }
    }
}

#[test]
fn a_within_that_the_end_of_the_tree_cuts_off_is_broken() {
    let mut graph =
        graph(json!({ "top": { "type": "sequence", "children": ["end"] }, "end": { "type": "failure" } }));
    graph["rules"] = json!({ "answers": { "when": "true", "then": "commands.len() > 0", "within": 3 } });
    let proof = proofs_with(&project(&graph, &[]), &options(false)).remove(0);
    assert!(proof.verdict == Broken && proof.reason.contains("the tree has ended"), "{proof}");
}

#[test]
fn runs_on_drawn_observations_break_what_the_formulas_cannot_show() {
    let mut graph = graph(
        json!({ "act": { "type": "behavior", "expr": "try { if ctx.world.foes.some(|it| it.kind == \"boss\") { return 0; } } catch {} 1" } }),
    );
    graph["interface"] =
        json!({ "observation": { "foes": "Foe[2]" }, "types": { "Foe": { "kind": ["rat", "boss"] } } });
    graph["rules"] = json!({ "goes": { "always": "commands[0] == 1" } });
    assert_eq!(proofs_with(&project(&graph, &[]), &options(false))[1].verdict, Broken);
}

#[test]
fn what_a_control_node_sends_is_unverified() {
    let graph = graph(json!({
        "top": { "type": "control", "expr": "ctx.emit(1); Status::Running", "children": ["fine"] },
        "fine": { "type": "success" },
    }));
    let found = findings(&prepare(&project(&graph, &[])), &registry(), &options(false));
    assert!(found.iter().any(|it| it.kind == FindingKind::Unverified && it.nodes == ["top"]), "{found:?}");
}

#[test]
fn a_field_that_a_failed_update_has_added_is_there() {
    let script = "if ctx.world.adds { this.count += 1; } ctx.emit(\"count\" in this); Status::Running";
    let mut graph = graph(json!({ "top": { "type": "action", "expr": script } }));
    graph["interface"] = json!({ "observation": { "adds": "bool" }, "command": "bool" });
    (graph["on_finish"], graph["rules"]) =
        ("restart".into(), json!({ "absent": { "always": "!(true in commands)" } }));
    assert_eq!(proofs_with(&project(&graph, &[]), &options(has_z3()))[0].verdict, Broken);
}
