//! Which runs a sweep makes, and in which order it gives them.

use std::ops::ControlFlow;

use arbitree_sweep::{Axes, Line, Sweep};
use arbitree_testkit::support::{sample, usual_registry};

fn sweep(param: &str) -> Sweep {
    let axes = Axes { params: vec![param.parse().unwrap()], ..Axes::default() };
    let variants = axes.variants("room.json", &sample("room"), &usual_registry()).unwrap();
    Sweep { ticks: 5, ..Sweep::new(variants, 3..10) }
}

fn lines(sweep: &Sweep, most: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    let take = |line| {
        lines.push(line);
        if lines.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    sweep.run(&false.into(), take).unwrap();
    lines
}

#[test]
fn a_range_of_values_gives_a_variant_for_each() {
    for (param, expected) in [("dirt=2,7", [2, 7]), ("dirt=1..3", [1, 2]), ("dirt=2..=6:4", [2, 6])] {
        let values = Vec::from_iter(sweep(param).variants.iter().map(|it| it.label.params["dirt"].clone()));
        assert_eq!(values, expected, "{param}");
    }
}

#[test]
fn shards_make_each_run_once_and_in_order() {
    let seeds = |shard| {
        let sweep = Sweep { shard, threads: 3, ..sweep("dirt=1,2") };
        let seeds = Vec::from_iter(lines(&sweep, usize::MAX).iter().map(|line| line.seed));
        assert_eq!(sweep.runs(), seeds.len() as u64);
        seeds
    };
    assert_eq!(seeds((1, 3)), [3, 3, 6, 6, 9, 9]);
    assert_eq!(seeds((2, 3)), [4, 4, 7, 7]);
    assert_eq!(seeds((3, 3)), [5, 5, 8, 8]);
    assert!(seeds((8, 8)).is_empty());
}

#[test]
fn a_sweep_without_end_stops_when_its_reader_does() {
    assert_eq!(lines(&Sweep { seeds: 0..u64::MAX, ..sweep("dirt=1") }, 4).len(), 4);
}
