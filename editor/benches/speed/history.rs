//! The debugger's history over a million ticks of Pac-Man.

use arbitree::sim::Dice;
use arbitree_debugger::{History, Ticks};
use arbitree_run::RunInputs;

use crate::measure::{compare_times, endless_pacman, peak_bytes, prepare, seconds};

const TICKS: u64 = 1_000_000;

pub(crate) fn run() {
    let (graph, files) = endless_pacman();
    let inputs = RunInputs::new(prepare(&arbitree::registry(), &graph, files), 0, Vec::new());
    let mut history = History::new(inputs.clone(), 0).unwrap();
    let bytes = peak_bytes(|| (0..TICKS).for_each(|_| assert!(history.forward())));
    assert_eq!((history.first(), history.last()), (0, TICKS));
    println!("  a million ticks, none dropped: {:.1} MiB", bytes / f64::from(1 << 20));

    let mut run = inputs.start().unwrap();
    let thousand = seconds(|| drop(run.finish(20_000))) / 20.0;
    let mut dice = Dice::new(0);
    let mut seek = |tick: u64| {
        history.seek(0);
        seconds(|| history.seek(tick))
    };
    let slowest = (0..200).map(|_| dice.below(TICKS as usize) as u64).map(|tick| seek(tick).min(seek(tick)));
    compare_times("the slowest of 200 seeks, against 1,000 ticks", slowest.fold(0.0, f64::max), thousand);
}
