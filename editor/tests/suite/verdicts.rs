//! What the command line calls fine has been shown to be.

use arbitree_graph::Json;
use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

const WORLD: &str = "fn init(params, seed) { this.t = 0; this.score = 10.0 - params.wind + random(); }
    fn agents() { 2 }
    fn observe(agent) { #{ t: this.t } }
    fn step(commands) { this.t += 1; if \"ram\" in commands[0] { refuse(\"a wall\"); } }
    fn outcome() { if this.t >= 30 { \"success\" } }
    fn metrics() { #{ score: this.score } }";

fn folder_with(nodes: Json, more: Json) -> TestFolder {
    let (folder, mut graph) = (TestFolder::empty(), graph(nodes));
    graph["world"] = json!({ "script": "world.rhai", "params": { "wind": 5.0 } });
    graph.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    folder.write("g.json", graph.to_string());
    folder.write("world.rhai", WORLD);
    folder
}

#[test]
fn every_leaf_of_every_sample_compiles() {
    for sample in arbitree_samples::SAMPLES {
        let folder = TestFolder::with_sample(sample.name);
        let graph: Json = serde_json::from_str(&folder.read(&format!("{}.json", sample.name))).unwrap();
        let roles = graph["roles"].as_object().into_iter().flat_map(|roles| roles.keys());
        for role in roles.map(|role| format!("--role {role}")).chain([String::new()]) {
            let output = folder.run(&format!("export {}.json --to c --scripts {role} -o out", sample.name));
            assert!(output.status == 0 && !output.err.contains("not compiled"), "{output:?}");
        }
    }
}

#[test]
fn a_campaign_compares_each_harm_by_itself() {
    let drive = "ctx.emit(\"go\"); if ctx.world.t % 5 == 4 { Status::Success } else { Status::Running }";
    let resting = json!({
        "top": { "type": "priority", "allow_silence": true, "verifier": "fine", "children": ["job"] },
        "fine": { "type": "verifier", "expr": "true" },
        "job": { "type": "repeat", "children": ["lap"] },
        "lap": { "type": "sequence", "children": ["drive", "rest"] },
        "rest": { "type": "wait", "seconds": 1 },
        "drive": { "type": "action", "expr": drive },
    });
    folder_with(resting, json!({}))
        .run("sweep g.json --seeds 0..2 --fault drive=throw@4..7")
        .expect(1, "more NO_COMMAND");
    let ramming = json!({
        "top": { "type": "priority", "verifier": "clear", "children": ["ram", { "node": "go", "last_resort": true }] },
        "ram": { "type": "behavior", "expr": "\"ram\"" },
        "go": { "type": "behavior", "expr": "\"go\"" },
        "clear": { "type": "verifier", "expr": "command != \"ram\"" },
    });
    folder_with(ramming, json!({}))
        .run("sweep g.json --seeds 0..2 --fault clear=success")
        .expect(1, "more COMMAND_REFUSED");
}

#[test]
fn the_baseline_of_tuning_has_the_pinned_parameters() {
    let nodes = json!({ "go": { "type": "behavior", "expr": "ctx.params.gain", "params": { "gain": 1.0 } } });
    let output = folder_with(nodes, json!({}))
        .run("sweep g.json --seeds 0..20 --param wind=2 --param go.gain=2,3 --maximize score");
    assert!(output.out.contains("Not confirmed"), "{output:?}");
}

#[test]
fn an_export_is_compared_for_every_agent_and_not_at_all_is_an_error() {
    // The device has room for 32 items, which only the second agent needs more of.
    let body = "let all = []; while all.len() < 40 * ctx.agent { all.push(1); } all.len()";
    let typed = json!({ "interface": { "observation": { "t": "int" }, "command": "int" } });
    let folder = folder_with(json!({ "go": { "type": "behavior", "expr": body } }), typed);
    let test = |test: Json| {
        folder.write("g.test.json", json!({ "version": 1, "graph": "g.json", "tests": [test] }).to_string());
        folder.run("test --against c")
    };
    test(json!({ "name": "runs", "ticks": [{}] })).expect(1, "agent 1: the C export decides otherwise");
    test(json!({ "name": "runs", "faults": ["world.t=stuck"], "ticks": [{}] })).expect(2, "all are skipped");
}

#[test]
fn a_report_says_at_its_top_what_is_not_settled_and_fails_for_what_is_vacuous() {
    let nodes = json!({ "go": { "type": "behavior", "expr": "try { return 1; } catch {} 2" } });
    let report = |rule: Json| {
        let folder = folder_with(nodes.clone(), json!({ "rules": { "it": rule } }));
        (folder.run("report g.json -o r.html --seeds 0..1 --fault world.t=stuck"), folder.read("r.html"))
    };
    let (output, html) = report(json!({ "always": "commands[0] == 1" }));
    output.expect(0, "Not settled: 2 of 2 claims");
    assert!(html.find("Not settled") < html.find("Proofs: ") && html.contains("60 in runs, 0 in tests"));
    report(json!({ "when": "false", "then": "false" })).0.expect(1, "1 vacuous");
}
