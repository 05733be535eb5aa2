//! An export's description on its way. It goes out in small pieces, again and again, so that no tick waits long for
//! the link, and a log that starts at any tick gets it.

use std::collections::BTreeMap;

use super::frame::Header;
use super::layout::Layout;
use crate::encoding::Reader;

/// It is added to the fingerprint of a frame that has a piece.
pub(super) const HAS_PIECE: u64 = 1 << 28;
pub(super) const PIECE_BYTES: usize = 16;
const SHORTEST_PERIOD: u64 = 128;

pub(super) struct Piece<'a> {
    pub(super) index: u64,
    pub(super) of: u64,
    pub(super) bytes: &'a [u8],
}

/// At most every fourth frame has a piece.
fn period_of(pieces: u64) -> u64 {
    (4 * pieces.min(1 << 20)).next_power_of_two().max(SHORTEST_PERIOD)
}

/// What the templates need. The ticks at the start of each period have the pieces, in order.
#[derive(Default)]
pub(crate) struct Streamed {
    pub(crate) bytes: Vec<u8>,
    pub(crate) pieces: usize,
    pub(crate) period: u64,
}

impl Streamed {
    pub(crate) fn of(layout: &Layout) -> Self {
        let mut bytes = layout.description();
        let pieces = bytes.len().div_ceil(PIECE_BYTES);
        bytes.resize(pieces * PIECE_BYTES, 0);
        Self { bytes, pieces, period: period_of(pieces as u64) }
    }
}

/// The pieces that have come from one export.
#[derive(Default)]
pub struct Description {
    pieces: BTreeMap<u64, Vec<u8>>,
    of: u64,
    frames: u64,
}

impl Description {
    pub fn add(&mut self, frame: &[u8]) {
        self.frames += 1;
        let piece = Header::read(&mut Reader::new(frame)).and_then(|header| header.piece);
        if let Some(Piece { index, of, bytes }) = piece.filter(|piece| piece.index < piece.of) {
            self.of = of;
            self.pieces.insert(index, bytes.into());
        }
    }

    pub fn is_whole(&self) -> bool {
        self.of > 0 && self.pieces.len() as u64 >= self.of
    }

    /// Whether so many frames have come that it should be whole. Exports of the first release send none.
    pub fn is_overdue(&self) -> bool {
        self.frames > if self.of == 0 { SHORTEST_PERIOD } else { 2 * period_of(self.of) }
    }

    pub(super) fn layout(&self) -> Option<Layout> {
        self.is_whole()
            .then(|| Layout::described(&Vec::from_iter(self.pieces.values().flatten().copied())))?
    }
}
