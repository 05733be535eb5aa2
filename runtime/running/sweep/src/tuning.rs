//! Finding the best of a sweep's parameters, and confirming it on seeds that had no part in choosing it.

use std::fmt::{self, Display, Formatter};
use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicBool;

use arbitree_graph::display::number;
use arbitree_graph::{Json, JsonMap, choose_from};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::report::{Results, Row};
use crate::statistics::{mean_interval, rate_interval};
use crate::text::table;
use crate::{Label, Sweep, Variant};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Goal {
    /// A metric of the world, `success` or `ticks`.
    pub metric: String,
    pub highest: bool,
}

impl Default for Goal {
    fn default() -> Self {
        Self { metric: "success".into(), highest: true }
    }
}

impl Goal {
    fn value(&self, row: &Row) -> Option<f64> {
        row.metrics.get(&*self.metric).copied().or(match &*self.metric {
            "success" => Some(row.success()),
            "ticks" => Some(row.ticks as f64),
            _ => None,
        })
    }
}

/// One setting of the parameters, over all seeds and scenarios.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub params: JsonMap,
    pub mean: f64,
    /// With 95% confidence.
    pub interval: [f64; 2],
    /// The runs that have failed, or whose health is not ok.
    pub bad_runs: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    pub goal: Goal,
    pub points: Vec<Point>,
    /// The index of the best of the points with the fewest bad runs. A run that crashes early takes few ticks too.
    pub best: usize,
}

/// The winner against the graph as it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confirmation {
    pub seeds: Range<u64>,
    pub winner: Point,
    pub current: Point,
    /// The mean by which the winner is better on the same seed, with its interval.
    pub gain: f64,
    pub interval: [f64; 2],
    pub confirmed: bool,
}

fn point(params: &JsonMap, rows: &[&Row], goal: &Goal) -> Option<Point> {
    let values = Vec::from_iter(rows.iter().filter_map(|row| goal.value(row)));
    let (mean, mut interval) = mean_interval(&values)?;
    if goal.metric == "success" {
        interval = rate_interval(values.iter().sum::<f64>() as usize, values.len());
    }
    let bad_runs = rows.iter().filter(|row| row.is_bad()).count();
    Some(Point { params: params.clone(), mean, interval, bad_runs })
}

impl Results {
    /// The runs of the first graph without a fault, by their parameters.
    fn by_params(&self) -> IndexMap<String, (&JsonMap, Vec<&Row>)> {
        let (mut found, first) = (IndexMap::new(), self.groups().next().map(|(label, _)| &label.graph));
        for (label, rows) in
            self.groups().filter(|(label, _)| Some(&label.graph) == first && label.fault.is_none())
        {
            found
                .entry(Json::from(label.params.clone()).to_string())
                .or_insert((&label.params, Vec::new()))
                .1
                .extend(rows);
        }
        found
    }

    /// What a goal can be about.
    pub fn metrics(&self) -> IndexSet<&str> {
        let of_world =
            self.groups().flat_map(|(_, rows)| rows.iter().take(1)).flat_map(|row| row.metrics.keys());
        ["success", "ticks"].into_iter().chain(of_world.map(|name| &**name)).collect()
    }

    pub fn tuning(&self, goal: &Goal) -> Result<Tuning, String> {
        let points =
            Vec::from_iter(self.by_params().values().filter_map(|(params, rows)| point(params, rows, goal)));
        let rank = |index: &usize| {
            (points[*index].bad_runs, if goal.highest { -points[*index].mean } else { points[*index].mean })
        };
        let best = (0..points.len())
            .min_by(|one, other| rank(one).partial_cmp(&rank(other)).unwrap_or(std::cmp::Ordering::Equal));
        let unknown = || {
            format!(
                "the runs have no metric `{}`; {}",
                goal.metric,
                choose_from(&goal.metric, &Vec::from_iter(self.metrics()))
            )
        };
        Ok(Tuning { goal: goal.clone(), best: best.ok_or_else(unknown)?, points })
    }
}

impl Tuning {
    /// The parameters that take more than one value, each with its values.
    pub fn axes(&self) -> Vec<(&str, Vec<&Json>)> {
        let values = |name: &str| {
            Vec::from_iter(IndexSet::<&Json>::from_iter(
                self.points.iter().filter_map(|point| point.params.get(name)),
            ))
        };
        self.points[0]
            .params
            .keys()
            .map(|name| (&**name, values(name)))
            .filter(|(_, values)| values.len() > 1)
            .collect()
    }

    /// Whether no point does better than another.
    pub fn is_tie(&self) -> bool {
        self.points.len() > 1
            && self
                .points
                .iter()
                .all(|point| (point.mean, point.bad_runs) == (self.points[0].mean, self.points[0].bad_runs))
    }

    /// How good a mean is among those of all points, from 0 to 1.
    pub fn merit(&self, mean: f64) -> f64 {
        let (low, high) = self
            .points
            .iter()
            .fold((mean, mean), |(low, high), point| (low.min(point.mean), high.max(point.mean)));
        let share = if high > low { (mean - low) / (high - low) } else { 0.5 };
        if self.goal.highest { share } else { 1.0 - share }
    }

    /// Runs the best point and `current`, the graph's variants without any parameter set, on as many seeds again.
    pub fn confirm(
        &self,
        sweep: &Sweep,
        current: Vec<Variant>,
        cancel: &AtomicBool,
    ) -> Result<Confirmation, String> {
        let (best, graph) =
            (&self.points[self.best].params, sweep.variants.first().map(|first| &first.label.graph));
        let is_best = |Label { params, fault, graph: own, .. }: &Label| {
            params == best && fault.is_none() && Some(own) == graph
        };
        let variants =
            sweep.variants.iter().filter(|variant| is_best(&variant.label)).cloned().chain(current).collect();
        let seeds = sweep.seeds.end..sweep.seeds.end.saturating_add(sweep.seeds.end - sweep.seeds.start);
        let (fresh, mut results) =
            (Sweep { variants, seeds: seeds.clone(), shard: (1, 1), ..sweep.clone() }, Results::default());
        fresh
            .run(cancel, |line| (results.add(&line), ControlFlow::Continue(())).1)
            .map_err(|error| error.to_string())?;
        let sides = Vec::from_iter(results.by_params().into_values());
        let compared = || {
            let [(_, winner), (none, current)] = &sides[..] else { return None };
            let gain = |(one, other): (&&Row, &&Row)| {
                Some(
                    (self.goal.value(one)? - self.goal.value(other)?)
                        * if self.goal.highest { 1.0 } else { -1.0 },
                )
            };
            let (gain, interval) =
                mean_interval(&Vec::from_iter(winner.iter().zip(current).filter_map(gain)))?;
            let (is_many, winner, current) =
                (winner.len() > 1, point(best, winner, &self.goal)?, point(none, current, &self.goal)?);
            let confirmed = is_many && interval[0] > 0.0 && winner.bad_runs <= current.bad_runs;
            Some(Confirmation { seeds, winner, current, gain, interval, confirmed })
        };
        compared().ok_or_else(|| "there is nothing to compare on fresh seeds".into())
    }
}

impl Point {
    pub fn name(&self) -> String {
        Vec::from_iter(self.params.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    pub fn in_words(&self) -> String {
        format!("{} ({} to {})", number(self.mean), number(self.interval[0]), number(self.interval[1]))
    }
}

impl Display for Tuning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let row = |(index, point): (usize, &Point)| {
            vec![
                point.name(),
                point.in_words(),
                point.bad_runs.to_string(),
                if self.is_tie() {
                    "tie"
                } else if index == self.best {
                    "best"
                } else {
                    ""
                }
                .into(),
            ]
        };
        let heading = vec![String::new(), self.goal.metric.clone(), "bad runs".into(), String::new()];
        table(f, &Vec::from_iter([heading].into_iter().chain(self.points.iter().enumerate().map(row))))
    }
}

impl Display for Confirmation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { seeds, winner, current, gain, interval: [low, high], confirmed } = self;
        if [*gain, *low, *high] == [0.0; 3] && winner.bad_runs == current.bad_runs {
            return write!(
                f,
                "Not confirmed: on each of the fresh seeds {seeds:?}, {} does just as the graph as it is.",
                winner.name()
            );
        }
        write!(
            f,
            "{}: on the fresh seeds {seeds:?}, {} gives {} with {} bad runs, and the graph as it is {} with {}. The gain is {} ({} to {}).{}",
            if *confirmed { "Confirmed" } else { "Not confirmed" },
            winner.name(),
            number(winner.mean),
            winner.bad_runs,
            number(current.mean),
            current.bad_runs,
            number(*gain),
            number(*low),
            number(*high),
            if !confirmed && *high > 0.0 { " More seeds may settle it." } else { "" }
        )
    }
}
