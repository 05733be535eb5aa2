//! What the timeline draws. It has a fixed most size: when it is full, its buckets merge in pairs.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use arbitree_agent::{Compiled, NodeIndex, NodeReport, Status, Text, Value};
use arbitree_core::Kind;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::tick_view::{Decision, TickView};
use crate::value_path::ValuePath;

const MOST_LANES: usize = 64;
const MOST_MODES: usize = 16;
const MOST_SERIES: usize = 96;
const MOST_CHOICES: usize = 64;
const NO_VALUE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

/// Something that the timeline marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Rejection,
    Fallback,
    Error,
    /// Any intervention: a reload, a fault or an edited key.
    Reload,
    BrokenRule,
    /// An action fails, or the root.
    Failure,
    Halt,
    Recovery,
    /// A transition matches the search.
    Match,
    Event,
    /// Nothing has taken it.
    LostEvent,
}

impl Mark {
    pub const OF_TICKS: &[Self] = &[
        Self::Rejection,
        Self::Fallback,
        Self::Error,
        Self::Reload,
        Self::BrokenRule,
        Self::Event,
        Self::LostEvent,
    ];
    pub const OF_TRANSITIONS: &[Self] = &[Self::Failure, Self::Halt, Self::Recovery];
    const NAMES: [&str; 11] = [
        "rejection",
        "fallback",
        "error",
        "reload",
        "broken rule",
        "failure",
        "halt",
        "recovery",
        "match",
        "event",
        "event not taken",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub(crate) fn is_at(self, tick_view: &dyn TickView) -> bool {
        let decision = tick_view.decision();
        let any = |test: fn(&NodeReport) -> bool| !decision.has_ended && decision.reports.iter().any(test);
        match self {
            Self::Rejection => any(NodeReport::has_objection),
            Self::Fallback => any(|report| report.fallback_taken),
            Self::Error => any(|report| report.error.is_some()),
            Self::Reload => decision.intervened,
            Self::BrokenRule => decision.broken_rules().next().is_some(),
            Self::Event => decision.events().next().is_some(),
            Self::LostEvent => decision.events().any(|(_, is_taken)| !is_taken),
            Self::Failure | Self::Halt | Self::Recovery | Self::Match => tick_view.has(self),
        }
    }
}

/// A number, a truth or a choice that can be plotted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Series {
    Metric(Text),
    Cost(Text),
    Key(Text),
    /// `Observed` and `Command` are worked out only when they are asked for.
    Observed(ValuePath),
    /// Within the list of a tick's commands.
    Command(ValuePath),
}

impl Series {
    pub fn is_on_demand(&self) -> bool {
        matches!(self, Self::Observed(_) | Self::Command(_))
    }
}

impl std::fmt::Display for Series {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Metric(name) => write!(f, "{name}"),
            Self::Cost(node) => write!(f, "cost of {node}"),
            Self::Observed(path) => write!(f, "{}", path.to_string().trim_start_matches('.')),
            Self::Command(path) => write!(f, "command{}", path.to_string().trim_start_matches("[0]")),
            Self::Key(key) => write!(f, "key {key}"),
        }
    }
}

/// What one leaf did in each bucket.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    /// In [`Overview::program`], unless an edit has removed it.
    pub node: Option<NodeIndex>,
    pub in_control: Vec<bool>,
    pub succeeded: Vec<bool>,
    pub failed: Vec<bool>,
}

/// In the order of a lane's lists.
#[derive(Clone, Copy)]
pub enum Activity {
    InControl,
    Succeeded,
    Failed,
}

impl Lane {
    fn lists(&mut self) -> [&mut Vec<bool>; 3] {
        [&mut self.in_control, &mut self.succeeded, &mut self.failed]
    }

    fn has_run(&mut self) -> bool {
        self.lists().iter().any(|flags| flags.contains(&true))
    }
}

/// Some ticks of one agent, in buckets of equal length. A list may end before the last bucket.
#[derive(Clone, Default)]
pub struct Overview {
    pub ticks: Range<u64>,
    /// A bucket holds `1 << scale` ticks.
    pub scale: u32,
    /// For each behavior and action, by its key.
    pub lanes: IndexMap<Text, Lane>,
    /// For each machine, by its key: the id of its state at the end of each bucket.
    pub modes: IndexMap<Text, Vec<Option<Text>>>,
    /// By [`Mark`].
    pub marks: [Vec<bool>; Mark::NAMES.len()],
    /// The lowest and highest value; the wrong way round where there is none.
    pub series: IndexMap<Series, Vec<[f32; 2]>>,
    /// For a series of choices or of truths: the names that its numbers stand for, from 0.
    pub choices: IndexMap<Series, Vec<Text>>,
    /// The time of each bucket's first tick, if its number does not tell it.
    pub seconds: Vec<Option<f64>>,
    /// The program whose keys name the lanes and costs.
    pub program: Option<Arc<Compiled>>,
}

impl Overview {
    pub const MOST_BUCKETS: usize = 2_048;

    pub fn starting_at(tick: u64) -> Self {
        Self { ticks: tick..tick, ..Self::default() }
    }

    pub fn bucket_of(&self, tick: u64) -> usize {
        (tick.saturating_sub(self.ticks.start) >> self.scale) as usize
    }

    pub fn first_tick_of(&self, bucket: usize) -> u64 {
        self.ticks.start + ((bucket as u64) << self.scale)
    }

    pub(crate) fn may_have(&self, mark: Mark, ticks: Range<u64>) -> bool {
        self.marks[mark as usize]
            .iter()
            .take(self.bucket_of(ticks.end) + 1)
            .skip(self.bucket_of(ticks.start))
            .any(|&marked| marked)
    }

    /// The bucket of a tick that is being added.
    fn make_room_for(&mut self, tick: u64) -> usize {
        while self.bucket_of(tick) >= Self::MOST_BUCKETS {
            self.merge_pairs();
        }
        self.ticks.end = self.ticks.end.max(tick + 1);
        self.bucket_of(tick)
    }

    pub fn extend_to(&mut self, tick: u64) {
        self.make_room_for(tick);
    }

    pub fn add_mark(&mut self, mark: Mark, tick: u64) {
        let bucket = self.make_room_for(tick);
        *cell(&mut self.marks[mark as usize], bucket, false) = true;
    }

    /// The index of a node's lane, which is added if there is room.
    pub fn lane_of(&mut self, compiled: &Arc<Compiled>, node: NodeIndex) -> Option<usize> {
        self.follow_renames(compiled);
        let key = compiled.key(node);
        let has_room = self.lanes.len() < MOST_LANES || self.lanes.contains_key(key);
        let lane = has_room.then(|| self.lanes.entry(key.clone()))?;
        let index = lane.index();
        lane.or_default().node = Some(node);
        Some(index)
    }

    pub fn add_activity(&mut self, lane: usize, activity: Activity, ticks: RangeInclusive<u64>) {
        if *ticks.end() >= self.ticks.start {
            let last = self.make_room_for(*ticks.end());
            let first = self.bucket_of(*ticks.start()).min(last);
            let flags = &mut self.lanes[lane].lists()[activity as usize];
            cell(flags, last, false);
            flags[first..=last].fill(true);
        }
    }

    /// Adds just those of `wanted` that are within the observation or the commands.
    pub(crate) fn add_numbers(&mut self, tick_view: &dyn TickView, wanted: &[Series]) {
        let (decision, observation) = (tick_view.decision(), LazyCell::new(|| tick_view.observation()));
        let bucket = self.make_room_for(decision.tick);
        for series in wanted {
            let value = match series {
                Series::Observed(path) => {
                    path.part_of(&observation).and_then(|it| self.number_of(series, it))
                }
                Series::Command(path) if !decision.has_ended => {
                    path.part_of(&decision.commands.to_vec().into()).and_then(|it| self.number_of(series, it))
                }
                _ => None,
            };
            if let Some(value) = value.map(|value| value as f32).filter(|value| value.is_finite()) {
                let extent = cell(self.series.entry(series.clone()).or_default(), bucket, NO_VALUE);
                *extent = widest(*extent, [value; 2]);
            }
        }
    }

    /// Adding a tick again changes nothing.
    pub fn add(&mut self, tick_view: &dyn TickView) {
        let decision = tick_view.decision();
        let bucket = self.make_room_for(decision.tick);
        for &mark in Mark::OF_TICKS.iter().filter(|mark| mark.is_at(tick_view)) {
            *cell(&mut self.marks[mark as usize], bucket, false) = true;
        }
        tick_view.seconds().into_iter().for_each(|seconds| {
            cell(&mut self.seconds, bucket, None).get_or_insert(seconds);
        });
        for (name, value) in tick_view.metrics() {
            self.plot_value(Series::Metric(name.into()), &value, bucket);
        }
        if decision.has_ended {
            return;
        }
        for entry in tick_view.board().iter() {
            self.plot_value(Series::Key(entry.key.clone()), &entry.value, bucket);
        }
        let compiled = decision.compiled;
        self.follow_renames(compiled);
        if decision.intervened && decision.tick + 1 == self.ticks.end {
            self.lanes.retain(|_, lane| lane.node.is_some() || lane.has_run());
        }
        for (index, report) in (0..).zip(decision.reports) {
            let key = compiled.key(index);
            if report.cost.is_some() {
                self.plot(Series::Cost(key.clone()), report.cost, bucket);
            }
            if let Some((state, _)) =
                report.state.filter(|_| self.modes.len() < MOST_MODES || self.modes.contains_key(key))
            {
                let id = compiled.instances[state as usize].id.clone();
                *cell(self.modes.entry(key.clone()).or_default(), bucket, None) = Some(id);
            }
            let returned = |status: Status| report.status == Some(status);
            let flags = match compiled.program().node(index).kind {
                Kind::Behavior => [report.active, false, false],
                Kind::Action | Kind::Wait { .. } => {
                    let counts = |status: Status| returned(status) && is_chosen(&decision, index);
                    [counts(Status::Running), counts(Status::Success), report.has_failed]
                }
                _ => continue,
            };
            // In a large graph, half the lanes are kept for those that do run.
            let most = if flags.contains(&true) { MOST_LANES } else { MOST_LANES / 2 };
            if self.lanes.len() < most || self.lanes.contains_key(key) {
                let lane = self.lanes.entry(key.clone()).or_default();
                lane.node = Some(index);
                for (list, _) in lane.lists().into_iter().zip(flags).filter(|(_, is_set)| *is_set) {
                    *cell(list, bucket, false) = true;
                }
            }
        }
    }

    fn follow_renames(&mut self, new: &Arc<Compiled>) {
        if self.program.as_ref().is_some_and(|old| Arc::ptr_eq(old, new)) {
            return;
        }
        let Some(old) = self.program.replace(new.clone()) else { return };
        let kept = (0..)
            .zip(old.counterparts_in(new))
            .filter_map(|(node, now)| Some((old.key(node), new.key(now?))));
        let keys: HashMap<&Text, &Text> = kept.collect();
        let renamed = |key: Text| keys.get(&key).map_or(key, |&key| key.clone());
        self.lanes = self.lanes.drain(..).map(|(key, lane)| (renamed(key), lane)).collect();
        self.modes = self.modes.drain(..).map(|(key, states)| (renamed(key), states)).collect();
        self.lanes.iter_mut().for_each(|(key, lane)| lane.node = new.find(key));
        let renamed =
            |series| if let Series::Cost(key) = series { Series::Cost(renamed(key)) } else { series };
        self.series = self.series.drain(..).map(|(series, extents)| (renamed(series), extents)).collect();
    }

    fn number_of(&mut self, series: &Series, value: &Value) -> Option<f64> {
        let name = match value {
            Value::Bool(truth) => {
                if *truth {
                    "true"
                } else {
                    "false"
                }
            }
            Value::Text(text) if text.len() <= 64 => text,
            _ => return value.as_float().filter(|_| !self.choices.contains_key(series)),
        };
        let names = self.choices.entry(series.clone()).or_default();
        let known = names.iter().position(|it| &**it == name);
        if known.is_none() && names.len() < MOST_CHOICES {
            names.push(name.into());
            return Some(names.len() as f64 - 1.0);
        }
        known.map(|index| index as f64)
    }

    fn plot_value(&mut self, series: Series, value: &Value, bucket: usize) {
        if self.series.len() < MOST_SERIES || self.series.contains_key(&series) {
            let number = self.number_of(&series, value);
            self.plot(series, number, bucket);
        }
    }

    fn plot(&mut self, series: Series, value: Option<f64>, bucket: usize) {
        if let Some(value) = value.map(|value| value as f32).filter(|value| value.is_finite())
            && (self.series.len() < MOST_SERIES || self.series.contains_key(&series))
        {
            let extent = cell(self.series.entry(series).or_default(), bucket, NO_VALUE);
            *extent = widest(*extent, [value; 2]);
        }
    }

    fn merge_pairs(&mut self) {
        self.scale += 1;
        self.seconds = self.seconds.chunks(2).map(|pair| pair.iter().find_map(|it| *it)).collect();
        for flags in self.lanes.values_mut().flat_map(Lane::lists).chain(&mut self.marks) {
            *flags = flags.chunks(2).map(|pair| pair.contains(&true)).collect();
        }
        for states in self.modes.values_mut() {
            *states = states.chunks(2).map(|pair| pair.iter().rev().find_map(Clone::clone)).collect();
        }
        for extents in self.series.values_mut() {
            *extents = extents.chunks(2).map(|pair| pair.iter().copied().fold(NO_VALUE, widest)).collect();
        }
    }

    /// Forgets the bucket of `tick` and all later ones.
    pub(crate) fn cut(&mut self, tick: u64) {
        let bucket = self.bucket_of(tick);
        self.ticks.end = self.first_tick_of(bucket);
        self.lanes
            .values_mut()
            .flat_map(Lane::lists)
            .chain(&mut self.marks)
            .for_each(|flags| flags.truncate(bucket));
        self.series.values_mut().for_each(|extents| extents.truncate(bucket));
        self.seconds.truncate(bucket);
        self.modes.values_mut().for_each(|states| states.truncate(bucket));
        self.modes.retain(|_, states| !states.is_empty());
        self.lanes.retain(|_, lane| bucket > 0 || lane.has_run());
        self.series.retain(|_, extents| !extents.is_empty());
    }
}

/// Whether every option above a node won.
fn is_chosen(decision: &Decision<'_>, node: u32) -> bool {
    let program = decision.compiled.program();
    program
        .upwards(node)
        .all(|node| program.node(node).option.is_none() || decision.reports[node as usize].active)
}

fn cell<T: Clone>(list: &mut Vec<T>, bucket: usize, empty: T) -> &mut T {
    list.resize(list.len().max(bucket + 1), empty);
    &mut list[bucket]
}

fn widest(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
