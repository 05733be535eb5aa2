//! Watching one run for goals.

use arbitree_agent::types::ExtraFields;
use arbitree_agent::{IncidentKind, NodeIndex, Step};
use arbitree_core::{Event, Verdict};
use arbitree_ir::model::EVENTS_PER_NAME;
use arbitree_run::{FlagKind, Run, RunInputs, Severity, Tracing, plan_of};
use indexmap::IndexSet;

use crate::goal::Goal;
use crate::limit::Deadline;
use crate::root::{FITS, Root, assumed, few_events};

#[derive(Clone)]
pub(crate) struct Sighting {
    pub(super) agent: usize,
    pub(super) tick: u64,
    /// The option that has control, or whose command is rejected.
    pub(super) node: NodeIndex,
    pub(super) cause: String,
    /// Those that lower the run's health by the end of that tick.
    pub(super) flags: Vec<FlagKind>,
}

/// How an observation went against the interface or an assumption.
pub(crate) struct Misfit {
    pub(crate) cause: String,
    /// As a proof lists it among what it assumes.
    pub(crate) ground: String,
}

pub(super) struct Watched {
    /// The first of each goal.
    pub(super) sightings: Vec<Option<Sighting>>,
    /// It ends the run.
    pub(super) misfit: Option<Misfit>,
    /// The first assumption that has thrown, or burst of events. That rules nothing out, so the run goes on.
    pub(super) thrown: Option<Misfit>,
    pub(super) decisions: u64,
}

impl Root<'_> {
    fn misfit(&self, run: &mut Run, agent: usize, thrown: &mut Option<Misfit>) -> Option<Misfit> {
        let tick = run.tick();
        let misfit = |cause: String, ground| Misfit { cause: format!("in tick {tick}, {cause}"), ground };
        if let Some(wrong) = self
            .has_interface()
            .then(|| {
                self.setup
                    .interface()
                    .known
                    .observation
                    .mismatch(&run.observation(agent), ExtraFields::Allowed)
            })
            .flatten()
        {
            return Some(misfit(format!("`ctx.world{}` {}", wrong.path, wrong.cause), FITS.into()));
        }
        let events = run.agents()[agent].present_events();
        let count = |name: &str| events.iter().filter(|event| &*event.name == name).count();
        if let Some(event) = self.compiled().events.iter().find(|event| count(&event.name) > EVENTS_PER_NAME)
        {
            let cause = format!("the event `{}` comes {} times", event.name, count(&event.name));
            thrown.get_or_insert(misfit(cause, few_events()));
        }
        self.setup.assumptions().iter().find_map(|(name, claim)| {
            let (world, agent) = (run.observed(agent).ok()?, run.agent_mut(agent)?);
            let fails = |cause: String| {
                misfit(format!("the assumption `{name}` does not hold: {cause}"), assumed(name, claim))
            };
            match claim.holds(agent, &world) {
                Ok(holds) => (!holds).then(|| fails(claim.reason(agent, &world))),
                Err(cause) => {
                    thrown.get_or_insert_with(|| fails(cause));
                    None
                }
            }
        })
    }

    /// The node concerned and what has happened, if the agent has just reached the goal.
    fn reached(&self, run: &Run, index: usize, goal: &Goal) -> Option<(NodeIndex, String)> {
        let (agent, compiled) = (&run.agents()[index], self.compiled());
        let mut events = agent.trace().iter().filter_map(|entry| {
            if let Step::Event(event) = entry.step { Some((entry.node, event)) } else { None }
        });
        let node = match goal {
            Goal::NoCommand if agent.commands().is_empty() => {
                let is_arbitrator = compiled.program().arbitrates(0);
                let other = if is_arbitrator {
                    "no option is applicable and passes"
                } else {
                    "no leaf sends a command"
                };
                let cause = agent.option_in_control().map(|option| {
                    let running = agent.running_below(option).unwrap_or(option);
                    format!("`{}` has control without a command", compiled.key(running))
                });
                return Some((0, cause.unwrap_or_else(|| other.into())));
            }
            Goal::NoCommand => None,
            Goal::RuleApplies(rule) => {
                return run
                    .rules_applied()
                    .nth(*rule)
                    .filter(|(_, now)| *now > 0)
                    .map(|_| (0, String::new()));
            }
            Goal::RuleBroken(rule) => {
                let name = Some(&self.setup.rules()[*rule].name);
                let mut flags = run.health().flags().iter();
                let flag = flags.find(|flag| flag.rule.as_ref() == name && flag.agent == Some(index))?;
                let cause = flag.cause.split_once("` is broken: ").map_or(&*flag.cause, |(_, cause)| cause);
                return Some((0, cause.into()));
            }
            Goal::Throws(key) => {
                return agent.incidents().find_map(|incident| match incident.kind {
                    IncidentKind::Error(error) if incident.node == key => {
                        Some((0, format!("it throws: {error}")))
                    }
                    _ => None,
                });
            }
            Goal::HasControl(key) => {
                events.find(|(node, event)| *event == Event::Active && compiled.key(*node) == key)
            }
            Goal::Rejects(key) => events.find(|(_, event)| match event {
                Event::Verified { verifier, verdict: Verdict::Rejected } => compiled.key(*verifier) == key,
                _ => false,
            }),
        };
        node.map(|(node, _)| (node, String::new()))
    }

    /// Runs for at most so many decisions of agents. `look` gets each one of this root's.
    pub(super) fn watch(
        &self,
        inputs: &RunInputs,
        most: u64,
        goals: &[Goal],
        deadline: &Deadline,
        look: &mut dyn FnMut(&Run, usize),
    ) -> Watched {
        let mut watched =
            Watched { sightings: vec![None; goals.len()], misfit: None, thrown: None, decisions: 0 };
        let Ok(mut run) = inputs.start() else { return watched };
        let tracing = if goals.iter().any(|goal| matches!(goal, Goal::HasControl(_) | Goal::Rejects(_))) {
            Tracing::All
        } else {
            Tracing::Off
        };
        let agents = Vec::from_iter(
            (0..run.agents().len()).filter(|&agent| plan_of(self.setup, run.role(agent)) == self.plan),
        );
        while watched.decisions < most
            && (goals.is_empty() || watched.sightings.iter().any(Option::is_none))
            && deadline.check().is_ok()
        {
            run.decide(tracing);
            if run.ending().is_some() {
                break;
            }
            watched.decisions += run.agents().len() as u64;
            for &agent in &agents {
                watched.misfit = self.misfit(&mut run, agent, &mut watched.thrown);
                if watched.misfit.is_some() {
                    return watched;
                }
                look(&run, agent);
                for (goal, sighting) in
                    goals.iter().zip(&mut watched.sightings).filter(|(_, sighting)| sighting.is_none())
                {
                    *sighting = self.reached(&run, agent, goal).map(|(node, cause)| {
                        let flags = run
                            .health()
                            .flags()
                            .iter()
                            .filter(|flag| flag.severity > Severity::Notice)
                            .map(|flag| flag.flag);
                        Sighting {
                            agent,
                            tick: run.tick(),
                            node,
                            cause,
                            flags: IndexSet::<_>::from_iter(flags).into_iter().collect(),
                        }
                    });
                }
            }
            run.apply();
        }
        watched
    }
}
