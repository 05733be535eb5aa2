//! Running a recording again, to see whether it still goes the same way.

use std::sync::{Arc, PoisonError};

use arbitree_graph::Json;
use arbitree_run::{Ending, Run, Setup, Tracing, WorldResult};
use serde::Serialize;

use super::format::commands_line;
use super::read::Recording;

/// The first tick whose commands differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Divergence {
    #[serde(rename = "diverged_at")]
    pub tick: u64,
    pub agent: usize,
    /// The agent's commands, or null if that run had ended.
    pub recorded: Json,
    pub replayed: Json,
    /// The node that the replayed commands came from.
    pub node: Option<String>,
    /// A node that has asked what the recording does not answer. The commands may then be alike by chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered: Option<String>,
}

impl Recording {
    /// With `against`, that graph runs in place of the recorded one and its reloads.
    pub fn replay(&self, against: Option<Arc<Setup>>) -> WorldResult<Option<Divergence>> {
        let inputs = against.map_or_else(|| self.inputs.clone(), |setup| self.inputs.with_graph(setup));
        let mut run = inputs.start()?;
        let mut commands = self.commands.lock().unwrap_or_else(PoisonError::into_inner);
        for tick in 0..commands.lines() as u64 {
            let recorded = commands.line(tick as usize).map_err(|error| error.to_string())?;
            inputs.decide(&mut run, Tracing::Off);
            let replayed = run.ending().is_none().then(|| commands_line(&run));
            if replayed.as_deref() != recorded
                || run.agents().iter().any(|agent| agent.unanswered().is_some())
            {
                return Ok(Some(difference(tick, recorded, replayed.as_deref(), &run)));
            }
            run.apply();
        }
        let had_ended = self.summary.as_ref().is_some_and(|summary| summary.outcome != Ending::TickLimit);
        if had_ended && run.ending().is_none() {
            inputs.decide(&mut run, Tracing::Off);
            return Ok(run
                .ending()
                .is_none()
                .then(|| difference(self.ticks(), None, Some(&commands_line(&run)), &run)));
        }
        Ok(None)
    }
}

fn difference(tick: u64, recorded: Option<&str>, replayed: Option<&str>, run: &Run) -> Divergence {
    let parse = |line: Option<&str>| {
        line.and_then(|line| serde_json::from_str::<Vec<Json>>(line).ok()).unwrap_or_default()
    };
    let (recorded, replayed) = (parse(recorded), parse(replayed));
    let unanswered = |agent: usize| Some(run.agents().get(agent)?.unanswered()?.to_string());
    let agent = (0..recorded.len().max(replayed.len()))
        .find(|&agent| recorded.get(agent) != replayed.get(agent) || unanswered(agent).is_some())
        .unwrap_or(0);
    let commander =
        run.agents().get(agent).filter(|found| !replayed.is_empty() && !found.commands().is_empty());
    Divergence {
        tick,
        agent,
        recorded: recorded.get(agent).cloned().unwrap_or_default(),
        replayed: replayed.get(agent).cloned().unwrap_or_default(),
        unanswered: unanswered(agent),
        node: commander.map(|agent| agent.last_to_command().to_string()),
    }
}
