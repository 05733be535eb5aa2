//! What the timeline, the log and breakpoints need of a tick, whether it runs here or elsewhere.

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::internal::guarded;
use arbitree_agent::{Agent, BoardEntry, Clock, Compiled, Entry, Leaf, LeafResult, NodeReport};
use arbitree_run::{Metrics, Refusal};

use crate::cursor::Cursor;
use crate::frame::Frame;

pub struct Decision<'a> {
    pub tick: u64,
    /// The length of a tick in seconds.
    pub dt: f64,
    /// The run has ended, and the rest is from its last tick.
    pub has_ended: bool,
    pub intervened: bool,
    pub compiled: &'a Arc<Compiled>,
    pub trace: &'a [Entry],
    pub reports: &'a [NodeReport],
    pub board_before: &'a [BoardEntry],
    pub refusals: &'a [Refusal],
}

pub trait TickView {
    fn decision(&self) -> Decision<'_>;
    fn board(&self) -> Cow<'_, [BoardEntry]>;
    fn metrics(&self) -> Metrics;
    /// Asks a condition that is no part of the graph.
    fn ask(&self, condition: &dyn Leaf) -> LeafResult<bool>;
}

impl TickView for Cursor {
    fn decision(&self) -> Decision<'_> {
        Decision {
            tick: self.tick(),
            dt: self.run.setup().document.dt(),
            has_ended: self.has_ended(),
            intervened: self.before.intervened,
            compiled: self.agent().compiled(),
            trace: self.agent().trace(),
            reports: &self.reports,
            board_before: &self.before.board,
            refusals: self.run.refusals(),
        }
    }

    fn board(&self) -> Cow<'_, [BoardEntry]> {
        self.agent().board().into()
    }

    fn metrics(&self) -> Metrics {
        self.run.metrics()
    }

    fn ask(&self, condition: &dyn Leaf) -> LeafResult<bool> {
        let world = guarded(|| self.run.world().observe(self.agent))?;
        self.agent().ask(condition, world, Clock::at(self.tick(), self.run.setup().document.dt()))
    }
}

impl TickView for Frame {
    fn decision(&self) -> Decision<'_> {
        Decision {
            tick: self.tick,
            dt: self.document.dt(),
            has_ended: self.ending().is_some(),
            intervened: self.intervened,
            compiled: &self.compiled,
            trace: &self.trace,
            reports: &self.reports,
            board_before: &self.board_before,
            refusals: &self.refusals,
        }
    }

    fn board(&self) -> Cow<'_, [BoardEntry]> {
        self.board.as_slice().into()
    }

    fn metrics(&self) -> Metrics {
        self.summary.metrics.clone()
    }

    fn ask(&self, condition: &dyn Leaf) -> LeafResult<bool> {
        let mut agent = Agent::new(self.compiled.clone(), 0, self.agent);
        self.board.iter().try_for_each(|entry| agent.set(&entry.key, entry.value.clone()))?;
        agent.ask(condition, Arc::new(self.observation.clone()), Clock::at(self.tick, self.document.dt()))
    }
}
