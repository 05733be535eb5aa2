//! What the tests of hosts share.

use arbitree_agent::leaf;
use arbitree_debugger::State;
use arbitree_graph::Kind;
use arbitree_host::{Host, HostOptions, Serve};
use arbitree_run::{Color, Drawing};
use serde_json::json;

use crate::support::{TestFolder, graph};

pub fn folder() -> TestFolder {
    let nodes = json!({
        "top": { "type": "priority", "verifier": "even", "children": [{ "node": "echo", "interruptible": true }, "rest"] },
        "echo": { "type": "behavior", "script": "echo.rhai" },
        "rest": { "type": "behavior", "native": "rest" },
        "even": { "type": "verifier", "expr": "if command % 2 == 0 { true } else { `${command} is odd` }" },
    });
    let folder = TestFolder::empty();
    folder.write("g.json", graph(nodes).to_string());
    folder.write("echo.rhai", "fn command(ctx) { ctx.set(\"last\", ctx.world.n); ctx.world.n }");
    folder
}

pub fn try_host(graph: &std::path::Path, options: HostOptions) -> Result<Host, String> {
    let registry = crate::support::usual_registry().native(
        "rest",
        Kind::Behavior,
        "",
        leaf::behavior(|_| Ok((-2).into())),
    );
    Host::open(graph, registry, options).map_err(|error| error.to_string())
}

pub fn host(folder: &TestFolder, options: HostOptions) -> Host {
    try_host(&folder.path("g.json"), options).unwrap()
}

pub fn loopback() -> Serve {
    Serve::at("127.0.0.1:0")
}

pub fn tick(host: &mut Host, n: i64) -> Vec<i64> {
    host.draw(|| Drawing::new([n as f32, 1.0], Color::hex(0)));
    host.tick(&json!({ "n": n })).unwrap()
}

pub fn trouble(state: &State) -> String {
    state.connection.clone().unwrap().trouble.unwrap_or_default()
}

/// A host of this graph, and the folder that has it as `g.json`.
pub fn host_of(
    graph: &serde_json::Value,
    registry: arbitree_run::Registry,
    options: HostOptions,
) -> (Host, TestFolder) {
    let folder = TestFolder::empty();
    folder.write("g.json", graph.to_string());
    (Host::open(folder.path("g.json"), registry, options).unwrap(), folder)
}
