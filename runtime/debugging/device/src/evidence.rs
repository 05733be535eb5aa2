//! A recording as what an export is checked against.

use std::sync::Arc;

use arbitree_agent::answers::QueryAnswer;
use arbitree_agent::{Agent, AgentEvent, Clock, LeafError, Observation, Status, Text};
use arbitree_debugger::Frame;
use arbitree_exchange::{Answer, RecordedRun, RecordedTick};
use arbitree_host::recording::{HostRecording, Recording, RecordingError};
use arbitree_run::{Intervention, Registry, RunInputs, Setup, Tracing, plan_of};

#[derive(Debug, thiserror::Error)]
pub enum EvidenceError {
    #[error(
        "it has injected faults, edited keys or reloads, which an export cannot repeat; record a run without them"
    )]
    Intervened,
    #[error("it no longer runs as it was recorded, from tick {0} on; record it again")]
    Diverges(u64),
    #[error("none of the agents that it starts with has the exported root; choose another with --role")]
    NoAgent,
    #[error("its world cannot run: {0}")]
    World(#[from] LeafError),
    #[error(
        "it has no agent with the exported root from that agent's first tick on; choose one with --role, or record the whole run"
    )]
    NoStart,
    #[error("it lacks the answers of queries, as an earlier Arbitree made it; record it again")]
    NoAnswers,
    #[error(transparent)]
    Unreadable(#[from] RecordingError),
}

/// What the first agent with the root of `role` saw and decided. The queries are those that the graph of
/// `setup` asks, which may have changed since the recording.
pub fn evidence(
    recording: &Recording,
    setup: &Arc<Setup>,
    role: Option<&str>,
) -> Result<RecordedRun, EvidenceError> {
    let inputs = &recording.inputs;
    if !inputs.faults.is_empty()
        || inputs.interventions.values().flatten().any(|it| !matches!(it, Intervention::Send { .. }))
    {
        return Err(EvidenceError::Intervened);
    }
    if let Some(divergence) = recording.replay(None)? {
        return Err(EvidenceError::Diverges(divergence.tick));
    }
    let (root, run) = (plan_of(setup, role), inputs.start()?);
    let has_root = |agent: &usize| plan_of(setup, run.role(*agent)) == root;
    let first = (0..run.agents().len()).find(has_root).ok_or(EvidenceError::NoAgent)?;
    drop(run);
    let mut runs = recorded_runs(inputs, recording.ticks(), setup, &|agent, _| agent == first)?;
    runs.pop().map(|(_, run)| run).ok_or(EvidenceError::NoAgent)
}

/// As [`evidence`], from a host's recording. It ends where the agent is halted.
pub fn evidence_of_host(
    recording: &HostRecording,
    registry: &Registry,
    setup: &Setup,
    role: Option<&str>,
) -> Result<RecordedRun, EvidenceError> {
    if recording.has_earlier_rules() {
        return Err(EvidenceError::NoAnswers);
    }
    let (mut run, mut last, mut is_changed) = (RecordedRun::default(), None::<Frame>, false);
    let has_root = |own: Option<&str>| plan_of(setup, own) == plan_of(setup, role);
    let (seed, divergence) = recording.first_life(registry, has_root, |frame| {
        let is_set = match &last {
            Some(last) => !frame.keys_set_since(last).is_empty(),
            None => Agent::new(frame.compiled.clone(), 0, 0).board() != frame.board_before,
        };
        is_changed |= is_set || frame.intervened || !frame.faults.is_empty();
        // An agent whose tree has ended has no trace.
        if let Some(status) = frame.reports[0]
            .status
            .or((!frame.trace.is_empty()).then_some(Status::Running))
            .filter(|_| !is_changed)
        {
            let tick = tick_of(frame.clock, &frame.observation, &frame.answers.queries, setup);
            run.agent = frame.agent;
            run.ticks.push(RecordedTick {
                status,
                commands: frame.commands.clone(),
                events: names_of(&AgentEvent::received_in(&frame.trace)),
                ..tick
            });
        }
        last = Some(frame);
    })?;
    match divergence {
        _ if is_changed => Err(EvidenceError::Intervened),
        Some(divergence) => Err(EvidenceError::Diverges(divergence.tick)),
        None if run.ticks.is_empty() => Err(EvidenceError::NoStart),
        None => Ok(RecordedRun { seed, ..run }),
    }
}

fn names_of(events: &[AgentEvent]) -> Vec<Text> {
    events.iter().map(|event| event.name.clone()).collect()
}

/// A tick that is yet to get its decision.
fn tick_of(clock: Clock, seen: &dyn Observation, queries: &[QueryAnswer], setup: &Setup) -> RecordedTick {
    let mut answers = Vec::new();
    for QueryAnswer { name, arguments, result } in queries.iter().cloned() {
        let answer = Answer { query: name, arguments, result: result.ok() };
        if !answers.contains(&answer) {
            answers.push(answer);
        }
    }
    let (micros, observation) = (clock.micros(), setup.interface().plain(seen));
    RecordedTick {
        micros,
        observation,
        events: Vec::new(),
        answers,
        status: Status::Running,
        commands: Vec::new(),
    }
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
        let role = run.role(agent);
        let root = is_wanted(agent, role).then(|| plan_of(setup, role))?;
        let asker = Agent::new(setup.plans[root].compiled.clone(), inputs.seed, agent);
        Some((root, RecordedRun { seed: inputs.seed, agent, ticks: Vec::new() }, asker))
    }));
    let mut ended = std::collections::BTreeSet::new();
    while run.tick() < most && run.ending().is_none() {
        let clock = run.clock();
        // A later agent with the same number is another.
        ended.extend(all.iter().map(|(_, own, _)| own.agent).filter(|&agent| run.has_finished(agent)));
        let mut deciding = Vec::from_iter(all.iter_mut().filter(|(_, own, _)| !ended.contains(&own.agent)));
        for (_, own, asker) in &mut deciding {
            for intervention in inputs.interventions_at(clock.tick) {
                if let Intervention::Set { agent, key, value } = intervention
                    && *agent == own.agent
                {
                    asker.set(key, value.clone())?;
                } else if let Intervention::Send { agent, event } = intervention
                    && *agent == own.agent
                {
                    asker.send(event.clone())?;
                }
            }
            run.world().events(own.agent).into_iter().for_each(|event| drop(asker.send(event)));
            let seen = run.true_observation(own.agent)?;
            asker.note_answers();
            asker.tick(seen.clone(), clock);
            let events = names_of(asker.received_events());
            own.ticks.push(RecordedTick {
                events,
                ..tick_of(clock, &*seen, &asker.take_answers().queries, setup)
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
