//! The lines of a recording: a header, then one [`Record`] or tick in each, as gzipped JSON.

use std::collections::BTreeMap;

use arbitree_agent::{Text, Value};
use arbitree_run::inputs::Timeouts;
use arbitree_run::process::Exchange;
use arbitree_run::{Fault, FirstIds, Pointer, Run, Summary};
use serde::{Deserialize, Serialize};

/// The newest version of the format. It adds `simulator`, `pointer`, and faults of observations or with a period,
/// and is only written where they occur.
pub const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) arbitree_recording: u64,
    #[serde(default)]
    pub(super) seed: u64,
    /// A host wrote it, and traces follow in place of records.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) traces: bool,
}

impl Header {
    pub(super) fn new(seed: u64, traces: bool) -> Self {
        Self { arbitree_recording: 1, seed, traces }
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
    Timeouts(Timeouts),
    /// The next exchange with a world in another process.
    Simulator(Exchange),
    Pointer(Pointer),
    /// All before this line was there from the start; all behind it are interventions.
    Start,
    End(Summary),
}

/// The line of a tick that has been decided.
pub(super) fn commands_line(run: &Run) -> String {
    serde_json::to_string(&Vec::from_iter(run.agents().iter().map(|agent| agent.commands())))
        .unwrap_or_default()
}
