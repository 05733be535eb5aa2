//! Many runs of some graphs, over seeds, parameters, scenarios and faults, and what they show.
//!
//! A [`Sweep`] yields a [`Line`] for each run. A [`Report`] is made from lines alone, so shards can be merged.

mod csv;
mod difficulty;
mod line;
mod report;
mod statistics;
mod text;
mod tuning;
mod variants;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

pub use self::csv::CsvWriter;
pub use difficulty::{Band, Difficulty};
pub use line::{Coverage, Label, Line, Timing};
pub use report::{Group, Report, Results, Row, Timings, Versus};
pub use statistics::Distribution;
pub use tuning::{Confirmation, Goal, Point, Tuning};
pub use variants::{Axes, Param, SweepError, Variant, parse_seeds};

#[derive(Clone)]
pub struct Sweep {
    pub variants: Vec<Variant>,
    pub seeds: Range<u64>,
    pub ticks: u64,
    /// This one of so many, from 1. A shard takes every n-th seed with all its variants.
    pub shard: (u64, u64),
    pub threads: usize,
}

impl Sweep {
    /// On all cores, with the usual tick limit.
    pub fn new(variants: Vec<Variant>, seeds: Range<u64>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { variants, seeds, ticks: arbitree_run::DEFAULT_TICKS, shard: (1, 1), threads }
    }

    pub fn runs(&self) -> u64 {
        let seeds =
            self.seeds.end.saturating_sub(self.seeds.start).saturating_sub(self.shard.0.saturating_sub(1));
        seeds.div_ceil(self.shard.1.max(1)).saturating_mul(self.variants.len() as u64)
    }

    /// Gives `take` each run's line, in order of seed and then of variant. Ends early if that breaks, or
    /// once `cancel` is set.
    pub fn run(
        &self,
        cancel: &AtomicBool,
        mut take: impl FnMut(Line) -> ControlFlow<()>,
    ) -> std::io::Result<()> {
        let (next, runs, count) = (AtomicU64::new(0), self.runs(), self.variants.len() as u64);
        let variants = Vec::from_iter(self.variants.iter().map(|variant| (variant, OnceLock::new())));
        let (finished, lines) = crossbeam_channel::bounded(256);
        let work = |finished: crossbeam_channel::Sender<(u64, Line)>| {
            for number in
                std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < runs)
            {
                let seed =
                    self.seeds.start + self.shard.0.saturating_sub(1) + number / count * self.shard.1.max(1);
                let (variant, hash) = &variants[(number % count) as usize];
                let inputs = Some(hash.get_or_init(|| variant.hash_of_inputs(self.ticks)).clone());
                let line =
                    Line::of_run(variant, seed, self.ticks, cancel).map(|line| Line { inputs, ..line });
                if line.is_none_or(|line| finished.send((number, line)).is_err()) {
                    break;
                }
            }
        };
        std::thread::scope(|scope| {
            for finished in
                std::iter::repeat_n(finished, self.threads.clamp(1, runs.clamp(1, 1_024) as usize))
            {
                if let Err(error) =
                    arbitree_agent::threads::with_large_stack("sweep").spawn_scoped(scope, || work(finished))
                {
                    drop(lines);
                    return Err(error);
                }
            }
            let (mut early, mut due) = (BTreeMap::new(), 0);
            'all: for (number, line) in lines {
                early.insert(number, line);
                while let Some(line) = early.remove(&due) {
                    due += 1;
                    if take(line).is_break() {
                        cancel.store(true, Relaxed);
                        break 'all;
                    }
                }
            }
            Ok(())
        })
    }
}
