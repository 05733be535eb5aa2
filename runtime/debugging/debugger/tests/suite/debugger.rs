//! History, explanations, breakpoints and comparisons, without the window.

use arbitree_debugger::{
    Breakpoint, Change, Completeness, Heading, History, Mark, Origin, Request, State, Ticks, Trigger,
    describe_step, is_stop, why,
};
use arbitree_run::{Dice, RunInputs};
use arbitree_testkit::debugger::{ask, essence, eventful_history, open};
use arbitree_testkit::random_graph::random_graph;
use arbitree_testkit::samples::with_params;
use arbitree_testkit::support::{graph, prepare, project, sample};
use serde_json::json;

fn tick_of(state: State) -> u64 {
    state.frame.unwrap().tick
}

#[test]
fn seeking_to_any_tick_and_running_on_gives_the_original_trace() {
    let endless = with_params(&sample("pacman"), &[("endless", true.into())]);
    let mut edited = endless.clone();
    edited
        .folder
        .memory
        .insert("avoid_ghost.rhai".into(), "fn applicable(ctx) { false } fn command(ctx) { 0 }".into());
    let random = |seed: u64| Vec::from([0, 6, 12].map(|more| project(&random_graph(seed + more), &[])));
    for (seed, versions) in (0..).zip((0..12).map(random).chain([vec![endless, edited]])) {
        let ((mut history, seen), mut dice) = (eventful_history(&versions, seed, 600), Dice::new(seed));
        for _ in 0..8 {
            let start = dice.below(seen.len());
            history.seek(start as u64);
            for expected in seen.iter().skip(start).take(30) {
                assert!(
                    essence(&history.frame()) == *expected,
                    "seed {seed}, from tick {start} at {}",
                    history.tick()
                );
                history.forward();
            }
        }
    }
}

#[test]
fn a_history_drops_its_oldest_ticks_at_its_cap() {
    let inputs = RunInputs::new(prepare(&project(&random_graph(0), &[])), 0, Vec::new());
    let mut history = History::with_cap(inputs, 0, 100_000).unwrap();
    (0..6_000).for_each(|_| assert!(history.forward()));
    history.seek(0);
    assert!(history.first() > 0 && history.tick() == history.first());
}

#[test]
fn every_node_is_explained_in_plain_words() {
    let mut history = History::new(RunInputs::new(prepare(&sample("pacman")), 0, Vec::new()), 0).unwrap();
    let mut said = String::new();
    while history.tick() < 60 && history.forward() {
        let frame = history.frame();
        said.extend(
            (0..frame.reports.len() as u32)
                .map(|node| why(&frame.compiled, &frame.reports, Completeness::Whole, node) + "\n"),
        );
        assert!(
            (0..frame.trace.len())
                .all(|step| !is_stop(&frame.trace[step].step) || !describe_step(&frame, step).is_empty())
        );
    }
    for words in [
        "Applicable, but no_walls rejected it: wall at (",
        "against eat_closest_dot's",
        "It fell back on eat_dots",
        "has a higher priority",
    ] {
        assert!(said.contains(words), "{words}");
    }
    let mut session = open(sample("battery"));
    session.handle(Request::SetBreakpoints(vec![Breakpoint::Node("recharge".into(), Trigger::GainsControl)]));
    let mut explain = |request, key| {
        let frame = ask(&mut session, request).frame.unwrap();
        why(&frame.compiled, &frame.reports, Completeness::Whole, frame.compiled.find(key).unwrap())
    };
    assert!(explain(Request::Find(None, Heading::Forward), "work").contains("Halted by robot"));
    assert_eq!(
        explain(Request::Step(Heading::Forward), "work"),
        "Not asked: recharge has control and is not interruptible."
    );
}

#[test]
fn breakpoints_and_marks_are_found_both_ways() {
    let mut session = open(sample("line_robot"));
    let breakpoints = [
        Breakpoint::Key("move_to_target/direction".into()),
        Breakpoint::Expression("ctx.world.robot == 20".into()),
    ];
    session.handle(Request::SetBreakpoints(breakpoints.into()));
    let mut find = |heading| tick_of(ask(&mut session, Request::Find(None, heading)));
    let found = [
        Heading::Forward,
        Heading::Forward,
        Heading::Forward,
        Heading::Backward,
        Heading::Backward,
        Heading::Backward,
    ]
    .map(&mut find);
    assert_eq!(found, [10, 70, 130, 70, 10, 10]);
    assert_eq!(
        ask(&mut session, Request::SetBreakpoints(vec![Breakpoint::Expression("1 +".into())]))
            .breakpoint_errors
            .len(),
        1
    );

    let mut session = open(sample("pacman"));
    let first = tick_of(ask(&mut session, Request::Find(Some(Mark::Rejection), Heading::Forward)));
    ask(&mut session, Request::GoTo(first + 1));
    assert_eq!(tick_of(ask(&mut session, Request::Find(Some(Mark::Fallback), Heading::Backward))), first);
}

#[test]
fn the_blackboard_tells_who_wrote_and_takes_edits() {
    let mut session = open(sample("line_robot"));
    let frame = session.state().frame.unwrap();
    let row = frame.board_at(usize::MAX, &frame.reports).into_iter().find(|row| &*row.key == "load").unwrap();
    assert_eq!(
        (row.value, row.before, &**frame.compiled.key(row.writer.unwrap())),
        (80.into(), Some(0.into()), "store_coordinates")
    );
    ask(&mut session, Request::GoTo(5));
    assert!(
        ask(&mut session, Change::SetKey("load".into(), "far".into()))
            .message
            .unwrap()
            .contains("declared as a whole number")
    );
    assert_eq!(
        ask(&mut session, Change::SetKey("load".into(), 20.into())).comparison.unwrap().diverged_at,
        Some(10)
    );
}

#[test]
fn an_edit_is_compared_from_the_cursor_or_the_start_and_old_ticks_keep_their_graph() {
    let version = |period: u32| {
        project(
            &graph(json!({ "say": { "type": "behavior", "expr": format!("ctx.tick % {period} == 0") } })),
            &[],
        )
    };
    let mut session = open(version(10));
    ask(&mut session, Request::GoTo(22));
    assert_eq!(ask(&mut session, Change::Update(version(5))).comparison.unwrap().diverged_at, Some(25));
    assert!(ask(&mut session, Request::GoTo(21)).shows_older_graph);
    assert_eq!(
        ask(&mut session, Change::CompareFrom(Origin::Start)).comparison.unwrap().diverged_at,
        Some(5)
    );
    let state = ask(&mut session, Change::GoToDivergence);
    assert_eq!((state.shows_older_graph, &state.frame.unwrap().commands[..]), (false, &[true.into()][..]));
}

#[test]
fn partial_reports_are_explained_by_what_they_say_alone() {
    let nodes = json!({
        "top": { "type": "sequence", "children": ["first", "second"] },
        "first": { "type": "action" },
        "second": { "type": "action" },
    });
    let frame = open(project(&graph(nodes), &[])).state().frame.unwrap();
    let first_returns = frame.trace.iter().position(|entry| entry.node == 1).unwrap();
    let reports = arbitree_agent::reports(&frame.compiled, &frame.trace[..=first_returns]);
    let explain = |node| why(&frame.compiled, &reports, Completeness::Partial, node);
    assert_eq!([1, 2].map(explain), ["Returned success.", "Nothing is reported of it."]);
}
