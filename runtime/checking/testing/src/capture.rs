//! Making a test of one tick of a run.

use std::sync::Arc;

use arbitree_agent::answers::Answers;
use arbitree_agent::{
    Agent, AgentEvent, BoardEntry, Compiled, NodeReport, Status, Value, path_of_control, reports,
};
use arbitree_debugger::{Frame, TickView};
use arbitree_graph::{Json, JsonMap, to_json, to_value};
use arbitree_run::overlay::key_of_query;
use arbitree_run::{
    Fault, FlagKind, Health, Registry, Run, RunInputs, Setup, Severity, Tracing, fault, plan_of,
};

use crate::file::{Test, TestFile, Tick};
use crate::natives;
use crate::suite::Suite;

/// A test with more ticks of observations than this is no help to read.
pub const MOST_TICKS_OF_TEST: usize = 256;

/// What an agent found in a tick.
#[derive(Default)]
struct Moment {
    seen: JsonMap,
    board: JsonMap,
    /// The keys that were written from outside just before.
    set: JsonMap,
    natives: JsonMap,
    events: Vec<AgentEvent>,
    /// Its time and its `dt`, if the graph needs them.
    time: Option<(f64, f64)>,
}

fn written_keys(entries: &[BoardEntry]) -> JsonMap {
    entries.iter().map(|entry| (entry.key.to_string(), to_json(&entry.value))).collect()
}

fn seen_with(observation: &Value, answers: &Answers) -> JsonMap {
    let mut seen = written(observation).as_object().cloned().unwrap_or_default();
    seen.extend(
        answers.queries.iter().filter_map(|it| {
            Some((key_of_query(&it.name, &it.arguments), written(it.result.as_ref().ok()?)))
        }),
    );
    seen
}

/// Numbers that JSON lacks become the texts that tests have for them.
pub fn written(value: &Value) -> Json {
    match value {
        Value::Float(number) if !number.is_finite() => number.to_string().to_lowercase().into(),
        Value::List(items) => items.iter().map(written).collect(),
        Value::Map(map) => map.iter().map(|(key, part)| (key.to_string(), written(part))).collect(),
        _ => to_json(value),
    }
}

/// Decides the run's next tick.
fn moment(run: &mut Run, inputs: &RunInputs, agent: usize) -> Result<Moment, String> {
    inputs.prepare(run);
    let mut asker = run.agents()[agent].clone();
    run.decide(Tracing::Agent(agent));
    run.catch_up(agent, &mut asker);
    let board = written_keys(&asker.board());
    asker.note_answers();
    asker.tick(run.observed(agent).map_err(|error| error.to_string())?, run.clock());
    Ok(Moment {
        seen: seen_with(&run.observation(agent), &asker.take_answers()),
        board,
        set: written_keys(run.received_keys(agent)),
        events: asker.received_events().into(),
        ..Moment::default()
    })
}

/// A name for the test, and what it expects: that the same leaf is in control, or else has ended last.
fn expectation(
    compiled: &Compiled,
    reports: &[NodeReport],
    status: Status,
    commands: usize,
) -> (String, String) {
    let (path, program) = (path_of_control(compiled, reports), compiled.program());
    let leaves = || (0..program.node(0).end).filter(|&node| program.node(node).end == node + 1);
    let named = |node: u32| (compiled.key(node), Json::from(&**compiled.key(node)));
    let is_active = |node: &u32| {
        path[*node as usize]
            && (reports[*node as usize].active || reports[*node as usize].status == Some(Status::Running))
    };
    let ended =
        |node: u32| Some((node, reports[node as usize].status.filter(|status| status.is_finished())?));
    match (leaves().rfind(is_active).map(named), leaves().rev().find_map(ended)) {
        (Some((key, quoted)), _) => (format!("{key} has control"), format!("active({quoted})")),
        (_, Some((node, status))) => {
            let (key, quoted) = named(node);
            (format!("{key} returns {}", status.name()), format!("status({quoted}) == \"{}\"", status.name()))
        }
        _ => (format!("the root is {}", status.name()), format!("commands.len() == {commands}")),
    }
}

/// No field and no query can have this name.
const EVENTS: &str = "(events)";

/// An observation together with the events of its tick, for [`ticks_of`].
pub fn with_events(mut observation: JsonMap, events: &[AgentEvent]) -> JsonMap {
    if !events.is_empty() {
        observation.insert(EVENTS.into(), events.iter().map(|event| written(&event.to_value())).collect());
    }
    observation
}

/// Each tick has only what has changed.
pub fn ticks_of(observations: &[JsonMap]) -> Vec<Tick> {
    let moment = |mut seen: JsonMap| {
        let events = seen.shift_remove(EVENTS).and_then(|list| AgentEvent::list_of(&to_value(&list)).ok());
        Moment { seen, events: events.unwrap_or_default(), ..Moment::default() }
    };
    ticks_of_moments(&Vec::from_iter(observations.iter().cloned().map(moment)))
}

fn ticks_of_moments(moments: &[Moment]) -> Vec<Tick> {
    let (mut ticks, mut observed, mut answered, mut dt) =
        (Vec::<Tick>::new(), JsonMap::new(), JsonMap::new(), None);
    let changes = |known: &mut JsonMap, now: JsonMap| {
        let is_new = |(key, value): &(String, Json)| known.get(key) != Some(value);
        let changed: JsonMap = now.into_iter().filter(is_new).collect();
        known.extend(changed.clone());
        changed
    };
    for (index, moment) in moments.iter().enumerate() {
        // A leaf's effects end with the answer that they belong to.
        let is_over = |key: &&String| {
            moment.natives.keys().any(|now| now.split('.').next() == key.split('.').next())
                && !moment.natives.contains_key(*key)
        };
        let mut natives =
            JsonMap::from_iter(answered.keys().filter(is_over).map(|key| (key.clone(), Json::Null)));
        natives.extend(moment.natives.clone());
        let own_dt = moment.time.map(|(_, dt)| dt).filter(|_| index > 0);
        let tick = Tick {
            observe: Some(changes(&mut observed, moment.seen.clone()))
                .filter(|it| !it.is_empty() || index == 0),
            events: moment.events.iter().map(|event| written(&event.to_value())).collect(),
            natives: changes(&mut answered, natives),
            dt: own_dt.filter(|_| std::mem::replace(&mut dt, own_dt) != own_dt),
            blackboard: if index > 0 { moment.set.clone() } else { JsonMap::new() },
            ..Tick::default()
        };
        match ticks
            .last_mut()
            .filter(|last| last.events.is_empty() && tick == Tick::default() && index + 1 < moments.len())
        {
            Some(last) => last.repeat = Some(last.repeat.unwrap_or(1) + 1),
            None => ticks.push(tick),
        }
    }
    ticks
}

/// The last moments up to this tick, and the run with that tick decided.
fn moments_up_to(inputs: &RunInputs, agent: usize, tick: u64) -> Result<(Vec<Moment>, Run), String> {
    let (mut run, mut moments) = (inputs.start().map_err(|error| error.to_string())?, Vec::new());
    while run.tick() + (MOST_TICKS_OF_TEST as u64) <= tick && run.ending().is_none() {
        inputs.decide(&mut run, Tracing::Off);
        run.apply();
    }
    while run.ending().is_none() {
        moments.push(moment(&mut run, inputs, agent)?);
        if run.tick() == tick {
            return Ok((moments, run));
        }
        run.apply();
    }
    Err("the run has ended by this tick".into())
}

/// What an agent has observed in the last ticks up to this one, with the answers to its queries.
pub fn observations_up_to(inputs: &RunInputs, agent: usize, tick: u64) -> Vec<JsonMap> {
    moments_up_to(inputs, agent, tick)
        .into_iter()
        .flat_map(|(moments, _)| moments)
        .map(|moment| with_events(moment.seen, &moment.events))
        .collect()
}

/// The test if it passes, with those rules as its `open_rules` that still wait at its end.
pub fn passing(mut test: Test, setup: &Setup, registry: &Registry) -> Option<Test> {
    let passes = |test: &Test| {
        let suite = Suite::new("", "", TestFile::new("", vec![test.clone()]), &setup.project(), registry);
        suite.is_ok_and(|suite| crate::run(&[suite], None, 1, &false.into()).are_fine())
    };
    let timed = setup.rules().iter().filter(|rule| rule.source.within > 0);
    test.open_rules = timed.map(|rule| rule.name.to_string()).collect();
    passes(&test).then(|| {
        for name in test.open_rules.clone() {
            let mut stricter = test.clone();
            stricter.open_rules.retain(|other| *other != name);
            if passes(&stricter) {
                test = stricter;
            }
        }
        test
    })
}

/// The shortest test that passes, of those that lead up to this tick. It holds for the latest graph of `inputs`.
pub fn test_of_tick(
    inputs: &RunInputs,
    agent: usize,
    tick: u64,
    registry: &Registry,
) -> Result<Test, String> {
    let (moments, run) = moments_up_to(inputs, agent, tick)?;
    if let Some(rule) =
        run.health().flags().iter().filter(|flag| flag.tick == tick).find_map(|flag| flag.rule.as_ref())
    {
        return Err(breaks(rule));
    }
    let (decided, setup) = (&run.agents()[agent], inputs.last_setup());
    let reports = reports(decided.compiled(), decided.trace());
    let (name, expect) =
        expectation(decided.compiled(), &reports, run.statuses()[agent], decided.commands().len());
    let base = Test {
        name: format!("{name} as at tick {tick} of seed {}", inputs.seed),
        ..test_with(setup, inputs.seed, run.role(agent), run.faults(), tick)
    };
    // What depends on the tick's number, as chance does, may take the world itself.
    let before = (tick > 0).then(|| Tick { repeat: Some(tick), ..Tick::default() });
    let whole = Test { ticks: before.into_iter().chain([Tick::default()]).collect(), ..base.clone() };
    let candidates = Vec::from_iter(situations(&base, &moments, setup).chain([whole]));
    first_passing(&candidates, &expect, run.health(), setup, registry).ok_or_else(|| {
        "the graph does not decide like this again, as it is now; Reset the run and try there".into()
    })
}

/// As [`test_of_tick`], for the last of some ticks that a host has sent or recorded.
pub fn test_of_frames(
    frames: &[Arc<Frame>],
    setup: &Setup,
    seed: u64,
    registry: &Registry,
) -> Result<Test, String> {
    let follows = |one: &Arc<Frame>, next: &Arc<Frame>| {
        (one.agent, one.clock.tick + 1) == (next.agent, next.clock.tick)
    };
    let Some(frames @ [.., last]) = frames.chunk_by(follows).next_back() else {
        return Err("there is no tick".into());
    };
    if let Some((rule, _)) = last.decision().broken_rules().next() {
        return Err(breaks(rule));
    }
    let status = last.reports[0].status.unwrap_or(Status::Running);
    let (name, expect) = expectation(&last.compiled, &last.reports, status, last.commands.len());
    let role = setup
        .document
        .roles
        .iter()
        .find(|(_, root)| **root == last.compiled.instances[0].id)
        .map(|(role, _)| &**role);
    let base = Test {
        name: format!("{name} as at tick {} of agent {}", last.tick, last.agent),
        ..test_with(setup, seed, role, &last.faults, last.tick)
    };
    let (known, uses_time) = (setup.observed_fields(), setup.user_of_time().is_some());
    let moment = |(index, frame): (usize, &Arc<Frame>)| {
        let earlier = &frames[index.saturating_sub(1)];
        // A field that has gone is `()` to a script.
        let mut fields = earlier.observation.as_map().cloned().unwrap_or_default();
        fields.values_mut().for_each(|value| *value = Value::Unit);
        fields.extend(frame.observation.as_map().cloned().unwrap_or_default());
        fields.retain(|name, _| known.is_empty() || known.contains(name));
        Moment {
            seen: seen_with(&fields.into(), &frame.answers),
            board: written_keys(&frame.board_before),
            set: written_keys(&frame.keys_set_since(earlier)),
            events: AgentEvent::received_in(&frame.trace),
            natives: natives::as_written(&frame.answers.natives, setup),
            time: uses_time.then_some((frame.clock.seconds, frame.dt)),
        }
    };
    let moments = Vec::from_iter(frames.iter().enumerate().map(moment));
    first_passing(
        &Vec::from_iter(situations(&base, &moments, setup)),
        &expect,
        &last.summary.health,
        setup,
        registry,
    )
    .ok_or_else(|| {
        format!("the decision depends on chance, or on what was more than {} ticks before", frames.len() - 1)
    })
}

fn breaks(rule: &str) -> String {
    format!("this tick breaks the rule `{rule}`, and a test that passes would approve of that")
}

fn test_with(setup: &Setup, seed: u64, role: Option<&str>, faults: &[Fault], tick: u64) -> Test {
    let role = role.map(String::from).filter(|role| setup.document.roles.contains_key(role));
    let of_nodes = fault::active_at(faults, tick).into_iter().filter(|fault| fault.field().is_none());
    let faults = Vec::from_iter(of_nodes.map(|fault| format!("{}={}", fault.node, fault.kind.name())));
    Test { seed, role, faults, ..Test::default() }
}

/// Tests of the last moment, the last two, the last four and so on.
fn situations(base: &Test, moments: &[Moment], setup: &Setup) -> impl Iterator<Item = Test> {
    let first = written_keys(
        &Agent::new(setup.plans[plan_of(setup, base.role.as_deref())].compiled.clone(), 0, 0).board(),
    );
    (0..=MOST_TICKS_OF_TEST.ilog2()).map(|power| &moments[moments.len().saturating_sub(1 << power)..]).map(
        move |last| {
            let mut blackboard = last[0].board.clone();
            blackboard.retain(|key, value| first.get(key) != Some(value));
            let start_time = last[0].time.map_or(0.0, |(seconds, _)| seconds);
            Test { ticks: ticks_of_moments(last), blackboard, start_time, ..base.clone() }
        },
    )
}

/// A test allows the flags of `health` only if none passes without.
fn first_passing(
    candidates: &[Test],
    expect: &str,
    health: &Health,
    setup: &Setup,
    registry: &Registry,
) -> Option<Test> {
    let flags = health.flags().iter().filter(|flag| flag.severity == Severity::Degraded);
    let flags = Vec::from_iter(indexmap::IndexSet::<FlagKind>::from_iter(flags.map(|flag| flag.flag)));
    let allowances = [Vec::new()].into_iter().chain((!flags.is_empty()).then_some(flags));
    let mut tests = allowances
        .flat_map(|allow| candidates.iter().map(move |test| Test { allow: allow.clone(), ..test.clone() }))
        .map(|mut test| {
            test.ticks.last_mut().into_iter().for_each(|last| last.expect = Some(expect.into()));
            test
        });
    tests.find_map(|test| passing(test, setup, registry))
}
