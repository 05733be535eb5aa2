//! The lines of a recording: a header, then one [`Record`] or tick in each, as gzipped JSON.

use std::collections::BTreeMap;

use arbitree_agent::{Text, Value};
use arbitree_run::process::Exchange;
use arbitree_run::{FirstIds, Run};
use serde::{Deserialize, Serialize};

use super::error::RecordingError;
use crate::stored::{Fault, Pointer, Summary, Timeout};

/// The newest version of the format. Version 2 adds `simulator`, `pointer`, and faults of observations or with a
/// period. Version 3 is decided by today's rules, and a host's holds inputs in place of traces.
pub const VERSION: u64 = 3;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) arbitree_recording: u64,
    #[serde(default)]
    pub(super) seed: u64,
    /// A host wrote it, and its messages follow in place of records.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) traces: bool,
}

impl Header {
    pub(super) fn new(seed: u64, traces: bool) -> Self {
        Self { arbitree_recording: VERSION, seed, traces }
    }

    pub(super) fn has_earlier_rules(&self) -> bool {
        self.arbitree_recording < 3
    }
}

/// A line that is no tick. A tick is an array with the array of each agent's commands.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    /// The graph at the start, or a reload.
    Graph {
        name: String,
        text: String,
        files: BTreeMap<String, Text>,
        #[serde(default, skip_serializing_if = "FirstIds::is_empty")]
        first_ids: FirstIds,
    },
    Faults(Vec<Fault>),
    Set {
        agent: usize,
        key: Text,
        value: Value,
    },
    Send {
        agent: usize,
        name: Text,
        data: Value,
    },
    Timeouts(Vec<(usize, Vec<Timeout>)>),
    /// The next exchange with a world in another process.
    Simulator(Exchange),
    Pointer(Pointer),
    /// All before this line was there from the start; all behind it are interventions.
    Start,
    End(Summary),
}

/// The most bytes of a single line, and of all lines together that a reader keeps in memory.
pub(super) const MOST_BYTES: u64 = 1 << 30;

/// The JSON of the [`Exchange`] in a line, if it is one as Arbitree writes it.
pub(super) fn exchange_in(line: &str) -> Option<&str> {
    line.strip_prefix("{\"simulator\":")?.strip_suffix('}')
}

/// Counts lines against [`MOST_BYTES`], alike for writing and reading. There may be any number of ticks.
#[derive(Default)]
pub(super) struct Allowance(u64);

impl Allowance {
    pub(super) fn take(&mut self, line: &str) -> Result<(), RecordingError> {
        if !line.starts_with('[') && exchange_in(line).is_none() {
            self.0 += line.len() as u64;
        }
        if self.0.max(line.len() as u64) < MOST_BYTES { Ok(()) } else { Err(RecordingError::TooLarge) }
    }
}

/// The line of a tick that has been decided.
pub(super) fn commands_line(run: &Run) -> String {
    serde_json::to_string(&Vec::from_iter(run.agents().iter().map(|agent| agent.commands())))
        .unwrap_or_default()
}
