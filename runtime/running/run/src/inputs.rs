//! All that goes into a run, from which it can be repeated exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arbitree_agent::{AgentEvent, LeafError, Text, Timeout, Value};

use crate::fault::Fault;
use crate::process::Answers;
use crate::run::{Run, Tracing};
use crate::setup::Setup;
use crate::world::{Pointer, World, WorldResult};

/// A change from outside, made just before a tick's decision.
#[derive(Clone)]
pub enum Intervention {
    Reload(Arc<Setup>),
    /// Replaces all faults.
    Faults(Vec<Fault>),
    Set {
        agent: usize,
        key: Text,
        value: Value,
    },
    Pointer(Pointer),
    Send {
        agent: usize,
        event: AgentEvent,
    },
}

/// Why a blackboard key cannot be set, or an event not sent.
#[derive(Debug, thiserror::Error)]
pub enum SetError {
    #[error("there is no agent {0}")]
    NoSuchAgent(usize),
    #[error("{0}")]
    Refused(LeafError),
}

impl Intervention {
    pub fn apply(&self, run: &mut Run) -> Result<(), SetError> {
        match self {
            Self::Reload(setup) => run.reload(setup.clone(), &run.faults().clone()),
            Self::Faults(faults) => run.reload(run.setup().clone(), faults),
            Self::Pointer(pointer) => run.point(pointer.clone()),
            Self::Send { agent, event } => run
                .agent_mut(*agent)
                .ok_or(SetError::NoSuchAgent(*agent))?
                .send(event.clone())
                .map_err(SetError::Refused)?,
            Self::Set { agent, key, value } => {
                let agent = run.agent_mut(*agent).ok_or(SetError::NoSuchAgent(*agent))?;
                agent.set(key, value.clone()).map_err(SetError::Refused)?;
            }
        }
        Ok(())
    }
}

/// The calls of one tick that missed their wall-clock deadline, by agent.
pub type Timeouts = Vec<(usize, Vec<Timeout>)>;

pub fn timeouts_of(run: &Run) -> Timeouts {
    let late = run.agents().iter().enumerate().filter(|(_, agent)| !agent.timeouts().is_empty());
    late.map(|(index, agent)| (index, agent.timeouts().to_vec())).collect()
}

#[derive(Clone)]
pub struct RunInputs {
    pub setup: Arc<Setup>,
    pub seed: u64,
    pub faults: Vec<Fault>,
    pub interventions: BTreeMap<u64, Vec<Intervention>>,
    pub timeouts: BTreeMap<u64, Timeouts>,
    /// How many ticks have been decided. Deciding one of them again follows its timeouts.
    pub known: u64,
    /// What a simulator in another process has answered so far.
    pub answers: Answers,
    /// Stands in for the graph's world, as in a test.
    pub world: Option<Box<dyn World>>,
}

impl RunInputs {
    pub fn new(setup: Arc<Setup>, seed: u64, faults: Vec<Fault>) -> Self {
        Self {
            setup,
            seed,
            faults,
            interventions: BTreeMap::new(),
            timeouts: BTreeMap::new(),
            known: 0,
            answers: Answers::default(),
            world: None,
        }
    }

    pub fn start(&self) -> WorldResult<Run> {
        let world = self.world.as_ref().unwrap_or(&self.setup.world).clone();
        Run::start(self.setup.clone(), world, self.seed, &self.faults, Some(&self.answers))
    }

    pub fn interventions_at(&self, tick: u64) -> &[Intervention] {
        self.interventions.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// Makes the interventions that come before the run's next decision.
    pub fn prepare(&self, run: &mut Run) {
        for intervention in self.interventions_at(run.tick()) {
            // A value that an edited graph refuses is left out, alike in every repeat.
            let _ = intervention.apply(run);
        }
        if run.tick() < self.known {
            let late = self.timeouts.get(&run.tick()).map_or(&[][..], Vec::as_slice);
            for index in 0..run.agents().len() {
                let timeouts =
                    late.iter().find(|(agent, _)| *agent == index).map(|(_, timeouts)| timeouts.clone());
                if let Some(agent) = run.agent_mut(index) {
                    agent.repeat_timeouts(timeouts.unwrap_or_default());
                }
            }
        }
    }

    /// Has a run decide its next tick as these inputs say.
    pub fn decide(&self, run: &mut Run, tracing: Tracing) {
        self.prepare(run);
        run.decide(tracing);
    }

    /// Forgets all that came after the interventions of `tick`.
    pub fn cut(&mut self, tick: u64) {
        self.interventions.split_off(&(tick + 1));
        self.timeouts.split_off(&tick);
        self.known = self.known.min(tick);
    }

    /// The same start, faults and blackboard edits with another graph, and no reloads.
    pub fn with_graph(&self, setup: Arc<Setup>) -> Self {
        // A recording lacks the arguments of its simulator.
        let has_same_world = setup.has_world_of(&self.setup)
            || (self.answers.are_recorded() && setup.shared_world() == self.setup.shared_world());
        let mut inputs = Self {
            interventions: self.interventions.clone(),
            world: self.world.clone(),
            answers: if has_same_world { self.answers.clone() } else { Answers::default() },
            ..Self::new(setup, self.seed, self.faults.clone())
        };
        for interventions in inputs.interventions.values_mut() {
            interventions.retain(|intervention| !matches!(intervention, Intervention::Reload(_)));
        }
        inputs
    }

    /// The graph at the start, and after each reload.
    pub fn setups(&self) -> impl DoubleEndedIterator<Item = &Arc<Setup>> {
        let interventions = self.interventions.values().flatten();
        let reloads = interventions
            .filter_map(|each| if let Intervention::Reload(setup) = each { Some(setup) } else { None });
        std::iter::once(&self.setup).chain(reloads)
    }

    /// The graph as it is after the last reload.
    pub fn last_setup(&self) -> &Arc<Setup> {
        self.setups().next_back().unwrap_or(&self.setup)
    }

    /// What to tell the user if a recording of this holds files from outside the graph's folder.
    pub fn note_on_outside_files(&self) -> Option<String> {
        let files = BTreeSet::from_iter(self.setups().flat_map(|setup| setup.outside_files()));
        let files = Vec::from_iter(files).join(", ");
        (!files.is_empty())
            .then(|| format!("the recording holds these files from outside the graph's folder: {files}"))
    }
}
