//! The timeline's lanes and marks, from transitions.

use std::ops::Range;
use std::sync::Arc;

use arbitree_debugger::{Activity, Overview};

use crate::history::{History, MARKS, PackedTransition, SNAPSHOT, States};
use crate::record::{FAILURE, RUNNING, SUCCESS};
use crate::tree::Tree;

#[derive(Clone)]
pub(crate) struct Summary {
    overview: Overview,
    /// By node of the present tree: its lane or that it has none, once that has been looked up.
    lanes: Vec<Option<Option<usize>>>,
}

impl Summary {
    pub(crate) fn starting_at(at: u64) -> Self {
        Self { overview: Overview::starting_at(at), lanes: Vec::new() }
    }

    fn flag(&mut self, tree: &Tree, node: usize, activity: Activity, from: u64, to: u64) {
        self.lanes.resize(tree.nodes.len(), None);
        let lane =
            self.lanes[node].get_or_insert_with(|| self.overview.lane_of(tree.compiled(), node as u32));
        if let Some(lane) = *lane {
            self.overview.add_activity(lane, activity, from..=to);
        }
    }

    /// `since` is when the entry's node got the state that it had before.
    #[inline]
    pub(crate) fn add(&mut self, tree: &Tree, entry: PackedTransition, since: u64) {
        let (node, at) = (usize::from(entry.node), entry.at);
        for mark in MARKS.into_iter().filter(|&mark| entry.has(mark)) {
            self.overview.add_mark(mark, at);
        }
        if !tree.nodes[node].is_action {
            return;
        }
        if entry.was_running() {
            self.flag(tree, node, Activity::InControl, since, at);
        }
        match entry.status {
            SUCCESS => self.flag(tree, node, Activity::Succeeded, at, at),
            FAILURE => self.flag(tree, node, Activity::Failed, at, at),
            _ => {}
        }
    }

    /// Draws the nodes that are still running. Another tree may follow.
    pub(crate) fn close_runs(&mut self, tree: &Tree, states: &States, until: u64) {
        for node in
            (0..tree.nodes.len()).filter(|&node| tree.nodes[node].is_action && states.codes[node] == RUNNING)
        {
            self.flag(tree, node, Activity::InControl, states.since[node], until);
        }
        self.lanes.clear();
    }

    pub(crate) fn of_all(history: &History) -> Overview {
        let mut summary = history.summary.clone();
        summary.close_runs(&history.tree, &history.states, history.now);
        summary.overview.extend_to(history.now);
        summary.overview
    }

    /// A finer overview of a part.
    pub(crate) fn of_range(history: &History, range: Range<u64>) -> Overview {
        let (mut summary, first) =
            (Self::starting_at(range.start), &history.chunks[history.place_of(range.start).0]);
        let (mut tree, mut states): (&Arc<Tree>, _) = (&first.tree, first.start.clone());
        let known_until = |at: u64| {
            let gap = history.gaps.iter().find(|gap| gap.start < at && at <= gap.end);
            gap.map_or(at, |gap| gap.start)
        };
        for (chunk, entry) in history.entries(first.first()..range.end) {
            if entry.status == SNAPSHOT {
                summary.close_runs(tree, &states, known_until(entry.at));
                (tree, states) = (&chunk.tree, chunk.start.clone());
            } else if entry.at >= range.start {
                summary.add(tree, entry, states.since[usize::from(entry.node)]);
            }
            states.apply(tree, entry);
        }
        let end = range.end.min(history.now);
        summary.close_runs(tree, &states, known_until(end));
        summary.overview.extend_to(range.end);
        summary.overview
    }
}
