//! One run of a sweep, and what is kept of it.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arbitree_agent::{Compiled, NodeReport, Text, reports};
use arbitree_core::{Kind, Mode, Policy};
use arbitree_graph::JsonMap;
use arbitree_run::fault::instances;
use arbitree_run::{Fault, Features, Run, Summary, Tally, Tracing, plan_of, summary_of_failed_start};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::variants::Variant;

/// Tells a sweep's variants apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub graph: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    #[serde(default, skip_serializing_if = "JsonMap::is_empty")]
    pub params: JsonMap,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_fault: Option<Fault>,
}

impl Label {
    pub fn faults(&self) -> Vec<Fault> {
        self.fault.iter().chain(&self.second_fault).cloned().collect()
    }

    pub fn faults_in_words(&self) -> String {
        Vec::from_iter(self.faults().iter().map(Fault::to_string)).join(" and ")
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.graph)?;
        self.scenario.iter().try_for_each(|scenario| write!(f, " on {scenario}"))?;
        self.params.iter().try_for_each(|(name, value)| write!(f, " {name}={value}"))?;
        self.fault.iter().try_for_each(|_| write!(f, " with {}", self.faults_in_words()))
    }
}

/// In how many ticks of all agents each of these held for a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// Only options and behaviors are asked that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub applicable: Option<u64>,
    pub chosen: u64,
    pub rejected: u64,
}

impl Coverage {
    pub(crate) fn add(&mut self, other: Self) {
        self.applicable = self.applicable.into_iter().chain(other.applicable).reduce(u64::saturating_add);
        self.chosen = self.chosen.saturating_add(other.chosen);
        self.rejected = self.rejected.saturating_add(other.rejected);
    }
}

/// Wall-clock figures, which differ from one sweep to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The mean for one agent's tick, with its trace.
    pub decision_micros: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub label: Label,
    pub seed: u64,
    /// A hash of the graph, its files and the tick limit, by which shards of different sweeps are told apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    pub summary: Summary,
    #[serde(default, skip_serializing_if = "Features::is_empty")]
    pub features: Features,
    #[serde(default)]
    pub coverage: IndexMap<Text, Coverage>,
    /// For each rule, in how many ticks of all agents its `when` has held.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub rules_applied: IndexMap<Text, u64>,
    /// Who gave the command in the ticks in which the fault counted.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub took_over: IndexMap<Text, u64>,
    /// One of its faults has had no part in the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub not_exercised: bool,
    #[serde(default)]
    pub timing: Timing,
}

impl Line {
    /// `None` if it is cancelled.
    pub(crate) fn of_run(variant: &Variant, seed: u64, ticks: u64, cancel: &AtomicBool) -> Option<Self> {
        let (faults, mut took_over) = (variant.label.faults(), IndexMap::new());
        let mut have_counted = vec![false; faults.len()];
        let line = |summary| Self {
            label: variant.label.clone(),
            seed,
            inputs: None,
            summary,
            features: Features::new(),
            coverage: IndexMap::new(),
            rules_applied: IndexMap::new(),
            took_over: IndexMap::new(),
            not_exercised: false,
            timing: Timing::default(),
        };
        let mut run = match Run::new(variant.setup.clone(), seed, &faults) {
            Ok(run) => run,
            Err(error) => return Some(line(summary_of_failed_start(&error))),
        };
        run.use_cores(arbitree_run::Cores::One);
        let mut features = arbitree_agent::guarded(|| Ok(run.world().features())).unwrap_or_default();
        features.retain(|_, value| value.is_finite());
        // Agents of one role share a program, and so their tallies.
        let mut tallies: IndexMap<usize, (usize, Vec<Tally>)> = IndexMap::new();
        let mut spent = Duration::ZERO;
        while run.ending().is_none() && run.tick() < ticks {
            if cancel.load(Relaxed) {
                return None;
            }
            let started = Instant::now();
            run.decide(Tracing::All);
            spent += started.elapsed();
            for (index, agent) in run
                .agents()
                .iter()
                .enumerate()
                .filter(|(index, _)| run.ending().is_none() && run.members()[*index].is_present)
            {
                let (compiled, reports) = (agent.compiled(), reports(agent.compiled(), agent.trace()));
                let role = plan_of(run.setup(), run.role(index));
                let (_, of_role) =
                    tallies.entry(role).or_insert_with(|| (index, vec![Tally::default(); reports.len()]));
                of_role.iter_mut().zip(&reports).for_each(|(tally, report)| tally.add(report));
                let counts =
                    |fault: &Fault| fault.is_active(run.tick()) && has_counted(fault, compiled, &reports);
                have_counted.iter_mut().zip(&faults).for_each(|(has, fault)| *has |= counts(fault));
                if !agent.commands().is_empty() && faults.iter().any(counts) {
                    *took_over.entry(agent.last_to_command().clone()).or_default() += 1;
                }
            }
            run.apply();
        }
        let mut coverage: IndexMap<Text, Coverage> = IndexMap::new();
        for (agent, tallies) in tallies.into_values() {
            let compiled = run.agents()[agent].compiled();
            coverage.reserve(tallies.len());
            for ((index, node), tally) in
                (0..).zip(&compiled.nodes[..compiled.nodes[0].end as usize]).zip(tallies)
            {
                let applicable =
                    (node.option.is_some() || node.kind == Kind::Behavior).then_some(tally.applicable);
                coverage.entry(compiled.key(index).clone()).or_default().add(Coverage {
                    applicable,
                    chosen: tally.ran,
                    rejected: tally.rejected,
                });
            }
        }
        let decision_micros =
            spent.as_secs_f64() * 1e6 / (run.tick().max(1) as f64 * run.agents().len() as f64);
        let not_exercised =
            have_counted.iter().enumerate().any(|(position, has)| !has && !run.has_altered(position));
        Some(Self {
            features,
            coverage,
            rules_applied: run.rules_applied().collect(),
            took_over,
            not_exercised,
            timing: Timing { decision_micros },
            ..line(run.summary())
        })
    }
}

/// Whether the broken node had a part in this tick, or if it is made inapplicable, would have had its turn.
fn has_counted(fault: &Fault, compiled: &Compiled, reports: &[NodeReport]) -> bool {
    instances(fault, compiled).any(|index| {
        let (node, report) = (compiled.program().node(index), &reports[index as usize]);
        let is_in_order = matches!(
            compiled.program().node(node.parent).kind,
            Kind::Arbitrator { policy: Policy::Priority, .. }
        );
        let is_passed_over =
            |(winner, kept): (Option<u32>, bool)| !kept && (!is_in_order || winner > Some(index));
        report.asked
            || report.status.is_some()
            || report.verification.is_some()
            || report.error.is_some()
            || (node.mode == Mode::Inapplicable
                && reports[node.parent as usize].decision.is_some_and(is_passed_over))
    })
}
