//! Turning what happens in a host into the messages of a recording.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use arbitree_agent::{AgentEvent, Text, Value};
use arbitree_run::{Drawing, Fault, Metrics, Setup};
use arbitree_stored::converted;

use super::events::{AgentStep, Event, Step};
use super::patch::Patch;
use crate::cast::Cast;
use crate::framing;
use crate::payload::Graph;
use crate::saved::Snapshot;

/// A new one depends on nothing that another has written, so a reader may start with either.
#[derive(Default)]
pub(crate) struct Journal {
    pub(super) bytes: Vec<u8>,
    pub(super) error: Option<io::Error>,
    /// The most seconds that have passed for any agent.
    pub(super) seconds: f64,
    setup: Option<Arc<Setup>>,
    faults: Option<Vec<Fault>>,
    round: u64,
    metrics: Metrics,
    drawing: Option<Arc<Drawing>>,
    /// The agents whose state has been written.
    known: BTreeSet<usize>,
    /// Each agent's last step, and the seconds of all its steps.
    steps: BTreeMap<usize, (AgentStep, f64)>,
}

impl Journal {
    pub(super) fn add(&mut self, event: &Event) {
        self.error = self.error.take().or_else(|| framing::send(&mut self.bytes, event).err());
    }

    pub(crate) fn follow(&mut self, cast: &Cast) {
        self.run_with(cast.run.setup(), cast.run.faults());
    }

    pub(super) fn run_with(&mut self, setup: &Arc<Setup>, faults: &[Fault]) {
        if self.setup.as_ref().is_none_or(|written| !Arc::ptr_eq(written, setup)) {
            self.setup = Some(setup.clone());
            self.add(&Event::Graph(Graph::of(setup)));
        }
        if self.faults.as_deref() != Some(faults) {
            self.faults = Some(faults.to_vec());
            self.add(&Event::Faults(converted(faults.to_vec())));
        }
    }

    pub(crate) fn follow_world(&mut self, cast: &Cast) {
        if !cast.run.faults().is_empty() && std::mem::replace(&mut self.round, cast.round) != cast.round {
            self.add(&Event::Round(cast.round));
        }
        cast.world().into_iter().for_each(|world| self.show(&world.metrics, &world.drawing));
    }

    pub(super) fn show(&mut self, metrics: &Metrics, drawing: &Arc<Drawing>) {
        let changed = metrics
            .iter()
            .filter(|(name, value)| self.metrics.get(*name).is_none_or(|it| !it.is_identical(value)));
        let changed = Vec::from_iter(changed.map(|(name, value)| (name.to_string(), value.clone())));
        if !changed.is_empty() {
            self.metrics.clone_from(metrics);
            self.add(&Event::Metrics(changed));
        }
        if self.drawing.replace(drawing.clone()).is_none_or(|it| !Arc::ptr_eq(&it, drawing) && it != *drawing)
        {
            self.add(&Event::Drawing(Drawing::clone(drawing).into()));
        }
    }

    pub(crate) fn join(&mut self, agent: Snapshot, ticks: u64) {
        self.known.insert(agent.number);
        self.add(&Event::Join { agent: Box::new(agent.into()), ticks });
    }

    /// Writes the state of an agent that is about to change, unless that follows from what has been written.
    pub(crate) fn introduce(&mut self, cast: &Cast, agent: usize) {
        // A reload that is yet to take over may halt nodes, which a state under the new graph would lack.
        let is_settled = !cast.agent(agent).awaits_reload() || cast.seats[agent].ticks == 0;
        if is_settled && self.known.insert(agent) {
            self.add(&Event::Known {
                agent: Box::new(cast.snapshot(agent).into()),
                ticks: cast.seats[agent].ticks,
            });
        }
    }

    pub(crate) fn name(&mut self, agent: usize, name: &str) {
        self.add(&Event::Name { agent, name: name.into() });
    }

    pub(crate) fn set(&mut self, agent: usize, key: Text, value: Value) {
        self.add(&Event::Set { agent, key, value });
    }

    pub(crate) fn send(&mut self, agent: usize, AgentEvent { name, data }: AgentEvent) {
        self.add(&Event::Send { agent, name, data });
    }

    pub(crate) fn leave(&mut self, agent: usize) {
        self.add(&Event::Leave(agent));
    }

    pub(crate) fn step(&mut self, mut step: AgentStep) {
        let (last, seconds) =
            self.steps.get(&step.agent).map_or((None, 0.0), |(last, seconds)| (Some(last), *seconds));
        let event = Event::Step(Step {
            agent: step.agent,
            dt: last.is_none_or(|last| last.dt != step.dt).then_some(step.dt),
            seen: Patch::between(last.map(|last| &last.observation), &step.observation),
            sent: Patch::between(last.map(|last| &last.commands), &step.commands),
            severity: last.is_none_or(|last| last.severity != step.severity).then(|| step.severity.into()),
            answers: std::mem::take(&mut step.answers).into(),
            timeouts: converted(std::mem::take(&mut step.timeouts)),
            stops: step.stops,
        });
        self.add(&event);
        let seconds = seconds + step.dt;
        self.seconds = self.seconds.max(seconds);
        self.steps.insert(step.agent, (step, seconds));
    }
}
