//! What views ask of a session.

use std::ops::Range;
use std::time::Duration;

use arbitree_agent::Text;
use arbitree_graph::Project;
use arbitree_run::RunInputs;

use crate::breakpoint::Breakpoint;
use crate::overview::{Mark, Series};
use crate::source::{Change, Heading, Source};

pub enum Request {
    /// Starts a local run of another graph.
    Open(Project),
    /// Starts on a recorded run, and runs it to its end in the background.
    OpenRun(RunInputs),
    /// Starts on any other source of traces.
    Watch(Box<dyn Source>),
    Change(Change),
    Play,
    Pause,
    SetSpeed(Speed),
    Step(Heading),
    /// Goes to a tick, running up to it if need be.
    GoTo(u64),
    /// Goes to the nearest tick with this mark or, without one, to the nearest breakpoint.
    Find(Option<Mark>, Heading),
    SetBreakpoints(Vec<Breakpoint>),
    /// Expressions whose values are wanted for the tick on show.
    SetWatches(Vec<String>),
    /// The numbers within observations and commands that are to be plotted.
    Plot(Vec<Series>),
    /// The key of the node whose calls are wanted line by line.
    Focus(Option<Text>),
    SelectAgent(usize),
    /// Asks for an overview of these ticks with a bucket for each.
    Detail(Range<u64>),
}

impl From<Change> for Request {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// Times the world's own pace.
    Times(f64),
    Full,
}

impl Speed {
    /// From showing one tick of `dt` seconds to showing the next.
    pub(crate) fn pause(self, dt: f64) -> Duration {
        match self {
            Self::Times(times) => Duration::try_from_secs_f64(dt / times).unwrap_or_default(),
            Self::Full => Duration::ZERO,
        }
    }
}
