//! A transition as the library sends and saves it.

use serde::Serialize;

use crate::tree::Tree;

/// The library's numbers for statuses. An idle node's code is its last status plus `AFTER`.
pub(crate) const IDLE: u8 = 0;
pub(crate) const RUNNING: u8 = 1;
pub(crate) const SUCCESS: u8 = 2;
pub(crate) const FAILURE: u8 = 3;
pub(crate) const AFTER: u8 = 10;

pub(crate) const RECORD_BYTES: usize = 9;
pub(crate) const LATEST_MICROS: u64 = (1 << 48) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    pub micros: u64,
    pub uid: u16,
    pub status: u8,
}

impl Record {
    /// Leaves out a last record that is not whole.
    pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks::<RECORD_BYTES>().0.iter().map(|&[a, b, c, d, e, f, low, high, status]| {
            let micros = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
            // A transition from just before the start has a time below zero.
            let micros = if micros > LATEST_MICROS / 2 { 0 } else { micros };
            Self { micros, uid: u16::from_le_bytes([low, high]), status }
        })
    }

    pub fn bytes(self) -> [u8; RECORD_BYTES] {
        let ([a, b, c, d, e, f, ..], [low, high]) = (self.micros.to_le_bytes(), self.uid.to_le_bytes());
        [a, b, c, d, e, f, low, high, self.status]
    }
}

/// A record with its node's name, as `arbitree log --json` prints it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Transition<'a> {
    pub micros: u64,
    pub uid: u16,
    pub node: &'a str,
    pub status: &'static str,
}

impl<'a> Transition<'a> {
    pub(crate) fn of(record: Record, tree: &'a Tree) -> Option<Self> {
        Some(Self {
            micros: record.micros,
            uid: record.uid,
            node: &tree.names[tree.node_of(record)?],
            status: ["idle", "running", "success", "failure"][usize::from(record.status)],
        })
    }
}
