//! What the timeline, the log and breakpoints need of a tick, whether it runs here or elsewhere.

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::{Agent, BoardEntry, Clock, Compiled, Entry, Leaf, LeafResult, NodeReport, guarded};

use super::cursor::Cursor;
use super::frame::Frame;
use crate::world::{Metrics, Refusal};

pub(crate) struct Decision<'a> {
    pub(crate) tick: u64,
    /// The run has ended, and the rest is from its last tick.
    pub(crate) has_ended: bool,
    pub(crate) intervened: bool,
    pub(crate) compiled: &'a Arc<Compiled>,
    pub(crate) trace: &'a [Entry],
    pub(crate) reports: &'a [NodeReport],
    pub(crate) board_before: &'a [BoardEntry],
    pub(crate) refusals: &'a [Refusal],
}

pub(crate) trait TickView {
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
