//! A host's time, its changing cast, and the program's own functions.

use std::sync::{Arc, Mutex};

use arbitree_agent::{Context, Job, LeafResult, Observation, Status, Value, leaf};
use arbitree_graph::Kind;
use arbitree_host::{Host, HostOptions};
use arbitree_run::{FlagKind, Severity};
use arbitree_testkit::hosts::host_of;
use arbitree_testkit::support::{graph, usual_registry};
use serde_json::json;

fn waiting() -> serde_json::Value {
    graph(json!({
        "top": { "type": "sequence", "children": ["stun", "go"] },
        "stun": { "type": "wait", "seconds": 2.0 },
        "go": { "type": "action", "expr": "ctx.emit(1); Status::Running" },
    }))
}

fn ticks_until_command(host: &mut Host, agent: usize, dt: Option<f64>) -> usize {
    (0..1_000).position(|_| !host.tick_agent::<i64>(agent, &(), dt).unwrap().is_empty()).unwrap()
}

#[test]
fn each_agent_waits_in_its_own_time() {
    let (mut host, _folder) =
        host_of(&waiting(), usual_registry(), HostOptions::default().agents(["a"; 3]).dt(0.25));
    assert_eq!(
        [(2, Some(1.0 / 60.0)), (0, None), (1, Some(3.0))]
            .map(|(agent, dt)| ticks_until_command(&mut host, agent, dt)),
        [120, 8, 1]
    );
    host.reset_agent(1).unwrap();
    assert_eq!(ticks_until_command(&mut host, 1, Some(0.5)), 4);
    for dt in [-0.1, f64::NAN, f64::INFINITY, 1.7e9] {
        assert!(host.tick_agent::<i64>(0, &(), dt).unwrap_err().to_string().contains("`dt`"));
    }
}

#[test]
fn only_a_graph_that_uses_time_needs_dt() {
    let action = |logic: serde_json::Value| graph(json!({ "top": logic }));
    let registry =
        || usual_registry().native("clock", Kind::Behavior, "", leaf::behavior(|ctx| Ok(ctx.time().into())));
    let mut with_rule = action(json!({ "type": "behavior", "expr": "1" }));
    let timeless = with_rule.clone();
    with_rule["rules"] = json!({ "soon": { "when": "true", "then": "true", "within": "1 s" } });
    for timed in [
        waiting(),
        action(json!({ "type": "behavior", "expr": "ctx.time" })),
        action(json!({ "type": "behavior", "native": "clock" })),
        with_rule,
    ] {
        let (mut host, _folder) = host_of(&timed, registry(), HostOptions::default());
        assert!(host.tick::<f64>(&()).unwrap_err().to_string().contains("`dt`"), "{timed}");
        assert!(host.tick_agent::<f64>(0, &(), 0.1).is_ok());
    }
    assert_eq!(host_of(&timeless, registry(), HostOptions::default()).0.tick::<i64>(&()).unwrap(), [1]);
}

#[test]
fn a_rule_in_seconds_goes_by_the_real_time() {
    let mut graph = graph(json!({ "top": { "type": "behavior", "expr": "ctx.world.n" } }));
    graph["rules"] =
        json!({ "soon": { "when": "ctx.world.n == 0", "then": "ctx.world.n == 3", "within": "1 s" } });
    for (dt, is_kept) in [(0.3, true), (0.4, false)] {
        let (mut host, _folder) = host_of(&graph, usual_registry(), HostOptions::default().dt(dt));
        (0..5).for_each(|n| drop(host.tick::<i64>(&json!({ "n": n })).unwrap()));
        assert_eq!(host.health().flags().iter().all(|flag| flag.flag != FlagKind::RuleBroken), is_kept);
    }
}

#[derive(Clone, Default)]
struct Navigation(Arc<Mutex<Vec<String>>>);

impl Job for Navigation {
    fn command(&self, _: &mut Context) -> LeafResult<Value> {
        Ok("go".into())
    }

    fn start(&self, ctx: &mut Context, _: &Value) -> LeafResult<Value> {
        self.0.lock().unwrap().push(format!("send {}", ctx.agent()));
        Ok(ctx.agent().into())
    }

    fn poll(&self, _: &mut Context, _: &Value) -> LeafResult<Status> {
        Ok(Status::Running)
    }

    fn cancel(&self, ctx: &mut Context, ticket: &Value) -> LeafResult<()> {
        self.0.lock().unwrap().push(format!("cancel {ticket}"));
        ctx.emit("brake")
    }
}

#[test]
fn a_goal_is_sent_once_it_has_passed_and_cancelled_however_its_agent_ends() {
    let graph = graph(json!({
        "top": { "type": "priority", "verifier": "clear", "children": [{ "node": "go", "interruptible": true }, { "node": "stop", "last_resort": true }] },
        "clear": { "type": "verifier", "expr": "ctx.world.clear || command != \"go\"" },
        "go": { "type": "action", "native": "go" },
        "stop": { "type": "behavior", "expr": "\"stop\"" },
    }));
    let log = Navigation::default();
    let registry = usual_registry().native("go", Kind::Action, "", leaf::job(log.clone()));
    let (mut host, _folder) = host_of(&graph, registry, HostOptions::default().agents([]));
    assert_eq!([(); 4].map(|()| host.add_agent(None).unwrap()), [0, 1, 2, 3]);
    for (agent, is_clear) in [(0, false), (0, true), (0, false), (1, true), (2, true), (3, true)] {
        (0..5).for_each(|_| {
            drop(host.tick_agent::<String>(agent, &json!({ "clear": is_clear }), None).unwrap())
        });
    }
    assert_eq!(
        [host.remove_agent(1).unwrap(), host.reset_agent(2).unwrap()],
        [[Value::from("brake")], ["brake".into()]]
    );
    assert_eq!(host.remove_agent(1).unwrap_err().to_string(), "there is no agent 1");
    assert_eq!((Vec::from_iter(host.numbers()), host.add_agent("other").unwrap()), (vec![0, 2, 3], 1));
    drop(host);
    assert_eq!(
        log.0.lock().unwrap().join(", "),
        "send 0, cancel 0, send 1, send 2, send 3, cancel 1, cancel 2, cancel 3"
    );
}

#[test]
fn many_agents_decide_alike_together_and_alone_and_an_error_stays_with_its_own() {
    let mut graph =
        graph(json!({ "top": { "type": "behavior", "expr": "ctx.world.half(ctx.world.n) + ctx.random()" } }));
    graph["interface"] = json!({ "queries": { "half(n: int)": "float" } });
    let options = HostOptions::default().agents(["a"; 600]).thread_safe().query(
        "half",
        |agent, arguments| match agent {
            7 => Err("no map".into()),
            8 => panic!("a bug"),
            9 => Ok("many".into()),
            _ => Ok((arguments[0].as_int().unwrap() / 2).into()),
        },
    );
    let [(mut together, _first), (mut alone, folder)] =
        [(); 2].map(|()| host_of(&graph, usual_registry(), options.clone()));
    let seen = |agent: usize| Arc::new(Value::map([("n", agent.into())])) as Arc<dyn Observation>;
    together.tick_many((0..600).rev().map(|agent| (agent, seen(agent), None))).unwrap();
    for agent in 0..600 {
        let commands = alone.tick_many([(agent, seen(agent), None)]).unwrap()[agent].commands();
        let has_failed = (7..=9).contains(&agent);
        assert_eq!((commands, commands.is_empty()), (together.agents()[agent].commands(), has_failed));
        assert_eq!(
            together.severity(agent).unwrap(),
            if has_failed { Severity::Degraded } else { Severity::Ok }
        );
    }
    assert!(
        together
            .tick_many([(3, seen(3), None), (3, seen(3), None)])
            .err()
            .unwrap()
            .to_string()
            .contains("twice")
    );
    let refusal = Host::open(folder.path("g.json"), usual_registry(), HostOptions::default()).err().unwrap();
    assert!(refusal.to_string().contains("the query `half`"));
}

#[test]
fn a_reload_that_gives_a_node_another_native_cancels_its_work_first() {
    let (first, second) = (Navigation::default(), Navigation::default());
    let registry = usual_registry().native("first", Kind::Action, "", leaf::job(first.clone())).native(
        "second",
        Kind::Action,
        "",
        leaf::job(second.clone()),
    );
    let (mut host, folder) = host_of(
        &graph(json!({ "top": { "type": "action", "native": "first" } })),
        registry,
        HostOptions::default(),
    );
    let run = |host: &mut Host, agent| {
        (0..3).for_each(|_| drop(host.tick_agent::<String>(agent, &(), None).unwrap()))
    };
    run(&mut host, 0);
    let saved = host.save(0).unwrap();
    folder.replace("g.json", "first", "second");
    host.reload();
    [0, host.load(&saved).unwrap()].into_iter().for_each(|agent| run(&mut host, agent));
    assert_eq!(
        [first, second].map(|it| it.0.lock().unwrap().join(", ")),
        ["send 0, cancel 0", "send 0, send 1"]
    );
}
