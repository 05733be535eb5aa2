//! Loading, checking and ticking a large graph against a small one.

use arbitree::graph::{Folder, Project};
use arbitree::sim::{Run, Tracing};

use crate::measure::{compare_bytes, compare_times, peak_bytes, race, tree_of};

/// No two leaves have the same script.
fn with_expressions(count: usize) -> String {
    let mut graph = tree_of(count);
    for (index, node) in graph["nodes"].as_object_mut().unwrap().values_mut().enumerate() {
        if node["type"] == "condition" {
            node["expr"] = format!("ctx.tick + {index} >= 0").into();
        }
    }
    graph.to_string()
}

pub(crate) fn run() {
    let registry = &arbitree::registry();
    let [small, large] = [1_000, 10_000].map(|count| tree_of(count).to_string());
    let load = |text: &str| Project::parse("graph.json", text.into(), Folder::default()).unwrap();
    let start = |project: &Project| Run::new(registry.prepare(project).setup.unwrap(), 0, &[]).unwrap();

    let [base, time] = race([&mut || drop(load(&small)), &mut || drop(load(&large))]);
    compare_times("load, 10,000 nodes against 1,000", time, base);
    let projects = [load(&small), load(&large)];
    let [base, time] = race([&mut || drop(start(&projects[0])), &mut || drop(start(&projects[1]))]);
    compare_times("check and compile, likewise", time, base);
    let [mut few, mut many] = projects.each_ref().map(start);
    let [base, time] = race([&mut || few.step(Tracing::Off), &mut || many.step(Tracing::Off)]);
    compare_times("tick, likewise", time, base);
    let [few, many] = [1_000, 10_000].map(with_expressions);
    let [base, time] =
        race([&mut || drop(start(&load(&few)).finish(10)), &mut || drop(start(&load(&many)).finish(10))]);
    compare_times("all three with an expr in each leaf, likewise", time, base);

    let [base, bytes] = [small, large].map(|text| peak_bytes(|| start(&load(&text)).step(Tracing::Off)));
    compare_bytes("memory for all three, with stubs", bytes, base);
}
