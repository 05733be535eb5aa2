//! Many agents, many runs, and a host that nobody watches.

use std::ops::ControlFlow;
use std::sync::Arc;

use arbitree::agent::{Observation, Value};
use arbitree::graph::{Folder, Project};
use arbitree::sim::link::{Host, HostOptions, Serve};
use arbitree::sim::{Run, Tracing, Turn, World, WorldResult, WorldType};
use arbitree_sweep::{Axes, Results, Sweep};
use serde_json::json;

use crate::measure::{compare_bytes, compare_times, endless_pacman, peak_bytes, prepare, race, tree_of};

#[derive(Clone)]
struct Walkers(Vec<i64>);

impl World for Walkers {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn agents(&self) -> usize {
        self.0.len()
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(Value::Int(self.0[agent])))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        self.0
            .iter_mut()
            .enumerate()
            .for_each(|(agent, position)| *position += turn.commands(agent)[0].as_int().unwrap());
        Ok(())
    }
}

pub(crate) fn agents() {
    let walkers =
        WorldType::new("walkers", |params| Ok(Walkers(vec![0; params.whole("count", 1..=10_000)? as usize])));
    let registry = arbitree::registry().world(walkers);
    let start = |count: usize, is_on_one_core: bool| {
        let nodes = json!({
            "walk": { "type": "priority", "verifier": "in_bounds", "children": ["on", "back"] },
            "on": { "type": "behavior", "expr": "ctx.set(\"last\", ctx.world); 1" },
            "back": { "type": "behavior", "expr": "-3" },
            "in_bounds": { "type": "verifier", "expr": "ctx.world + command < 5" },
        });
        let graph = json!({ "version": 2, "world": { "type": "walkers", "params": { "count": count } }, "root": "walk", "nodes": nodes });
        let mut run = Run::new(prepare(&registry, &graph, &[]), 0, &[]).unwrap();
        if is_on_one_core {
            run.use_cores(arbitree_run::Cores::One);
        }
        run.finish(8);
        run
    };
    let (mut few, mut many) = (start(100, true), start(10_000, true));
    let four = |run: &mut Run| (0..4).for_each(|_| run.step(Tracing::Off));
    let [base, time] = race([&mut || four(&mut few), &mut || four(&mut many)]);
    compare_times("an agent's tick among 10,000, against among 100", time / 40_000.0, base / 400.0);
    let mut crowd = start(10_000, false);
    let [one, all] = race([&mut || four(&mut many), &mut || four(&mut crowd)]);
    compare_times("a tick of 10,000 scripted agents on one core, against all", one / 4.0, all / 4.0);
    let [base, bytes] = [100, 10_000].map(|count| peak_bytes(|| drop(start(count, true))));
    compare_bytes("memory of 10,000 agents, against 100 times that of 100", bytes, 100.0 * base);
}

pub(crate) fn serving() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("graph.json"), tree_of(111).to_string()).unwrap();
    let [mut alone, mut served] =
        [HostOptions::default(), HostOptions::default().serve(Serve::at("127.0.0.1:0"))].map(|options| {
            Host::open(folder.path().join("graph.json"), arbitree::registry(), options).unwrap()
        });
    let tick = |host: &mut Host| assert!(host.tick::<Value>(&0).unwrap().is_empty());
    let [base, time] = race([&mut || tick(&mut alone), &mut || tick(&mut served)]);
    compare_times("a host's tick while it serves, against not serving", time, base);
}

pub(crate) fn sweeps() {
    let (graph, files) = endless_pacman();
    let project =
        Project::parse("graph.json", graph.to_string().into(), Folder::in_memory(files.iter().copied()))
            .unwrap();
    let variants = Axes::default().variants("pacman", &project, &arbitree::registry()).unwrap();
    let sweep = |threads: usize, seeds: u64, ticks: u64| {
        let (mut sweep, mut results) = (Sweep::new(variants.clone(), 0..seeds), Results::default());
        (sweep.threads, sweep.ticks) = (threads, ticks);
        let take = |line| {
            results.add(&line);
            ControlFlow::Continue(())
        };
        sweep.run(&false.into(), take).unwrap();
        assert_eq!(results.report().runs as u64, seeds);
    };
    let [one, two] = race([&mut || sweep(1, 40, 300), &mut || sweep(2, 40, 300)]);
    compare_times("a sweep on one thread, against two", one, two);

    // Its runs are on other threads, so this takes the whole process's peak, which Linux can reset.
    let peak = |ticks: u64| {
        std::fs::write("/proc/self/clear_refs", "5").ok()?;
        sweep(2, 2, ticks);
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        Some(status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
    };
    if let Some((base, bytes)) = peak(2_000).zip(peak(200_000)) {
        compare_bytes("peak memory at 200,000 ticks a run, against 2,000", bytes, base);
    }
}
