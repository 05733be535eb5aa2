//! Which writes and commands of a trace were taken back, and why.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use arbitree_core::{Call, Event, Kind, NodeIndex, OptionOutcome};

use crate::compiled::Compiled;
use crate::trace::{Entry, Step};

/// Why a write or a command does not count. Each variant has the node that this has happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undoing {
    Rejected(NodeIndex),
    Failed(NodeIndex),
    Error(NodeIndex),
    NoCommand(NodeIndex),
    LostOnCost(NodeIndex),
    /// The option had passed, but this other one finished before the arbitrator had decided.
    DecidedAnew(NodeIndex),
}

impl Undoing {
    pub fn node(self) -> NodeIndex {
        self.parts().0
    }

    pub fn reason(self, compiled: &Compiled) -> String {
        format!("{} {}", compiled.instances[self.node() as usize].id, self.parts().1)
    }

    fn parts(self) -> (NodeIndex, &'static str) {
        match self {
            Self::Rejected(node) => (node, "was rejected"),
            Self::Failed(node) => (node, "failed"),
            Self::Error(node) => (node, "had an error"),
            Self::NoCommand(node) => (node, "was only tried, and had no command"),
            Self::LostOnCost(node) => (node, "lost to a better option"),
            Self::DecidedAnew(node) => (node, "finished, and its arbitrator decided anew"),
        }
    }
}

/// For each entry, why it was taken back within `trace`, if it is a write or a command that was.
pub fn undoings(compiled: &Compiled, trace: &[Entry]) -> Vec<Option<Undoing>> {
    let mut ledger =
        Ledger { compiled, trace, undone: vec![None; trace.len()], is_kept: vec![false; trace.len()] };
    // The options that have passed and wait for their arbitrator's decision, with their entries.
    let mut rivals: Vec<(NodeIndex, Range<usize>)> = Vec::new();
    let parent = |node: NodeIndex| compiled.program().node(node).parent;
    for (index, &Entry { node, ref step }) in trace.iter().enumerate() {
        let mut settle_rivals = |arbitrator, winner, undoing: &dyn Fn(NodeIndex) -> Undoing| {
            while let Some((rival, entries)) = rivals.pop_if(|(rival, _)| parent(*rival) == arbitrator) {
                if Some(rival) != winner {
                    ledger.take_back(entries, undoing(rival), true);
                }
            }
        };
        match *step {
            Step::Event(Event::Decided { winner, .. }) => settle_rivals(node, winner, &Undoing::LostOnCost),
            Step::Event(Event::Judged(OptionOutcome::Finished)) => {
                settle_rivals(parent(node), None, &|_| Undoing::DecidedAnew(node))
            }
            Step::Event(Event::Cost { .. }) => rivals.push((node, ledger.attempt(node, index))),
            Step::Event(Event::WritesKept) => {
                // A state's come after its end.
                let is_end = |entry: &Entry| {
                    entry.node == node && matches!(entry.step, Step::Event(Event::Returned(_)))
                };
                let is_state =
                    matches!(compiled.program().node(parent(node)).kind, Kind::StateMachine { .. });
                let end = trace[..index].iter().rposition(is_end).filter(|_| is_state);
                let entries = ledger.attempt(node, end.unwrap_or(index));
                ledger.is_kept[entries].fill(true);
            }
            Step::Event(Event::Judged(outcome)) if !outcome.passes() => {
                let undoing = match outcome {
                    OptionOutcome::Rejected => Undoing::Rejected,
                    OptionOutcome::Failed => Undoing::Failed,
                    OptionOutcome::Error => Undoing::Error,
                    _ => Undoing::NoCommand,
                };
                // `verify` drops commands alone, unless it is itself being judged as an option.
                let is_own_verdict = matches!(compiled.program().node(node).kind, Kind::Verify { .. })
                    && ledger.is_under_way(node, index);
                ledger.take_back(ledger.attempt(node, index), undoing(node), !is_own_verdict);
            }
            Step::Error { call: Call::Tick | Call::Next, .. } => {
                let is_of_call = |entry: &&Entry| entry.node == node && !matches!(entry.step, Step::Event(_));
                let count = trace[..index].iter().rev().take_while(is_of_call).count();
                ledger.take_back(index - count..index, Undoing::Error(node), true);
            }
            _ => {}
        }
    }
    ledger.undone
}

struct Ledger<'a> {
    compiled: &'a Compiled,
    trace: &'a [Entry],
    undone: Vec<Option<Undoing>>,
    is_kept: Vec<bool>,
}

impl Ledger<'_> {
    /// The entries before `end` since the node was last asked or ticked.
    fn attempt(&self, node: NodeIndex, end: usize) -> Range<usize> {
        let program = self.compiled.program();
        let is_start = |entry: &Entry| match entry.step {
            _ if program.node(node).option.is_some() => {
                entry.node == node && entry.step == Step::Event(Event::Asked)
            }
            Step::Event(Event::Returned(_)) if entry.node == node => true,
            _ => !(node..program.node(node).end).contains(&entry.node) && entry.node < program.node(0).end,
        };
        self.trace[..end].iter().rposition(is_start).map_or(0, |start| start + 1)..end
    }

    /// Whether the node has yet to return its status.
    fn is_under_way(&self, node: NodeIndex, index: usize) -> bool {
        let has_returned =
            |entry: &Entry| entry.node == node && matches!(entry.step, Step::Event(Event::Returned(_)));
        !self.trace[self.attempt(node, index)].iter().any(has_returned)
    }

    fn take_back(&mut self, entries: Range<usize>, undoing: Undoing, writes_too: bool) {
        for index in entries {
            let is_undone = match self.trace[index].step {
                Step::Command(_) => true,
                Step::Wrote { lasting, .. } => writes_too && !lasting && !self.is_kept[index],
                _ => false,
            };
            if is_undone {
                self.undone[index].get_or_insert(undoing);
            }
        }
    }
}
