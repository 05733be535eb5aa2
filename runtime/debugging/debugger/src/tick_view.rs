//! What the timeline, the log and breakpoints need of a tick, whether it runs here or elsewhere.

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::answers::Repeated;
use arbitree_agent::inspection::{InspectedCall, Inspection};
use arbitree_agent::{
    Agent, BoardEntry, Clock, Compiled, Entry, Leaf, LeafResult, NodeReport, Step, Text, Value,
};
use arbitree_core::{Firing, Transition};
use arbitree_run::{Metrics, Refusal};

use crate::cursor::Cursor;
use crate::frame::Frame;
use crate::overview::Mark;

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
    pub commands: &'a [Value],
    pub refusals: &'a [Refusal],
}

impl Decision<'_> {
    /// Each event's name, and whether it has been taken.
    pub fn events(&self) -> impl Iterator<Item = (&Text, bool)> {
        self.trace.iter().filter(|_| !self.has_ended).filter_map(|entry| match &entry.step {
            Step::Arrived { name, is_taken, .. } => Some((name, *is_taken)),
            _ => None,
        })
    }

    /// Those that have fired.
    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        let looks = self.reports.iter().flat_map(|report| &report.transitions);
        let fired = looks.filter(|look| look.1 == Firing::Fired && !self.has_ended);
        fired.filter_map(|look| self.compiled.charts.transitions.get(look.0 as usize))
    }

    /// Each rule's name, and why it is broken.
    pub fn broken_rules(&self) -> impl Iterator<Item = (&Text, &Text)> {
        // They are the last of the trace.
        self.trace.iter().rev().filter(|_| !self.has_ended).map_while(|entry| match &entry.step {
            Step::RuleBroken { rule, cause } => Some((rule, cause)),
            _ => None,
        })
    }
}

pub trait TickView {
    fn decision(&self) -> Decision<'_>;
    fn board(&self) -> Cow<'_, [BoardEntry]>;
    fn metrics(&self) -> Metrics;
    fn observation(&self) -> Value;

    /// The command of a leaf that is no part of the graph.
    fn ask(&self, leaf: &dyn Leaf) -> LeafResult<Value>;

    /// The agent's time, where the tick's number does not tell it.
    fn seconds(&self) -> Option<f64> {
        None
    }

    /// Whether it has one of the marks that only its source can tell.
    fn has(&self, _mark: Mark) -> bool {
        false
    }

    /// The calls of scripts in this tick, if it can be repeated.
    fn calls(&self, _wanted: &Inspection) -> Vec<InspectedCall> {
        Vec::new()
    }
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
            commands: self.agent().commands(),
            refusals: self.run.refusals(),
        }
    }

    fn board(&self) -> Cow<'_, [BoardEntry]> {
        self.agent().board().into()
    }

    fn metrics(&self) -> Metrics {
        self.run.metrics()
    }

    fn observation(&self) -> Value {
        self.run.observation(self.agent)
    }

    fn calls(&self, wanted: &Inspection) -> Vec<InspectedCall> {
        self.repeat_with(wanted)
    }

    fn ask(&self, leaf: &dyn Leaf) -> LeafResult<Value> {
        let world = self.run.observed(self.agent)?;
        self.agent().ask(leaf, world, self.run.clock())
    }
}

impl TickView for Frame {
    fn seconds(&self) -> Option<f64> {
        (self.dt > 0.0 && self.clock != Clock::at(self.tick, self.document.dt()))
            .then_some(self.clock.seconds)
    }

    fn decision(&self) -> Decision<'_> {
        Decision {
            tick: self.tick,
            // A host need not tell the time.
            dt: if self.dt > 0.0 { self.dt } else { self.document.dt() },
            has_ended: self.ending().is_some(),
            intervened: self.intervened,
            compiled: &self.compiled,
            trace: &self.trace,
            reports: &self.reports,
            board_before: &self.board_before,
            commands: &self.commands,
            refusals: &self.refusals,
        }
    }

    fn board(&self) -> Cow<'_, [BoardEntry]> {
        self.board.as_slice().into()
    }

    fn metrics(&self) -> Metrics {
        self.summary.metrics.clone()
    }

    fn observation(&self) -> Value {
        self.observation.clone()
    }

    fn ask(&self, leaf: &dyn Leaf) -> LeafResult<Value> {
        let mut agent = Agent::new(self.compiled.clone(), 0, self.agent);
        self.board.iter().try_for_each(|entry| agent.set(&entry.key, entry.value.clone()))?;
        let seen = Repeated { observation: self.observation.clone(), answers: self.answers.clone() };
        agent.ask(leaf, Arc::new(seen), self.clock)
    }
}
