//! Timing, and the graphs that several parts use.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree::graph::{Folder, Json, JsonMap, Project};
use arbitree::sim::{Registry, Setup};
use serde_json::json;

const ROUNDS: usize = 15;
const ROUND: Duration = Duration::from_millis(20);

/// The seconds of one call of each, from its quickest round. Rounds take turns, so that a busy
/// machine slows all alike.
pub(crate) fn race<const N: usize>(mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut time = |index: usize, calls: u32| seconds(|| (0..calls).for_each(|_| contenders[index]()));
    let calls: [u32; N] = std::array::from_fn(|index| {
        (0..24).map(|power| 1 << power).find(|&calls| time(index, calls) > ROUND.as_secs_f64()).unwrap()
    });
    let mut best = [f64::INFINITY; N];
    for index in (0..ROUNDS * N).map(|turn| turn % N) {
        best[index] = best[index].min(time(index, calls[index]) / f64::from(calls[index]));
    }
    best
}

pub(crate) fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The most bytes that `work` holds at once on this thread.
pub(crate) fn peak_bytes(work: impl FnOnce()) -> f64 {
    allocation_counter::measure(work).bytes_max as f64
}

pub(crate) fn compare_times(what: &str, time: f64, base: f64) {
    let shown = |seconds: f64| format!("{:.1?}", Duration::from_secs_f64(seconds));
    println!("  {what:58} {:7.2}×  ({} against {})", time / base, shown(time), shown(base));
}

pub(crate) fn compare_bytes(what: &str, bytes: f64, base: f64) {
    println!(
        "  {what:58} {:7.2}×  ({:.0} KiB against {:.0} KiB)",
        bytes / base,
        bytes / 1024.0,
        base / 1024.0
    );
}

pub(crate) fn prepare(registry: &Registry, graph: &Json, files: &[(&str, &str)]) -> Arc<Setup> {
    let folder = Folder::in_memory(files.iter().copied());
    registry.prepare(&Project::parse("graph.json", graph.to_string().into(), folder).unwrap()).setup.unwrap()
}

/// Sequences of ten children each, down to stubs that succeed.
pub(crate) fn tree_of(count: usize) -> Json {
    let node = |index: usize| {
        let children =
            Vec::from_iter((index * 10 + 1..count.min(index * 10 + 11)).map(|child| format!("n{child}")));
        let node = match children.len() {
            0 => json!({ "type": "condition" }),
            _ => json!({ "type": "reactive_sequence", "children": children }),
        };
        (format!("n{index}"), node)
    };
    json!({ "version": 2, "root": "n0", "on_finish": "restart", "nodes": JsonMap::from_iter((0..count).map(node)) })
}

/// The Pac-Man sample in a game that never ends.
pub(crate) fn endless_pacman() -> (Json, &'static [(&'static str, &'static str)]) {
    let sample = arbitree_samples::Sample::find("pacman").unwrap();
    let mut graph = sample.open().unwrap().document.to_json();
    graph["world"]["params"]["endless"] = true.into();
    (graph, sample.files)
}
