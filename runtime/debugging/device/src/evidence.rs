//! A recording as what an export is checked against.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, LeafError, Status};
use arbitree_exchange::{Answer, RecordedRun, RecordedTick};
use arbitree_host::recording::Recording;
use arbitree_run::{Intervention, RunInputs, Setup, Tracing, plan_of};

#[derive(Debug, thiserror::Error)]
pub enum EvidenceError {
    #[error(
        "it has injected faults, edited keys or reloads, which an export cannot repeat; record a run without them"
    )]
    Intervened,
    #[error("it no longer runs as it was recorded, from tick {0} on; record it again")]
    Diverges(u64),
    #[error("none of its agents has the root that is exported; choose one with --role")]
    NoAgent,
    #[error("its world cannot run: {0}")]
    World(#[from] LeafError),
}

/// What the first agent with the root of `role` saw and decided. The queries are those that the graph of
/// `setup` asks, which may have changed since the recording.
pub fn evidence(
    recording: &Recording,
    setup: &Arc<Setup>,
    role: Option<&str>,
) -> Result<RecordedRun, EvidenceError> {
    let inputs = &recording.inputs;
    if !inputs.faults.is_empty() || inputs.interventions.values().any(|all| !all.is_empty()) {
        return Err(EvidenceError::Intervened);
    }
    if let Some(divergence) = recording.replay(None)? {
        return Err(EvidenceError::Diverges(divergence.tick));
    }
    let (root, run) = (plan_of(setup, role), inputs.start()?);
    let has_root = |agent: &usize| plan_of(setup, run.world().role(*agent).as_deref()) == root;
    let first = (0..run.agents().len()).find(has_root).ok_or(EvidenceError::NoAgent)?;
    drop(run);
    let mut runs = recorded_runs(inputs, recording.ticks(), setup, &|agent, _| agent == first)?;
    runs.pop().map(|(_, run)| run).ok_or(EvidenceError::NoAgent)
}

/// The evidence of at most so many ticks of a run without faults or reloads, for each agent that `is_wanted` by its
/// number and its role. Each comes with the index of its root.
pub fn recorded_runs(
    inputs: &RunInputs,
    most: u64,
    setup: &Arc<Setup>,
    is_wanted: &dyn Fn(usize, Option<&str>) -> bool,
) -> Result<Vec<(usize, RecordedRun)>, EvidenceError> {
    let mut run = inputs.start()?;
    let mut all = Vec::from_iter((0..run.agents().len()).filter_map(|agent| {
        let role = run.world().role(agent);
        let root = is_wanted(agent, role.as_deref()).then(|| plan_of(setup, role.as_deref()))?;
        let asker = Agent::new(setup.plans[root].compiled.clone(), inputs.seed, agent);
        Some((root, RecordedRun { seed: inputs.seed, agent, ticks: Vec::new() }, asker))
    }));
    while run.tick() < most && run.ending().is_none() {
        let clock = Clock::at(run.tick(), inputs.setup.document.dt());
        let mut deciding = Vec::from_iter(all.iter_mut().filter(|(_, own, _)| !run.has_finished(own.agent)));
        for (_, own, asker) in &mut deciding {
            for intervention in inputs.interventions_at(clock.tick) {
                if let Intervention::Set { agent, key, value } = intervention
                    && *agent == own.agent
                {
                    asker.set(key, value.clone())?;
                }
            }
            let (seen, mut answers) = (run.true_observation(own.agent)?, Vec::new());
            for (query, arguments, result) in asker.tick_noting_queries(seen.clone(), clock) {
                let answer = Answer { query, arguments, result };
                if !answers.contains(&answer) {
                    answers.push(answer);
                }
            }
            let (micros, observation) = ((clock.seconds * 1e6 + 0.5) as u64, setup.interface().plain(&*seen));
            own.ticks.push(RecordedTick {
                micros,
                observation,
                answers,
                status: Status::Running,
                commands: Vec::new(),
            });
        }
        inputs.decide(&mut run, Tracing::Off);
        for (_, own, _) in deciding {
            if let Some(tick) = own.ticks.last_mut() {
                (tick.status, tick.commands) =
                    (run.statuses()[own.agent], run.agents()[own.agent].commands().to_vec());
            }
        }
        run.apply();
    }
    Ok(all.into_iter().map(|(root, own, _)| (root, own)).collect())
}
