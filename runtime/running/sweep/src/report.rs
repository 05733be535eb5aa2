//! From the lines of a sweep to its report.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use arbitree_agent::Text;
use arbitree_run::{Ending, FaultKind, Features, FlagKind, Severity};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::difficulty::Difficulty;
use crate::line::{Coverage, Label, Line};
use crate::statistics::{Distribution, mean, rank_correlation, rate_interval};

/// The harms that are counted in ticks. Each is compared by itself, as less of one does not make up for more of another.
const HARMS: [FlagKind; 3] = [FlagKind::NoCommand, FlagKind::CommandRefused, FlagKind::SilentTick];

/// What is kept of each run.
#[derive(Clone, Debug)]
pub struct Row {
    pub seed: u64,
    pub outcome: Ending,
    pub ticks: u64,
    pub severity: Severity,
    /// The first tick of its gravest flag, if that lowers its health.
    pub trouble_at: Option<u64>,
    /// Those that are numbers.
    pub metrics: IndexMap<Cow<'static, str>, f64>,
    /// Metrics that are infinite or NaN, which lines of JSON hold as `null`.
    pub(crate) without_number: Vec<Cow<'static, str>>,
    pub decision_micros: f64,
    pub(crate) features: Features,
    broken_rules: Vec<Text>,
    /// How often it has had each of the [`HARMS`].
    harms: [u64; 3],
    is_exercised: bool,
}

impl Row {
    /// Whether it has failed, or its health is not ok.
    pub fn is_bad(&self) -> bool {
        self.outcome == Ending::Failure || self.severity > Severity::Ok
    }

    fn harms_beyond(&self, other: &Self) -> impl Iterator<Item = FlagKind> {
        (0..HARMS.len()).filter(|&index| self.harms[index] > other.harms[index]).map(|index| HARMS[index])
    }

    pub(crate) fn success(&self) -> f64 {
        f64::from(self.outcome == Ending::Success)
    }
}

#[derive(Clone)]
struct Runs {
    label: Label,
    rows: Vec<Row>,
    flags: BTreeMap<FlagKind, usize>,
    ticks_without_command: u64,
    coverage: IndexMap<Text, Coverage>,
    rules_applied: IndexMap<Text, u64>,
    took_over: IndexMap<Text, u64>,
}

/// Takes in lines, and keeps what the report needs.
#[derive(Clone, Default)]
pub struct Results(IndexMap<String, Runs>);

/// A variant against another on the same seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Versus {
    /// The same variant without its fault, or else the first graph in the same setting.
    pub baseline: Label,
    /// The seeds on which only this one succeeds, and those on which only the baseline does.
    pub wins: usize,
    pub losses: usize,
    /// The seeds on which this one ends in failure, and the baseline does not.
    pub new_failures: usize,
    /// For each rule, the seeds on which only this one breaks it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub newly_broken_rules: BTreeMap<Text, usize>,
    /// The seeds on which this one has more ticks without a command, more refused commands, or more silent ticks.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub more_often: BTreeMap<FlagKind, usize>,
    /// The mean of this one's value less the baseline's.
    pub metrics: IndexMap<String, f64>,
}

/// All runs of one variant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    #[serde(flatten)]
    pub label: Label,
    pub runs: usize,
    pub success_rate: f64,
    /// With 95% confidence.
    pub success_interval: [f64; 2],
    /// `outcomes`, `health` and `flags` count runs.
    pub outcomes: BTreeMap<Ending, usize>,
    pub health: BTreeMap<Severity, usize>,
    pub flags: BTreeMap<FlagKind, usize>,
    pub ticks: Option<Distribution>,
    pub metrics: IndexMap<String, Distribution>,
    /// For each metric, the runs that its distribution leaves out as it had no finite value in them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, usize>,
    pub ticks_without_command: u64,
    pub never_applicable: Vec<Text>,
    pub never_chosen: Vec<Text>,
    /// `rejected` and `took_over` count ticks, and the most frequent comes first.
    pub rejected: IndexMap<Text, u64>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub took_over: IndexMap<Text, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versus: Option<Versus>,
    /// For each rule, the runs that break it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub broken_rules: BTreeMap<Text, usize>,
    /// For each rule, in how many ticks its `when` has held.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rules_applied: IndexMap<Text, u64>,
    /// The first seed on which its fault does harm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub harmful_seed: Option<u64>,
    /// In no run has its fault had a part, so its figures say nothing of that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_exercised: bool,
    /// On some seed, its fault ends the run in failure, freezes it, breaks a rule, or leaves more ticks without a
    /// command or with a refused one, where its baseline does not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weakness: bool,
}

/// All that depends on the wall clock.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timings {
    /// One for each group.
    pub decision_micros: Vec<Option<Distribution>>,
    /// For each entry of the difficulty, Spearman's with the decision time.
    pub difficulty_correlations: Vec<Option<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub runs: usize,
    /// No run without a fault failed or lost its health, and no fault found a weakness.
    pub ok: bool,
    pub groups: Vec<Group>,
    /// For each graph whose world gives features, over its runs without a fault.
    pub difficulty: Vec<Difficulty>,
    pub timing: Timings,
}

fn key_of(label: &Label) -> String {
    serde_json::json!(label).to_string()
}

fn counts<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn most_first(counts: impl Iterator<Item = (Text, u64)>) -> IndexMap<Text, u64> {
    IndexMap::<Text, u64>::from_iter(counts.filter(|(_, count)| *count > 0))
        .sorted_by(|_, one, _, other| other.cmp(one))
        .collect()
}

impl Results {
    pub fn add(&mut self, line: &Line) {
        let runs = self.0.entry(key_of(&line.label)).or_insert_with(|| Runs {
            label: line.label.clone(),
            rows: Vec::new(),
            flags: BTreeMap::new(),
            ticks_without_command: 0,
            coverage: IndexMap::new(),
            rules_applied: IndexMap::new(),
            took_over: IndexMap::new(),
        });
        let (summary, flags) = (&line.summary, line.summary.health.flags());
        IndexSet::<FlagKind>::from_iter(flags.iter().map(|flag| flag.flag))
            .into_iter()
            .for_each(|flag| *runs.flags.entry(flag).or_default() += 1);
        for flag in
            flags.iter().filter(|flag| matches!(flag.flag, FlagKind::NoCommand | FlagKind::SilentTick))
        {
            runs.ticks_without_command = runs.ticks_without_command.saturating_add(flag.count);
        }
        for (index, (node, coverage)) in line.coverage.iter().enumerate() {
            // The runs of one graph list its nodes in the same order, which spares looking each up.
            match runs.coverage.get_index_mut(index) {
                Some((known, sum)) if known == node => sum.add(*coverage),
                _ => runs.coverage.entry(node.clone()).or_default().add(*coverage),
            }
        }
        for (sums, counts) in
            [(&mut runs.took_over, &line.took_over), (&mut runs.rules_applied, &line.rules_applied)]
        {
            for (name, ticks) in counts {
                let sum = sums.entry(name.clone()).or_default();
                *sum = sum.saturating_add(*ticks);
            }
        }
        let number = |value: &arbitree_agent::Value| {
            value.as_float().or(value.as_bool().map(f64::from)).filter(|number| number.is_finite())
        };
        runs.rows.push(Row {
            seed: line.seed,
            outcome: summary.outcome,
            ticks: summary.ticks,
            severity: summary.health.severity(),
            trouble_at: summary.health.worst().filter(|_| !summary.health.ok()).map(|flag| flag.tick),
            metrics: summary
                .metrics
                .iter()
                .filter_map(|(name, value)| Some((name.clone(), number(value)?)))
                .collect(),
            without_number: summary
                .metrics
                .iter()
                .filter(|(_, value)| {
                    value.is_unit() || value.as_float().is_some_and(|number| !number.is_finite())
                })
                .map(|(name, _)| name.clone())
                .collect(),
            decision_micros: line.timing.decision_micros,
            features: line.features.clone(),
            broken_rules: flags.iter().filter_map(|flag| flag.rule.clone()).collect(),
            harms: HARMS.map(|harm| {
                flags.iter().filter(|it| it.flag == harm).fold(0, |sum: u64, it| sum.saturating_add(it.count))
            }),
            is_exercised: !line.not_exercised,
        });
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = (&Label, &[Row])> {
        self.0.values().map(|runs| (&runs.label, &runs.rows[..]))
    }

    /// The runs of the report's group at this index.
    pub fn rows(&self, group: usize) -> &[Row] {
        self.0.get_index(group).map_or(&[], |(_, runs)| &runs.rows)
    }

    pub fn report(&self) -> Report {
        let groups = Vec::from_iter(self.0.values().map(|runs| runs.group(self.baseline_of(&runs.label))));
        let sound = || self.0.values().filter(|runs| runs.label.fault.is_none());
        let of_graph = |graph: &str| {
            let rows =
                Vec::from_iter(sound().filter(|runs| runs.label.graph == graph).flat_map(|runs| &runs.rows));
            let difficulty = Difficulty::of(graph, &rows)?;
            let with_time = rank_correlation(
                difficulty.scores.iter().copied().zip(rows.iter().map(|row| row.decision_micros)),
            );
            Some((difficulty, with_time))
        };
        let graphs: IndexSet<&str> = sound().map(|runs| &*runs.label.graph).collect();
        let (difficulty, difficulty_correlations) = graphs.into_iter().filter_map(of_graph).unzip();
        let decision_micros = self
            .0
            .values()
            .map(|runs| Distribution::of(runs.rows.iter().map(|row| row.decision_micros)))
            .collect();

        Report {
            runs: groups.iter().map(|group| group.runs).sum(),
            ok: !sound().flat_map(|runs| &runs.rows).any(Row::is_bad)
                && !groups.iter().any(|group| group.weakness),
            groups,
            difficulty,
            timing: Timings { decision_micros, difficulty_correlations },
        }
    }

    fn baseline_of(&self, label: &Label) -> Option<&Runs> {
        let graph = if label.fault.is_some() { &label.graph } else { &self.0.first()?.1.label.graph };
        self.0
            .get(&key_of(&Label { graph: graph.clone(), fault: None, second_fault: None, ..label.clone() }))
            .filter(|runs| runs.label != *label)
    }
}

impl Runs {
    fn metric_names(&self) -> IndexSet<&str> {
        self.rows.iter().flat_map(|row| row.metrics.keys()).map(|name| &**name).collect()
    }

    /// Whether its fault makes a node inapplicable that never applies without the fault either.
    fn hides_an_idle_node(&self, sound: &Self) -> bool {
        let fault = self
            .label
            .fault
            .as_ref()
            .filter(|fault| fault.kind == FaultKind::Inapplicable && self.label.second_fault.is_none());
        fault
            .and_then(|fault| sound.coverage.get(&fault.node))
            .is_some_and(|coverage| coverage.applicable == Some(0))
    }

    fn harmful_seed(&self, sound: &Self) -> Option<u64> {
        let by_seed: HashMap<u64, &Row> = sound.rows.iter().map(|row| (row.seed, row)).collect();
        let is_worse = |own: &&Row| {
            by_seed.get(&own.seed).is_some_and(|other| {
                (own.outcome != other.outcome && matches!(own.outcome, Ending::Failure | Ending::Invalid))
                    || own.broken_rules.iter().any(|rule| !other.broken_rules.contains(rule))
                    || own.harms_beyond(other).next().is_some()
            })
        };
        self.rows.iter().find(is_worse).map(|row| row.seed)
    }

    fn group(&self, baseline: Option<&Self>) -> Group {
        let (rows, successes) =
            (&self.rows, self.rows.iter().filter(|row| row.outcome == Ending::Success).count());
        let nodes = |test: fn(&Coverage) -> bool| {
            self.coverage
                .iter()
                .filter(|(_, coverage)| test(coverage))
                .map(|(node, _)| node.clone())
                .collect()
        };
        let metric = |name: &str| {
            Some((
                name.into(),
                Distribution::of(rows.iter().filter_map(|row| row.metrics.get(name).copied()))?,
            ))
        };
        let versus = baseline.map(|baseline| self.versus(baseline));
        let harmful_seed =
            baseline.filter(|_| self.label.fault.is_some()).and_then(|sound| self.harmful_seed(sound));
        Group {
            label: self.label.clone(),
            runs: rows.len(),
            success_rate: successes as f64 / rows.len() as f64,
            success_interval: rate_interval(successes, rows.len()),
            outcomes: counts(rows.iter().map(|row| row.outcome)),
            health: counts(rows.iter().map(|row| row.severity)),
            flags: self.flags.clone(),
            ticks: Distribution::of(rows.iter().map(|row| row.ticks as f64)),
            metrics: self.metric_names().into_iter().filter_map(metric).collect(),
            left_out: counts(rows.iter().flat_map(|row| &row.without_number).map(|name| name.to_string())),
            ticks_without_command: self.ticks_without_command,
            never_applicable: nodes(|coverage| coverage.applicable == Some(0)),
            never_chosen: nodes(|coverage| coverage.chosen == 0),
            rejected: most_first(
                self.coverage.iter().map(|(node, coverage)| (node.clone(), coverage.rejected)),
            ),
            took_over: most_first(self.took_over.clone().into_iter()),
            versus,
            broken_rules: counts(rows.iter().flat_map(|row| row.broken_rules.clone())),
            not_exercised: rows.iter().all(|row| !row.is_exercised)
                || baseline.is_some_and(|sound| self.hides_an_idle_node(sound)),
            rules_applied: self.rules_applied.clone(),
            harmful_seed,
            weakness: harmful_seed.is_some(),
        }
    }

    fn versus(&self, baseline: &Self) -> Versus {
        let by_seed: HashMap<u64, &Row> = baseline.rows.iter().map(|row| (row.seed, row)).collect();
        let pairs = || self.rows.iter().filter_map(|row| Some((row, *by_seed.get(&row.seed)?)));
        let difference = |name: &str| {
            let differences = Vec::from_iter(
                pairs().filter_map(|(own, other)| Some(own.metrics.get(name)? - other.metrics.get(name)?)),
            );
            (!differences.is_empty()).then(|| (name.into(), mean(&differences)))
        };
        Versus {
            baseline: baseline.label.clone(),
            wins: pairs().filter(|(own, other)| own.success() > other.success()).count(),
            losses: pairs().filter(|(own, other)| own.success() < other.success()).count(),
            new_failures: pairs()
                .filter(|(own, other)| own.outcome == Ending::Failure && other.outcome != Ending::Failure)
                .count(),
            newly_broken_rules: counts(pairs().flat_map(|(own, other)| {
                own.broken_rules.iter().filter(|rule| !other.broken_rules.contains(rule)).cloned()
            })),
            more_often: counts(pairs().flat_map(|(own, other)| own.harms_beyond(other))),
            metrics: self.metric_names().into_iter().filter_map(difference).collect(),
        }
    }
}
