//! Looking inside scripts: reasons, lines, line breakpoints, watches and plots.

use arbitree_agent::{Call, Status, Value};
use arbitree_debugger::{Breakpoint, Change, Heading, PathStep, Request, Series, Session, State, ValuePath};
use arbitree_testkit::debugger::{ask, essence, open};
use arbitree_testkit::support::{graph, project, sample, usual_registry};
use serde_json::json;

const WORLD: &str = "fn init(params, seed) { this.hp = 52; }\nfn step(commands) { this.hp -= 1; }\n\
    fn observe(agent) { #{ hp: this.hp, enemy: (), ghosts: [#{ x: 1 }, #{ x: this.hp % 5 }] } }";

/// A session with one leaf, which is looked at line by line.
fn session(kind: &str, script: &str) -> Session {
    let mut graph = graph(json!({ "leaf": { "type": kind, "script": "s.rhai", "params": { "low": 40 } } }));
    (graph["world"], graph["on_finish"]) = (json!({ "script": "w.rhai" }), json!("restart"));
    let files =
        [("s.rhai", script), ("w.rhai", WORLD), ("m.rhai", "export const K = 2;\nfn is_low(n) {\n n < 10 }")];
    let mut session = open(project(&graph, &files));
    let state = ask(&mut session, Request::Focus(Some("leaf".into())));
    assert!(state.frame.is_some(), "{script}: {:?}", state.problems);
    session
}

fn condition(body: &str) -> State {
    session("condition", &format!("import \"m\" as m; fn near(g) {{ if g.x > 3 {{ return false; }} true }} fn check(ctx) {{ {body} }}")).state()
}

#[test]
fn the_deciding_expression_is_shown_with_its_values() {
    for (body, expected) in [
        ("ctx.world.hp < ctx.params.low", "ctx.world.hp (52) < ctx.params.low (40) is false"),
        ("ctx.tick == 0 && ctx.world.enemy != () && 1 / 0 > 1", "there is no enemy: ctx.world.enemy is ()"),
        (
            "ctx.tick > 0 || ctx.world.hp > 99",
            "ctx.tick (0) > 0 is false, and ctx.world.hp (52) > 99 is false",
        ),
        (
            "let hp = ctx.world.hp; if hp * (1 + 1) > 100 { return false; } true",
            "hp (52) * (1 + 1) > 100 is true",
        ),
        ("let is_hurt = ctx.world.hp < 9; !is_hurt", "ctx.world.hp (52) < 9 is false"),
        ("if ctx.tick == 0 { ctx.world.hp in 0..9 } else { true }", "ctx.world.hp (52) in 0..9 is false"),
        ("near(ctx.world.ghosts[0]) && near(#{ x: 7 })", "g.x (7) > 3 is true"),
        ("m::is_low(ctx.world.hp)", "n (52) < 10 is false"),
        ("for g in ctx.world.ghosts { if g.x == 2 { return true; } } false", "g.x (2) == 2 is true"),
        ("switch ctx.world.hp { 52 => true, _ => false }", "ctx.world.hp is 52"),
        ("ctx.world.ghosts.some(|g| g.x > 3)", "ctx.world.ghosts.some(|g| g.x > 3) is false"),
        ("true", "it returns true"),
    ] {
        assert_eq!(
            condition(body).calls[0].details.reason.as_ref().map(|reason| &*reason.text),
            Some(expected),
            "{body}"
        );
    }
    let reason = |body| condition(body).calls[0].details.reason.clone().unwrap();
    assert_eq!(reason("ctx.world.hp < ctx.params.low").short, "hp 52 is not below low 40");
    assert_eq!(reason("ctx.world.enemy != ()").short, "there is no enemy");
    assert_eq!((&*reason("m::is_low(1)").file, reason("m::is_low(1)").line), ("m.rhai", 3));
    assert_eq!(condition("1 / ctx.tick > 0").calls[0].details.reason, None);
}

#[test]
fn the_copy_with_probes_computes_what_the_script_does() {
    for (code, expected) in [
        ("let a = [1]; a.push(2); push(a, 3); a[0] += 4; a.len + a[0]", "8"),
        (
            "let m = #{ \"a b\": [#{ c: 1 }], d: () }; m[\"a b\"][0].c = 2; m[\"a b\"][0].c + (m.d?.e.f ?? 5)",
            "7",
        ),
        ("-2 ** 2 ** 3 - (1 - 2) * -(3 % 2) + (1 << 2 | 1) + (-1).abs()", "261"),
        ("let n = 0; let add = |x| n += x; add.call(2); [1, 2].for_each(|| n += this); n", "5"),
        (
            "let s = 0; for (x, i) in 1..=3 { if i == 1 { continue; } s += x; } do { s += 1; } until s > 5; loop { break s; }",
            "6",
        ),
        ("switch 7 { 1 | 2 => 0, 7 if false => 1, 5..100 => { 2 } _ => 3 }", "2"),
        ("switch [1, \"a\"] { [1, \"a\"] => 'x', 'y' => 'y' }", "x"),
        ("let r = 0; try { throw 4; } catch (e) { r = e; } const C = m::K; while r < 5 { r += C; } r", "6"),
        ("let t = `a${1}\\${\"$\"}`; t.len() + \"\\\"\\t\\\\\".len()", "11"),
        ("let x = { let y = 1.5e-7; y * 1e7 }; if x > 1 && 2 !in [1] { x } else if true { 0 }", "1.5"),
    ] {
        let state = condition(&format!("let found = {{ {code} }}; `${{found}}` == {expected:?}"));
        assert_eq!(state.frame.unwrap().reports[0].status, Some(Status::Success), "{code}");
        let reason = state.calls[0].details.reason.as_ref().map(|reason| &*reason.text);
        assert!(reason.is_some_and(|reason| reason.ends_with("is true")), "{code}: {reason:?}");
    }
}

#[test]
fn every_question_of_the_samples_has_a_reason_and_looking_changes_nothing() {
    for name in ["pacman", "battery", "room", "rescue", "crowd"] {
        let [mut looked_at, mut other] = [(); 2].map(|()| Session::new(usual_registry()));
        [&mut looked_at, &mut other]
            .into_iter()
            .for_each(|session| session.handle(Request::Open(sample(name))));
        for tick in 0..30 {
            let calls = looked_at.state().calls;
            let key = looked_at.state().frame.unwrap().compiled.key(calls[tick % calls.len()].node).clone();
            let state = ask(&mut looked_at, Request::Focus(Some(key)));
            assert!(
                state.calls[tick % calls.len()]
                    .details
                    .lines
                    .as_ref()
                    .is_some_and(|lines| !lines.steps.is_empty())
            );
            assert!(
                state.calls.iter().all(|call| call.details.reason.is_some() == call.call.is_question()),
                "{name}: {:?}",
                state.calls
            );
            [&mut looked_at, &mut other]
                .into_iter()
                .for_each(|session| session.handle(Request::Step(Heading::Forward)));
        }
        assert_eq!(essence(&looked_at.state().frame.unwrap()), essence(&other.state().frame.unwrap()));
    }
}

const COUNTER: &str = "fn tick(ctx) {\n let n = (this.n ?? 0) + 1;\n this.n = n;\n if n % 4 == 0 {\n  ctx.emit(#{ v: n });\n }\n Status::Running\n}";

#[test]
fn a_call_has_its_lines_with_values_locals_and_this() {
    let state = ask(&mut session("action", COUNTER), Request::GoTo(3));
    let (frame, lines) = (state.frame.unwrap(), state.calls[0].details.lines.clone().unwrap());
    assert_eq!(Vec::from_iter(lines.steps.iter().map(|step| step.line)), [2, 3, 4, 5, 7]);
    assert_eq!(format!("{:?}", lines.steps[1].locals), r#"[("this", "{n: 3}"), ("n", "4")]"#);
    assert!(lines.values.iter().any(|value| (value.line, &*value.label, &*value.value) == (4, "", "true")));
    assert_eq!((frame.commands.len(), state.calls[0].call), (1, Call::Tick));
    assert_eq!(frame.call_at(&state.calls, frame.trace.len() - 1), Some(0));

    let endless = session("action", "fn tick(ctx) { let n = 0; loop { n += 1; } }").state();
    assert!(
        endless.calls[0]
            .details
            .lines
            .as_ref()
            .is_some_and(|lines| lines.is_cut && lines.steps.len() == 5_000)
    );
}

fn stops(session: &mut Session, headings: &[Heading]) -> Vec<u64> {
    headings.iter().map(|&heading| ask(session, Request::Find(None, heading)).frame.unwrap().tick).collect()
}

#[test]
fn a_line_breakpoint_stops_where_its_line_runs() {
    let mut session = session("action", COUNTER);
    session.handle(Request::SetBreakpoints(vec![Breakpoint::Line("s.rhai".into(), 5)]));
    assert_eq!(stops(&mut session, &[Heading::Forward, Heading::Forward, Heading::Backward]), [3, 7, 3]);
    let state = session.state();
    assert_eq!(
        (state.message.as_deref(), state.calls[0].details.hit),
        (Some("Breakpoint: s.rhai:5, in leaf"), Some((0, 3)))
    );
}

#[test]
fn an_expression_breaks_when_it_becomes_true() {
    let mut session = session("action", COUNTER);
    session.handle(Request::SetBreakpoints(vec![Breakpoint::Expression("ctx.tick % 300 >= 240".into())]));
    let (on, back) = (Heading::Forward, Heading::Backward);
    assert_eq!(stops(&mut session, &[on, on, on, back, back, on]), [240, 540, 840, 540, 240, 540]);
    session.handle(Request::SetSpeed(arbitree_debugger::Speed::Full));
    assert_eq!(ask(&mut session, Request::Play).frame.unwrap().tick, 840);
}

#[test]
fn observations_are_watched_compared_and_plotted_at_any_tick() {
    let mut session = session("action", COUNTER);
    session.handle(Request::SetWatches(
        ["ctx.world.hp * 2", "ctx.world.enemy", "ctx.set(\"a\", 1)"].map(Into::into).into(),
    ));
    for tick in [600, 250, 251, 1] {
        let state = ask(&mut session, Request::GoTo(tick));
        let watched = Vec::from_iter(state.watches.into_iter().map(|(_, value)| value.ok()));
        assert_eq!(watched, [Some(Value::Int(104 - 2 * tick as i64)), Some(Value::Unit), None]);
        assert_eq!(state.observation_before.unwrap().get("hp"), Some(&Value::Int(53 - tick as i64)));
    }
    let hp = Series::Observed(ValuePath(vec![PathStep::Field("hp".into())]));
    let speed = Series::Command(ValuePath(vec![PathStep::Item(0), PathStep::Field("v".into())]));
    let plots = ask(&mut session, Request::Plot(vec![hp.clone(), speed.clone()])).plots;
    assert_eq!(
        (plots.series[&hp].len(), plots.series[&hp][600], plots.series[&speed][299]),
        (601, [-548.0; 2], [300.0; 2])
    );
    assert_eq!(ask(&mut session, Change::SetKey("a".into(), 1.into())).plots.series[&hp].len(), 2);
    assert_eq!(ask(&mut session, Change::Restart { seed: 0 }).plots.series[&hp].len(), 1);
}
