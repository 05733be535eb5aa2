//! The ticks that have come from a host, a recording or a device, packed, and what the timeline shows of them.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_debugger::{
    AgentMark, Connection, Frame, HISTORY_BYTES, Heading, Log, Overview, State, TickView, Ticks, Totals,
};
use arbitree_run::Setup;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::payload::Tick;

const MOST_GAPS: usize = 2_000;
const TICKS_PER_STRETCH: usize = 16;
/// What a kept tick takes besides its packed bytes.
const OVERHEAD_BYTES: usize = 64;

/// Makes sense of a source's messages.
pub trait Unpack: Send + Sync {
    fn frame(&self, message: &[u8], agent: usize, setup: &Arc<Setup>) -> Option<Frame>;

    /// The calls of scripts in the message's tick, if that can be repeated.
    fn calls(&self, _message: &[u8], _setup: &Setup, _wanted: &Inspection) -> Option<Vec<InspectedCall>> {
        None
    }
}

/// Finds a host's tick in a message.
pub(crate) struct Decode(pub(crate) fn(&[u8]) -> Option<Tick>);

impl Unpack for Decode {
    fn frame(&self, message: &[u8], agent: usize, setup: &Arc<Setup>) -> Option<Frame> {
        self.0(message)?.into_frame(agent, setup).ok()
    }

    fn calls(&self, message: &[u8], setup: &Setup, wanted: &Inspection) -> Option<Vec<InspectedCall>> {
        self.0(message)?.calls(setup, wanted)
    }
}

struct Kept {
    tick: u64,
    setup: Arc<Setup>,
    packed: Box<[u8]>,
    unpack: Arc<dyn Unpack>,
}

impl Kept {
    fn message(&self) -> Option<Vec<u8>> {
        let mut message = Vec::new();
        DeflateDecoder::new(&*self.packed).read_to_end(&mut message).ok().map(|_| message)
    }
}

/// It always has at least one tick.
pub struct ReceivedTicks {
    kept: VecDeque<Kept>,
    bytes: usize,
    agent: usize,
    current: Arc<Frame>,
    /// The last tick, so that following a host decodes each tick once.
    latest: Arc<Frame>,
    /// How many of the ticks the next three have taken in.
    summarized: usize,
    overview: Overview,
    totals: Totals,
    log: Log,
    /// Ticks that never came.
    gaps: Vec<Range<u64>>,
}

impl ReceivedTicks {
    /// Adds the tick of `message` to `ticks`. Returns true if it has replaced them, being of a new run.
    pub fn receive(
        ticks: &mut Option<Self>,
        unpack: Arc<dyn Unpack>,
        message: &[u8],
        frame: Frame,
        setup: Arc<Setup>,
    ) -> bool {
        let frame = Arc::new(frame);
        let is_new_run = ticks.take_if(|ticks| ticks.latest.tick >= frame.tick).is_some();
        let ticks = ticks.get_or_insert_with(|| Self {
            kept: VecDeque::new(),
            bytes: 0,
            agent: frame.agent,
            current: frame.clone(),
            latest: frame.clone(),
            summarized: 0,
            overview: Overview::default(),
            totals: Totals::default(),
            log: Log::default(),
            gaps: Vec::new(),
        });
        ticks.add(unpack, message, frame, setup);
        is_new_run
    }

    pub fn latest(&self) -> &Arc<Frame> {
        &self.latest
    }

    fn add(&mut self, unpack: Arc<dyn Unpack>, message: &[u8], frame: Arc<Frame>, setup: Arc<Setup>) {
        let missed = self.latest.tick + 1..frame.tick;
        let is_full = self.gaps.len() >= MOST_GAPS;
        match self.gaps.last_mut() {
            _ if missed.is_empty() => {}
            Some(gap) if is_full => gap.end = missed.end,
            _ => self.gaps.push(missed),
        }
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
        let packed: Box<[u8]> =
            packer.write_all(message).and_then(|()| packer.finish()).unwrap_or_default().into();
        self.bytes += packed.len() + OVERHEAD_BYTES;
        self.kept.push_back(Kept { tick: frame.tick, setup, packed, unpack });
        self.latest = frame;
        if self.summarized + 1 == self.kept.len() {
            self.summarize_next();
        }
        while self.bytes > HISTORY_BYTES / 4 * 3 && self.kept.len() > 1 {
            self.bytes -= self.kept.pop_front().map_or(0, |kept| kept.packed.len() + OVERHEAD_BYTES);
            self.summarized = self.summarized.saturating_sub(1);
        }
    }

    /// Starts the timeline anew for another agent. [`Self::summarize_next`] fills it.
    pub(crate) fn select_agent(&mut self, agent: usize) {
        if std::mem::replace(&mut self.agent, agent) != agent {
            (self.summarized, self.overview, self.totals, self.log) = Default::default();
            self.seek(self.current.tick);
        }
    }

    /// Adds one waiting tick to the timeline, and returns whether there was one.
    pub(crate) fn summarize_next(&mut self) -> bool {
        if self.summarized >= self.kept.len() {
            return false;
        }
        if let Some(frame) = self.frame(self.summarized).filter(|frame| frame.agent == self.agent) {
            if self.totals.ticks == 0 {
                self.overview = Overview::starting_at(frame.tick);
            }
            self.overview.add(&*frame);
            self.log.add(&*frame, &[]);
            self.totals.add(&frame.compiled, &frame.reports);
        }
        self.summarized += 1;
        true
    }

    /// How many of the kept ticks come before `tick`.
    fn count_before(&self, tick: u64) -> usize {
        self.kept.partition_point(|kept| kept.tick < tick)
    }

    /// The index of `tick`, or of the last one before it that was kept.
    fn place_of(&self, tick: u64) -> usize {
        self.kept.partition_point(|kept| kept.tick <= tick).saturating_sub(1)
    }

    fn frame(&self, index: usize) -> Option<Arc<Frame>> {
        let kept = self.kept.get(index)?;
        if kept.tick == self.latest.tick && self.latest.agent == self.agent {
            return Some(self.latest.clone());
        }
        kept.unpack.frame(&kept.message()?, self.agent, &kept.setup).map(Arc::new)
    }

    fn go(&mut self, index: usize) -> bool {
        self.frame(index).map(|frame| self.current = frame).is_some()
    }

    /// Each kept tick's message, and its graph.
    pub(crate) fn messages(&self) -> impl Iterator<Item = (Vec<u8>, &Arc<Setup>)> {
        self.kept.iter().filter_map(|kept| Some((kept.message()?, &kept.setup)))
    }

    /// As [`Self::state`], for a source that tells of its agents apart from its ticks.
    pub(crate) fn state_with(
        ticks: Option<&Self>,
        seed: u64,
        connection: &Connection,
        agents: &[AgentMark],
    ) -> State {
        let mut state = Self::state(ticks, seed, connection);
        if let Some(frame) = state.frame.as_mut().filter(|_| !agents.is_empty()) {
            Arc::make_mut(frame).agents = agents.to_vec();
        }
        state
    }

    /// The state of a source with these ticks.
    pub fn state(ticks: Option<&Self>, seed: u64, connection: &Connection) -> State {
        let state = State { seed, connection: Some(connection.clone()), ..State::default() };
        let Some(ticks) = ticks else { return state };
        State {
            setup: ticks.kept.get(ticks.place_of(ticks.current.tick)).map(|kept| kept.setup.clone()),
            frame: Some(ticks.current.clone()),
            overview: Arc::new(ticks.overview.clone()),
            totals: Arc::new(ticks.totals.clone()),
            log: ticks.log.lines().cloned().collect(),
            connection: Some(Connection { gaps: ticks.gaps.clone(), ..connection.clone() }),
            ..state
        }
    }
}

impl Ticks for ReceivedTicks {
    fn range(&self) -> RangeInclusive<u64> {
        self.kept.front().map_or(0, |kept| kept.tick)..=self.latest.tick
    }

    fn current(&self) -> &dyn TickView {
        &*self.current
    }

    fn seek(&mut self, tick: u64) {
        self.go(self.place_of(tick));
    }

    fn forward(&mut self) -> bool {
        self.go(self.count_before(self.current.tick + 1))
    }

    fn calls(&self, wanted: &Inspection) -> Vec<InspectedCall> {
        self.calls_in(&*self.current, wanted)
    }

    fn calls_in(&self, tick: &dyn TickView, wanted: &Inspection) -> Vec<InspectedCall> {
        let kept = self.kept.get(self.place_of(tick.decision().tick));
        kept.and_then(|kept| kept.unpack.calls(&kept.message()?, &kept.setup, wanted)).unwrap_or_default()
    }

    fn recent_frames(&self, most: usize) -> Vec<Arc<Frame>> {
        let end = self.place_of(self.current.tick) + 1;
        (end.saturating_sub(most)..end).filter_map(|index| self.frame(index)).collect()
    }

    fn stretch(&self, edge: u64, heading: Heading) -> Range<u64> {
        match heading {
            Heading::Backward => {
                self.kept[self.count_before(edge).saturating_sub(TICKS_PER_STRETCH)].tick..edge
            }
            Heading::Forward => {
                let last = self.kept.get(self.place_of(edge) + TICKS_PER_STRETCH);
                edge + 1..last.map_or(self.latest.tick, |kept| kept.tick) + 1
            }
        }
    }

    fn scan(&self, ticks: Range<u64>, visit: &mut dyn FnMut(&dyn TickView)) {
        let frames = (self.count_before(ticks.start)..self.count_before(ticks.end))
            .filter_map(|index| self.frame(index));
        frames.filter(|frame| frame.agent == self.agent).for_each(|frame| visit(&*frame));
    }
}
