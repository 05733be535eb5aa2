//! Running cases on all cores, and saying why one fails.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use arbitree_agent::inspection::Inspection;
use arbitree_agent::{Call, Value};
use arbitree_debugger::{Completeness, History, Ticks, why};
use arbitree_graph::display::counted;
use arbitree_graph::rules::{Rule, named_nodes};
use arbitree_run::rules::Claim;
use arbitree_run::{Ending, Flag, Registry, Run, RunInputs, Severity, Tracing};

use crate::coverage::{Coverage, Seen};
use crate::file::Test;
use crate::suite::{Case, Suite};

const MOST_SEEDS_NAMED: usize = 10;

#[derive(Clone)]
pub struct Failure {
    pub tick: u64,
    pub agent: usize,
    pub message: String,
    pub details: Vec<String>,
    /// The run in which it happens.
    pub inputs: RunInputs,
}

#[derive(Clone)]
pub struct Outcome {
    pub file: String,
    pub name: String,
    pub line: usize,
    pub failure: Option<Failure>,
    /// Why it was not run.
    pub skipped: Option<String>,
    pub time: Duration,
}

pub struct Results {
    pub outcomes: Vec<Outcome>,
    /// One for each graph.
    pub coverage: Vec<Coverage>,
}

impl Results {
    pub fn are_fine(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.failure.is_none())
    }
}

/// How one seed of a case went.
struct Attempt {
    ending: Ending,
    ticks: u64,
    failure: Option<Failure>,
    time: Duration,
}

fn inputs_of(case: &Case, seed: u64, known: u64) -> RunInputs {
    RunInputs { seed, known, answers: Default::default(), ..case.inputs.clone() }
}

/// What the agent saw and sent, and why the nodes that `text` names did as they did.
fn details(inputs: &RunInputs, agent: usize, tick: u64, text: &str) -> Vec<String> {
    let Ok(mut history) = History::new(inputs.clone(), agent) else { return Vec::new() };
    while history.tick() < tick && history.forward() {}
    let (frame, calls) =
        (history.frame(), history.calls(&Inspection { wants_reasons: true, ..Inspection::default() }));
    let compiled = &frame.compiled;
    let mut names = Vec::from_iter(named_nodes(text).into_iter().map(|range| &text[range]));
    names.dedup();
    let explain = |name: &str| {
        let node = compiled.instances.iter().position(|it| &*it.id == name || &*it.key == name)? as u32;
        let is_telling = |call: &&arbitree_agent::inspection::InspectedCall| {
            frame.concerns(call, node)
                && matches!(call.call, Call::Applicable | Call::Check | Call::Committed)
        };
        let reason = calls.iter().rfind(is_telling).and_then(|call| call.details.reason.as_ref());
        let reason = reason.map(|reason| format!(" ({})", reason.text)).unwrap_or_default();
        Some(format!("{name}: {}{reason}", why(compiled, &frame.reports, Completeness::Whole, node)))
    };
    let by = frame.commander.as_ref().map(|key| format!(", from {key}")).unwrap_or_default();
    let faults =
        Vec::from_iter(inputs.faults.iter().filter(|fault| fault.is_active(tick)).map(ToString::to_string));
    let facts = [
        (!faults.is_empty()).then(|| {
            format!("faults: {}; what is observed includes them, and rules see the truth", faults.join(", "))
        }),
        (frame.observation.as_map().is_some_and(|map| !map.is_empty()))
            .then(|| format!("observed: {}", frame.observation.brief(400))),
        (!frame.commands.is_empty())
            .then(|| format!("commands: {}{by}", Value::from(frame.commands.clone()).brief(400))),
    ];
    names.into_iter().filter_map(explain).chain(facts.into_iter().flatten()).collect()
}

/// The first agent for which the claim does not hold, and why.
fn refute(run: &mut Run, claim: &Claim, role: Option<&str>) -> Option<(usize, String)> {
    (0..run.agents().len()).find_map(|index| {
        (run.members()[index].is_present && role.is_none_or(|role| run.role(index) == Some(role)))
            .then_some(())?;
        let (world, agent) = (run.true_observation(index).ok()?, run.agent_mut(index)?);
        match claim.holds(agent, &world) {
            Ok(true) => None,
            Ok(false) => {
                let reason = Some(claim.reason(agent, &world))
                    .filter(|it| it.strip_suffix(" is false") != Some(&claim.text));
                let reason = reason.map_or("which is false".into(), |reason| format!("but {reason}"));
                Some((index, format!("expected {}, {reason}", claim.text)))
            }
            Err(cause) => Some((index, cause)),
        }
    })
}

fn decide(run: &mut Run, case: &Case, seen: &mut Option<&mut Seen>) {
    case.inputs.prepare(run);
    let Some(seen) = seen else { return run.decide(Tracing::Off) };
    (0..run.agents().len())
        .for_each(|index| run.agent_mut(index).into_iter().for_each(|agent| seen.watch(agent)));
    run.decide(Tracing::All);
    let lines = Vec::from_iter((0..run.agents().len()).map(|index| {
        let calls = run.agent_mut(index).map(|agent| agent.take_inspected_calls()).unwrap_or_default();
        Vec::from_iter(calls.into_iter().flat_map(|call| call.details.reached))
    }));
    seen.add(run.agents().iter().zip(lines));
}

fn attempt(case: &Case, seed: u64, mut seen: Option<&mut Seen>, cancel: &AtomicBool) -> Attempt {
    let (started, test) = (Instant::now(), &case.test);
    let fail = |tick: u64, agent: usize, message: String, named: &str| {
        let inputs = inputs_of(case, seed, tick + 1);
        Some(Failure { tick, agent, message, details: vec![named.into()], inputs })
    };
    let mut run = match inputs_of(case, seed, 0).start() {
        Ok(run) => run,
        Err(error) => {
            let failure = fail(0, 0, format!("the world cannot start: {error}"), "");
            return Attempt { ending: Ending::Invalid, ticks: 0, failure, time: started.elapsed() };
        }
    };
    let trouble = |run: &Run| {
        let is_bad = |flag: &&Flag| flag.severity > Severity::Notice && !test.allow.contains(&flag.flag);
        let flag = run.health().flags().iter().find(is_bad)?;
        let node = flag.node.as_ref().map(|node| format!(" at `{node}`")).unwrap_or_default();
        let rule = case.inputs.setup.rules().iter().find(|rule| Some(&rule.name) == flag.rule.as_ref());
        let named = rule.map(|rule| &*rule.source.then).unwrap_or_default();
        fail(flag.tick, flag.agent.unwrap_or(0), format!("{}{node}: {}", flag.flag.name(), flag.cause), named)
    };
    let has_role = |role: &&str| (0..run.agents().len()).any(|agent| run.role(agent) == Some(role));
    let absent = test.role.as_deref().filter(|role| !has_role(role));
    let mut failure =
        trouble(&run).or_else(|| fail(0, 0, format!("the world has no agent of the role `{}`", absent?), ""));
    let mut expectations = case.expectations.iter().peekable();
    while failure.is_none() && run.ending().is_none() && run.tick() < case.ticks && !cancel.load(Relaxed) {
        let tick = run.tick();
        decide(&mut run, case, &mut seen);
        failure = trouble(&run).or_else(|| {
            let (_, claim) = expectations.peek().filter(|(ticks, _)| ticks.contains(&tick))?;
            let (agent, message) = refute(&mut run, claim, test.role.as_deref())?;
            fail(tick, agent, message, &claim.text)
        });
        expectations.next_if(|(ticks, _)| ticks.end == tick + 1);
        run.apply();
        failure = failure.or_else(|| trouble(&run));
    }
    let (summary, last) = (run.summary(), run.tick().saturating_sub(1));
    let cause = summary.causes.first().map(|cause| format!(": {cause}")).unwrap_or_default();
    let ended = || {
        format!(
            "the run ends with {} after {}{cause}",
            summary.outcome.name(),
            counted(summary.ticks as usize, "tick")
        )
    };
    let is_only_a_run = test.ticks.is_empty() && test.success_rate.is_none();
    let failure = failure.or_else(|| match (expectations.next(), test.outcome) {
        (Some((ticks, claim)), _) => fail(
            last,
            0,
            format!("expected {} at tick {}, but {}", claim.text, ticks.start.max(last + 1), ended()),
            "",
        ),
        (_, Some(wanted)) if wanted != summary.outcome => {
            fail(last, 0, format!("expected {}, but {}", wanted.name(), ended()), "")
        }
        (_, None) if is_only_a_run && summary.outcome == Ending::Failure => fail(last, 0, ended(), ""),
        _ if let Some(tick) = first_unplayed(case, run.tick()) => {
            fail(last, 0, format!("the test goes on to tick {tick}, but {}", ended()), "")
        }
        _ => open_rule(&run, test).and_then(|(agent, message, then)| fail(last, agent, message, then)),
    });
    seen.into_iter().for_each(|seen| seen.add_rules(&run));
    Attempt { ending: summary.outcome, ticks: summary.ticks, failure, time: started.elapsed() }
}

/// The agent, what to say, and the `then` of a rule that still waits though the test does not allow that.
fn open_rule<'a>(run: &'a Run, test: &Test) -> Option<(usize, String, &'a str)> {
    let is_allowed = |name: &str| test.open_rules.iter().any(|allowed| allowed == name);
    let (rule, agent, since) = run.open_rules().find(|(rule, ..)| !is_allowed(&rule.name))?;
    let (name, Rule { then, within, .. }) = (&rule.name, &rule.source);
    let fix = format!("go on to tick {}, or add \"open_rules\": [{name:?}]", since + within);
    let cause = format!("the test ends while the rule `{name}` has waited for {then} since tick {since}");
    Some((agent, format!("{cause}; {fix}"), then))
}

/// The first tick of the test that a run of so many ticks has not reached. A test that is about the end may wait for it.
fn first_unplayed(case: &Case, played: u64) -> Option<u64> {
    let (awaits_end, mut end) = (case.test.outcome.is_some() || case.test.success_rate.is_some(), 0);
    case.test.ticks.iter().find_map(|tick| {
        let start = end;
        end += tick.repeat.unwrap_or(1);
        let is_lost = if awaits_end {
            start >= played && (tick.observe.is_some() || !tick.blackboard.is_empty())
        } else {
            end > played
        };
        is_lost.then_some(start.max(played))
    })
}

fn judge(case: &Case, attempts: Vec<Attempt>) -> Option<Failure> {
    if let Some(slip) = case.slips.first() {
        let details = vec![format!("at {}", slip.place()), format!("fix: {}", slip.fix)];
        return Some(Failure {
            tick: 0,
            agent: 0,
            message: slip.message.clone(),
            details,
            inputs: inputs_of(case, case.seeds.start, 1),
        });
    }
    let seeds_where = |test: fn(&Attempt) -> bool| {
        let seeds = Vec::from_iter(case.seeds.clone().zip(&attempts).filter(|(_, attempt)| test(attempt)));
        let named =
            Vec::from_iter(seeds.iter().take(MOST_SEEDS_NAMED).map(|(seed, _)| seed.to_string())).join(", ");
        (named + if seeds.len() > MOST_SEEDS_NAMED { " and more" } else { "" }, seeds)
    };
    let (named, failed) = seeds_where(|attempt| attempt.failure.is_some());
    if let Some(mut failure) = failed.first().and_then(|(_, attempt)| attempt.failure.clone()) {
        // Until here, its details hold only the text whose nodes are to be explained.
        failure.details = details(&failure.inputs, failure.agent, failure.tick, &failure.details.concat());
        if attempts.len() > 1 {
            failure.details.push(format!("{} of {} seeds fail: {named}", failed.len(), attempts.len()));
        }
        return Some(failure);
    }
    let (wanted, (named, lost)) =
        (case.test.success_rate?, seeds_where(|attempt| attempt.ending != Ending::Success));
    let (successes, &(seed, first)) = (attempts.len() - lost.len(), lost.first()?);
    ((successes as f64) < wanted * attempts.len() as f64 - 1e-9).then(|| Failure {
        tick: first.ticks.saturating_sub(1),
        agent: 0,
        message: format!("{successes} of {} seeds succeed, which is below the rate {wanted}", attempts.len()),
        details: vec![
            format!("this one ends with {}", first.ending.name()),
            format!("seeds without success: {named}"),
        ],
        inputs: inputs_of(case, seed, first.ticks),
    })
}

/// Without a registry for `coverage`, there is none.
pub fn run(suites: &[Suite], coverage: Option<&Registry>, threads: usize, cancel: &AtomicBool) -> Results {
    let is_same_graph =
        |one: &Suite, other: &Suite| one.setup.name == other.setup.name && one.setup.runs_like(&other.setup);
    let graph_of = Vec::from_iter(
        suites.iter().map(|suite| suites.iter().position(|other| is_same_graph(suite, other)).unwrap_or(0)),
    );
    let start = |(index, suite): (usize, &Suite)| {
        Some(Seen::nothing_of(&suite.setup, coverage.filter(|_| graph_of[index] == index)?))
    };
    let starts = Vec::from_iter(suites.iter().enumerate().map(start));
    let cases = || {
        suites.iter().enumerate().flat_map(|(index, suite)| suite.cases.iter().map(move |case| (index, case)))
    };
    let jobs = Vec::from_iter(
        cases().flat_map(|(suite, case)| case.seeds.clone().map(move |seed| (suite, case, seed))),
    );
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut seen, mut attempts) = (starts.clone(), Vec::new());
        for number in
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < jobs.len())
        {
            let (suite, case, seed) = jobs[number];
            attempts.push((number, attempt(case, seed, seen[graph_of[suite]].as_mut(), cancel)));
        }
        (seen, attempts)
    };
    let (seen, attempts): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let spawn = |_| arbitree_agent::threads::with_large_stack("tests").spawn_scoped(scope, work).ok();
        let others = Vec::from_iter((1..threads.min(jobs.len())).filter_map(spawn));
        let joined = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|crash| std::panic::resume_unwind(crash)));
        std::iter::once(work()).chain(joined).unzip()
    });
    let mut attempts = Vec::from_iter(attempts.into_iter().flatten());
    attempts.sort_by_key(|(number, _)| *number);
    let mut attempts = attempts.into_iter().map(|(_, attempt)| attempt);
    let outcomes = cases().map(|(suite, case)| {
        let own = Vec::from_iter(attempts.by_ref().take(case.seeds.clone().count()));
        let (file, name, time) = (
            suites[suite].name.clone(),
            case.test.name.clone(),
            own.iter().map(|attempt| attempt.time).sum(),
        );
        Outcome { file, name, line: case.line, failure: judge(case, own), skipped: None, time }
    });
    let coverage = starts.iter().enumerate().filter_map(|(index, start)| {
        let (setup, all) =
            (&suites[index].setup, Vec::from_iter(seen.iter().filter_map(|seen| seen[index].as_ref())));
        Some(Coverage::of(&setup.name, setup, start.as_ref()?, &all))
    });
    Results { outcomes: outcomes.collect(), coverage: coverage.collect() }
}
