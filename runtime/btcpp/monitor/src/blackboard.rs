//! The blackboards that a publisher has sent, over time.

use std::collections::VecDeque;

use arbitree_agent::BoardEntry;
use arbitree_graph::{Json, JsonMap, to_value};
use serde::Deserialize;

const MOST_BYTES: usize = 128 << 20;
const DEEPEST: usize = 32;

/// Each reading that differed from the one before, as MessagePack, with its time.
#[derive(Default)]
pub(crate) struct Readings {
    all: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
}

impl Readings {
    pub(crate) fn add(&mut self, at: u64, reading: Vec<u8>) {
        if self.all.back().is_none_or(|(_, last)| *last != reading) {
            self.bytes += reading.len();
            self.all.push_back((at, reading));
        }
        while self.bytes > MOST_BYTES {
            self.bytes -= self.all.pop_front().map_or(0, |(_, reading)| reading.len());
        }
    }

    /// The last reading that is not after `at`, with its time.
    pub(crate) fn at(&self, at: u64) -> Option<&(u64, Vec<u8>)> {
        self.all.get(self.all.partition_point(|(time, _)| *time <= at).checked_sub(1)?)
    }
}

/// The keys of a subtree start with its path, and those of the program's global blackboard with `@`.
pub(crate) fn entries(reading: &[u8], main: &str) -> Result<Vec<BoardEntry>, rmp_serde::decode::Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(reading);
    reader.set_max_depth(DEEPEST);
    let boards = Option::<JsonMap>::deserialize(&mut reader)?.unwrap_or_default();
    let mut entries = Vec::new();
    for (name, keys) in &boards {
        let prefix = match name.as_str() {
            _ if name == main => String::new(),
            "ROOT" if boards.get(main) == Some(keys) => continue,
            "ROOT" => "@".into(),
            path => format!("{path}/"),
        };
        let entry = |(key, value): (&String, &Json)| {
            BoardEntry::new(format!("{prefix}{key}").into(), to_value(value))
        };
        entries.extend(keys.as_object().into_iter().flatten().map(entry));
    }
    Ok(entries)
}
