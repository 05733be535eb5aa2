//! Looking inside a tick: its steps in words, and the state after each.

use arbitree_graph::display::glance;
use std::collections::BTreeMap;

use arbitree_agent::{Compiled, Entry, NodeIndex, NodeReport, Step, Text, Undoing, Value, undoings};
use arbitree_core::{Event, Loss, OptionOutcome, Verdict};
use arbitree_graph::display::number;

use crate::frame::Frame;

/// A blackboard key at some step of a tick.
#[derive(Clone, Debug, PartialEq)]
pub struct BoardRow {
    pub key: Text,
    pub value: Value,
    /// The value at the start of the tick, if it was another.
    pub before: Option<Value>,
    /// Who wrote it in this tick.
    pub writer: Option<NodeIndex>,
    /// The last write of this tick that was taken back.
    pub undone: Option<UndoneWrite>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UndoneWrite {
    pub value: Value,
    pub writer: NodeIndex,
    pub undoing: Undoing,
}

impl Frame {
    /// The blackboard after the first `steps` entries of the trace, whose `reports` these are.
    pub fn board_at(&self, steps: usize, reports: &[NodeReport]) -> Vec<BoardRow> {
        let before: BTreeMap<&Text, &Value> =
            self.board_before.iter().map(|entry| (&entry.key, &entry.value)).collect();
        let whole = steps >= self.trace.len();
        let start = if whole { &self.board } else { &self.board_before };
        let mut rows: BTreeMap<&Text, (&Value, Option<NodeIndex>)> =
            start.iter().map(|entry| (&entry.key, (&entry.value, None))).collect();
        let (mut undone, trace) = (BTreeMap::new(), &self.trace[..steps.min(self.trace.len())]);
        for (Entry { node, step }, undoing) in trace.iter().zip(undoings(&self.compiled, trace)) {
            let Step::Wrote { key, value, lasting } = step else { continue };
            if let Some(undoing) = undoing {
                rows.entry(key).or_insert((&Value::Unit, None));
                undone.insert(key, UndoneWrite { value: value.clone(), writer: *node, undoing });
            } else if (*lasting || !is_hidden(&self.compiled, reports, *node))
                && (!whole || rows.get(key).is_some_and(|row| row.0 == value))
            {
                rows.insert(key, (value, Some(*node)));
            }
        }
        let row = |(key, (value, writer)): (&Text, (&Value, Option<NodeIndex>))| {
            let before = before.get(key).copied().unwrap_or(&Value::Unit);
            BoardRow {
                key: key.clone(),
                value: value.clone(),
                before: (before != value).then(|| before.clone()),
                writer,
                undone: undone.remove(key),
            }
        };
        rows.into_iter().map(row).collect()
    }

    /// A node's `this` after the first `steps` entries of the trace.
    pub fn memory_at(&self, steps: usize, node: NodeIndex) -> &Value {
        let memories = if steps >= self.trace.len() { &self.memories } else { &self.memories_before };
        let changed = self.trace.iter().take(steps).rev().find_map(|entry| match &entry.step {
            Step::Remembered(memory) if entry.node == node => Some(memory),
            _ => None,
        });
        changed.or(memories.get(node as usize)).unwrap_or(&Value::Unit)
    }
}

/// Whether a node's writes are hidden while a `cost` arbitrator asks its rivals.
fn is_hidden(compiled: &Compiled, reports: &[NodeReport], writer: NodeIndex) -> bool {
    let program = compiled.program();
    program.upwards(writer).any(|node| {
        reports[node as usize].cost.is_some()
            && reports[program.node(node).parent as usize].decision.is_none()
    })
}

/// Whether stepping through a tick stops after this entry.
pub fn is_stop(step: &Step) -> bool {
    !matches!(
        step,
        Step::Reason(_)
            | Step::WasBusy
            | Step::SecondsLeft(_)
            | Step::Error { needed: false, .. }
            | Step::Event(
                Event::Applicable { needed: false, .. }
                    | Event::Proposed { .. }
                    | Event::Active
                    | Event::LastResortWon
                    | Event::WritesKept
            )
    )
}

/// What the node of entry number `index` did, as the rest of a sentence that starts with its name.
pub fn describe_step(frame: &Frame, index: usize) -> String {
    let name = |node: NodeIndex| frame.compiled.key(node);
    let reason = || match index.checked_sub(1).map(|before| &frame.trace[before].step) {
        Some(Step::Reason(reason)) if !reason.is_empty() => format!(": {reason}"),
        _ => String::new(),
    };
    let undone = |word: &str| {
        let undoing = undoings(&frame.compiled, &frame.trace)[index];
        undoing.map(|it| format!(", which is {word}: {}", it.reason(&frame.compiled))).unwrap_or_default()
    };
    let not = |answer: bool| if answer { "" } else { "not " };
    match &frame.trace[index].step {
        Step::Command(command) => format!("proposes {}{}", glance(command, 80), undone("dropped")),
        Step::Error { call, error, .. } => format!("fails in `{}`: {error}", call.name()),
        Step::Wrote { key, value, .. } => format!("sets {key} to {}{}", glance(value, 80), undone("undone")),
        Step::Remembered(memory) => format!("sets this to {}", glance(memory, 80)),
        Step::Rated(rated) => match rated.cost {
            Some(cost) => format!("rates {} at {}", glance(&rated.item, 60), number(cost)),
            None => format!("leaves out {}", glance(&rated.item, 60)),
        },
        Step::Note(text) => format!("notes: {text}"),
        Step::Print(text) => format!("prints: {text}"),
        Step::RuleBroken { rule, cause } => format!("breaks the rule {rule}: {cause}"),
        Step::Removed(key) => format!("stops {key}, which an edit has removed"),
        Step::Event(event) => match *event {
            Event::Applicable { answer, .. } => format!("is {}applicable", not(answer)),
            Event::Committed(answer) => format!("is {}committed", not(answer)),
            Event::Asked => "is asked for a command".into(),
            Event::Gained => "gains control".into(),
            Event::Lost(Loss::OutdoneBy(winner)) => format!("loses control to {}", name(winner)),
            Event::Lost(_) => "loses control".into(),
            Event::Verified { verifier, verdict: Verdict::Passed } => format!("passes {}", name(verifier)),
            Event::Verified { verifier, .. } => format!("is rejected by {}{}", name(verifier), reason()),
            Event::Judged(OptionOutcome::Finished) => "has finished, so its arbitrator decides anew".into(),
            Event::StoodIn => "gives the command that the winner lacks".into(),
            Event::Judged(_) if frame.reports[frame.trace[index].node as usize].silent => {
                let is_out = matches!(event, Event::Judged(outcome) if outcome.is_rejection());
                if is_out { "has no command, and is out" } else { "is silent: it has no command to verify" }
                    .into()
            }
            Event::Judged(OptionOutcome::Passed) => "has passed".into(),
            Event::Judged(OptionOutcome::Waived) => "passes all the same, as a last resort".into(),
            Event::Judged(OptionOutcome::Empty) => "has nothing to propose".into(),
            Event::Judged(_) => "is out".into(),
            Event::Cost { cost, .. } => format!("costs {}", number(cost)),
            Event::Decided { winner: Some(winner), .. } => format!("chooses {}", name(winner)),
            Event::Decided { winner: None, .. } => "finds no option".into(),
            Event::Picked { position } => format!("picks item {position}"),
            Event::FallbackTaken => "has fallen back".into(),
            Event::NoCommand => "has no command".into(),
            Event::Returned(status) => format!("returns {}", status.name()),
            Event::Halted { by } => format!("is halted by {}", name(by)),
            Event::PartingCommandDropped { verifier } => {
                format!("has its parting command dropped by {}{}", name(verifier), reason())
            }
            _ => String::new(),
        },
        _ => String::new(),
    }
}
