//! A report for a person to read.

use std::fmt::{self, Display, Formatter};

use arbitree_graph::display::number;

use crate::{Difficulty, Distribution, Group, Report};

const MOST_LISTED: usize = 8;

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

fn listed(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let shown = items.take(MOST_LISTED).map(|item| item.to_string());
    Vec::from_iter(shown.chain((more > 0).then(|| format!("and {more} more")))).join(", ")
}

/// The first and the last column are set to the left, and the others to the right.
pub(crate) fn table(f: &mut Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    for row in rows {
        let cell = |(column, cell): (usize, &String)| match column {
            _ if column == 0 || column + 1 == row.len() => format!("  {cell:0$}", width(column)),
            _ => format!("  {cell:>0$}", width(column)),
        };
        writeln!(f, "{}", String::from_iter(row.iter().enumerate().map(cell)).trim_end())?;
    }
    Ok(())
}

fn cells<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).into()
}

impl Group {
    /// "80% (49% to 94%)".
    pub fn success_in_words(&self) -> String {
        format!(
            "{} ({} to {})",
            percent(self.success_rate),
            percent(self.success_interval[0]),
            percent(self.success_interval[1])
        )
    }

    /// "2 new failures", if there are any.
    pub fn new_failures_in_words(&self) -> Option<String> {
        let count = self.versus.as_ref()?.new_failures;
        (count > 0).then(|| format!("{count} new failure{}", if count == 1 { "" } else { "s" }))
    }

    /// Why its fault is a weakness.
    pub fn harm(&self) -> Vec<String> {
        let rules = self
            .versus
            .iter()
            .flat_map(|versus| versus.newly_broken_rules.keys())
            .map(|rule| format!("breaks {rule}"));
        let frozen = self.outcomes.get(&arbitree_run::Ending::Invalid).map(|runs| format!("{runs} frozen"));
        self.new_failures_in_words()
            .into_iter()
            .chain(rules)
            .chain(
                self.versus
                    .iter()
                    .flat_map(|it| it.more_often.keys())
                    .map(|flag| format!("more {}", flag.name())),
            )
            .chain(frozen)
            .chain(self.harmful_seed.map(|seed| format!("as on seed {seed}")))
            .collect()
    }

    /// The heading of [`Self::row_of_fault`].
    pub const FAULT_COLUMNS: [&str; 6] =
        ["fault", "success", "seeds lost", "ticks without a command", "finding", "who took over"];

    pub fn row_of_fault(&self) -> Vec<String> {
        let fault = self.label.faults_in_words();
        if self.not_exercised && !self.weakness {
            return cells([&fault, "-", "-", "-", "not exercised", ""]);
        }
        let remarks = Vec::from_iter(self.weakness.then(|| "WEAKNESS".into()).into_iter().chain(self.harm()));
        vec![
            fault,
            percent(self.success_rate),
            self.versus.as_ref().map_or(0, |versus| versus.losses).to_string(),
            self.ticks_without_command.to_string(),
            listed(remarks.iter()),
            listed(self.took_over.keys().take(3)),
        ]
    }

    /// What there is to say besides the metrics, each with a heading.
    pub fn findings(&self) -> Vec<(&'static str, String)> {
        let counted = |counts: &indexmap::IndexMap<arbitree_agent::Text, u64>| {
            listed(counts.iter().map(|(node, ticks)| format!("{node} {ticks}")))
        };
        let versus = self.versus.as_ref().map(|versus| {
            let changes = versus.metrics.iter().map(|(name, change)| {
                format!("{name} {}{}", if *change < 0.0 { "" } else { "+" }, number(*change))
            });
            format!(
                "{}: wins {} seeds and loses {}; {}{}",
                versus.baseline,
                versus.wins,
                versus.losses,
                self.new_failures_in_words().map(|text| text + "; ").unwrap_or_default(),
                listed(changes)
            )
        });
        let findings = [
            (
                "outcomes",
                listed(self.outcomes.iter().map(|(outcome, runs)| format!("{} {runs}", outcome.name()))),
            ),
            (
                "health",
                listed(self.health.iter().map(|(severity, runs)| format!("{} {runs}", severity.name()))),
            ),
            (
                "runs with flags",
                listed(self.flags.iter().rev().map(|(flag, runs)| format!("{} {runs}", flag.name()))),
            ),
            (
                "ticks without a command",
                Some(self.ticks_without_command)
                    .filter(|&ticks| ticks > 0)
                    .map(|ticks| ticks.to_string())
                    .unwrap_or_default(),
            ),
            (
                "runs without a finite value",
                listed(self.left_out.iter().map(|(name, runs)| format!("{name} {runs}"))),
            ),
            (
                "runs that break rules",
                listed(self.broken_rules.iter().map(|(rule, runs)| format!("{rule} {runs}"))),
            ),
            (
                "rules that never applied",
                listed(
                    Vec::from_iter(self.rules_applied.iter().filter(|it| *it.1 == 0).map(|it| it.0)).iter(),
                ),
            ),
            ("never applicable", listed(self.never_applicable.iter())),
            ("never chosen", listed(self.never_chosen.iter())),
            ("ticks rejected", counted(&self.rejected)),
            ("ticks taken over", counted(&self.took_over)),
            ("against", versus.unwrap_or_default()),
        ];
        findings.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    /// A heading, and a row for the ticks and for each metric.
    pub fn distributions(&self, decision_micros: Option<Distribution>) -> Vec<Vec<String>> {
        let metrics = self.metrics.iter().map(|(name, spread)| (name.as_str(), *spread));
        let all = metrics
            .chain(self.ticks.map(|ticks| ("ticks", ticks)))
            .chain(decision_micros.map(|time| ("µs a decision", time)));
        let row = |(name, it): (&str, Distribution)| {
            [name.into()]
                .into_iter()
                .chain([it.mean, it.min, it.p5, it.median, it.p95, it.max].map(number))
                .collect()
        };
        [cells(["", "mean", "min", "5%", "median", "95%", "max"])].into_iter().chain(all.map(row)).collect()
    }
}

impl Difficulty {
    /// A heading, a row for each band, and one with the rank correlations.
    pub fn table(&self) -> Vec<Vec<String>> {
        let names = Vec::from_iter(
            self.bands.iter().take(1).flat_map(|band| band.metrics.keys().take(MOST_LISTED).cloned()),
        );
        let mut rows = vec![[cells(["score", "runs", "success"]), names.clone()].concat()];
        for band in &self.bands {
            let start = [
                format!("{:.2} to {:.2}", band.scores[0], band.scores[1]),
                band.runs.to_string(),
                percent(band.success_rate),
            ];
            rows.push(start.into_iter().chain(names.iter().map(|name| number(band.metrics[name]))).collect());
        }
        let correlation = |name: &String| {
            self.rank_correlations.get(name).map_or("-".into(), |found| format!("{found:+.2}"))
        };
        rows.push([cells(["rank correlation", ""]), rows[0][2..].iter().map(correlation).collect()].concat());
        rows
    }
}

fn numbers(f: &mut Formatter<'_>, mut rows: Vec<Vec<String>>) -> fmt::Result {
    rows.iter_mut().for_each(|row| row.push(String::new()));
    table(f, &rows)
}

fn faults<'a>(f: &mut Formatter<'_>, broken: impl Iterator<Item = &'a Group>) -> fmt::Result {
    let mut groups = Vec::from_iter(broken);
    if groups.is_empty() {
        return Ok(());
    }
    groups.sort_by_key(|group| (!group.weakness, group.not_exercised));
    writeln!(f)?;
    table(
        f,
        &Vec::from_iter(
            [cells(Group::FAULT_COLUMNS)].into_iter().chain(groups.iter().map(|group| group.row_of_fault())),
        ),
    )?;
    let weak = Vec::from_iter(
        groups.iter().filter(|group| group.weakness).map(|group| group.label.faults_in_words()),
    );
    let named = if weak.is_empty() { ".".into() } else { format!(": {}", listed(weak.iter())) };
    writeln!(f, "\n  {} of {} faults found a weakness{named}", weak.len(), groups.len())
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (group, time) in self
            .groups
            .iter()
            .zip(&self.timing.decision_micros)
            .filter(|(group, _)| group.label.fault.is_none())
        {
            writeln!(f, "{}: success in {} of {} runs", group.label, group.success_in_words(), group.runs)?;
            if let Some(frozen) = group.outcomes.get(&arbitree_run::Ending::Invalid) {
                writeln!(
                    f,
                    "  INVALID: {frozen} runs are frozen, and their figures are those of their last good state"
                )?;
            }
            numbers(f, group.distributions(*time))?;
            table(
                f,
                &Vec::from_iter(
                    group.findings().into_iter().map(|(heading, text)| vec![heading.into(), text]),
                ),
            )?;
            let is_broken = |other: &&Group| {
                other.label.fault.is_some()
                    && other.versus.as_ref().is_some_and(|versus| versus.baseline == group.label)
            };
            faults(f, self.groups.iter().filter(is_broken))?;
            writeln!(f)?;
        }
        for (difficulty, with_time) in self.difficulty.iter().zip(&self.timing.difficulty_correlations) {
            writeln!(f, "{}: results by difficulty", difficulty.graph)?;
            numbers(f, difficulty.table())?;
            writeln!(
                f,
                "  weights: {}",
                listed(difficulty.weights.iter().map(|(name, weight)| format!("{name} {weight:.2}")))
            )?;
            with_time
                .iter()
                .try_for_each(|found| writeln!(f, "  rank correlation with decision time: {found:+.2}"))?;
        }
        Ok(())
    }
}
