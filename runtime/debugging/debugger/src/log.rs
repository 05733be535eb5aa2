//! What scripts printed and what went wrong, over the latest ticks.

use std::collections::VecDeque;

use arbitree_agent::{Step, Text};
use arbitree_run::Intervention;

use crate::tick_view::{Decision, TickView};

const MOST_LINES: usize = 1_000;

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub tick: u64,
    pub node: Option<Text>,
    pub text: Text,
    pub is_error: bool,
}

#[derive(Default)]
pub struct Log(VecDeque<LogLine>);

impl Log {
    pub fn lines(&self) -> impl Iterator<Item = &LogLine> {
        self.0.iter()
    }

    /// A simulator's error output, for the tick that was added last.
    pub(crate) fn add_printed(&mut self, tick: u64, lines: Vec<Text>) {
        self.0.extend(lines.into_iter().map(|text| LogLine { tick, node: None, text, is_error: false }));
    }

    /// Lines of this tick and later ones, from before the run was changed, are dropped first.
    pub fn add(&mut self, tick_view: &dyn TickView, interventions: &[Intervention]) {
        let Decision { tick, has_ended, compiled, trace, refusals, .. } = tick_view.decision();
        self.0.truncate(self.0.partition_point(|line| line.tick < tick));
        let mut add = |node: Option<&Text>, text: Text, is_error| {
            self.0.push_back(LogLine { tick, node: node.cloned(), text, is_error })
        };
        for refusal in refusals {
            add(
                None,
                format!("The world refused a command in the tick before: {}", refusal.reason).into(),
                true,
            );
        }
        for intervention in interventions {
            let text = match intervention {
                Intervention::Reload(_) => "Reloaded".into(),
                Intervention::Faults(faults) if faults.is_empty() => "Faults cleared".into(),
                Intervention::Faults(faults) => {
                    format!("Faults: {}", Vec::from_iter(faults.iter().map(ToString::to_string)).join(", "))
                }
                Intervention::Send { event, .. } => format!("Event {} sent by hand", event.name),
                Intervention::Pointer(_) => continue,
                Intervention::Set { key, value, .. } => format!("{key} set to {} by hand", value.brief(80)),
            };
            add(None, text.into(), false);
        }
        for entry in trace.iter().filter(|_| !has_ended) {
            let node = Some(compiled.key(entry.node));
            match &entry.step {
                Step::RuleBroken { rule, cause } => {
                    add(None, format!("The rule {rule} is broken: {cause}").into(), true)
                }
                Step::Print(text) => add(node, text.clone(), false),
                Step::Error { error, needed: true, .. } => add(node, error.to_string().into(), true),
                _ => {}
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_LINES));
    }
}
