//! What an edit changes: the run before it and the run after it, side by side.

use std::sync::Arc;

use arbitree_run::{DEFAULT_TICKS, Run, RunInputs, Summary, Tracing};

use crate::cursor::Cursor;
use crate::frame::Frame;

/// From where the edited graph runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The tick at which the edit was made.
    #[default]
    Cursor,
    Start,
}

/// One of the two runs.
#[derive(Clone, Default)]
pub struct Side {
    /// The first tick that differs.
    pub frame: Option<Arc<Frame>>,
    pub summary: Option<Summary>,
}

#[derive(Clone)]
pub struct Comparison {
    pub origin: Origin,
    pub from: u64,
    /// How far both have come.
    pub reached: u64,
    pub diverged_at: Option<u64>,
    /// Before the edit, and after it.
    pub sides: [Side; 2],
    pub finished: bool,
}

/// Runs both sides, a tick at a time.
pub(crate) struct Rerun {
    sides: [(RunInputs, Run); 2],
    /// Each side some ticks ago, from which the tick that differs is run again with a trace.
    checkpoints: [Run; 2],
    horizon: u64,
    pub(crate) comparison: Comparison,
}

impl Rerun {
    /// Both runs must be before the same tick.
    pub(crate) fn new(origin: Origin, sides: [(RunInputs, Run); 2]) -> Self {
        let from = sides[0].1.tick();
        let comparison = Comparison {
            origin,
            from,
            reached: from,
            diverged_at: None,
            sides: Default::default(),
            finished: false,
        };
        Self {
            checkpoints: [sides[0].1.clone(), sides[1].1.clone()],
            horizon: sides[0].0.known.max(from + DEFAULT_TICKS),
            sides,
            comparison,
        }
    }

    pub(crate) fn advance(&mut self) {
        let tick = self.comparison.reached;
        if tick >= self.horizon || self.sides.iter().all(|(_, run)| run.ending().is_some()) {
            for (side, (_, run)) in self.comparison.sides.iter_mut().zip(&self.sides) {
                side.summary = Some(run.summary());
            }
            self.comparison.finished = true;
            return;
        }
        if self.comparison.diverged_at.is_none() && tick.is_multiple_of(64) {
            self.checkpoints = [self.sides[0].1.clone(), self.sides[1].1.clone()];
        }
        self.sides.iter_mut().for_each(|(inputs, run)| inputs.decide(run, Tracing::Off));
        if let Some(agent) =
            self.comparison.diverged_at.is_none().then(|| self.agent_that_differs()).flatten()
        {
            self.comparison.diverged_at = Some(tick);
            for ((side, (inputs, _)), checkpoint) in
                self.comparison.sides.iter_mut().zip(&self.sides).zip(&self.checkpoints)
            {
                let mut cursor = Cursor::new(checkpoint.clone(), agent, inputs);
                while cursor.tick() < tick && cursor.advance(inputs) {}
                side.frame = Some(Arc::new(Frame::of(&cursor)));
            }
        }
        self.sides.iter_mut().for_each(|(_, run)| run.apply());
        self.comparison.reached += 1;
    }

    fn agent_that_differs(&self) -> Option<usize> {
        let [(_, old), (_, new)] = &self.sides;
        if old.ending().is_some() || new.ending().is_some() || old.agents().len() != new.agents().len() {
            return Some(0);
        }
        old.agents().iter().zip(new.agents()).position(|(old, new)| old.commands() != new.commands())
    }
}
