//! Runs saved to a file, and replayed from one.
//!
//! A recording is gzipped lines of JSON: a header, then one `Record` a line. It is flushed after
//! every tick, so a crash costs no more than the tick that it happens in.

mod file;
mod read;
mod replay;
mod write;

use std::collections::BTreeMap;

use arbitree_agent::{Text, Value};
use serde::{Deserialize, Serialize};

pub use file::{create, is_gzip};
pub use read::Recording;
pub use replay::Divergence;
pub use write::{Recorder, save};

pub(crate) use file::open_behind_header;

use crate::fault::Fault;
use crate::inputs::Timeouts;
use crate::renaming::FirstIds;
use crate::run::{Run, Summary};

/// The newest version of the format.
pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    arbitree_recording: u64,
    #[serde(default)]
    pub(crate) seed: u64,
    /// A host wrote it, and traces follow in place of records.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) traces: bool,
}

impl Header {
    pub(crate) fn new(seed: u64, traces: bool) -> Self {
        Self { arbitree_recording: VERSION, seed, traces }
    }

    fn parse(line: &str) -> Result<Self, String> {
        match serde_json::from_str::<Self>(line).map_err(|_| "it is not a recording")? {
            Self { arbitree_recording: version, .. } if version > VERSION => Err(format!(
                "the recording has version {version}, which is newer than this Arbitree reads ({VERSION})"
            )),
            header => Ok(header),
        }
    }
}

/// A line that is no tick. A tick is an array with the array of each agent's commands.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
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
    /// All before this line was there from the start; all behind it are interventions.
    Start,
    End(Summary),
}

/// The line of a tick that has been decided.
fn commands_line(run: &Run) -> String {
    serde_json::to_string(&Vec::from_iter(run.agents().iter().map(|agent| agent.commands())))
        .unwrap_or_default()
}
