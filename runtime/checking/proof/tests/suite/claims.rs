//! Claims that hold, and the same with a flaw planted.

use arbitree_graph::{Json, Project};
use arbitree_proof::Verdict::{self, Broken, Possible, Proved, Unknown};
use arbitree_proof::{Options, Proof, findings, generate_tests, has_z3, prove};
use arbitree_testing::{Suite, TestFile};
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::{folder_with, graph, prepare, project};
use serde_json::json;

pub(crate) fn options(uses_solver: bool) -> Options {
    Options { time: std::time::Duration::from_secs(600), uses_solver, attacks: false, ..Options::default() }
}

/// Each counterexample must fail as a test.
pub(crate) fn proofs_with(project: &Project, options: &Options) -> Vec<Proof> {
    let mut all = Vec::new();
    prove(&prepare(project), &registry(), options, &mut |proof| all.push(proof));
    for proof in &all {
        assert_eq!(proof.counterexample.is_some(), proof.verdict == Broken);
        let tests = proof.counterexample.iter().map(|found| found.test.clone()).collect();
        let file = TestFile::parse("", &TestFile::new("", tests).to_text()).unwrap();
        let suite = Suite::new("", "", file, project, &registry()).unwrap();
        assert_eq!(
            arbitree_testing::run(&[suite], None, 1, &false.into()).are_fine(),
            proof.verdict != Broken
        );
    }
    all
}

fn structural(graph: &Json) -> Vec<Proof> {
    proofs_with(&project(graph, &[]), &options(false))
}

fn with_last_resort(option: Json) -> Json {
    graph(json!({
        "top": { "type": "priority", "verifier": "check", "children": ["first", { "node": "stop", "last_resort": true }] },
        "first": option,
        "stop": { "type": "behavior", "expr": "0" },
        "check": { "type": "verifier", "native": "verifier", "params": { "salt": 1 } },
    }))
}

macro_rules! needs_z3 {
    () => {
        if !has_z3() {
            return eprintln!("skipped: z3 is not installed");
        }
    };
}

#[test]
fn a_last_resort_gives_a_command_unless_silence_is_allowed() {
    let [proof] = &structural(&with_last_resort(json!({ "type": "behavior", "expr": "1" })))[..] else {
        panic!()
    };
    assert_eq!((proof.verdict, &proof.assumes[..]), (Proved, &["`stop` does not throw".to_owned()][..]));
    let mut silent = with_last_resort(json!({ "type": "wait", "seconds": 1 }));
    assert_eq!(structural(&silent)[0].verdict, Proved);
    silent["nodes"]["top"]["allow_silence"] = true.into();
    assert_eq!(structural(&silent)[0].verdict, Broken);
    silent["nodes"]["top"]["require_command"] = true.into();
    assert_eq!(structural(&silent)[0].verdict, Proved);
    let emits = json!({ "type": "action", "expr": "ctx.emit(2); Status::Running" });
    let mut emits = with_last_resort(emits);
    emits["nodes"]["top"]["allow_silence"] = true.into();
    assert_eq!(structural(&emits)[0].verdict, Possible);
}

#[test]
fn a_last_resort_that_is_seen_to_throw_breaks_the_claim() {
    let mut graph = with_last_resort(json!({ "type": "behavior", "expr": "throw 1" }));
    graph["nodes"]["stop"]["expr"] = "10 / (ctx.tick - 7)".into();
    assert_eq!(structural(&graph)[0].counterexample.as_ref().unwrap().failure.tick, 7);
}

#[test]
fn timers_are_followed_to_the_tick() {
    let verdict = |seconds: f64, within: u64| {
        let mut graph = graph(json!({
            "top": { "type": "sequence", "children": ["limit", "rest"] },
            "limit": { "type": "timeout", "seconds": seconds, "children": ["work"] },
            "work": { "type": "action", "expr": "Status::Success" },
            "rest": { "type": "wait", "seconds": 0.2 },
        }));
        graph["on_finish"] = "restart".into();
        graph["rules"] =
            json!({ "ends": { "when": "active(\"work\")", "then": "!active(\"work\")", "within": within } });
        structural(&graph).remove(0).verdict
    };
    assert_eq!([verdict(1.0, 10), verdict(1.0, 9),], [Proved, Possible]);
}

#[test]
fn dead_nodes_and_unverified_commands_are_listed() {
    let graph = graph(json!({
        "top": { "type": "priority", "verifier": "check", "children": ["tree", { "node": "stop", "last_resort": true }, "late"] },
        "tree": { "type": "sequence", "children": ["limit", "after"] },
        "limit": { "type": "timeout", "seconds": 0.5, "children": ["pause"] },
        "pause": { "type": "wait", "seconds": 5 },
        "after": { "type": "action" },
        "stop": { "type": "behavior", "expr": "0" },
        "late": { "type": "behavior", "expr": "1" },
        "check": { "type": "verifier", "expr": "command < 5" },
    }));
    let found = findings(&prepare(&project(&graph, &[])), &registry(), &options(false));
    let found = Vec::from_iter(found.iter().map(|it| (it.kind.title(), it.nodes.join(" "))));
    assert_eq!(found, [("never runs", "after late".into()), ("unverified", "stop".into())]);
}

/// The verdict on a rule about a behavior's command.
fn of_script(script: &str, rule: &str, more: Json) -> Proof {
    let mut graph = graph(json!({ "act": { "type": "behavior", "script": "act.rhai" } }));
    graph["interface"] = json!({ "observation": { "x": "float", "y": "float in -10..10", "n": "int", "items": "int[3]", "maybe": "int?" }, "command": "float | int" });
    graph["rules"] = json!({ "rule": { "always": rule } });
    graph.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    proofs_with(
        &project(&graph, &[("act.rhai", &format!("fn command(ctx) {{ let w = ctx.world; {script} }}"))]),
        &options(true),
    )
    .remove(1)
}

#[test]
fn numbers_keep_their_meaning() {
    needs_z3!();
    let cases: &[(&str, &str, Verdict)] = &[
        ("if w.y > 2.0 { 2.0 } else { w.y }", "commands[0] <= 2.1", Proved),
        // The tolerance lets the smallest floats past the test.
        ("if w.y > 0.0 { 0.0 } else { w.y }", "commands[0] * 1e20 <= 0.5", Broken),
        ("if w.x > 2.0 { 2.0 } else { w.x }", "commands[0] <= 2.1", Broken),
        ("w.y * w.y", "commands[0] >= 0.0 && commands[0] < 100.5", Proved),
        ("w.y * 3.0 + 1.0", "commands[0] != 23.4567", Broken),
        ("w.y + w.y", "ctx.world.y < 0.5 || commands[0] >= ctx.world.y", Proved),
        ("w.n + 1", "commands.len() == 1", Broken),
        ("min(w.n, 1000) + 1", "commands.len() == 1", Proved),
        ("if w.n * 7 == 864192 { 1 } else { 0 }", "commands.is_empty() || commands[0] == 0", Broken),
        ("w.items[0]", "commands.len() == 1", Broken),
        ("let most = 0; for item in w.items { most = max(most, item); } most", "commands[0] >= 0", Proved),
        ("(w.maybe ?? 0) % 4", "commands[0] < 4", Proved),
        ("w.maybe % 4", "commands.len() == 1", Broken),
        ("w.y.sin()", "commands[0] < 1.5", Proved),
        ("this.n = min((this.n ?? 0) + 1, 5); this.n", "commands[0] <= 5", Proved),
        (
            "this.n = if w.n == 77 + (this.n ?? 0) { min((this.n ?? 0) + 1, 9) } else { 0 }; this.n",
            "commands[0] < 5",
            Broken,
        ),
        // What is not compiled may do anything.
        ("try { return 1; } catch {} 2", "commands[0] == 1", Possible),
        ("[1].map(|one| one)[0]", "commands[0] == 1", Proved),
        (
            "let n = 0; while n < 200 && n != w.n { n += 1; } 1",
            "commands.is_empty() || commands[0] == 1",
            Possible,
        ),
    ];
    for &(script, rule, verdict) in cases {
        let proof = of_script(script, rule, json!({}));
        assert_eq!(proof.verdict, verdict, "{script}: {proof}");
    }
}

#[test]
fn an_array_that_outgrows_the_formulas_is_not_taken_for_an_error_of_the_last_resort() {
    needs_z3!();
    let mut graph = with_last_resort(json!({ "type": "behavior", "expr": "1", "disabled": true }));
    graph["nodes"]["stop"]["expr"] = "if this.a == () { this.a = []; } this.a.push(1); this.a.len()".into();
    graph["interface"] = json!({ "command": "int" });
    graph["rules"] = json!({ "few": { "always": "commands.is_empty() || commands[0] < 5000" } });
    let proof = proofs_with(&project(&graph, &[]), &options(true)).remove(1);
    assert_eq!(proof.verdict, Possible, "{proof}");
}

#[test]
fn a_whole_number_that_is_observed_in_a_float_field_divides_as_the_proof_has_it() {
    needs_z3!();
    let mut graph = graph(json!({ "act": { "type": "behavior", "expr": "ctx.world.at.x[0] / 2" } }));
    graph["interface"] = json!({ "observation": { "at": { "x": "float[1] in 0..9" } }, "command": "float" });
    graph["assumptions"] = json!({ "one": "ctx.world.at.x.len() == 1 && ctx.world.at.x[0] >= 1.0" });
    graph["rules"] = json!({ "half": { "always": "commands[0] >= 0.4" } });
    graph["world"] = json!({ "script": "world.rhai" });
    let world = "fn init(params, seed) {} fn observe(agent) { #{ at: #{ x: [1] } } } fn step(commands) {}";
    let project = project(&graph, &[("world.rhai", world)]);
    assert_eq!(proofs_with(&project, &options(true))[1].verdict, Proved);
    let mut run = arbitree_run::Run::new(prepare(&project), 0, &[]).unwrap();
    run.decide(arbitree_run::Tracing::Off);
    assert!(matches!(run.agents()[0].commands(), [arbitree_agent::Value::Float(0.5)]));
}

#[test]
fn a_counterexample_names_its_own_tick_and_a_graph_without_a_world_no_false_assumption() {
    let mut graph = graph(json!({ "act": { "type": "behavior", "expr": "1" } }));
    graph["interface"] = json!({ "observation": { "x": "int" } });
    graph["rules"] = json!({ "early": { "always": "ctx.tick < 3" }, "late": { "always": "ctx.tick < 5" } });
    let late = structural(&graph).remove(2).to_string();
    assert!(late.contains("in tick 5, ") && late.contains("it fails in tick 3 already"), "{late}");
    let found = findings(&prepare(&project(&graph, &[])), &registry(), &options(false));
    assert!(found.iter().all(|it| it.kind.title() != "false assumption"), "{found:?}");
}

#[test]
fn assumptions_narrow_the_observations_and_are_listed() {
    needs_z3!();
    let with = |assumed: &str| {
        of_script("min(w.x, 9.0)", "commands[0] > 0.0", json!({ "assumptions": { "near": assumed } }))
    };
    assert_eq!(
        with("ctx.world.x > 1.0").assumes,
        ["observations fit the interface", "near: ctx.world.x > 1.0"]
    );
    assert_eq!(
        ["ctx.world.x > -1.0", "ctx.world.y > 11.0", "commands[0] > 0.0"].map(|text| with(text).verdict),
        [Broken, Unknown, Broken]
    );
    let proof = of_script("ctx.get(\"limit\")", "commands[0] == 3", json!({ "blackboard": { "limit": 3 } }));
    assert!(proof.assumes.contains(&"nothing outside the graph sets `limit`".into()), "{proof}");
}

fn warehouse(change: impl FnOnce(&mut Json)) -> Project {
    let folder = folder_with("warehouse");
    let mut graph: Json = serde_json::from_str(&folder.read("warehouse.json")).unwrap();
    graph["interface"] =
        arbitree_run::inference::infer(&prepare(&Project::open(folder.path("warehouse.json")).unwrap()))
            .unwrap();
    graph["rules"] = json!({
        "verified": { "always": "let v = commands[0].v; active(\"emergency_stop\") || v == 0.0 || v * v / 2.0 + 0.4 <= if v > 0.0 { ctx.world.ahead } else { ctx.world.behind }" },
        "stops": { "when": "ctx.world.person < 1.0", "then": "commands[0].v == 0.0" },
    });
    change(&mut graph["nodes"]);
    folder.write("warehouse.json", graph.to_string());
    prepare(&Project::open(folder.path("warehouse.json")).unwrap()).project()
}

#[test]
fn the_warehouse_is_proved_and_each_flaw_is_found() {
    needs_z3!();
    let verdicts = |change: fn(&mut Json)| {
        Vec::from_iter(proofs_with(&warehouse(change), &options(true)).iter().map(|proof| proof.verdict))
    };
    let proofs = proofs_with(&warehouse(|_| {}), &options(true));
    assert!(
        proofs.iter().all(|proof| proof.verdict == Proved
            && proof.assumes.iter().all(|it| it == "observations fit the interface")),
        "{:?}",
        Vec::from_iter(proofs.iter().map(ToString::to_string))
    );
    assert_eq!(verdicts(|nodes| nodes["speed_limit"]["disabled"] = true.into()), [Proved, Broken, Proved]);
    assert_eq!(verdicts(|nodes| nodes["robot"]["children"][2] = "mission".into()), [Proved, Proved, Broken]);
    assert_eq!(
        verdicts(|nodes| nodes["robot"]["children"][4]["when"] = "carrying".into()),
        [Broken, Broken, Proved]
    );
}

#[test]
fn tests_are_written_for_each_option_and_verifier() {
    let project = warehouse(|_| {});
    let generated = generate_tests(&prepare(&project), &registry(), &options(false));
    let names = Vec::from_iter(generated.tests.iter().map(|test| &*test.name));
    assert_eq!(
        names,
        [
            "yield wins",
            "dock wins",
            "mission wins",
            "creep wins",
            "emergency_stop wins",
            "speed_limit rejects"
        ]
    );
    let suite = Suite::new("", "", TestFile::new("", generated.tests), &project, &registry()).unwrap();
    assert!(arbitree_testing::run(&[suite], None, 1, &false.into()).are_fine());
}

#[test]
fn a_limit_gives_unknown() {
    let options = options(has_z3());
    options.cancel.store(true, std::sync::atomic::Ordering::Relaxed);
    let proofs = proofs_with(&warehouse(|_| {}), &options);
    assert_eq!(
        Vec::from_iter(proofs.iter().map(|proof| (proof.verdict, proof.holds_for))),
        [(Proved, None), (Unknown, Some(0)), (Unknown, Some(0))]
    );
}

#[test]
fn a_machine_is_proved_for_all_events_and_broken_by_a_row_of_them() {
    let proofs = |of_idle: Json| {
        let mut graph = graph(json!({
            "mode": { "type": "state_machine", "children": [
                { "node": "off", "transitions": [{ "on": "start", "to": "idle" }] },
                { "node": "idle", "transitions": of_idle },
                { "node": "cut", "transitions": [{ "after": 0.3, "to": "off" }] },
            ] },
            "off": { "type": "behavior", "expr": "0" },
            "idle": { "type": "behavior", "expr": "1" },
            "cut": { "type": "behavior", "expr": "2" },
        }));
        graph["interface"] =
            json!({ "observation": {}, "command": "int", "events": { "start": "none", "go": "int" } });
        graph["rules"] = json!({ "never_cuts": { "always": "!active(\"cut\")" }, "one_state": { "always": "!(active(\"cut\") && active(\"off\"))" } });
        proofs_with(&project(&graph, &[]), &Options { claims_command: true, ..options(has_z3()) })
    };
    let [has_command, never_cuts, one_state] = &proofs(json!([{ "on": "go", "to": "cut" }]))[..] else {
        panic!()
    };
    assert_eq!((never_cuts.verdict, one_state.verdict), (Broken, Proved));
    assert_eq!(has_command.verdict, if has_z3() { Proved } else { Possible }, "{has_command}");
    assert!(one_state.assumes.contains(&"at most 2 events of one name come in a tick".into()));
    let test = &never_cuts.counterexample.as_ref().unwrap().test;
    assert!(test.ticks.iter().flat_map(|tick| &tick.events).any(|event| event["name"] == "go"));
    assert_eq!(proofs(json!([{ "on": "go", "to": "off" }]))[1].verdict, Proved);
}
