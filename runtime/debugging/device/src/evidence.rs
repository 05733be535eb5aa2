//! A recording as what an export is checked against.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, LeafError};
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
    recorded_run(inputs, recording.ticks(), setup, role)
}

/// The evidence of at most so many ticks of a run without faults or reloads.
pub fn recorded_run(
    inputs: &RunInputs,
    most: u64,
    setup: &Arc<Setup>,
    role: Option<&str>,
) -> Result<RecordedRun, EvidenceError> {
    let (mut run, root) = (inputs.start()?, plan_of(setup, role));
    let has_root = |agent: &usize| plan_of(setup, run.world().role(*agent).as_deref()) == root;
    let agent = (0..run.agents().len()).find(has_root).ok_or(EvidenceError::NoAgent)?;
    let (mut asker, mut ticks) =
        (Agent::new(setup.plans[root].compiled.clone(), inputs.seed, agent), Vec::new());
    for tick in 0..most {
        if run.has_finished(agent) || run.ending().is_some() {
            break;
        }
        let (seen, clock) = (run.world().observe(agent)?, Clock::at(tick, inputs.setup.document.dt()));
        for intervention in inputs.interventions_at(tick) {
            if let Intervention::Set { key, value, .. } = intervention {
                asker.set(key, value.clone())?;
            }
        }
        let mut answers = Vec::new();
        for (query, arguments, result) in asker.tick_noting_queries(seen.clone(), clock) {
            let answer = Answer { query, arguments, result };
            if !answers.contains(&answer) {
                answers.push(answer);
            }
        }
        let observation = setup.interface().plain(&*seen);
        drop(seen);
        inputs.decide(&mut run, Tracing::Off);
        let (micros, commands) =
            ((clock.seconds * 1e6 + 0.5) as u64, run.agents()[agent].commands().to_vec());
        ticks.push(RecordedTick { micros, observation, answers, status: run.statuses()[agent], commands });
        run.apply();
    }
    Ok(RecordedRun { seed: inputs.seed, agent, ticks })
}
