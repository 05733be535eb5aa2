//! The messages between a host and an editor.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::payload::{Graph, Marker, Tick};
use crate::stored::Fault;

pub(crate) const VERSION: u32 = 2;
pub(crate) const LONGEST_FROM_EDITOR: u32 = 16 << 20;
/// Each end sends a message this often, and closes a connection that is silent for [`TIMEOUT`].
pub(crate) const HEARTBEAT: Duration = Duration::from_millis(400);
pub(crate) const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(crate) enum FromEditor {
    Hello {
        arbitree: u32,
        token: Option<String>,
    },
    Pulse,
    /// Without a number, the host picks the first agent that it ticks.
    Watch(Option<usize>),
    Pause,
    Resume,
    Step,
    Faults(Vec<Fault>),
    /// This graph is to take over.
    Edit(Graph),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromHost {
    /// `run` tells a host that has restarted from one that was only out of reach.
    Welcome {
        run: u64,
        seed: u64,
        may_control: bool,
    },
    Refused(String),
    Pulse {
        paused: bool,
    },
    Graph(Graph),
    Tick(Tick),
    Agents(Vec<Marker>),
    /// What is wrong with the host's files, an edit, or its recording.
    Trouble(Option<String>),
    End,
}
