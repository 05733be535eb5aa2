//! The lines of `run --trace`.

use arbitree_agent::{Compiled, NodeReport, Step, Text, Value, reports};
use arbitree_core::{Firing, Kind};
use indexmap::IndexMap;
use serde::Serialize;

use crate::run::Run;

/// One agent's decision in one tick.
#[derive(Debug, Serialize)]
pub struct TraceLine<'a> {
    tick: u64,
    agent: usize,
    status: &'static str,
    commands: &'a [Value],
    #[serde(skip_serializing_if = "Option::is_none")]
    observation: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventLine<'a>>,
    nodes: IndexMap<&'a str, NodeLine>,
}

#[derive(Debug, Serialize)]
struct EventLine<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Value::is_unit")]
    data: &'a Value,
    taken: bool,
}

#[derive(Debug, PartialEq, Serialize)]
struct TransitionLine {
    from: Text,
    to: Text,
}

impl TraceLine<'_> {
    pub fn with_observation(self, run: &Run) -> Self {
        Self { observation: Some(run.observation(self.agent)), ..self }
    }
}

#[derive(Debug, Default, PartialEq, Serialize)]
struct NodeLine {
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    halted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    applicable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fallback_taken: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    silent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stand_in: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds_in_state: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    transitions: Vec<TransitionLine>,
    /// By item. `None` is one that is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    costs: Vec<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pick: Option<u32>,
}

impl NodeLine {
    fn of(compiled: &Compiled, report: NodeReport) -> Self {
        let fired = report
            .transitions
            .iter()
            .filter(|(_, firing)| *firing == Firing::Fired)
            .map(|(index, _)| &compiled.charts.transitions[*index as usize]);
        Self {
            state: report.state.map(|(state, _)| compiled.key(state).clone()),
            seconds_in_state: report.state.map(|(_, seconds)| seconds),
            transitions: fired
                .map(|it| TransitionLine {
                    from: compiled.key(it.from).clone(),
                    to: compiled.key(it.to).clone(),
                })
                .collect(),
            costs: report.items.iter().map(|it| it.cost.map(|cost| cost.clamp(f64::MIN, f64::MAX))).collect(),
            pick: report.pick,
            finished: report.has_finished,
            stand_in: report.stand_in.map(|option| compiled.key(option).clone()),
            undone: report.undone(compiled),
            status: report.status.map(|status| status.name()),
            halted: report.halted_by.is_some(),
            applicable: report.applicable,
            committed: report.committed,
            active: report.active,
            // JSON has no infinity.
            cost: report.cost.map(|cost| cost.clamp(f64::MIN, f64::MAX)),
            verification: report.verification.map(|verification| verification.name()),
            reason: report.reason,
            fallback_taken: report.fallback_taken,
            silent: report.silent,
            notes: report.notes,
        }
    }
}

/// A line for each agent of a run that has just decided with a trace.
pub fn trace_lines(run: &Run) -> impl Iterator<Item = TraceLine<'_>> {
    let is_heard =
        |agent: &usize| run.members()[*agent].is_present || !run.agents()[*agent].commands().is_empty();
    (0..run.agents().len()).filter(is_heard).map(|agent| trace_line(run, agent, run.tick()))
}

/// The line of one agent's last decision.
pub fn trace_line(run: &Run, index: usize, tick: u64) -> TraceLine<'_> {
    let (agent, status) = (&run.agents()[index], run.statuses()[index]);
    let compiled = agent.compiled();
    let nodes = (0..)
        .zip(reports(compiled, agent.trace()))
        // What a verifier or estimator said is on the nodes that it judged.
        .filter(|(node, _)| !matches!(compiled.program().node(*node).kind, Kind::Verifier | Kind::Estimator))
        .map(|(node, report)| (&**compiled.key(node), NodeLine::of(compiled, report)))
        .filter(|(_, line)| *line != NodeLine::default());
    let events = agent.trace().iter().filter_map(|entry| match &entry.step {
        Step::Arrived { name, data, is_taken, .. } => Some(EventLine { name, data, taken: *is_taken }),
        _ => None,
    });
    TraceLine {
        events: events.collect(),
        tick,
        agent: index,
        status: status.name(),
        commands: agent.commands(),
        observation: None,
        nodes: nodes.collect(),
    }
}
