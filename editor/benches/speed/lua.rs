//! Scripts against the same work in Lua 5.4, in a run and in a host.
//!
//! bt-script is bt-wide with an expression in each leaf. Lua has it as 100 functions, which a loop in Lua calls.

use std::hint::black_box;
use std::sync::Arc;

use arbitree::agent::{Observation, Status, Value};
use arbitree::graph::{Json, to_value};
use arbitree::sim::link::{Host, HostOptions};
use arbitree::sim::{Run, Tracing, Turn, World, WorldResult, WorldType};
use mlua::{Function, Lua};
use serde::Serialize;
use serde_json::json;

use crate::measure::{compare_times, prepare, race};
use crate::ticks::wide;

#[derive(Serialize)]
struct Place {
    x: f64,
    y: f64,
}

#[derive(Serialize)]
struct Lidar {
    scan: Vec<f64>,
}

#[derive(Serialize)]
struct Floor {
    grid: Vec<Vec<i32>>,
}

/// A world that always shows the same.
#[derive(Clone)]
struct Still(Arc<Value>);

impl World for Still {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(self.0.clone())
    }

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        Ok(())
    }
}

/// `lua` gives a function for one tick. It has its world as a table already, and a host gets its own anew in each tick.
fn contest(name: &str, mut graph: Json, world: &impl Serialize, lua: &str) {
    let (state, folder) = (Lua::new(), tempfile::tempdir().unwrap());
    let in_lua: Function = state.load(lua).eval().unwrap();
    let path = folder.path().join("graph.json");
    std::fs::write(&path, graph.to_string()).unwrap();
    let mut host = Host::open(path, arbitree::registry(), HostOptions::default()).unwrap();
    let still = Still(Arc::new(to_value(&json!(world))));
    let registry = arbitree::registry().world(WorldType::new("still", move |_| Ok(still.clone())));
    graph["world"] = json!({ "type": "still" });
    let mut run = Run::new(prepare(&registry, &graph, &[]), 0, &[]).unwrap();
    let [in_lua, in_run, in_host] = race([
        &mut || assert!(in_lua.call::<bool>(()).unwrap()),
        &mut || run.step(Tracing::Off),
        &mut || drop(black_box(host.tick::<Json>(world).unwrap())),
    ]);
    assert_eq!([run.statuses(), host.statuses()], [[Status::Success]; 2], "{:?}", run.health());
    compare_times(&format!("{name} in a run, against Lua"), in_run, in_lua);
    compare_times(&format!("{name} in a host, against Lua"), in_host, in_lua);
}

fn one_leaf(expr: &str, observation: Json) -> Json {
    let nodes = json!({ "pass": { "type": "condition", "expr": expr } });
    json!({ "version": 2, "root": "pass", "on_finish": "restart", "interface": { "observation": observation }, "nodes": nodes })
}

pub(crate) fn run() {
    let leaf = |_, inner| {
        let limit = if inner == 9 { 2.5 } else { 1.5 };
        json!({ "type": "condition", "expr": format!("ctx.world.x * 2.0 + ctx.world.y < {limit}") })
    };
    let mut graph = wide(
        json!({ "type": "reactive_sequence" }),
        json!({ "type": "reactive_fallback" }),
        leaf,
        Json::from,
    );
    let (world, lua) = (Place { x: 0.5, y: 1.0 }, include_str!("wide.lua"));
    contest("bt-script without an interface", graph.clone(), &world, lua);
    graph["interface"] = json!({ "observation": { "x": "float", "y": "float" } });
    contest("bt-script", graph, &world, lua);

    let beams = "let n = 0; for i in 0..1080 { if ctx.world.scan[i] < 0.5 { n += 1; } } n == 0";
    let lua = "local ctx = { world = { scan = {} } } for i = 1, 1080 do ctx.world.scan[i] = 2.5 end
        return function() local n = 0 for i = 1, 1080 do if ctx.world.scan[i] < 0.5 then n = n + 1 end end return n == 0 end";
    contest(
        "1,080 beams",
        one_leaf(beams, json!({ "scan": "float[1080]" })),
        &Lidar { scan: vec![2.5; 1080] },
        lua,
    );

    let cells = "let n = 0; for y in 0..100 { for x in 0..100 { n += ctx.world.grid[y][x]; } } n == 10000";
    let lua = "local ctx = { world = { grid = {} } }
        for y = 1, 100 do ctx.world.grid[y] = {} for x = 1, 100 do ctx.world.grid[y][x] = 1 end end
        return function() local n = 0 for y = 1, 100 do for x = 1, 100 do n = n + ctx.world.grid[y][x] end end return n == 10000 end";
    contest(
        "a grid of 100×100",
        one_leaf(cells, json!({ "grid": "int[100][100]" })),
        &Floor { grid: vec![vec![1; 100]; 100] },
        lua,
    );
}
