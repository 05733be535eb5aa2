//! The ticks that have come from a host, packed, and what the timeline shows of them.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::debug::{Frame, HISTORY_BYTES, Log, Overview, Totals};
use crate::link::wire::{self, FromHost};
use crate::setup::Setup;

const MOST_GAPS: usize = 2_000;

pub(super) struct Kept {
    pub(super) tick: u64,
    pub(super) setup: Arc<Setup>,
    packed: Box<[u8]>,
}

#[derive(Default)]
pub(super) struct ReceivedTicks {
    pub(super) ticks: VecDeque<Kept>,
    bytes: usize,
    /// How many of the ticks the next three have taken in.
    digested: usize,
    pub(super) overview: Overview,
    pub(super) totals: Totals,
    pub(super) log: Log,
    /// Ticks that never came.
    pub(super) gaps: Vec<Range<u64>>,
}

impl ReceivedTicks {
    pub(super) fn last(&self) -> Option<u64> {
        self.ticks.back().map(|kept| kept.tick)
    }

    /// `message` is the one that `frame` came from.
    pub(super) fn add(&mut self, message: &[u8], frame: &Frame, setup: Arc<Setup>) {
        let missed = self.last().map_or(0..0, |last| last + 1..frame.tick);
        let is_full = self.gaps.len() >= MOST_GAPS;
        match self.gaps.last_mut() {
            _ if missed.is_empty() => {}
            Some(gap) if is_full => gap.end = missed.end,
            _ => self.gaps.push(missed),
        }
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
        let packed: Box<[u8]> =
            packer.write_all(message).and_then(|()| packer.finish()).unwrap_or_default().into();
        self.bytes += packed.len() + 64;
        self.ticks.push_back(Kept { tick: frame.tick, setup, packed });
        if self.digested + 1 == self.ticks.len() {
            self.digest(frame);
        }
        while self.bytes > HISTORY_BYTES / 4 * 3 && self.ticks.len() > 1 {
            self.bytes -= self.ticks.pop_front().map_or(0, |kept| kept.packed.len() + 64);
            self.digested = self.digested.saturating_sub(1);
        }
    }

    fn digest(&mut self, frame: &Frame) {
        if self.totals.ticks == 0 {
            self.overview = Overview::starting_at(frame.tick);
        }
        self.overview.add(frame);
        self.log.add(frame, &[]);
        self.totals.add(&frame.compiled, &frame.reports);
        self.digested += 1;
    }

    /// Starts the timeline anew, as for another agent. [`Self::catch_up`] fills it.
    pub(super) fn forget_digest(&mut self) {
        (self.digested, self.overview, self.totals, self.log) = Default::default();
    }

    /// Takes in one tick that is waiting, and returns whether there was one.
    pub(super) fn catch_up(&mut self, agent: usize) -> bool {
        if self.digested >= self.ticks.len() {
            return false;
        }
        match self.frame(self.digested, agent).filter(|frame| frame.agent == agent) {
            Some(frame) => self.digest(&frame),
            None => self.digested += 1,
        }
        true
    }

    /// The place of `tick`, or of the last one before it that was kept.
    pub(super) fn place_of(&self, tick: u64) -> usize {
        self.ticks.partition_point(|kept| kept.tick <= tick).saturating_sub(1)
    }

    pub(super) fn frame(&self, place: usize, agent: usize) -> Option<Frame> {
        let (kept, mut message) = (self.ticks.get(place)?, Vec::new());
        DeflateDecoder::new(&*kept.packed).read_to_end(&mut message).ok()?;
        let FromHost::Tick(tick) = wire::decode(&message).ok()? else { return None };
        tick.frame(agent, &kept.setup).ok()
    }
}
