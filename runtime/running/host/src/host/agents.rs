//! Adding, removing, saving and loading a host's agents.

use arbitree_agent::serializing::value_of;
use arbitree_agent::{AgentEvent, Value};
use arbitree_run::Severity;
use serde::Serialize;

use super::{Host, HostError};
use crate::saved::Snapshot;

impl Host {
    /// The numbers of the agents that it has, rising.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.cast.seats.len()).filter(|&agent| self.cast.has(agent))
    }

    /// An error unless an agent has this number.
    pub fn check_agent(&self, agent: usize) -> Result<(), HostError> {
        if self.cast.has(agent) { Ok(()) } else { Err(HostError(format!("there is no agent {agent}"))) }
    }

    /// That of the gravest flag that this agent has raised.
    pub fn severity(&self, agent: usize) -> Result<Severity, HostError> {
        self.check_agent(agent).map(|()| self.cast.run.members()[agent].severity)
    }

    /// Returns its number, which is the lowest that is free. A role that the file does not name runs its root.
    pub fn add_agent<'a>(&mut self, role: impl Into<Option<&'a str>>) -> Result<usize, HostError> {
        let agent = self.cast.lowest_free_number();
        self.cast.join(agent, role.into().map(Into::into), None).map_err(HostError::of)?;
        self.record(|journal, cast| journal.join(cast.snapshot(agent), cast.seats[agent].ticks));
        Ok(agent)
    }

    /// Gives the agent a name to be found by in the editor.
    pub fn name_agent(&mut self, agent: usize, name: &str) -> Result<(), HostError> {
        self.check_agent(agent)?;
        self.cast.run.name_agent(agent, name.into());
        self.record(|journal, _| journal.name(agent, name));
        Ok(())
    }

    /// Halts what runs in the agent, and frees its number. Returns the commands that halting gives.
    pub fn remove_agent(&mut self, agent: usize) -> Result<Vec<Value>, HostError> {
        let commands = self.halt(agent)?;
        self.cast.leave(agent);
        self.teams.leave(agent);
        self.record(|journal, _| journal.leave(agent));
        Ok(commands)
    }

    /// Halts what runs in the agent, and starts it anew at time 0. Returns the commands that halting gives.
    pub fn reset_agent(&mut self, agent: usize) -> Result<Vec<Value>, HostError> {
        let commands = self.halt(agent)?;
        self.teams.start_anew(agent);
        let member = &self.cast.run.members()[agent];
        self.cast.join(agent, member.role.clone(), member.name.clone()).map_err(HostError::of)?;
        self.record(|journal, cast| journal.join(cast.snapshot(agent), cast.seats[agent].ticks));
        Ok(commands)
    }

    fn halt(&mut self, agent: usize) -> Result<Vec<Value>, HostError> {
        self.check_agent(agent)?;
        self.prepare_recording([agent].into_iter());
        self.cast.stop(agent, self.cast.last_seen(agent));
        self.pass_on(None);
        self.teams.collect(agent, self.cast.agent(agent), &self.cast.run.setup().document.team);
        self.traces
            .iter_mut()
            .filter_map(|traces| traces.get_mut(agent))
            .for_each(|trace| drop(trace.take()));
        Ok(self.cast.agent(agent).commands().to_vec())
    }

    pub(super) fn halt_all(&mut self) {
        for agent in 0..self.cast.seats.len() {
            // Nothing runs in an agent before its first tick.
            if self.cast.has(agent) && self.cast.seats[agent].ticks > 0 {
                let _ = self.halt(agent);
            }
        }
    }

    /// The agent's whole state, for [`load`](Self::load). It changes nothing.
    pub fn save(&self, agent: usize) -> Result<Vec<u8>, HostError> {
        self.check_agent(agent)?;
        Snapshot { team: self.teams.membership(agent), ..self.cast.snapshot(agent) }
            .into_bytes()
            .map_err(HostError::of)
    }

    /// Adds an agent that goes on from what [`save`](Self::save) has given, and returns its number: the one that it had, if
    /// that is free. What no longer fits the graph is left out, as in a reload.
    pub fn load(&mut self, saved: &[u8]) -> Result<usize, HostError> {
        let snapshot = Snapshot::from_bytes(saved).map_err(HostError::of)?;
        let agent =
            if self.cast.has(snapshot.number) { self.cast.lowest_free_number() } else { snapshot.number };
        self.cast.restore(agent, &snapshot).map_err(HostError::of)?;
        snapshot.team.into_iter().for_each(|team| self.teams.restore(agent, snapshot.number, team));
        self.record(|journal, cast| journal.join(cast.snapshot(agent), cast.seats[agent].ticks));
        Ok(agent)
    }

    /// Gives an agent an event for its next tick. `()` stands for no data.
    pub fn send(&mut self, agent: usize, name: &str, data: &impl Serialize) -> Result<(), HostError> {
        let data = value_of(data).map_err(|error| {
            HostError(format!("the data of the event `{name}` is no plain data: {error}"))
        })?;
        self.check_agent(agent)?;
        self.record(|journal, cast| journal.introduce(cast, agent));
        let event = AgentEvent::new(name, data);
        self.cast
            .run
            .agent_mut(agent)
            .map(|found| found.send(event.clone()))
            .transpose()
            .map_err(HostError::of)?;
        self.record(|journal, _| journal.send(agent, event));
        Ok(())
    }

    /// Writes an agent's blackboard between ticks.
    pub fn set(&mut self, agent: usize, key: &str, value: impl Into<Value>) -> Result<(), HostError> {
        self.check_agent(agent)?;
        self.record(|journal, cast| journal.introduce(cast, agent));
        let value = value.into();
        self.cast
            .run
            .agent_mut(agent)
            .map(|found| found.set(key, value.clone()))
            .transpose()
            .map_err(HostError::of)?;
        self.record(|journal, _| journal.set(agent, key.into(), value));
        Ok(())
    }
}
