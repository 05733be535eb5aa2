//! A history with a place in it, as the debugger's ticks.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use arbitree_agent::{BoardEntry, Leaf, LeafResult, NodeReport, Status, Value};
use arbitree_debugger::{
    Breakpoint, Connection, Decision, Frame, Heading, Mark, NodeState, Overview, State, TickView, Ticks,
    TransitionRow, Transitions,
};
use arbitree_run::Metrics;

use crate::filter::Filter;
use crate::history::{Chunk, History, PackedTransition, SNAPSHOT, States};
use crate::record::{AFTER, FAILURE, RUNNING, SUCCESS};
use crate::summary::Summary;
use crate::tree::Tree;

/// So many rows are listed on either side of the cursor, from among so many transitions.
const ROWS: usize = 50;
const FARTHEST_ROW: usize = 500_000;

fn state_of(code: u8) -> NodeState {
    match code {
        RUNNING => NodeState::Running,
        _ if code % AFTER == RUNNING => NodeState::Halted,
        _ if code % AFTER == SUCCESS => NodeState::Succeeded,
        _ if code % AFTER == FAILURE => NodeState::Failed,
        _ => NodeState::Idle,
    }
}

fn report_of(code: u8, node: usize) -> NodeReport {
    let mut report = NodeReport::default();
    match state_of(code) {
        NodeState::Idle => {}
        NodeState::Running => report.status = Some(Status::Running),
        NodeState::Succeeded => report.status = Some(Status::Success),
        NodeState::Failed => (report.status, report.has_failed) = (Some(Status::Failure), true),
        NodeState::Halted => report.halted_by = Some(node as u32),
    }
    report
}

/// One transition. Only its own node has a report, so that a breakpoint stops just there.
struct Moment {
    tree: Arc<Tree>,
    entry: PackedTransition,
    seconds_to_next: f64,
    is_match: bool,
    reports: Vec<NodeReport>,
}

impl Moment {
    fn new(tree: &Arc<Tree>, entry: PackedTransition) -> Self {
        let reports = vec![NodeReport::default(); tree.nodes.len()];
        let mut moment = Self { tree: tree.clone(), entry, seconds_to_next: 0.0, is_match: false, reports };
        moment.set(tree, entry);
        moment
    }

    fn set(&mut self, tree: &Arc<Tree>, entry: PackedTransition) {
        if !Arc::ptr_eq(tree, &self.tree) {
            return *self = Self::new(tree, entry);
        }
        self.reports[usize::from(std::mem::replace(&mut self.entry, entry).node)] = NodeReport::default();
        if entry.status != SNAPSHOT {
            let report = &mut self.reports[usize::from(entry.node)];
            *report = report_of(entry.code(), entry.node.into());
            report.was_busy = entry.was_running();
        }
    }
}

impl TickView for Moment {
    fn decision(&self) -> Decision<'_> {
        Decision {
            tick: self.entry.at,
            dt: self.seconds_to_next,
            has_ended: false,
            intervened: false,
            compiled: self.tree.compiled(),
            trace: &[],
            reports: &self.reports,
            board_before: &[],
            commands: &[],
            refusals: &[],
        }
    }

    fn board(&self) -> Cow<'_, [BoardEntry]> {
        Cow::Borrowed(&[])
    }

    fn metrics(&self) -> Metrics {
        Metrics::default()
    }

    fn observation(&self) -> Value {
        Value::Unit
    }

    fn ask(&self, _: &dyn Leaf) -> LeafResult<Value> {
        Err("this source has only statuses, and no values to test".into())
    }

    fn has(&self, mark: Mark) -> bool {
        if mark == Mark::Match { self.is_match } else { self.entry.has(mark) }
    }
}

pub(crate) struct Cursor {
    pub(crate) history: History,
    pub(crate) filter: Filter,
    moment: Moment,
    states: States,
}

impl Cursor {
    pub(crate) fn new(history: History) -> Self {
        let chunk = &history.chunks[0];
        let (moment, states) = (Moment::new(&chunk.tree, chunk.entries[0]), chunk.start.clone());
        Self { history, filter: Filter::default(), moment, states }
    }

    pub(crate) fn at(&self) -> u64 {
        self.moment.entry.at
    }

    pub(crate) fn tree(&self) -> &Arc<Tree> {
        &self.moment.tree
    }

    fn stand_on(&mut self, chunk: usize, index: usize) {
        let (chunks, entries) = (&self.history.chunks, &self.history.chunks[chunk].entries);
        let next =
            entries.get(index + 1).map(|next| next.at).or(chunks.get(chunk + 1).map(|next| next.first()));
        self.moment.set(&chunks[chunk].tree, entries[index]);
        self.moment.seconds_to_next = next.map_or(0.0, |next| (next - self.at()) as f64 / 1e9);
    }

    fn visit<'a>(
        &self,
        entries: impl Iterator<Item = (&'a Chunk, PackedTransition)>,
        visit: &mut dyn FnMut(&dyn TickView),
    ) {
        let mut moment = None;
        for (chunk, entry) in entries {
            let moment = moment.get_or_insert_with(|| Moment::new(&chunk.tree, entry));
            moment.set(&chunk.tree, entry);
            moment.is_match = self.filter.matches(&chunk.tree, entry);
            visit(moment);
        }
    }

    fn rows(&self) -> Vec<TransitionRow> {
        let row = |(chunk, entry): (&Chunk, PackedTransition)| {
            let node = (entry.status != SNAPSHOT).then(|| {
                let key = chunk.tree.compiled().key(entry.node.into()).clone();
                (key, chunk.tree.names[usize::from(entry.node)].clone())
            });
            TransitionRow { at: entry.at, node, state: state_of(entry.code()) }
        };
        let is_match = |(chunk, entry): &(&Chunk, PackedTransition)| self.filter.matches(&chunk.tree, *entry);
        let earlier = self.history.entries(0..self.at() + 1).rev().take(FARTHEST_ROW).filter(is_match);
        let mut rows = Vec::from_iter(earlier.take(ROWS).map(row));
        rows.reverse();
        let later = self.history.entries(self.at() + 1..u64::MAX).take(FARTHEST_ROW).filter(is_match);
        rows.extend(later.take(ROWS).map(row));
        rows
    }

    /// `complete` lets a source add what only it knows.
    pub(crate) fn state(
        &self,
        connection: Connection,
        complete: impl FnOnce(&mut Frame, &mut Transitions),
    ) -> State {
        let (tree, codes) = (self.tree(), &self.states.codes);
        let mut frame = Frame::blank(&tree.setup, self.at());
        frame.reports = codes.iter().enumerate().map(|(node, &code)| report_of(code, node)).collect();

        let known = |since: u64| Some(since).filter(|since| *since != self.states.set_at);
        let mut about = Transitions {
            now: self.history.now,
            count: self.history.transitions,
            nodes: codes
                .iter()
                .zip(&self.states.since)
                .map(|(&code, &since)| (state_of(code), known(since)))
                .collect(),
            names: tree.names.clone(),
            statistics: self.history.statistics_of(tree),
            search: self.filter.text.clone(),
            rows: self.rows(),
            ..Transitions::default()
        };
        complete(&mut frame, &mut about);
        State {
            setup: Some(tree.setup.clone()),
            frame: Some(frame.into()),
            overview: Summary::of_all(&self.history).into(),
            connection: Some(Connection { gaps: self.history.gaps.clone(), ..connection }),
            transitions: Some(about.into()),
            ..State::default()
        }
    }
}

impl Ticks for Cursor {
    fn range(&self) -> RangeInclusive<u64> {
        self.history.chunks[0].first()..=self.history.last
    }

    fn current(&self) -> &dyn TickView {
        &self.moment
    }

    fn seek(&mut self, at: u64) {
        let (index, position) = self.history.place_of(at);
        let chunk = &self.history.chunks[index];
        self.states.clone_from(&chunk.start);
        chunk.entries[..=position].iter().for_each(|&entry| self.states.apply(&chunk.tree, entry));
        self.stand_on(index, position);
    }

    fn forward(&mut self) -> bool {
        let (index, position) = self.history.place_of(self.at());
        let chunk = &self.history.chunks[index];
        // The cursor's own transition may have been dropped as too old.
        match chunk.entries.get(position + 1).filter(|_| chunk.first() <= self.at()) {
            Some(&next) => {
                self.states.apply(&chunk.tree, next);
                self.stand_on(index, position + 1);
            }
            None => {
                let Some(next) = self.history.first_after(self.at()) else { return false };
                self.seek(next);
            }
        }
        true
    }

    fn stretch(&self, edge: u64, heading: Heading) -> Range<u64> {
        let chunks = &self.history.chunks;
        match heading {
            Heading::Backward => chunks[self.history.place_of(edge - 1).0].first()..edge,
            Heading::Forward => {
                let next = chunks.get(self.history.place_of(edge + 1).0 + 1);
                edge + 1..next.map_or(self.history.last + 1, |next| next.first())
            }
        }
    }

    fn scan(&self, range: Range<u64>, visit: &mut dyn FnMut(&dyn TickView)) {
        self.visit(self.history.entries(range), visit);
    }

    fn search(
        &self,
        mark: Option<Mark>,
        breakpoints: &[Breakpoint],
        range: Range<u64>,
        visit: &mut dyn FnMut(&dyn TickView),
    ) {
        let has_breakpoint = |tree: &Tree, entry: PackedTransition| {
            let id = &tree.compiled().instances[usize::from(entry.node)].id;
            breakpoints.iter().any(|breakpoint| matches!(breakpoint, Breakpoint::Node(node, _) if node == id))
        };
        let is_wanted = |(chunk, entry): &(&Chunk, PackedTransition)| match mark {
            Some(Mark::Match) => self.filter.matches(&chunk.tree, *entry),
            Some(mark) => entry.has(mark),
            None => has_breakpoint(&chunk.tree, *entry),
        };
        self.visit(self.history.entries(range).filter(is_wanted), visit);
    }

    fn overview(&self, range: Range<u64>) -> Option<Overview> {
        Some(Summary::of_range(&self.history, range))
    }
}
