//! Scripts in their typed form, against the interpreter.

use std::sync::Arc;

use arbitree_agent::script::{ScriptLanguage, Surroundings};
use arbitree_agent::{Agent, Clock, Value};
use arbitree_graph::{Folder, Project, Reader, to_value};
use arbitree_run::{Dice, Registry, Run, Setup, Tracing};
use arbitree_testkit::random_graph::random_scripted_graph;
use arbitree_testkit::random_script::{actions, observation, random_action};
use arbitree_testkit::support::{graph, project, usual_registry};
use serde_json::json;

fn seeds(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap_or(usual.into());
    seeds.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}

/// All that anyone can see of a tick. Its debug form tells NaN from NaN no more than a user can, and -0.0 from 0.0.
fn visible(agent: &Agent) -> Vec<String> {
    let incidents = agent.incidents().map(|it| format!("{} {:?}", it.node, it.kind));
    let state = format!(
        "{:?} {:?} {:?}",
        agent.status(),
        agent.last_in_control(),
        agent.failed_nodes().iter().map(|it| &it.note).collect::<Vec<_>>()
    );
    let memories = agent.memories();
    let each = |items: &mut dyn Iterator<Item = &dyn std::fmt::Debug>| {
        Vec::from_iter(items.map(|it| format!("{it:?}")))
    };
    let board = agent.board();
    [
        each(&mut agent.trace().iter().map(|it| it as _)),
        each(&mut agent.commands().iter().map(|it| it as _)),
        each(&mut board.iter().map(|it| it as _)),
        each(&mut memories.iter().map(|it| it as _)),
        incidents.collect(),
        vec![state],
    ]
    .concat()
}

#[track_caller]
fn assert_alike(fast: &Agent, slow: &Agent, place: &str) {
    let (fast, slow) = (visible(fast), visible(slow));
    let difference = fast.iter().zip(&slow).find(|(one, other)| one != other);
    assert!(
        difference.is_none() && fast.len() == slow.len(),
        "{place}: typed and interpreted: {difference:#?}"
    );
}

/// Every third tick is traced. Returns the setup that has run in the typed form.
fn compare(project: &Project, observations: impl IntoIterator<Item = Value>, place: &str) -> Arc<Setup> {
    let [fast, slow] =
        [usual_registry(), usual_registry().interpreting()].map(|it| it.prepare(project).setup.unwrap());
    let mut agents = [&fast, &slow].map(|setup| Agent::new(setup.plans[0].compiled.clone(), 7, 2));
    for (tick, seen) in (0..).zip(observations) {
        fast.prepare_fast_path(Some(&seen));
        for agent in &mut agents {
            if tick == 20 {
                agent.keep_results();
            }
            let decide = if tick % 3 == 2 { Agent::tick_traced } else { Agent::tick };
            decide(agent, Arc::new(seen.clone()), Clock::at(tick, 0.1));
        }
        assert_alike(&agents[0], &agents[1], &format!("{place}, tick {tick}"));
    }
    fast
}

/// Now and then, a part of the value is left out, added, or of another type.
fn spoiled(value: &Value, dice: &mut Dice) -> Value {
    match (value, dice.below(150)) {
        (_, 0) => [Value::Unit, 3.into(), 0.5.into(), "odd".into(), Value::list([1])][dice.below(5)].clone(),
        (Value::Map(map), odd) => {
            let kept =
                map.iter().skip(usize::from(odd == 1)).map(|(key, part)| (key.clone(), spoiled(part, dice)));
            Value::map(kept.chain((odd == 2).then(|| ("further".into(), 1.into()))))
        }
        (Value::List(items), _) => Value::list(items.iter().map(|item| spoiled(item, dice))),
        _ => value.clone(),
    }
}

#[test]
fn random_scripts_decide_alike_with_an_interface_without_one_and_on_values_that_break_it() {
    for seed in seeds("0..6") {
        let mut dice = Dice::new(seed);
        let mut project = actions(&Vec::from_iter((0..50).map(|by| random_action(by, &mut dice))));
        if seed % 2 == 1 {
            Arc::make_mut(&mut project.document).interface = None;
        }
        let observations = (0..40).map(|_| observation(&mut dice)).collect::<Vec<_>>().into_iter();
        let observations =
            observations.map(|seen| if seed % 3 == 2 { spoiled(&seen, &mut dice) } else { seen });
        let setup = compare(&project, observations, &format!("seed {seed}"));
        let slow = Vec::from_iter(setup.slow_leaves());
        println!("seed {seed}: {} scripts are typed and alike", 50 - slow.len());
        assert!(
            seed % 6 != 0 || (slow.len() < 25 && slow.iter().all(|it| it.node.is_some())),
            "seed {seed}: {slow:?}"
        );
    }
}

#[test]
fn random_graphs_decide_alike() {
    for seed in seeds("0..40") {
        let observations = (0..60).map(|tick| Value::map([("noise", (tick * 7 % 5).into())]));
        assert_eq!(
            compare(&random_scripted_graph(seed), observations, &format!("seed {seed}")).slow_leaves().next(),
            None
        );
    }
}

#[test]
fn every_sample_runs_alike_in_its_world() {
    for sample in arbitree_samples::SAMPLES {
        let project = sample.open().unwrap();
        let mut runs = [usual_registry(), usual_registry().interpreting()]
            .map(|it| Run::new(it.prepare(&project).setup.unwrap(), 1, &[]).unwrap());
        for tick in 0..150 {
            runs.iter_mut().for_each(|run| run.step(if tick % 3 == 2 { Tracing::All } else { Tracing::Off }));
            runs[0]
                .agents()
                .iter()
                .zip(runs[1].agents())
                .for_each(|(fast, slow)| assert_alike(fast, slow, &format!("{}, tick {tick}", project.name)));
        }
        assert_eq!(runs[0].summary(), runs[1].summary());
    }
}

#[test]
fn what_leaves_a_call_is_the_interpreters_to_the_last_detail() {
    let bodies = [
        "ctx.emit(#{ a: (), b: if ctx.tick % 2 == 0 { 1 } else { 1.0 } }); ctx.emit(if ctx.tick % 2 == 0 { #{ a: () } } else { #{ b: 1 } })",
        "this.at = ctx.world.at; ctx.set(\"copy\", ctx.world.at); ctx.emit(ctx.world.at); ctx.emit(ctx.world)",
        "ctx.note(`${ctx.world.x} ${ctx.tick} ${()} ${true} ${1e21} ${ctx.world.x / 0.0}`); ctx.note(ctx.world.x); ctx.note([1.0]); print(1)",
        "ctx.note(\"once\"); ctx.emit(ctx.random()); ctx.set(\"n\", ctx.tick); this.n = ctx.tick; ctx.emit(10 / (ctx.tick % 4))",
        "for x in range(9223372036854775800, 9223372036854775807, 5) { ctx.emit(x); } let all = [1, 2, 3]; ctx.emit(all[ctx.tick - 9])",
        "this.rows = this.rows ?? [[1, 2], [3, 4]]; let row = this.rows[ctx.tick % 2]; this.rows[ctx.tick % 2][0] += 1; ctx.emit(row)",
        "let rows = [[1, 2], [3, 4]]; let i = 0; let row = rows[i]; let first = row[i]; i = 1; ctx.emit([row[i], first]); rows[0][1] = 9; ctx.emit(row)",
        "let all = [[1], [2]]; let last = [0]; for row in all { ctx.emit(last); last = row; } let kept = last; last.push(3); ctx.emit(kept)",
        "let n = 0; while n < ctx.tick * 1000 { n += 1; } ctx.emit(n)",
        "ctx.emit([ctx.world.x ** 3, 1.1 ** ctx.tick, ctx.world.x.sin(), (ctx.world.x + 2.0).log(3.0), ctx.world.x.to_degrees()])",
    ];
    for body in bodies {
        let mut graph =
            graph(json!({ "top": { "type": "action", "expr": format!("{body}; Status::Running") } }));
        for interface in
            [json!({}), json!({ "observation": { "x": "float", "at": { "x": "int", "y": "int?" } } })]
        {
            graph["interface"] = interface;
            let places = [
                json!({ "x": 1, "y": 2 }),
                json!({ "x": 1 }),
                json!({ "x": 1, "y": null }),
                json!({ "x": 1, "y": 2, "z": 3 }),
            ];
            let observations = (0..60).map(|tick| {
                to_value(&json!({ "x": f64::from(tick) * 0.37, "at": places[tick as usize % 4] }))
            });
            assert_eq!(compare(&project(&graph, &[]), observations, body).slow_leaves().next(), None);
        }
    }
}

fn compare_worlds(world: &str) {
    let mut graph = graph(
        json!({ "top": { "type": "action", "expr": "ctx.emit(#{ v: ctx.tick % 3 }); ctx.emit(ctx.world); Status::Running" } }),
    );
    graph["world"] = json!({ "script": "world.rhai" });
    let project = project(&graph, &[("world.rhai", world), ("help.rhai", "fn twice(x) { 2 * x }")]);
    let mut runs = [usual_registry(), usual_registry().interpreting()]
        .map(|it| Run::new(it.prepare(&project).setup.unwrap(), 1, &[]).unwrap());
    for tick in 0..600 {
        runs.iter_mut().for_each(|run| run.step(Tracing::Off));
        let [fast, slow] =
            runs.each_ref().map(|run| format!("{:?} {:?}", run.world().state(), run.summary()));
        assert_eq!(fast, slow, "tick {tick} of {world}");
        runs[0]
            .agents()
            .iter()
            .zip(runs[1].agents())
            .for_each(|(fast, slow)| assert_alike(fast, slow, world));
    }
    assert!(runs[0].tick() > 300, "{world}: {:?}", runs[0].summary());
}

#[test]
fn scripted_worlds_run_alike() {
    let world = |step: &str, rest: &str| {
        format!(
            "import \"help\" as help; fn init(params, seed) {{ this.n = 0; this.x = 0.0; this.all = []; }}
            fn step(commands) {{ this.n += 1; {step} }} fn metrics() {{ #{{ x: this.x }} }} {rest}"
        )
    };
    let observe = "fn observe(agent) { #{ n: this.n, x: this.x } }";
    for (step, rest) in [
        (
            "random(); this.x += random() * dt(); if this.n % 7 == 0 && random() < 0.5 { this.x = -random(); }",
            observe,
        ),
        ("this.x = random(); if this.n % 5 == 0 { refuse(`no ${this.n}`); } this.x += random();", observe),
        (
            "this.x += help::twice(commands[0][0].v); if this.n > 200 { this.x = this.n; this.late = \"yes\"; }",
            observe,
        ),
        (
            "this.all.push(this.n); if this.n % 100 == 0 { this.all.clear(); } this.x = 1.0 / (450 - this.n);",
            observe,
        ),
        (
            "this.x = this.all.len() * 1.0; if this.n == 1 { this.all = #{}; } this.all[`k${this.n}`] = 1;",
            "fn observe(agent) { #{ n: this.all.len() } }",
        ),
        ("if this.n == 400 { this.dt(); }", observe),
        (
            "if this.n % 50 == 0 { add_agent(); }",
            "fn observe(agent) { this.x += 1.0; #{ x: this.x + random(), none: () } }",
        ),
        (
            "this.emit(1);",
            "fn emit(x) { this.x = 1.0; } fn tick(x) { x } fn observe(agent) { #{ n: tick(this.n) } }",
        ),
        (
            "",
            "fn observe(agent) { #{ n: this.n } } fn check() { if this.n > 500 { \"late\" } } fn outcome() { if this.n < 0 { 1 } }",
        ),
    ] {
        compare_worlds(&world(step, rest));
    }
}

#[test]
fn a_scripted_worlds_queries_answer_alike() {
    let mut graph = graph(
        json!({ "top": { "type": "action", "expr": "ctx.emit(ctx.world.gap(#{ x: ctx.tick * 0.5 }, \"near\")); Status::Running" } }),
    );
    graph["world"] = json!({ "script": "world.rhai" });
    graph["interface"] = json!({ "queries": { "gap(to: Point, kind: text)": "float" }, "types": { "Point": { "x": "float" } } });
    let world = "fn init(params, seed) { this.x = 0.0; } fn step(commands) { this.x += 0.25; } fn observe(agent) { #{ x: this.x } }
        fn gap(agent, to, kind) { this.x += 1.0; if to.x == 200.0 { throw \"far\" } to.x - this.x + random() + kind.len() + agent }";
    let project = project(&graph, &[("world.rhai", world)]);
    let mut runs = [usual_registry(), usual_registry().interpreting()]
        .map(|it| Run::new(it.prepare(&project).setup.unwrap(), 1, &[]).unwrap());
    for tick in 0..600 {
        runs.iter_mut().for_each(|run| run.step(Tracing::Off));
        assert_alike(&runs[0].agents()[0], &runs[1].agents()[0], &format!("tick {tick}"));
    }
    let profile = arbitree_run::profile::Profiler::off().finish(runs[0].setup());
    assert!(
        profile.world_slow_path.as_ref().unwrap().starts_with("`gap` is interpreted in 2 calls"),
        "{profile:?}"
    );
}

#[test]
fn rules_are_judged_alike() {
    let mut graph = graph(json!({
        "top": { "type": "reactive_fallback", "children": ["calm", "work"] },
        "calm": { "type": "condition", "expr": "ctx.tick % 5 == 0" },
        "work": { "type": "action", "expr": "for i in 0..ctx.tick % 13 { ctx.emit(#{ v: i }); } ctx.set(\"n\", ctx.tick); Status::Running" },
    }));
    graph["on_finish"] = "restart".into();
    graph["rules"] = json!({
        "slow": { "always": "commands.all(|it| it.v < 9)" },
        "first": { "always": "commands[0].v == 0" },
        "works": { "when": "!active(\"work\")", "then": "status(\"calm\") == \"failure\"", "within": 1 },
        "ended": { "always": "status(\"top\") != \"success\" || ctx.get(\"n\") % 3 != 0" },
        "odd": { "always": "try {} catch {} ctx.tick % 2 == 1" },
    });
    let mut runs = [usual_registry(), usual_registry().interpreting()]
        .map(|it| Run::new(it.prepare(&project(&graph, &[])).setup.unwrap(), 1, &[]).unwrap());
    for tick in 0..600 {
        runs.iter_mut().for_each(|run| run.step(if tick % 7 == 0 { Tracing::All } else { Tracing::Off }));
        assert_alike(&runs[0].agents()[0], &runs[1].agents()[0], &format!("tick {tick}"));
    }
    assert_eq!(runs[0].summary(), runs[1].summary());
    assert!(runs[0].rules_applied().eq(runs[1].rules_applied()));
    let slow = runs[0].setup().why_rules_are_slow().unwrap();
    assert!(
        slow.contains("`odd` is interpreted, as it uses `try`")
            && slow.matches("interpreted, as").count() == 1,
        "{slow}"
    );
}

#[test]
fn a_long_field_does_not_hinder_a_script_that_reads_another() {
    let graph =
        graph(json!({ "top": { "type": "action", "expr": "ctx.emit(ctx.world.x); Status::Running" } }));
    let seen = Value::map([("x", 1.into()), ("cloud", Value::list(vec![0.5; 200_000]))]);
    let setup = compare(&project(&graph, &[]), vec![seen; 3], "a cloud");
    assert_eq!(setup.pace_of("top"), Some(arbitree_run::Pace::Typed(0)));
}

#[test]
fn the_machine_takes_over_a_worlds_functions() {
    let (language, script) = (arbitree_scripting::Rhai::default(), |by| {
        Folder::in_memory([(
            "world.rhai",
            format!("fn step(commands) {{ this.x += dt() * {by} + random() * 0.0; }}"),
        )])
    });
    // The two get different scripts, which shows who has run.
    let interpreted = language.compile_world("world.rhai", &mut Reader::new(&script(1))).unwrap();
    let world = arbitree_machine::speed_up_world(interpreted, "world.rhai", script(2), Arc::new(language));
    let state = Value::map([("x", 0.0.into())]);
    let step = |_| {
        world.change(
            "step",
            &state,
            &[Value::list([[0; 0]].map(Value::list))],
            &mut Surroundings::new(0, 0.5),
        )
    };
    let reached =
        Vec::from_iter((0..200).map(step).map(|state| state.unwrap().get("x").unwrap().as_float().unwrap()));
    assert_eq!((reached[0], reached[199]), (0.5, 1.0));
}

/// The status of an action's one tick, with its commands and errors.
fn outcome_of(registry: Registry, body: &str, seen: &Value) -> (String, Arc<Setup>) {
    let graph = graph(json!({ "top": { "type": "action", "expr": format!("{body}; Status::Running") } }));
    let setup = registry.prepare(&project(&graph, &[])).setup.unwrap();
    setup.prepare_fast_path(Some(seen));
    let mut agent = Agent::new(setup.plans[0].compiled.clone(), 0, 0);
    let status = agent.tick(Arc::new(seen.clone()), Clock::at(0, 0.1));
    let errors = Vec::from_iter(agent.incidents().map(|it| format!("{:?}", it.kind)));
    (format!("{status:?} {:?} {errors:?}", agent.commands()), setup)
}

#[test]
fn an_array_that_the_interpreter_does_not_copy_acts_as_any_other() {
    let seen = to_value(&json!({ "rows": [[1, 2], [3], { "len": 7 }, "abc", null], "n": 5 }));
    let reads = [
        "[0]",
        "[-1]",
        "[-5][-2]",
        "[5]",
        "[-6]",
        "[0][2]",
        "[1.0]",
        "[\"len\"]",
        "[()]",
        "[0][true]",
        "[2].len",
        "[2][\"len\"]",
        "[3][1]",
        "[3].len",
        "[4][0]",
        "[4]?[0]",
        ".len",
        ".len()",
        "[1].len()",
        "[0].pop()",
        "[0][0].abs()",
        "[-9223372036854775807 - 1]",
    ];
    let bodies = reads.map(|read| format!("ctx.emit([ctx.world.rows{read}])")).into_iter().chain([
        "ctx.world.rows[0][0] = 9; ctx.emit(ctx.world.rows[0][0])".into(),
        "ctx.emit(ctx.world.rows[0][0]); ctx.emit(ctx.world.rows[0])".into(),
        "ctx.emit(ctx.world.n[0])".into(),
    ]);
    for body in bodies {
        // A script that uses the observation as a whole gets plain arrays.
        let [viewed, copied] = ["", "if false { ctx.world.keys(); }"]
            .map(|whole| outcome_of(usual_registry().interpreting(), &format!("{whole} {body}"), &seen).0);
        assert_eq!(viewed, copied, "{body}");
    }
}

#[test]
fn a_pass_over_a_grid_is_within_the_limits_typed_and_interpreted() {
    let seen = Value::map([("grid", Value::list(vec![Value::list(vec![0; 100]); 100]))]);
    let body = "for y in 0..100 { for x in 0..100 { if ctx.world.grid[y][x] > 50 { return \"failure\"; } } } ctx.emit(1)";
    let (typed, setup) = outcome_of(usual_registry(), body, &seen);
    assert_eq!((&*typed, setup.pace_of("top")), ("Running [Int(1)] []", Some(arbitree_run::Pace::Typed(0))));
    assert_eq!(outcome_of(usual_registry().interpreting(), body, &seen).0, typed);
}

#[test]
fn the_machine_never_finishes_a_call_that_the_interpreter_cuts_short() {
    let seen = Value::map([("grid", Value::list(vec![Value::list(vec![0; 3]); 3]))]);
    for round in [
        "if ctx.world.grid[1][2] > 50 { return \"failure\"; }",
        "if i >= 0 { let n = ctx.world.grid[0][0] + ctx.world.grid[1][1]; continue; }",
    ] {
        let ends = Vec::from([5, 10, 15, 20, 30, 40, 60, 90, 260].map(|thousands| {
            let body = format!("for i in 0..{thousands}000 {{ {round} }}");
            let outcome = outcome_of(usual_registry(), &body, &seen).0;
            // A busy machine may end the interpreter's call by the clock, which says nothing here.
            let is_cut = |outcome: &str| outcome.contains("OverBudget");
            let slow = outcome_of(usual_registry().interpreting(), &body, &seen).0;
            assert!(
                is_cut(&outcome) == is_cut(&slow)
                    || [&outcome, &slow].iter().any(|it| it.contains("Deadline")),
                "{body}: {outcome}"
            );
            is_cut(&outcome) || outcome.contains("Deadline")
        }));
        assert!(!ends[0] && ends.contains(&true), "{round}: {ends:?}");
    }
}

#[test]
fn events_are_read_and_raised_alike() {
    let body = "if ctx.tick % 3 > 0 { ctx.raise(\"hit\", #{ damage: ctx.tick }); ctx.raise(\"ping\"); } if ctx.tick % 7 == 0 { ctx.raise(\"hit\", #{ damage: 0 }) }
        ctx.emit([ctx.event(\"hit\")?.damage ?? -1, ctx.events(\"hit\").len(), if ctx.event(\"ping\") == () { 0 } else { 1 }]); Status::Running";
    let mut graph = graph(json!({ "top": { "type": "action", "expr": body } }));
    graph["interface"] = json!({ "events": { "hit": { "damage": "int" }, "ping": null } });
    let setup = compare(&project(&graph, &[]), vec![Value::map([("x", 1.into())]); 40], "events");
    assert_eq!(setup.pace_of("top"), Some(arbitree_run::Pace::Typed(0)));
}
