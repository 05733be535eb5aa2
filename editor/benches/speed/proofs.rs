//! Proofs of a large graph from its structure, and of the warehouse robot from its scripts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree::graph::{Json, JsonMap, Project};
use arbitree::sim::Setup;
use arbitree_proof::{Options, Verdict, has_z3, prove};
use arbitree_testkit::support::folder_with;
use serde_json::json;

use crate::measure::{compare_times, prepare};

/// Arbitrators of each policy over ten options each, with a verifier. Every fifth leaf is a tree with a timer.
fn arbitrators(count: usize) -> Json {
    let mut nodes = JsonMap::new();
    for index in 0..count {
        let children =
            Vec::from_iter((index * 10 + 1..count.min(index * 10 + 11)).map(|child| format!("n{child}")));
        let node = match (children.len(), index % 5) {
            (0, 0) => {
                nodes.insert(
                    format!("work{index}"),
                    json!({ "type": "action", "expr": "ctx.emit(1); Status::Running" }),
                );
                json!({ "type": "timeout", "seconds": 1, "children": [format!("work{index}")] })
            }
            (0, _) => json!({ "type": "behavior", "expr": "1" }),
            _ => {
                json!({ "type": (["priority", "cost", "random"][index % 3]), "verifier": "check", "require_command": true, "children": children })
            }
        };
        nodes.insert(format!("n{index}"), node);
    }
    nodes
        .values_mut()
        .filter(|node| node["type"] == "cost")
        .for_each(|node| node["estimator"] = "price".into());
    nodes["n0"]["children"].as_array_mut().unwrap().push(json!({ "node": "stop", "last_resort": true }));
    nodes.insert("stop".into(), json!({ "type": "behavior", "expr": "0" }));
    nodes.insert("check".into(), json!({ "type": "verifier", "expr": "command < 2" }));
    nodes.insert("price".into(), json!({ "type": "estimator", "expr": "ctx.random()" }));
    json!({ "version": 2, "root": "n0", "nodes": nodes })
}

fn time_claims(what: &str, setup: &Arc<Setup>, uses_solver: bool, goal: f64) {
    let options = Options { time: Duration::from_secs(120), uses_solver, ..Options::default() };
    let mut started = Instant::now();
    prove(setup, &arbitree::registry(), &options, &mut |proof| {
        assert_eq!(proof.verdict, Verdict::Proved, "{proof}");
        compare_times(
            &format!("{} of {what}, against its goal", proof.claim),
            started.elapsed().as_secs_f64(),
            goal,
        );
        started = Instant::now();
    });
}

pub(crate) fn run() {
    let large = prepare(&arbitree::registry(), &arbitrators(1_700), &[]);
    time_claims(&format!("{} nodes", large.document.nodes.len()), &large, false, 1.0);
    if !has_z3() {
        return println!("  the warehouse needs z3");
    }
    let folder = folder_with("warehouse");
    let mut project = Project::open(folder.path("warehouse.json")).unwrap();
    let interface = arbitree_run::inference::infer(&arbitree_testkit::support::prepare(&project)).unwrap();
    let document = Arc::make_mut(&mut project.document);
    document.interface = Some(interface);
    let stopping = "v * v / 2.0 + 0.4 <= if v > 0.0 { ctx.world.ahead } else { ctx.world.behind }";
    let verified = format!("let v = commands[0].v; active(\"emergency_stop\") || v == 0.0 || {stopping}");
    document.rules.insert("verified_speed".into(), json!({ "always": verified }));
    time_claims("the warehouse", &arbitree_testkit::support::prepare(&project), true, 10.0);
}
