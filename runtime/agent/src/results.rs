//! The latest result and notes of each node, from which a failure is traced to its leaves.
//!
//! A run is not traced as a rule, and a tree's failure may go back to leaves that ended ticks ago.

use alloc::collections::BTreeMap;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use arbitree_core::{Kind, NodeIndex, Status};

use crate::compiled::Compiled;

/// No more of a node's notes are added once they are this long.
const MOST_NOTE_BYTES: usize = 500;

/// A node that a failure goes back to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedNode {
    pub node: NodeIndex,
    /// Such as "failed".
    pub what: &'static str,
    /// Its notes, its error or its verifier's reason.
    pub note: Option<String>,
}

/// A status with the low bits of its tick.
type Returned = Option<(u32, Status)>;

#[derive(Clone, Default)]
struct Notes {
    tick: u32,
    text: String,
    has_error: bool,
}

#[derive(Clone)]
pub(crate) struct ResultLog {
    /// A root that arbitrates never does.
    pub(crate) may_fail: bool,
    /// By node.
    returned: Vec<Returned>,
    notes: BTreeMap<NodeIndex, Notes>,
    /// Room to word a rejection in, so that a tick need not allocate.
    rejection: String,
}

impl ResultLog {
    pub(crate) fn new(compiled: &Compiled) -> Self {
        let nodes = compiled.nodes.len();
        Self {
            returned: vec![None; nodes],
            may_fail: !compiled.program().arbitrates(0),
            notes: BTreeMap::new(),
            rejection: String::new(),
        }
    }

    /// The log for an edited program. `counterparts` gives each node's index there.
    pub(crate) fn carried_over(mut self, edited: &Compiled, counterparts: &[Option<NodeIndex>]) -> Self {
        let mut log = Self::new(edited);
        for (old, new) in (0..).zip(counterparts).filter_map(|(old, new)| Some((old, (*new)?))) {
            if let Some((tick, status)) = self.returned(old) {
                log.add_status(new, tick.into(), status);
            }
            log.notes.extend(self.notes.remove(&old).map(|notes| (new, notes)));
        }
        log
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.returned.as_slice())
            + self.notes.values().map(|notes| 48 + notes.text.len()).sum::<usize>()
    }

    #[inline(always)]
    pub(crate) fn add_status(&mut self, node: NodeIndex, tick: u64, status: Status) {
        if let Some(returned) = self.returned.get_mut(node as usize) {
            *returned = Some((tick as u32, status));
        }
    }

    /// Notes of one tick are joined. The room of earlier ones is used again.
    pub(crate) fn add_note(&mut self, node: NodeIndex, tick: u64, text: &str) {
        let notes = self.notes.entry(node).or_default();
        if core::mem::replace(&mut notes.tick, tick as u32) != tick as u32 {
            notes.text.clear();
            notes.has_error = false;
        }
        if notes.text.len() < MOST_NOTE_BYTES && notes.text != text {
            notes.text.push_str(if notes.text.is_empty() { "" } else { "; " });
            notes.text.push_str(&text[..text.floor_char_boundary(MOST_NOTE_BYTES)]);
        }
    }

    pub(crate) fn add_error(&mut self, node: NodeIndex, tick: u64, error: &str) {
        self.add_note(node, tick, error);
        self.notes.entry(node).or_default().has_error = true;
    }

    pub(crate) fn add_rejection(&mut self, node: NodeIndex, tick: u64, verifier: &str, reason: &str) {
        if self.may_fail {
            let mut text = core::mem::take(&mut self.rejection);
            text.clear();
            text.extend(["rejected by `", verifier, "`", if reason.is_empty() { "" } else { ": " }, reason]);
            self.add_note(node, tick, &text);
            self.rejection = text;
        }
    }

    pub(crate) fn returned(&self, node: NodeIndex) -> Returned {
        *self.returned.get(node as usize)?
    }

    pub(crate) fn note(&self, node: NodeIndex, tick: u32) -> Option<String> {
        let notes = self.notes.get(&node).filter(|notes| notes.tick == tick && !notes.text.is_empty())?;
        Some(notes.text.clone())
    }

    /// The nodes that made the root fail, in their order.
    pub(crate) fn failed_nodes(&self, compiled: &Compiled) -> Vec<FailedNode> {
        let program = compiled.program();
        let mut waiting =
            Vec::from_iter(self.returned(0).filter(|root| root.1 == Status::Failure).map(|root| (0, root)));
        let mut found = Vec::new();
        while let Some((node, (tick, status))) = waiting.pop() {
            let kind = &program.node(node).kind;
            let wanted = match (kind, status) {
                (Kind::Inverter, Status::Failure) => Status::Success,
                (Kind::Inverter, Status::Success) => Status::Failure,
                _ => status,
            };
            // These end by all their children together, of which some may have ended ticks ago.
            let counts_earlier = match kind {
                Kind::Fallback => status == Status::Failure,
                Kind::Sequence | Kind::SequenceWithMemory { .. } => status == Status::Success,
                Kind::Parallel { .. } | Kind::ParallelAll { .. } => true,
                _ => false,
            };
            let children = || program.children(node).filter_map(|child| Some((child, self.returned(child)?)));
            let before = waiting.len();
            waiting.extend(
                children().filter(|(_, (when, ended))| *ended == wanted && (counts_earlier || *when == tick)),
            );
            waiting[before..].reverse();
            let note = self.note(node, tick);
            if waiting.len() == before || note.is_some() {
                let has_error =
                    self.notes.get(&node).is_some_and(|notes| notes.tick == tick && notes.has_error);
                let what =
                    if has_error && status == Status::Failure { "failed" } else { describe(kind, status) };
                found.push(FailedNode { node, what, note });
            }
            if matches!((kind, status), (Kind::Timeout { .. }, Status::Failure)) {
                waiting.extend(children().filter(|(_, (_, ended))| *ended == Status::Running));
            }
        }
        found
    }
}

/// What a node did, if that is not down to its children.
fn describe(kind: &Kind, status: Status) -> &'static str {
    match (kind, status) {
        (Kind::Condition | Kind::TimedCondition { .. }, Status::Failure) => "was false",
        (Kind::Condition | Kind::TimedCondition { .. }, _) => "was true",
        (Kind::Timeout { .. }, Status::Failure) => "timed out",
        (Kind::Cooldown { .. }, Status::Failure) => "was cooling down",
        (Kind::Arbitrator { .. }, Status::Failure) => "had no applicable option",
        (_, Status::Failure) => "failed",
        (_, Status::Running) => "was still running",
        _ => "succeeded",
    }
}
