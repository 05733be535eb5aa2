//! The messages between a host and an editor.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::payload::{Graph, Tick};
use crate::stored::Fault;

pub(crate) const VERSION: u32 = 1;
pub(crate) const LONGEST_FROM_EDITOR: u32 = 64 << 10;
/// Each end sends a message this often, and closes a connection that is silent for [`TIMEOUT`].
pub(crate) const HEARTBEAT: Duration = Duration::from_millis(400);
pub(crate) const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(crate) enum FromEditor {
    Hello { arbitree: u32, token: Option<String> },
    Pulse,
    Watch(usize),
    Pause,
    Resume,
    Step,
    Faults(Vec<Fault>),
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
    End,
}
