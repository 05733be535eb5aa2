//! Which agents a run has, as they come and go.

use std::sync::Arc;

use arbitree_agent::saving::AgentState;
use arbitree_agent::{Agent, Compiled, Observation, Status, Text};

use super::Run;
use crate::fault::{active_at, inject};
use crate::health::Severity;
use crate::rules::Waiting;
use crate::sensors::Sensors;
use crate::setup::Setup;
use crate::world::{World, WorldResult};

pub const MOST_AGENTS: usize = 1_000_000;
/// Each agent has state for each node and blackboard key of its graph.
const MOST_AGENT_NODES: usize = 20_000_000;

/// What a run knows of the agent with one number.
#[derive(Clone)]
pub struct Member {
    pub role: Option<Text>,
    pub name: Option<Text>,
    pub is_present: bool,
    /// Of its gravest flag above a notice.
    pub severity: Severity,
    /// By rule.
    pub waiting: Vec<Waiting>,
    /// Its last observation, if the world has removed it and it is yet to be halted.
    pub(super) parting: Option<Arc<dyn Observation>>,
}

impl Member {
    pub fn new(role: Option<Text>, name: Option<Text>) -> Self {
        Self { role, name, is_present: true, severity: Severity::Ok, waiting: Vec::new(), parting: None }
    }

    pub(super) fn note(&mut self, severity: Severity) {
        if severity > Severity::Notice {
            self.severity = self.severity.max(severity);
        }
    }
}

/// The index of the plan that agents of a role run.
pub fn plan_of(setup: &Setup, role: Option<&str>) -> usize {
    role.and_then(|role| setup.document.roles.get_index_of(role)).map_or(0, |index| index + 1)
}

pub(crate) fn members_of(world: &dyn World, agents: usize) -> Vec<Member> {
    (0..agents).map(|agent| Member::new(world.role(agent).map(Text::from), None)).collect()
}

fn size_of(compiled: &Compiled) -> usize {
    compiled.nodes.len() + compiled.slots.len()
}

fn check_size(agents: usize, nodes: usize) -> WorldResult<()> {
    if agents > MOST_AGENTS {
        return Err(format!("{agents} agents are past the limit of {MOST_AGENTS}").into());
    }
    if nodes > MOST_AGENT_NODES {
        return Err(format!(
            "{agents} agents have {nodes} nodes and keys in all, past the limit of {MOST_AGENT_NODES}; use fewer agents or a smaller graph"
        ).into());
    }
    Ok(())
}

/// The index of each agent's plan. An error says that their state would be too large.
pub(crate) fn plans_of_agents(setup: &Setup, members: &[Member]) -> WorldResult<Vec<usize>> {
    let plans = Vec::from_iter(members.iter().map(|member| plan_of(setup, member.role.as_deref())));
    check_size(members.len(), plans.iter().map(|&plan| size_of(&setup.plans[plan].compiled)).sum())?;
    Ok(plans)
}

impl Run {
    /// By number, with the numbers that no agent has at present.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn name_agent(&mut self, agent: usize, name: Text) {
        self.members[agent].name = Some(name);
    }

    pub fn role(&self, agent: usize) -> Option<&str> {
        self.members.get(agent)?.role.as_deref()
    }

    /// Whether the agents would be within the limits with this graph.
    pub fn has_room_for(&self, setup: &Setup) -> WorldResult<()> {
        plans_of_agents(setup, &self.members).map(drop)
    }

    fn program_of(&self, role: Option<&str>) -> Arc<Compiled> {
        inject(&self.setup.plans[plan_of(&self.setup, role)].compiled, &active_at(&self.faults, self.tick))
    }

    /// Makes sure that this number can be looked at, even if no agent has had it yet.
    pub fn reserve_number(&mut self, agent: usize) -> WorldResult<()> {
        let count = agent.saturating_add(1);
        if count > self.agents.len() {
            let program = self.program_of(None);
            check_size(count, count.saturating_mul(size_of(&program)))?;
            self.agents.resize(count, Agent::new(program, self.seed, agent));
            self.members.resize(count, Member { is_present: false, ..Member::new(None, None) });
            self.statuses.resize(count, Status::Running);
        }
        Ok(())
    }

    /// Puts a new agent, or one that goes on from `state`, in the place of whichever has had this number.
    pub fn place_agent(
        &mut self,
        number: usize,
        member: Member,
        state: Option<&AgentState>,
    ) -> WorldResult<()> {
        let (program, count) = (self.program_of(member.role.as_deref()), number.saturating_add(1));
        check_size(count, count.saturating_mul(size_of(&program)))?;
        self.reserve_number(number)?;
        let mut agent = match state {
            Some(state) => Agent::restored(program, number, state),
            None => Agent::new(program, self.seed, number),
        };
        // Only a run that ends has causes to tell, and a host's does not.
        if !(&*self.world as &dyn std::any::Any).is::<crate::HostWorld>() {
            agent.keep_results();
        }
        self.teams.leave(number);
        self.statuses[number] = agent.status();
        self.agents[number] = agent;
        self.members[number] = member;
        self.sensors.get_mut(number).into_iter().for_each(|sensors| *sensors = Sensors::default());
        Ok(())
    }

    /// Frees the agent's number. It halts nothing.
    pub fn dismiss(&mut self, agent: usize) {
        self.members[agent].is_present = false;
        self.statuses[agent] = Status::Running;
    }

    pub(super) fn check_changes(
        &self,
        added: &[(usize, Option<Text>)],
        removed: &[usize],
    ) -> WorldResult<()> {
        let is_present = |agent: usize| self.members.get(agent).is_some_and(|member| member.is_present);
        if let Some(agent) = removed.iter().find(|&&agent| !is_present(agent)) {
            return Err(
                format!("the world has removed agent {agent}, and there is none of that number").into()
            );
        }
        let mut taken = std::collections::BTreeSet::new();
        match added.iter().find(|(agent, _)| is_present(*agent) || !taken.insert(*agent)) {
            Some((agent, _)) => Err(format!(
                "the world has added agent {agent}, whose number is taken; it is free from the step after a removal"
            )
            .into()),
            None => Ok(()),
        }
    }

    /// The world must still be as it was before the step, where the agents that go have an observation.
    pub(super) fn change_cast(
        &mut self,
        added: Vec<(usize, Option<Text>)>,
        removed: &[usize],
    ) -> WorldResult<()> {
        for &agent in removed {
            self.members[agent].parting = Some(self.true_observation(agent)?);
        }
        removed.iter().for_each(|&agent| self.dismiss(agent));
        added.into_iter().try_for_each(|(agent, role)| self.place_agent(agent, Member::new(role, None), None))
    }
}
