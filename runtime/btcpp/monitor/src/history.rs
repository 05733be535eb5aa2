//! All transitions so far, in chunks that each begin with the state of every node.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arbitree_debugger::{Mark, NodeStatistics};

use crate::record::{AFTER, FAILURE, IDLE, RUNNING, Record, SUCCESS};
use crate::summary::Summary;
use crate::tree::{Recovery, Tree};

const MOST_BYTES: usize = 1 << 30;
const LEAST_CHUNK: usize = 4_096;
const MOST_GAPS_SHOWN: usize = 2_000;
/// In place of a status: the entry only marks where the states were set anew.
pub(crate) const SNAPSHOT: u8 = 4;
const WAS_RUNNING: u8 = 1;

/// It is packed, as there may be tens of millions.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct PackedTransition {
    pub(crate) at: u64,
    pub(crate) node: u16,
    pub(crate) status: u8,
    flags: u8,
}

pub(crate) const MARKS: [Mark; 3] = [Mark::Failure, Mark::Halt, Mark::Recovery];

impl PackedTransition {
    pub(crate) fn was_running(self) -> bool {
        self.flags & WAS_RUNNING != 0
    }

    pub(crate) fn has(self, mark: Mark) -> bool {
        MARKS.iter().position(|known| *known == mark).is_some_and(|bit| self.flags & (2 << bit) != 0)
    }

    /// Its status as the state that it leads to. A reset after a result is `IDLE`.
    pub(crate) fn code(self) -> u8 {
        if self.status == IDLE && self.was_running() { AFTER + RUNNING } else { self.status }
    }
}

#[derive(Clone)]
pub(crate) struct States {
    pub(crate) codes: Vec<u8>,
    /// When each node began to run, or ended.
    pub(crate) since: Vec<u64>,
    /// What a node was then, it may have been for longer.
    pub(crate) set_at: u64,
}

impl States {
    pub(crate) fn apply(&mut self, tree: &Tree, PackedTransition { at, node, status, .. }: PackedTransition) {
        if status == SNAPSHOT {
            return;
        }
        let node = usize::from(node);
        let before = self.codes[node];
        let was_idle = !(RUNNING..=FAILURE).contains(&before);
        if status != before && (status != IDLE || before == RUNNING) {
            self.since[node] = at;
        }
        self.codes[node] = match status {
            IDLE if was_idle => before,
            IDLE => AFTER + before,
            _ => status,
        };
        // Results from a node's earlier run would pass for those of this one.
        if status == RUNNING && was_idle {
            for code in &mut self.codes[node + 1..tree.nodes[node].end] {
                *code = if *code > AFTER { IDLE } else { *code };
            }
        }
    }
}

pub(crate) struct Chunk {
    pub(crate) tree: Arc<Tree>,
    pub(crate) start: States,
    /// There is at least one.
    pub(crate) entries: Vec<PackedTransition>,
}

impl Chunk {
    pub(crate) fn first(&self) -> u64 {
        self.entries[0].at
    }

    fn bytes(&self) -> usize {
        size_of::<PackedTransition>() * self.entries.capacity()
            + size_of::<(u8, u64)>() * self.start.codes.len()
    }
}

/// It always has at least one entry.
pub(crate) struct History {
    pub(crate) chunks: VecDeque<Chunk>,
    /// The latest tree, and its states after the latest entry.
    pub(crate) tree: Arc<Tree>,
    pub(crate) states: States,
    statistics: Vec<NodeStatistics>,
    earlier_trees: Vec<(Arc<Tree>, Vec<NodeStatistics>)>,
    pub(crate) summary: Summary,
    pub(crate) last: u64,
    /// Up to when the states are known to hold.
    pub(crate) now: u64,
    pub(crate) transitions: u64,
    pub(crate) gaps: Vec<Range<u64>>,
    /// Of all chunks but the last.
    bytes: usize,
}

fn nanoseconds(micros: u64) -> u64 {
    micros.saturating_mul(1_000).min(u64::MAX / 4)
}

impl History {
    pub(crate) fn new(tree: Arc<Tree>, micros: u64, codes: Vec<u8>) -> Self {
        // The start comes before a transition at the same time, whose time then stays within its microsecond.
        let at = nanoseconds(micros);
        let mut history = Self {
            chunks: VecDeque::new(),
            states: States { since: vec![at; codes.len()], codes, set_at: at },
            statistics: vec![NodeStatistics::default(); tree.nodes.len()],
            earlier_trees: Vec::new(),
            summary: Summary::starting_at(at),
            tree,
            last: at,
            now: at,
            transitions: 0,
            gaps: Vec::new(),
            bytes: 0,
        };
        history.count_runs_under_way(&[]);
        history.begin_chunk(PackedTransition { at, node: 0, status: SNAPSHOT, flags: 0 });
        history
    }

    /// The tree with this XML, if it has been seen.
    pub(crate) fn known_tree(&self, xml: &str) -> Option<Arc<Tree>> {
        let mut trees = self.earlier_trees.iter().map(|(tree, _)| tree).chain([&self.tree]);
        trees.find(|tree| *tree.xml == *xml).cloned()
    }

    fn begin_chunk(&mut self, first: PackedTransition) {
        if let Some(chunk) = self.chunks.back_mut() {
            chunk.entries.shrink_to_fit();
            self.bytes += chunk.bytes();
        }
        let mut entries = Vec::with_capacity(LEAST_CHUNK.max(4 * self.tree.nodes.len()));
        entries.push(first);
        self.chunks.push_back(Chunk { tree: self.tree.clone(), start: self.states.clone(), entries });
        // A graph takes many times the room of its XML.
        let of_trees =
            |history: &Self| history.earlier_trees.iter().map(|(tree, _)| 50 * tree.xml.len()).sum::<usize>();
        while self.chunks.len() > 1 && self.bytes + of_trees(self) > MOST_BYTES {
            self.bytes -= self.chunks.pop_front().map_or(0, |chunk| chunk.bytes());
            self.earlier_trees.retain(|(tree, _)| Arc::strong_count(tree) > 1);
        }
    }

    fn next_position(&mut self, micros: u64) -> u64 {
        self.last = nanoseconds(micros).max(self.last + 1);
        self.now = self.now.max(self.last);
        self.last
    }

    pub(crate) fn hold_until(&mut self, micros: u64) {
        self.now = self.now.max(nanoseconds(micros));
    }

    /// Goes on with these states, after a time of which nothing is known.
    pub(crate) fn resume(&mut self, tree: Arc<Tree>, micros: u64, codes: Vec<u8>) {
        let known_until = self.now.min(nanoseconds(micros)).max(self.last);
        self.summary.close_runs(&self.tree, &self.states, known_until);
        add_open_runs(&mut self.statistics, &self.states, known_until);
        let at = self.next_position(micros);
        let is_full = self.gaps.len() >= MOST_GAPS_SHOWN;
        match self.gaps.last_mut() {
            Some(gap) if is_full => gap.end = at,
            _ => self.gaps.push(known_until..at),
        }
        let mut before = std::mem::take(&mut self.states.codes);
        if !Arc::ptr_eq(&tree, &self.tree) {
            before.clear();
            let known = self.earlier_trees.extract_if(.., |(known, _)| Arc::ptr_eq(known, &tree)).next();
            let statistics =
                known.map_or_else(|| vec![NodeStatistics::default(); codes.len()], |known| known.1);
            self.earlier_trees.push((
                std::mem::replace(&mut self.tree, tree),
                std::mem::replace(&mut self.statistics, statistics),
            ));
        }
        self.states = States { since: vec![at; codes.len()], codes, set_at: at };
        self.count_runs_under_way(&before);
        self.begin_chunk(PackedTransition { at, node: 0, status: SNAPSHOT, flags: 0 });
    }

    /// A run whose start was not seen counts too, unless the node was running `before`.
    fn count_runs_under_way(&mut self, before: &[u8]) {
        for (node, counts) in self.statistics.iter_mut().enumerate() {
            counts.runs +=
                u64::from(self.states.codes[node] == RUNNING && before.get(node) != Some(&RUNNING));
        }
    }

    /// `node` is that of the record, in the latest tree.
    pub(crate) fn add(&mut self, node: usize, Record { micros, status, .. }: Record) {
        let (at, before, since) =
            (self.next_position(micros), self.states.codes[node], self.states.since[node]);
        let (it, was_running) = (&self.tree.nodes[node], before == RUNNING);
        let starts = status != IDLE && !(RUNNING..=FAILURE).contains(&before);
        let recovers = starts
            && match it.recovery {
                Recovery::Never => false,
                Recovery::Always => true,
                Recovery::AfterFailureOf(other) => self.states.codes[usize::from(other)] % AFTER == FAILURE,
            };
        let (fails, halts) = (status == FAILURE, was_running && status == IDLE);
        let flags = u8::from(was_running)
            | u8::from(fails && (it.is_action || node == 0)) << 1
            | u8::from(halts && it.is_action) << 2
            | u8::from(recovers) << 3;
        let entry = PackedTransition { at, node: node as u16, status, flags };
        match self.chunks.back_mut().filter(|chunk| chunk.entries.len() < chunk.entries.capacity()) {
            Some(chunk) => chunk.entries.push(entry),
            None => self.begin_chunk(entry),
        }
        let counts = &mut self.statistics[node];
        counts.runs += u64::from(!was_running && status != IDLE);
        counts.succeeded += u64::from(status == SUCCESS);
        counts.failed += u64::from(fails);
        counts.halted += u64::from(halts);
        if was_running && status != RUNNING {
            counts.add_running(at - since);
        }
        self.summary.add(&self.tree, entry, since);
        self.states.apply(&self.tree, entry);
        self.transitions += 1;
    }

    pub(crate) fn statistics_of(&self, tree: &Arc<Tree>) -> Vec<NodeStatistics> {
        if let Some((_, earlier)) = self.earlier_trees.iter().find(|(known, _)| Arc::ptr_eq(known, tree)) {
            return earlier.clone();
        }
        let mut statistics = self.statistics.clone();
        statistics.resize(tree.nodes.len(), NodeStatistics::default());
        if Arc::ptr_eq(tree, &self.tree) {
            add_open_runs(&mut statistics, &self.states, self.now);
        }
        statistics
    }

    /// The chunk and the index in it of the last entry that is not after `at`, or else of the first.
    pub(crate) fn place_of(&self, at: u64) -> (usize, usize) {
        let chunk = self.chunks.partition_point(|chunk| chunk.first() <= at).saturating_sub(1);
        (chunk, self.chunks[chunk].entries.partition_point(|entry| entry.at <= at).saturating_sub(1))
    }

    pub(crate) fn entries(
        &self,
        range: Range<u64>,
    ) -> impl DoubleEndedIterator<Item = (&Chunk, PackedTransition)> {
        let (first, last) = (self.place_of(range.start).0, self.place_of(range.end.max(range.start)).0);
        self.chunks.range(first..=last).flat_map(move |chunk| {
            let before = |at: u64| chunk.entries.partition_point(|entry| entry.at < at);
            let (start, end) = (before(range.start), before(range.end));
            chunk.entries[start..end.max(start)].iter().map(move |entry| (chunk, *entry))
        })
    }

    pub(crate) fn first_after(&self, at: u64) -> Option<u64> {
        self.entries(at + 1..u64::MAX).next().map(|(_, next)| next.at)
    }

    /// Where the states were set anew, there is a record for each node that is running.
    pub(crate) fn records(&self, range: Range<u64>) -> impl Iterator<Item = (&Arc<Tree>, Record)> {
        self.entries(range).flat_map(|(chunk, entry)| {
            let (node, is_snapshot) = (usize::from(entry.node), entry.status == SNAPSHOT);
            let nodes = if is_snapshot { 0..chunk.tree.nodes.len() } else { node..node + 1 };
            nodes.filter(move |&node| !is_snapshot || chunk.start.codes[node] == RUNNING).map(move |node| {
                let status = if is_snapshot { RUNNING } else { entry.status };
                (&chunk.tree, Record { micros: entry.at / 1_000, uid: chunk.tree.nodes[node].uid, status })
            })
        })
    }
}

fn add_open_runs(statistics: &mut [NodeStatistics], states: &States, until: u64) {
    for (node, counts) in statistics.iter_mut().enumerate().filter(|(node, _)| states.codes[*node] == RUNNING)
    {
        counts.add_running(until.saturating_sub(states.since[node]));
    }
}
