//! Making a test of one tick of a run.

use arbitree_agent::{Clock, Status, Value, path_of_control, reports};
use arbitree_graph::{Json, JsonMap, to_json};
use arbitree_run::overlay::key_of_query;
use arbitree_run::{FlagKind, Registry, Run, RunInputs, Setup, Severity, Tracing, fault};

use crate::file::{Test, TestFile, Tick};
use crate::suite::Suite;

/// A test with more ticks of observations than this is no help to read.
const MOST_TICKS: usize = 256;

/// What an agent found in a tick.
struct Moment {
    seen: JsonMap,
    board: JsonMap,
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
    let board =
        asker.board().into_iter().map(|entry| (entry.key.to_string(), to_json(&entry.value))).collect();
    run.decide(Tracing::Agent(agent));
    let observation = run.observed(agent).map_err(|error| error.to_string())?;
    let mut seen = written(&run.observation(agent)).as_object().cloned().unwrap_or_default();
    let answers = asker.tick_noting_queries(observation, Clock::at(run.tick(), run.setup().document.dt()));
    seen.extend(
        answers.into_iter().filter_map(|(name, arguments, answer)| {
            Some((key_of_query(&name, &arguments), written(&answer?)))
        }),
    );
    Ok(Moment { seen, board })
}

/// A name for the test, and what it expects: that the same leaf is in control, or else has ended last.
fn expectation(run: &Run, agent: usize) -> (String, String) {
    let (agent, status) = (&run.agents()[agent], run.statuses()[agent]);
    let (compiled, reports) = (agent.compiled(), reports(agent.compiled(), agent.trace()));
    let (path, program) = (path_of_control(compiled, &reports), compiled.program());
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
        _ => (
            format!("the root is {}", status.name()),
            format!("commands.len() == {}", agent.commands().len()),
        ),
    }
}

/// Each tick has only what has changed.
pub fn ticks_of(observations: &[JsonMap]) -> Vec<Tick> {
    let (mut ticks, mut known) = (Vec::<Tick>::new(), JsonMap::new());
    for (index, seen) in observations.iter().enumerate() {
        let changed: JsonMap =
            seen.clone().into_iter().filter(|(key, value)| known.get(key) != Some(value)).collect();
        known.extend(changed.clone());
        match ticks.last_mut().filter(|_| changed.is_empty() && index + 1 < observations.len()) {
            Some(last) => last.repeat = Some(last.repeat.unwrap_or(1) + 1),
            None => ticks.push(Tick {
                observe: Some(changed).filter(|it| !it.is_empty() || index == 0),
                ..Tick::default()
            }),
        }
    }
    ticks
}

/// The last moments up to this tick, and the run with that tick decided.
fn moments_up_to(inputs: &RunInputs, agent: usize, tick: u64) -> Result<(Vec<Moment>, Run), String> {
    let (mut run, mut moments) = (inputs.start().map_err(|error| error.to_string())?, Vec::new());
    while run.tick() + (MOST_TICKS as u64) <= tick && run.ending().is_none() {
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
        .map(|moment| moment.seen)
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
        return Err(format!(
            "this tick breaks the rule `{rule}`, and a test that passes would approve of that"
        ));
    }
    let ((name, expect), setup) = (expectation(&run, agent), inputs.last_setup());
    let role =
        run.world().role(agent).map(String::from).filter(|role| setup.document.roles.contains_key(role));
    let of_nodes = fault::active_at(run.faults(), tick).into_iter().filter(|fault| fault.field().is_none());
    let faults = Vec::from_iter(of_nodes.map(|fault| format!("{}={}", fault.node, fault.kind.name())));
    let flags = run.health().flags().iter().filter(|flag| flag.severity == Severity::Degraded);
    let flags = Vec::from_iter(indexmap::IndexSet::<FlagKind>::from_iter(flags.map(|flag| flag.flag)));
    let base = Test {
        name: format!("{name} as at tick {tick} of seed {}", inputs.seed),
        seed: inputs.seed,
        role,
        faults,
        ..Test::default()
    };
    let situations = (0..=MOST_TICKS.ilog2())
        .map(|power| &moments[moments.len().saturating_sub(1 << power)..])
        .map(|last| {
            let mut blackboard = last[0].board.clone();
            blackboard.retain(|key, value| setup.document.blackboard.get(key) != Some(value));
            let seen = Vec::from_iter(last.iter().map(|moment| moment.seen.clone()));
            Test { ticks: ticks_of(&seen), blackboard, ..base.clone() }
        });
    // What depends on the tick's number, as chance does, may take the world itself.
    let before = (tick > 0).then(|| Tick { repeat: Some(tick), ..Tick::default() });
    let whole = Test { ticks: before.into_iter().chain([Tick::default()]).collect(), ..base.clone() };
    let candidates = Vec::from_iter(situations.chain([whole]));
    let allowances = [Vec::new()].into_iter().chain((!flags.is_empty()).then_some(flags));
    let mut tests = allowances
        .flat_map(|allow| candidates.iter().map(move |test| Test { allow: allow.clone(), ..test.clone() }))
        .map(|mut test| {
            test.ticks.last_mut().into_iter().for_each(|last| last.expect = Some(expect.clone()));
            test
        });
    tests.find_map(|test| passing(test, setup, registry)).ok_or_else(|| {
        "the graph does not decide like this again, as it is now; Reset the run and try there".into()
    })
}
