//! State machines, events and timed conditions, where no other interpreter says what must happen.

use std::sync::Arc;

use arbitree_agent::{Agent, AgentEvent, Clock, IncidentKind, Value};
use arbitree_graph::{Json, to_value};
use arbitree_run::Dice;
use arbitree_testkit::random_machine::random_machine;
use arbitree_testkit::support::{graph, prepare, project};
use serde_json::json;

/// An action that sends its id, and returns this.
fn says(status: &str) -> Json {
    json!({ "type": "action", "expr": format!("ctx.emit(ctx.node); Status::{status}") })
}

fn holds(expr: &str) -> Json {
    json!({ "type": "condition", "expr": expr })
}

fn agent_of(nodes: Json) -> Agent {
    let mut graph = graph(nodes);
    graph["on_finish"] = "restart".into();
    Agent::new(prepare(&project(&graph, &[])).plans[0].compiled.clone(), 0, 0)
}

/// Each tick is given as the names of its events. One may have a number after `=` as its data. Returns each tick's commands.
fn run(agent: &mut Agent, ticks: &[&str]) -> Vec<String> {
    let tick = |(tick, events): (usize, &&str)| {
        for event in events.split_whitespace() {
            let (name, data) =
                event.split_once('=').map_or((event, None), |(name, data)| (name, data.parse::<i64>().ok()));
            agent.send(AgentEvent::new(name, data)).unwrap();
        }
        agent.tick(Arc::new(Value::Unit), Clock::at(tick as u64, 0.1));
        Vec::from_iter(agent.commands().iter().map(|it| it.as_str().map_or(it.to_string(), Into::into)))
            .join(" ")
    };
    ticks.iter().enumerate().map(tick).collect()
}

fn states(transitions: &[(&str, Json)]) -> Json {
    let children = Vec::from_iter(
        transitions.iter().map(|(node, transitions)| json!({ "node": node, "transitions": transitions })),
    );
    json!({ "type": "state_machine", "children": children })
}

/// `idle` goes to `work` on `go`, and back on `stop`.
fn with_machine(mut nodes: Json) -> Json {
    nodes["mode"] = states(&[
        ("idle", json!([{ "on": "go", "to": "work" }])),
        ("work", json!([{ "on": "stop", "to": "idle" }])),
    ]);
    (nodes["idle"], nodes["work"]) = (says("Running"), says("Running"));
    nodes
}

fn not_taken(agent: &Agent) -> Vec<String> {
    agent
        .incidents()
        .filter_map(|it| {
            if let IncidentKind::EventNotTaken(name) = it.kind { Some(name.to_string()) } else { None }
        })
        .collect()
}

#[test]
fn each_event_is_taken_once_and_one_that_nothing_takes_is_named() {
    let mut agent = agent_of(with_machine(json!({})));
    assert_eq!(run(&mut agent, &["", "go stop", "go go stop", "go"]), ["idle", "idle", "work", "work"]);
    assert_eq!(not_taken(&agent), ["go"]);
}

#[test]
fn an_outer_machine_wins_and_hides_its_event_while_regions_each_see_theirs() {
    let seen = json!({ "type": "action", "expr": "ctx.emit(ctx.events(\"go\").len()); Status::Running" });
    let mut agent = agent_of(with_machine(json!({
        "top": states(&[("off", json!([{ "on": "go", "to": "both" }])), ("both", json!([]))]),
        "off": says("Running"),
        "both": { "type": "parallel", "children": ["mode", "seen"] },
        "seen": seen,
    })));
    assert_eq!(run(&mut agent, &["go", "go"]), ["idle 0", "work 1"]);
}

#[test]
fn states_that_end_go_on_in_the_tick_but_none_is_entered_twice() {
    let next = |to| json!([{ "ended": "success", "to": to }]);
    let mut agent = agent_of(
        json!({ "top": states(&[("a", next("b")), ("b", next("a"))]), "a": says("Success"), "b": says("Success") }),
    );
    assert_eq!(run(&mut agent, &["", "", ""]), ["a b", "a b", "a b"]);
    let always = |to| json!([{ "when": "yes", "to": to }]);
    let mut agent = agent_of(
        json!({ "top": states(&[("a", always("b")), ("b", always("a"))]), "a": says("Running"), "b": says("Running"), "yes": holds("true") }),
    );
    assert_eq!(run(&mut agent, &["", ""]), ["b", "b"]);
}

#[test]
fn a_state_without_a_transition_for_its_end_ends_the_machine() {
    let mut agent = agent_of(json!({
        "top": states(&[("a", json!([{ "after": 0.2, "to": "b" }])), ("b", json!([{ "ended": "success", "to": "b" }]))]),
        "a": says("Running"),
        "b": says("Failure"),
    }));
    assert_eq!(run(&mut agent, &["", "", "", ""]), ["a", "a", "b", "a"]);
}

#[test]
fn a_machines_own_transition_without_an_event_leaves_its_target_running() {
    let count =
        json!({ "type": "action", "expr": "this.n = (this.n ?? 0) + 1; ctx.emit(this.n); Status::Running" });
    let mut top = states(&[("a", json!([])), ("b", json!([]))]);
    top["transitions"] = json!([{ "when": "late", "to": "b" }]);
    let mut agent = agent_of(
        json!({ "top": top, "a": says("Running"), "b": { "type": "sequence", "children": ["once", "count"] }, "once": says("Success"), "count": count, "late": holds("ctx.tick > 0") }),
    );
    assert_eq!(run(&mut agent, &["", "", ""]), ["a", "once 1", "2"]);
}

#[test]
fn a_rivals_turn_keeps_the_mode_and_the_machine_still_takes_its_events() {
    let mut agent = agent_of(with_machine(json!({
        "top": { "type": "priority", "children": [{ "node": "rival", "when": "alarm" }, "mode"] },
        "rival": says("Running"),
        "alarm": holds("ctx.tick in [1, 3, 4]"),
    })));
    assert_eq!(
        run(&mut agent, &["go", "", "", "", "stop", ""]),
        ["work", "rival", "work", "rival", "rival", "idle"]
    );
}

#[test]
fn a_rejected_command_keeps_the_mode_wherever_the_verifier_is() {
    let odd = json!({ "type": "verifier", "expr": "ctx.tick != 1" });
    let above = |top: Json| with_machine(json!({ "top": top, "odd": odd }));
    let mut within = with_machine(
        json!({ "top": { "type": "sequence", "children": ["mode"] }, "inner": says("Running"), "odd": odd }),
    );
    within["work"] = json!({ "type": "verify", "verifier": "odd", "children": ["inner"] });
    within["inner"]["expr"] = "ctx.emit(\"work\"); Status::Running".into();
    for nodes in [
        above(json!({ "type": "priority", "verifier": "odd", "children": ["mode"] })),
        above(json!({ "type": "verify", "verifier": "odd", "children": ["mode"] })),
        within,
    ] {
        assert_eq!(run(&mut agent_of(nodes), &["go", "", ""]), ["work", "", "work"]);
    }
}

#[test]
fn a_tree_that_turns_away_resets_the_mode_unless_there_is_history() {
    for (history, last) in [(false, "idle"), (true, "work")] {
        let mut nodes = with_machine(
            json!({ "top": { "type": "reactive_sequence", "children": ["on", "mode"] }, "on": holds("ctx.tick != 1") }),
        );
        nodes["mode"]["history"] = history.into();
        assert_eq!(run(&mut agent_of(nodes), &["go", "", ""]), ["work", "", last]);
    }
}

#[test]
fn the_data_of_an_event_is_there_for_the_condition_and_outlasts_a_rejection() {
    let mut agent = agent_of(json!({
        "top": { "type": "priority", "verifier": "late", "children": ["mode"] },
        "late": { "type": "verifier", "expr": "ctx.tick > 1" },
        "mode": states(&[("idle", json!([{ "on": "go", "when": "far", "data_to": "goal", "to": "work" }])), ("work", json!([]))]),
        "far": holds("ctx.event(\"go\") > 5"),
        "idle": says("Running"),
        "work": { "type": "action", "expr": "ctx.emit(ctx.get(\"goal\")); Status::Running" },
    }));
    assert_eq!(run(&mut agent, &["go=3", "go=7", ""]), ["", "", "7"]);
}

#[test]
fn a_raised_event_comes_in_the_next_tick_unless_its_option_has_lost() {
    let raises = |name: &str, status| json!({ "type": "action", "expr": format!("if ctx.tick == 0 {{ ctx.raise(\"e\", {name:?}) }} ctx.emit(ctx.events(\"e\")); Status::{status}") });
    let mut agent = agent_of(
        json!({ "top": { "type": "priority", "children": ["loser", "winner"] }, "loser": raises("lost", "Failure"), "winner": raises("won", "Running") }),
    );
    assert_eq!(run(&mut agent, &["", "", ""]), ["[]", "[\"won\"]", "[]"]);
}

#[test]
fn a_tree_waits_for_an_event_and_takes_it_once() {
    let mut agent = agent_of(json!({
        "top": { "type": "repeat", "children": ["step"] },
        "step": { "type": "sequence", "children": ["wait", "act"] },
        "wait": { "type": "wait_for_event", "event": "go", "data_to": "n" },
        "act": { "type": "action", "expr": "ctx.emit(ctx.get(\"n\")); Status::Success" },
    }));
    assert_eq!(run(&mut agent, &["", "go=4", "", "go"]), ["", "4", "", "true"]);
}

#[test]
fn events_past_the_limit_or_against_the_interface_are_refused() {
    let mut graph = graph(with_machine(json!({})));
    graph["interface"] =
        json!({ "events": { "go": { "speed": "float" }, "stop": "none -- Ends the work." } });
    let mut agent = Agent::new(prepare(&project(&graph, &[])).plans[0].compiled.clone(), 0, 0);
    let mut send = |name: &str, data: Json| {
        agent.send(AgentEvent::new(name, to_value(&data))).map_err(|error| error.to_string())
    };
    assert_eq!(
        send("og", json!(null)).unwrap_err(),
        "the interface declares no event `og`; it has `go`, `stop`"
    );
    assert!(
        send("go", json!({ "speed": "fast" })).unwrap_err().starts_with("in the event `go`, `data.speed`")
    );
    (0..64).for_each(|_| send("go", json!({ "speed": 1 })).unwrap());
    assert_eq!(
        send("stop", json!(null)).unwrap_err(),
        "the event `stop` is past the limit of 64 events in one tick"
    );
}

#[test]
fn a_timed_condition_counts_while_nothing_asks_it() {
    let answers = |settings: Json, pattern: &str| {
        let mut timed = holds(&format!("{pattern:?}[ctx.tick] == '1'"));
        timed.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        let mut agent = agent_of(json!({
            "top": { "type": "reactive_sequence", "children": ["asks", "timed", "x"] },
            "asks": holds("ctx.tick != 1"),
            "timed": timed,
            "x": says("Running"),
            "calm": holds("ctx.tick >= 5"),
        }));
        String::from_iter(
            run(&mut agent, &vec![""; pattern.len()])
                .iter()
                .map(|sent| if sent.is_empty() { '0' } else { '1' }),
        )
    };
    assert_eq!(answers(json!({ "for_seconds": 0.2 }), "111101101110"), "001100000010");
    assert_eq!(answers(json!({ "release_seconds": 0.2 }), "001001000000"), "001111110000");
    assert_eq!(answers(json!({ "release_when": "calm" }), "001001000100"), "001111000100");
}

#[test]
fn random_machines_decide_alike_when_traced_and_when_restored_in_each_tick() {
    for seed in 0..300 {
        let (compiled, mut dice) =
            (prepare(&random_machine(seed, true)).plans[0].compiled.clone(), Dice::new(seed));
        let [mut plain, mut traced, mut restored] = [0; 3].map(|_| Agent::new(compiled.clone(), 1, 0));
        for tick in 0..50 {
            let (seen, clock) =
                (Arc::new(Value::map([("noise", dice.below(8).into())])), Clock::at(tick, 0.1));
            for name in ["a", "b", "a", "c"].into_iter().filter(|_| dice.chance(0.2)) {
                // An agent whose tree has ended refuses it.
                [&mut plain, &mut traced, &mut restored]
                    .into_iter()
                    .for_each(|agent| drop(agent.send(AgentEvent::new(name, ()))));
            }
            restored = Agent::restored(compiled.clone(), 0, &restored.state());
            let statuses = [
                plain.tick(seen.clone(), clock),
                traced.tick_traced(seen.clone(), clock),
                restored.tick(seen, clock),
            ];
            let [plain, traced, restored] =
                [&plain, &traced, &restored].map(|it| (it.commands(), not_taken(it), it.state()));
            assert!(
                statuses == [statuses[0]; 3] && plain == traced && plain == restored,
                "seed {seed}, tick {tick}: {plain:?}\n{traced:?}\n{restored:?}"
            );
        }
    }
}

#[test]
fn a_step_whose_command_is_dropped_is_done_again_and_a_silent_ones_writes_stand() {
    let steps = |first: Json, top: &str, judge: Json| {
        let role = judge["type"].as_str().unwrap().to_owned();
        agent_of(json!({
            "top": { "type": top, role: "judge", "children": ["mode", { "node": "stop", "last_resort": true }] },
            "mode": states(&[("lock", json!([{ "ended": "success", "to": "spin" }])), ("spin", json!([]))]),
            "lock": first,
            "spin": { "type": "behavior", "expr": "`spin${ctx.get(\"turns\") ?? \"\"}`" },
            "stop": { "type": "behavior", "expr": "\"stop\"" },
            "judge": judge,
        }))
    };
    let verifier = json!({ "type": "verifier", "expr": "ctx.tick > 1 || command == \"stop\"" });
    let estimator =
        json!({ "type": "estimator", "expr": "if (ctx.tick > 1) == (command == \"stop\") { 9 } else { 1 }" });
    for (top, judge) in [("priority", verifier), ("cost", estimator)] {
        let mut locks = steps(says("Success"), top, judge.clone());
        assert_eq!(run(&mut locks, &[""; 4]), ["stop", "stop", "lock spin", "spin"], "{top}");
        let counts = json!({ "type": "action", "expr": "ctx.set(\"turns\", (ctx.get(\"turns\") ?? 0) + 1); Status::Success" });
        assert_eq!(run(&mut steps(counts, top, judge), &[""; 3]), ["stop", "stop", "spin1"], "{top}");
    }
}

#[test]
fn a_machine_that_is_entered_while_suspended_takes_its_events() {
    let mut agent = agent_of(with_machine(json!({
        "top": { "type": "priority", "children": [{ "node": "rival", "when": "is_due" }, "outer"] },
        "rival": says("Running"),
        "is_due": holds("ctx.tick in 1..3"),
        "outer": states(&[("off", json!([{ "on": "on", "to": "mode" }])), ("mode", json!([]))]),
        "off": says("Running"),
    })));
    assert_eq!(run(&mut agent, &["", "on", "go", ""]), ["off", "rival", "rival", "work"]);
}
