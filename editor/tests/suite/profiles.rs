//! `run --profile`

use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn a_profile_counts_each_leafs_calls_and_says_why_one_is_interpreted() {
    let folder = TestFolder::empty();
    let mut graph = graph(json!({
        "top": { "type": "reactive_fallback", "children": ["typed", "throws", "built"] },
        "typed": { "type": "condition", "expr": "ctx.tick < 0" },
        "throws": { "type": "condition", "expr": "1 / (ctx.tick - 3) > 9" },
        "built": { "type": "action", "script": "built.rhai" },
    }));
    graph["on_finish"] = "restart".into();
    folder.write("graph.json", graph.to_string());
    folder.write("built.rhai", "fn tick(ctx) {\n    ctx.emit(`tick ${ctx.tick}`);\n    Status::Running\n}");
    let run = |flags: &str| folder.run(&format!("run graph.json --ticks 10 {flags}"));
    let line = &run("--json --profile").lines()[0];
    assert_eq!(line["summary"], run("--json").lines()[0]["summary"]);
    let leaves = line["profile"]["leaves"].as_array().unwrap();
    let leaf = |id: &str| leaves.iter().find(|leaf| leaf["node"] == id).unwrap();
    assert_eq!((&leaf("typed")["calls"], leaf("typed").get("slow_path")), (&json!(10), None));
    let why = |id: &str| leaf(id)["slow_path"].as_str().unwrap();
    assert!(why("throws").starts_with("Interpreted in 1 call that threw"), "{}", why("throws"));
    assert!(
        why("built").contains("a string") && why("built").ends_with("(built.rhai:2)"),
        "{}",
        why("built")
    );
    assert!(run("--profile").out.contains("`typed`, 1.00 calls a tick\n"));
}

#[test]
fn a_profile_says_which_function_of_a_world_is_interpreted() {
    let folder = TestFolder::empty();
    let mut graph = graph(json!({ "top": { "type": "action", "expr": "Status::Running" } }));
    graph["world"] = json!({ "script": "world.rhai" });
    folder.write("graph.json", graph.to_string());
    folder.write(
        "world.rhai",
        "fn init(params, seed) { this.n = 0; }\nfn observe(agent) { #{ n: this.n } }\nfn step(commands) { this.n += 1; this.name = `n${this.n}`; }",
    );
    let line = &folder.run("run graph.json --ticks 200 --json --profile").lines()[0];
    let why = line["profile"]["world_slow_path"].as_str().unwrap();
    assert!(why.starts_with("`step` is interpreted, as ") && why.contains("(world.rhai:3)"), "{why}");
}
