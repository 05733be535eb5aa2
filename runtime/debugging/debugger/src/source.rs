//! What a source of traces must offer. Playing, stepping and searching are the session's job.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::{Status, Text, Value};
use arbitree_graph::Project;
use arbitree_run::{Fault, Pointer, RunInputs, Setup};

use crate::breakpoint::Breakpoint;
use crate::comparison::Origin;
use crate::frame::Frame;
use crate::overview::{Mark, Overview};
use crate::state::{Capabilities, State};
use crate::tick_view::TickView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Forward,
    Backward,
}

/// A request that changes the run, and not just the view of it.
pub enum Change {
    /// The graph or one of its files may have changed.
    Update(Project),
    /// Has the latest graph take over at the tick that is looked at.
    ReloadHere,
    Restart {
        seed: u64,
    },
    /// Starts anew with just these faults.
    Rerun {
        seed: u64,
        faults: Vec<Fault>,
    },
    /// Shows another run of the same graph, such as that of a test, until the next restart.
    Repeat(Box<RunInputs>),
    SetFaults(Vec<Fault>),
    SetKey(Text, Value),
    Send(arbitree_agent::AgentEvent),
    /// The user's mouse in the world's drawing.
    Point(Pointer),
    CompareFrom(Origin),
    /// Makes the edited run of the comparison the present one, and goes to where it differs.
    GoToDivergence,
    /// The rest are for a source with transitions. This sets the words that [`Mark::Match`] stands for.
    Search(String),
    SelectSession(usize),
    /// Either way, it removes the pauses and faults that there are.
    AllowControl(bool),
    /// The keys of the nodes before which the other program is to pause.
    SetPauses(Vec<Text>),
    /// Lets it go on with the paused node, or with this result in its place.
    Resume(Option<Status>),
}

impl Change {
    pub(crate) fn is_within(&self, capabilities: Capabilities) -> bool {
        match self {
            Self::SetFaults(_) => capabilities.injects_faults,
            Self::Update(_) => capabilities.takes_edits,
            Self::Search(_)
            | Self::SelectSession(_)
            | Self::AllowControl(_)
            | Self::SetPauses(_)
            | Self::Resume(_) => capabilities.has_transitions,
            _ => capabilities.reruns,
        }
    }
}

/// What a source tells its session.
#[derive(Debug, PartialEq, Eq)]
pub enum SourceEvent {
    /// All ticks were replaced.
    Restarted,
    /// The current tick has changed, and later ones were dropped.
    Rewritten,
    /// The session should go to this tick.
    GoTo(u64),
    /// The session should run up to `last`, and then go to `then`.
    Rebuild { last: u64, then: u64 },
    /// For the user to read.
    Notice(String),
    /// It has something to tell, and the session should stop.
    Failed(String),
}

/// The result of a step of a source's own work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// The state has changed, and there may be more to do.
    Progressed,
    /// There may be something to do at this time.
    PollAt(Instant),
    Done,
}

/// The ticks that a source has, one of which is the current one. Their numbers may have gaps.
pub trait Ticks {
    fn range(&self) -> RangeInclusive<u64>;

    fn current(&self) -> &dyn TickView;

    /// Goes to the last tick that is not after `tick`, or else to the first.
    fn seek(&mut self, tick: u64);

    /// Goes to the next tick, and returns whether there was one.
    fn forward(&mut self) -> bool;

    /// Whether [`Self::forward`] would make a new tick after the last.
    fn can_run_on(&self) -> bool {
        false
    }

    /// As many ticks next to `edge`, without it, as are quick to scan. There is at least one that way.
    fn stretch(&self, edge: u64, heading: Heading) -> Range<u64>;

    /// Visits some ticks in order, and stays on the current one.
    fn scan(&self, ticks: Range<u64>, visit: &mut dyn FnMut(&dyn TickView));

    /// The calls of scripts that the current tick shows, if it can be repeated.
    fn calls(&self, _wanted: &Inspection) -> Vec<InspectedCall> {
        Vec::new()
    }

    /// The calls of a tick that is being scanned.
    fn calls_in(&self, tick: &dyn TickView, wanted: &Inspection) -> Vec<InspectedCall> {
        tick.calls(wanted)
    }

    /// The agent's last ticks up to the current one, for a source that has no [`Source::inputs`].
    fn recent_frames(&self, _most: usize) -> Vec<Arc<Frame>> {
        Vec::new()
    }

    /// What the agent observed in the tick before the current one.
    fn observation_before(&self) -> Option<Value> {
        let (tick, mut found) = (self.current().decision().tick, None);
        self.scan(tick.checked_sub(1)?..tick, &mut |before| found = Some(before.observation()));
        found
    }

    /// As [`Self::scan`], but it may leave out ticks that do not have the mark or, without one, hit no breakpoint.
    fn search(
        &self,
        _mark: Option<Mark>,
        _breakpoints: &[Breakpoint],
        ticks: Range<u64>,
        visit: &mut dyn FnMut(&dyn TickView),
    ) {
        self.scan(ticks, visit);
    }

    /// For a source whose overview does not follow from its ticks one by one.
    fn overview(&self, _ticks: Range<u64>) -> Option<Overview> {
        None
    }
}

/// A local run, a host, a recording: anything that traces come from.
pub trait Source: Send {
    fn capabilities(&self) -> Capabilities;

    /// `None` until there is a tick.
    fn ticks(&self) -> Option<&dyn Ticks>;

    fn ticks_mut(&mut self) -> Option<&mut dyn Ticks>;

    /// The latest graph, for which breakpoints are compiled.
    fn setup(&self) -> Option<&Arc<Setup>>;

    /// Takes one short step of its own work, such as reading a message.
    fn work(&mut self) -> Background;

    /// Whether later ticks may still arrive through [`Self::work`].
    fn expects_more(&self) -> bool {
        false
    }

    /// The session starts to play. The source goes to the tick from which it should.
    fn play(&mut self);

    /// The user, or a breakpoint, has stopped the session.
    fn pause(&mut self) {}

    /// Asks for one tick after the last, and returns whether it will come.
    fn request_tick(&mut self) -> bool {
        false
    }

    fn select_agent(&mut self, agent: usize);

    /// Only called with changes that its capabilities allow.
    fn change(&mut self, _change: Change) {}

    /// What has happened since this was last asked.
    fn take_events(&mut self) -> Vec<SourceEvent>;

    /// Its part of the state. The session adds what it knows itself.
    fn state(&self) -> State;

    /// What it takes to save the run as a recording.
    fn inputs(&self) -> Option<&RunInputs> {
        None
    }

    /// For a source with a kind of file of its own. Returns what to tell the user.
    fn save(&self, _path: &Path) -> Option<Result<String, String>> {
        None
    }
}
