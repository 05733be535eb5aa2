//! Worlds in Rhai, many agents, and what a world can do to a run's health.

use std::time::Duration;

use arbitree_agent::leaf;
use arbitree_debugger::{Change, Request, Session, State};
use arbitree_graph::Kind;
use arbitree_run::{Ending, Run, Shape, Tracing};
use arbitree_testkit::support::{column, flags, graph, prepare, project, sample, start};
use arbitree_testkit::worlds::{COUNTER, counting, with};
use serde_json::json;

fn ask(session: &mut Session, request: impl Into<Request>) -> State {
    session.handle(request);
    while session.work(Duration::from_secs(1)).is_some() {}
    session.state()
}

#[test]
fn a_scripted_world_follows_its_seed_and_its_questions_change_nothing() {
    let extra = "fn draw() { this.count = 0; [circle(1, 2, random(), \"#ff0000\")] } fn outcome() { this.count += 100; if this.count > 112 { \"success\" } }";
    let mut run = with(extra, "1");
    assert!(matches!(run.world().draw().shapes[..], [Shape::Circle { centre: [1.0, 2.0], .. }]));
    assert_eq!((run.finish(100).ticks, run.metrics()["count"].as_int()), (3, Some(13)));
    let luck = |seed| Run::new(run.setup().clone(), seed, &[]).unwrap().metrics()["luck"].clone();
    assert!(luck(1) == luck(1) && luck(1) != luck(2));
}

#[test]
fn what_goes_wrong_in_a_world_freezes_it_at_its_last_good_state() {
    let cases = [
        ("", "if ctx.tick < 2 { 1 } else { 1.7e308 }", "NON_FINITE_STATE", "`count` is inf", 3),
        ("", "if ctx.tick < 2 { 1 } else { #{} }", "WORLD_ERROR", "world.rhai:3", 2),
        (
            "fn check() { if this.count > 12 { \"too many\" } }",
            "1",
            "INVARIANT_BROKEN",
            "world.rhai:5: too many",
            2,
        ),
        ("fn check() { this.count < 5 }", "1", "INVARIANT_BROKEN", "does not hold", 0),
        ("fn outcome() { if this.count > 11 { loop {} } }", "1", "WORLD_ERROR", "endless loop", 1),
    ];
    for (extra, command, flag, cause, ticks) in cases {
        let mut run = with(extra, command);
        let summary = run.finish(50);
        let worst = summary.health.worst().unwrap();
        assert_eq!(
            (summary.outcome, worst.flag.name(), summary.ticks, summary.health.ok()),
            (Ending::Invalid, flag, ticks, false)
        );
        assert!(worst.cause.contains(cause) && summary.metrics["count"].is_finite(), "{}", worst.cause);
        run.step(Tracing::Off);
        assert_eq!(run.summary(), summary);
    }
}

#[test]
fn refusals_degrade_a_run_and_standing_still_is_noticed() {
    let refusing = COUNTER.replace("this.count += command;", "refuse(`no ${command}`);");
    let mut run = start(&counting("7"), &[("world.rhai", &refusing)]);
    let summary = run.finish(700);
    assert_eq!(flags(&run), ["COMMAND_REFUSED", "NO_PROGRESS"]);
    let flag = &summary.health.flags()[0];
    assert_eq!(
        (&*flag.cause, flag.node.as_deref(), flag.count, summary.outcome),
        ("no 7", Some("add"), 700, Ending::TickLimit)
    );
}

#[test]
fn an_edited_world_script_goes_on_from_the_same_state_and_is_rewound() {
    let version = |script: &str| project(&counting("1"), &[("world.rhai", script)]);
    let count = |state: State| state.frame.unwrap().summary.metrics["count"].as_int().unwrap();
    let mut session = Session::new(arbitree_testkit::support::usual_registry());
    ask(&mut session, Request::Open(version(COUNTER)));
    ask(&mut session, Request::GoTo(5));
    ask(&mut session, Change::Update(version(&COUNTER.replace("+= command", "+= 100"))));
    assert_eq!([7, 3, 6].map(|tick| count(ask(&mut session, Request::GoTo(tick)))), [215, 13, 115]);

    let broken =
        ask(&mut session, Change::Update(version(&COUNTER.replace("this.luck = random()", "throw 1"))));
    assert!(broken.problems[0].is_error() && count(broken) == 115);
    let mut missing = counting("1");
    missing["world"] = json!({ "type": "mars" });
    let state = ask(&mut session, Change::Update(project(&missing, &[])));
    assert!(state.problems[0].message.contains("no world of type `mars`") && count(state) == 115);
}

#[test]
fn agents_run_the_root_of_their_role_with_a_state_each() {
    let count = "this.sum = (this.sum ?? 0) + ctx.agent + 1; this.sum";
    let mut document = graph(
        json!({ "count": { "type": "behavior", "expr": count }, "boss": { "type": "behavior", "expr": "-1" } }),
    );
    (document["world"], document["roles"]) = (counting("")["world"].clone(), json!({ "chief": "boss" }));
    let mut run = start(
        &document,
        &[(
            "world.rhai",
            &format!("{COUNTER}fn agents() {{ 3 }} fn role(agent) {{ if agent == 2 {{ \"chief\" }} }}"),
        )],
    );
    run.finish(3);
    assert_eq!(
        json!(Vec::from_iter(run.agents().iter().map(|agent| agent.commands()))),
        json!([[3], [6], [-1]])
    );
    assert!(std::sync::Arc::ptr_eq(run.agents()[0].compiled(), run.agents()[1].compiled()));
}

#[test]
fn a_panic_in_a_native_leaf_costs_only_its_option() {
    let registry = arbitree_testkit::support::usual_registry().native(
        "boom",
        Kind::Behavior,
        "",
        leaf::behavior(|_| panic!("out of coffee")),
    );
    let nodes = json!({
        "top": { "type": "priority", "children": ["boom", "calm"] },
        "boom": { "type": "behavior", "native": "boom" },
        "calm": { "type": "behavior" },
    });
    let mut run = Run::new(registry.prepare(&project(&graph(nodes), &[])).setup.unwrap(), 0, &[]).unwrap();
    assert_eq!(column(&mut run, 2, "commands"), json!([["calm"], ["calm"]]));
    assert!(run.health().worst().unwrap().cause.contains("out of coffee"));
}

#[test]
fn rescuers_hear_four_messages_at_most_and_the_dead_are_ignored() {
    // Everybody talks all the time, and walks up to a fire to stand there.
    let walk = "ctx.emit(#{ act: \"say\" }); let fire = ctx.world.fires.get(0);
        if fire != () && fire.distance <= 1 { return #{ act: \"rest\" }; }
        let next = if fire != () { ctx.world.step_towards(fire.cell) };
        if next == () { #{ act: \"rest\" } } else { #{ act: \"move\", cell: next } }";
    let mut document = graph(json!({ "walk": { "type": "behavior", "expr": walk } }));
    document["world"] = json!({ "type": "rescue", "params": { "police": 30 } });
    let (mut run, mut most_heard) = (start(&document, &[]), 0);
    while run.ending().is_none() {
        run.step(Tracing::Off);
        most_heard = most_heard
            .max(run.world().observe(0).unwrap().field("messages").unwrap().as_list().unwrap().len());
    }
    let metric = |name: &str| run.metrics()[name].as_int().unwrap();
    assert!(
        most_heard == 4 && metric("agents_lost") > 0 && metric("dropped_commands") > 0 && run.health().ok(),
        "{:?}",
        run.summary()
    );
}

#[test]
fn every_sample_is_healthy() {
    for (found, seed) in
        arbitree_samples::SAMPLES.iter().flat_map(|found| (0..3).map(move |seed| (found, seed)))
    {
        let summary = Run::new(prepare(&sample(found.name)), seed, &[]).unwrap().finish(10_000);
        assert!(
            summary.health.ok() && (seed > 0 || summary.outcome == Ending::Success),
            "{} on {seed}: {summary:?}",
            found.name
        );
    }
}
