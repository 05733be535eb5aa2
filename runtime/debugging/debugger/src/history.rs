//! A run in which one can go to any tick. It keeps snapshots, and repeats the ticks between them.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::{Observation, Value};
use arbitree_run::inputs::{SetError, timeouts_of};
use arbitree_run::{Intervention, Run, RunInputs, Tracing, WorldResult};

use crate::breakpoint::Breakpoint;
use crate::crowd::Crowd;
use crate::cursor::Cursor;
use crate::frame::Frame;
use crate::log::{Log, LogLine};
use crate::overview::{Mark, Overview};
use crate::source::{Heading, Ticks};
use crate::tick_view::TickView;
use crate::totals::Totals;
use crate::trails::Trails;

/// The cap on a history's memory. Past it, the oldest ticks are dropped.
pub const HISTORY_BYTES: usize = 256 << 20;

const TICKS_BETWEEN_SNAPSHOTS: u64 = 250;
/// Slow ticks get snapshots more often, so that seeking among them stays quick.
const WORK_BETWEEN_SNAPSHOTS: Duration = Duration::from_millis(150);

/// A run before the interventions and the decision of its tick.
struct Snapshot {
    run: Run,
    totals: Totals,
    seen_before: Option<Arc<dyn Observation>>,
    bytes: usize,
}

pub struct History {
    inputs: RunInputs,
    snapshots: VecDeque<Snapshot>,
    /// Sizes are estimates, so snapshots get only half the cap.
    budget: usize,
    bytes: usize,
    work: Duration,
    /// The latest tick.
    head: Cursor,
    /// The tick that is looked at, unless it is the latest.
    behind: Option<Cursor>,
    overview: Overview,
    log: Log,
    pub(crate) trails: Trails,
    pub(crate) crowd: Crowd,
    totals: Totals,
}

impl History {
    /// Starts a run from its inputs, and traces one of its agents.
    pub fn new(inputs: RunInputs, agent: usize) -> WorldResult<Self> {
        Self::with_cap(inputs, agent, HISTORY_BYTES)
    }

    pub fn with_cap(inputs: RunInputs, agent: usize, cap: usize) -> WorldResult<Self> {
        Ok(Self::of_run(inputs.start()?, inputs, agent, cap))
    }

    /// As [`Self::new`], for an agent that the world may add only later.
    pub(crate) fn awaiting(inputs: RunInputs, agent: usize) -> WorldResult<Self> {
        let mut run = inputs.start()?;
        run.reserve_number(agent)?;
        Ok(Self::of_run(run, inputs, agent, HISTORY_BYTES))
    }

    fn of_run(run: Run, inputs: RunInputs, agent: usize, cap: usize) -> Self {
        let (start, bytes) = run.snapshot();
        let mut history = Self {
            snapshots: VecDeque::from([Snapshot {
                run: start,
                totals: Totals::default(),
                seen_before: None,
                bytes,
            }]),
            head: Cursor::new(run, agent, &inputs),
            inputs,
            budget: cap / 2,
            bytes,
            work: Duration::ZERO,
            behind: None,
            overview: Overview::default(),
            log: Log::default(),
            trails: Trails::default(),
            crowd: Crowd::default(),
            totals: Totals::default(),
        };
        history.note_head();
        history
    }

    pub fn inputs(&self) -> &RunInputs {
        &self.inputs
    }

    pub fn overview(&self) -> &Overview {
        &self.overview
    }

    /// The latest prints, errors and refusals.
    pub fn log(&self) -> impl Iterator<Item = &LogLine> {
        self.log.lines()
    }

    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// The oldest tick that can still be looked at.
    pub fn first(&self) -> u64 {
        self.snapshots.front().map_or(0, |snapshot| snapshot.run.tick())
    }

    pub fn last(&self) -> u64 {
        self.head.tick()
    }

    /// The tick that is looked at.
    pub fn tick(&self) -> u64 {
        self.cursor().tick()
    }

    pub fn has_ended(&self) -> bool {
        self.head.has_ended()
    }

    pub fn frame(&self) -> Frame {
        Frame::of(self.cursor())
    }

    pub(crate) fn cursor(&self) -> &Cursor {
        self.behind.as_ref().unwrap_or(&self.head)
    }

    fn extend(&mut self) -> bool {
        let started = Instant::now();
        if !self.head.apply() {
            return false;
        }
        let newest = self.snapshots.back().map_or(0, |snapshot| snapshot.run.tick());
        if !self.head.has_ended()
            && (self.last() - newest >= TICKS_BETWEEN_SNAPSHOTS || self.work >= WORK_BETWEEN_SNAPSHOTS)
        {
            self.take_snapshot();
        }
        self.head.decide(&self.inputs);
        self.note_head();
        self.work += started.elapsed();
        true
    }

    fn take_snapshot(&mut self) {
        let (run, bytes) = self.head.run.snapshot();
        let bytes = bytes + self.totals.bytes();
        self.snapshots.push_back(Snapshot {
            run,
            totals: self.totals.clone(),
            seen_before: self.head.seen_before.clone(),
            bytes,
        });
        (self.bytes, self.work) = (self.bytes + bytes, Duration::ZERO);
        while self.bytes > self.budget && self.snapshots.len() > 2 {
            self.bytes -= self.snapshots.pop_front().map_or(0, |snapshot| snapshot.bytes);
        }
    }

    fn note_head(&mut self) {
        self.overview.add(&self.head);
        self.log.add(&self.head, self.inputs.interventions_at(self.head.tick()));
        self.trails.add(&self.head);
        self.crowd.add(&self.head);
        if let Some(process) = self.head.run.process() {
            self.log.add_printed(self.head.tick(), process.printed());
            // It can only be asked where commands would lead while it stands in this tick.
            crate::frame::proposals(&self.head);
        }
        if self.head.has_ended() {
            return;
        }
        self.totals.add(self.head.agent().compiled(), &self.head.reports);
        if self.last() >= self.inputs.known {
            self.inputs.known = self.last() + 1;
            let timeouts = timeouts_of(&self.head.run);
            if !timeouts.is_empty() {
                self.inputs.timeouts.insert(self.head.tick(), timeouts);
            }
        }
    }

    fn snapshot_before(&self, tick: u64) -> usize {
        self.snapshots.partition_point(|snapshot| snapshot.run.tick() <= tick).saturating_sub(1)
    }

    /// The run just before the interventions of `tick`.
    pub(crate) fn run_before(&self, tick: u64) -> Run {
        let mut run = self.snapshots[self.snapshot_before(tick)].run.clone();
        while run.tick() < tick && run.ending().is_none() {
            self.inputs.decide(&mut run, Tracing::Off);
            run.apply();
        }
        run
    }

    fn cursor_at(&self, tick: u64) -> Cursor {
        let snapshot = &self.snapshots[self.snapshot_before(tick)];
        if snapshot.run.tick() >= tick {
            return self.cursor_of(snapshot);
        }
        let mut cursor = Cursor::new(self.run_before(tick - 1), self.head.agent, &self.inputs);
        cursor.advance(&self.inputs);
        cursor
    }

    fn cursor_of(&self, snapshot: &Snapshot) -> Cursor {
        let mut cursor = Cursor::new(snapshot.run.clone(), self.head.agent, &self.inputs);
        cursor.seen_before.clone_from(&snapshot.seen_before);
        cursor
    }

    /// Changes the run from the tick that is looked at. Later ticks are forgotten.
    pub fn intervene(&mut self, intervention: Intervention) -> Result<(), SetError> {
        intervention.apply(&mut self.cursor().run.clone())?;
        let tick = self.tick();
        self.inputs.cut(tick);
        let made = self.inputs.interventions.entry(tick).or_default();
        if matches!(intervention, Intervention::Reload(_)) {
            made.retain(|earlier| !matches!(earlier, Intervention::Reload(_)));
        }
        made.push(intervention);

        // The overview can only forget whole buckets, so the ticks from the start of one are repeated.
        self.overview.cut(tick);
        let kept = self.snapshot_before(self.overview.ticks.end);
        self.bytes -= self.snapshots.drain(kept + 1..).map(|snapshot| snapshot.bytes).sum::<usize>();
        let snapshot = &self.snapshots[kept];
        self.head = self.cursor_of(snapshot);
        self.totals = snapshot.totals.clone();
        self.behind = None;
        self.note_head();
        while self.last() < tick && self.extend() {}
        Ok(())
    }
}

impl Ticks for History {
    fn range(&self) -> RangeInclusive<u64> {
        self.first()..=self.last()
    }

    fn current(&self) -> &dyn TickView {
        self.cursor()
    }

    fn seek(&mut self, tick: u64) {
        let tick = tick.max(self.first());
        if tick == self.tick() + 1 && self.behind.is_some() {
            self.forward();
        } else if tick != self.tick() {
            self.behind = (tick < self.last()).then(|| self.cursor_at(tick));
        }
    }

    fn forward(&mut self) -> bool {
        let Some(cursor) = &mut self.behind else { return self.extend() };
        if !cursor.advance(&self.inputs) || cursor.tick() >= self.head.tick() {
            self.behind = None;
        }
        true
    }

    /// A run that has ended goes on showing its last decision, which is that of the tick before.
    fn calls(&self, wanted: &Inspection) -> Vec<InspectedCall> {
        let cursor = self.cursor();
        if cursor.run.setup().has_scripts() && !cursor.can_repeat() && self.tick() > self.first() {
            self.cursor_at(self.tick() - 1).repeat_with(wanted)
        } else {
            cursor.repeat_with(wanted)
        }
    }

    fn observation_before(&self) -> Option<Value> {
        let cursor = self.cursor();
        Some(cursor.run.setup().interface().plain(&**cursor.seen_before.as_ref()?))
    }

    fn can_run_on(&self) -> bool {
        !self.has_ended()
    }

    /// Going back, a stretch starts at a snapshot, so that no tick is repeated in vain.
    fn stretch(&self, edge: u64, heading: Heading) -> Range<u64> {
        match heading {
            Heading::Backward => self.snapshots[self.snapshot_before(edge - 1)].run.tick()..edge,
            Heading::Forward => edge + 1..(edge + TICKS_BETWEEN_SNAPSHOTS).min(self.last()) + 1,
        }
    }

    fn scan(&self, ticks: Range<u64>, visit: &mut dyn FnMut(&dyn TickView)) {
        let mut cursor = self.cursor_at(ticks.start);
        while cursor.tick() < ticks.end.min(self.last() + 1) {
            visit(&cursor);
            if !cursor.advance(&self.inputs) {
                break;
            }
        }
    }

    fn search(
        &self,
        mark: Option<Mark>,
        _: &[Breakpoint],
        ticks: Range<u64>,
        visit: &mut dyn FnMut(&dyn TickView),
    ) {
        if mark.is_none_or(|mark| self.overview.may_have(mark, ticks.clone())) {
            self.scan(ticks, visit);
        }
    }
}
