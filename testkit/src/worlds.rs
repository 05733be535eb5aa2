//! What the tests of worlds share.

use arbitree_graph::Json;
use arbitree_run::Run;
use serde_json::json;

use crate::support::{graph, start};

pub const COUNTER: &str = "fn init(params, seed) { this.count = params.start; this.luck = random(); }
fn observe(agent) { this.count }
fn step(commands) { for command in commands[0] { this.count += command; } }
fn metrics() { #{ count: this.count, luck: this.luck } }
";

pub fn counting(command: &str) -> Json {
    let mut document = graph(json!({ "add": { "type": "behavior", "expr": command } }));
    document["world"] = json!({ "script": "world.rhai", "params": { "start": 10 } });
    document
}

pub fn with(extra: &str, command: &str) -> Run {
    start(&counting(command), &[("world.rhai", &format!("{COUNTER}{extra}"))])
}
