//! What a session tells its views.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use arbitree_agent::inspection::InspectedCall;
use arbitree_agent::{LeafResult, Value};
use arbitree_graph::Problem;
use arbitree_run::{Drawing, Setup};

use crate::breakpoint::Breakpoint;
use crate::comparison::Comparison;
use crate::crowd::Crowd;
use crate::frame::Frame;
use crate::log::LogLine;
use crate::overview::Overview;
use crate::totals::Totals;
use crate::trails::Trails;
use crate::transitions::Transitions;

/// What a source of traces can do. Views offer just that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// It keeps earlier ticks.
    pub seeks: bool,
    /// Its traces hold the steps of a tick in order.
    pub steps_within_tick: bool,
    pub injects_faults: bool,
    /// Its traces hold every question and answer, so what is not in one did not happen.
    pub gives_reasons: bool,
    /// The run can be changed and repeated: edits, another seed, blackboard writes and comparisons.
    pub reruns: bool,
    /// An edited graph takes effect.
    pub takes_edits: bool,
    /// A host has run its ticks, and has sent or recorded all that they depend on.
    pub is_of_host: bool,
    /// Ticks come at the pace of another program.
    pub is_live: bool,
    /// It has changes of status and no ticks. In place of a tick's number, it gives a time in nanoseconds.
    pub has_transitions: bool,
}

/// The state of a source that is outside this program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Connection {
    /// An address, or a file's path.
    pub source: String,
    /// Why there is no link, or what is wrong with the file.
    pub trouble: Option<String>,
    /// What was wrong with what has come, in whole sentences.
    pub warning: Option<String>,
    /// Pausing and stepping act on the other program, and not just on the view.
    pub may_control: bool,
    pub is_paused: bool,
    /// The ticks that were dropped.
    pub gaps: Vec<Range<u64>>,
}

/// All that a view needs.
#[derive(Clone, Default)]
pub struct State {
    pub capabilities: Capabilities,
    pub problems: Arc<[Problem]>,
    /// The files that the graph uses or lacks, from its folder.
    pub paths: Arc<BTreeSet<String>>,
    /// The latest version of the graph that had no errors.
    pub setup: Option<Arc<Setup>>,
    pub frame: Option<Arc<Frame>>,
    /// The world at its start, for as long as the graph has never run.
    pub world_preview: Option<Arc<Drawing>>,
    /// The frame is from before an edit of the graph.
    pub shows_older_graph: bool,
    /// The graph and its files as the frame's tick had them.
    pub setup_of_frame: Option<Arc<Setup>>,
    /// Whether the world wants the clicks and drags in its drawing.
    pub takes_pointer: bool,
    /// Those of its files that have been edited since.
    pub older_files: Vec<String>,
    /// The ticks that can be looked at, the last included.
    pub first: u64,
    pub last: u64,
    pub has_ended: bool,
    pub seed: u64,
    /// Playing, or on the way to some tick.
    pub moving: bool,
    pub overview: Arc<Overview>,
    pub detail: Option<Arc<Overview>>,
    /// The numbers that [`Request::Plot`](crate::Request::Plot) has asked for, as far as they are worked out.
    pub plots: Arc<Overview>,
    /// The calls of scripts in the frame's tick, in order. Only a tick that can be repeated has them.
    pub calls: Arc<[InspectedCall]>,
    pub observation_before: Option<Value>,
    /// Each expression with its value, or with why it has none.
    pub watches: Vec<(String, LeafResult<Value>)>,
    /// How often a breakpoint has stopped the session.
    pub breakpoint_stops: u64,
    pub totals: Arc<Totals>,
    pub trails: Trails,
    pub crowd: Crowd,
    /// Set if the run happens in another program.
    pub connection: Option<Connection>,
    pub transitions: Option<Arc<Transitions>>,
    pub log: Vec<LogLine>,
    pub comparison: Option<Comparison>,
    pub breakpoint_errors: Vec<(Breakpoint, String)>,
    /// Why the run has stopped, or what could not be done.
    pub message: Option<String>,
}

impl State {
    /// Notes what has been edited between the frame's setup and the latest.
    pub fn compare_setups(&mut self, now: &Arc<Setup>, then: &Arc<Setup>) {
        if !Arc::ptr_eq(now, then) {
            let edited =
                then.files.iter().filter(|(path, text)| now.files.get(*path).is_some_and(|now| now != *text));
            self.older_files = edited.map(|(path, _)| path.clone()).collect();
            self.shows_older_graph = !now.document.runs_like(&then.document);
        }
        self.setup_of_frame = Some(then.clone());
    }
}
