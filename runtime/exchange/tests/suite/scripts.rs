//! Compiled scripts answer as the interpreter does, in C and in Rust.

use std::sync::Arc;

use arbitree_agent::Value;
use arbitree_debugger::Source;
use arbitree_device::{Device, Port};
use arbitree_exchange::Options;
use arbitree_graph::{Json, Project};
use arbitree_run::Dice;
use arbitree_scripting::Rhai;
use arbitree_testkit::export::{checked_against_interpreter, quickly, run_c_check, run_rust_check, succeed};
use arbitree_testkit::random_script::{self, actions, random_action};
use arbitree_testkit::support::{TestFolder, eventually, graph, prepare, project};
use serde_json::json;

const TICKS: usize = 60;

/// Each script is an action of its own, whose failure does not stop the others.
fn sending(bodies: &[&str]) -> Project {
    let script = |(by, body)| {
        format!(
            "import \"m\" as m;\nfn tick(ctx) {{\n    let value = {{ {body} }};\n    ctx.emit(#{{ by: {by}, value: value }});\n    Status::Success\n}}"
        )
    };
    actions(&Vec::from_iter(bodies.iter().enumerate().map(|each| (script(each), json!({})))))
}

fn with_scripts() -> Options {
    let mut options = Options::default();
    options.scripts = true;
    options
}

#[track_caller]
fn assert_alike(project: &Project, options: &Options) {
    let (folder, ticks) = (TestFolder::empty(), options.recorded.as_ref().unwrap().ticks.len());
    let same = format!("The same decisions in all {ticks} ticks.\n");
    let said = run_c_check(&folder, project, options);
    assert_eq!(said, same, "{}", culprit(&folder, project, options).unwrap_or_default());
    assert_eq!(run_rust_check(&folder, project, options, ""), same);
}

/// The script of the first command that differs in the last tick that the C has streamed.
fn culprit(folder: &TestFolder, project: &Project, options: &Options) -> Option<String> {
    let mut device = Device::attach(
        Port::Log(folder.path("c.log")),
        project.clone(),
        prepare(project),
        Arc::new(Rhai::default()),
    )
    .ok()?;
    eventually("the log is read", || (device.work(), device.has_ended()).1);
    let frame = device.latest()?;
    let tick = &options.recorded.as_ref()?.ticks[frame.tick as usize];
    let of = |commands: &[Value], by: i64| {
        let own = commands.iter().filter(|command| command.get("by") == Some(&by.into()));
        Vec::from_iter(own.map(|command| command.get("value").cloned().unwrap_or_default().to_string()))
    };
    let by = (0..100).find(|&by| of(&frame.commands, by) != of(&tick.commands, by))?;
    let (script, this) =
        (project.folder.read(&format!("s{by}.rhai")).ok()?, &frame.memories_before[by as usize + 1]);
    Some(format!(
        "{:?} in place of {:?}\nat {} with {this}\n{script}",
        of(&frame.commands, by),
        of(&tick.commands, by),
        tick.observation
    ))
}

fn against_random_observations(project: &Project, seed: u64) -> Options {
    let mut dice = Dice::new(seed);
    let mut options =
        checked_against_interpreter(project, (0..TICKS).map(|_| random_script::observation(&mut dice)));
    // Some scripts send in a `while` loop.
    options.commands = Some(2_000);
    options
}

/// `SEEDS=0..50` tries more. `QUICK=c`, or `c,rust`, builds only what it takes to compare those.
#[test]
fn random_scripts_answer_as_the_interpreter_does() {
    let (seeds, quick) = (std::env::var("SEEDS").unwrap_or("0..4".into()), std::env::var("QUICK"));
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut dice = Dice::new(seed);
        let mut scripts = Vec::from_iter((0..50).map(|by| random_action(by, &mut dice)));
        // Leaving one out changes what the keys can hold, and so what else compiles.
        let (mut refused, mut project) = (0, actions(&scripts));
        while let found @ [_, ..] =
            &arbitree_exchange::uncompiled_leaves(&project, &Rhai::default()).unwrap()[..]
        {
            for problem in found {
                println!("refused: {}", problem.message);
                scripts[problem.node.as_ref().unwrap()[1..].parse::<usize>().unwrap()].0 =
                    "fn tick(ctx) { Status::Success }".into();
            }
            (refused, project) = (refused + found.len(), actions(&scripts));
        }
        assert!(refused < 25, "seed {seed}: most scripts compile");
        let options = against_random_observations(&project, seed);
        let commands: usize =
            options.recorded.as_ref().unwrap().ticks.iter().map(|tick| tick.commands.len()).sum();
        assert!(commands > 25 * TICKS, "seed {seed}: many scripts get to their end: {commands}");
        let is_alike = |language| quickly(&project, &options, language).starts_with("The same decisions");
        if !quick.as_ref().is_ok_and(|languages| languages.split(',').all(is_alike)) {
            println!("seed {seed} gets all checks");
            assert_alike(&project, &options);
        }
        println!("seed {seed}: {} scripts are compiled and alike", 50 - refused);
    }
}

#[test]
fn the_corners_of_rhai_are_kept() {
    let lowest = "(-9223372036854775807 - 1 + ctx.tick - ctx.tick)";
    let corners = "LOW / -1; LOW % -1; abs(LOW); -LOW; LOW * -1; LOW * 1; LOW - 1; 2 ** (ctx.tick + 20); 2 ** -ctx.tick; \
        (-1) ** (ctx.tick << 27); (-2) ** (ctx.tick + 10); 7 / (ctx.tick - 3); -7 % (ctx.tick - 3); 1 << (ctx.tick + 20); \
        -5 >> (ctx.tick * 3 - 90); 1 << LOW; -1 >> LOW; (1e17 * ctx.tick * 4).to_int(); (ctx.world.x * 0.0).to_int(); \
        0.1 * (ctx.tick + 1) + 0.2 == 0.3; 1e-17 * ctx.tick > 0.0; ctx.world.x / 0.0 > 1.0; 1 == 1.0 * ctx.tick; () < ctx.tick; \
        switch 0.1 * ctx.tick + 0.2 { 0.3 => 1, 0.2 => 2, _ => 3 }; [1, 2, 3][ctx.tick - 5]; ctx.world.q.x; ctx.world.q?.x; \
        if ctx.world.maybe { 1 }; ctx.world.b + 1; sqrt(ctx.tick); (ctx.world.x % 9.0).sin(); ctx.world[\"i\"]; \
        #{ up: 1 }[ctx.world.name]; ctx.node == \"s0\"; ctx.get(\"never\"); if ctx.tick == 3 { loop {} }; ctx.time";
    let mut bodies = Vec::from_iter(corners.split("; ").map(|body| body.replace("LOW", lowest)));
    bodies.extend([
        // What a call has done to `this` before its error stays, and nothing after it happens.
        "this.a = (this.a ?? 0) + 1; this.b = 6 / (ctx.tick % 3); this.c = (this.c ?? 0) + 1; [this.a, this.b, this.c]",
        "let a = 1; let b = a + { a = 5; a }; [a, b]",
        "if ctx.tick % 2 == 0 { ({ this.n = ctx.tick; 1 }) in ctx.world.b..=ctx.world.w; } this.n",
        "ctx.world.items.get(-1)",
        "ctx.world.items.get(-(1))",
        "let n = 0; for x in range(1, 10, 9223372036854775807) { n += 1; } n",
        "let n = 0; for x in range(9223372036854775800, 9223372036854775807, 5) { n += 1; } n",
        "let n = 0; for x in range(-9223372036854775800, -9223372036854775807, -5) { n += 1; } n",
        "let n = 0; for x in 9223372036854775805..=9223372036854775807 { n += 1; } n",
        "let p = #{}; p.x = 1; p.y = ctx.tick; let q = p; q.x += 1; [p.x, q.x]",
        "let grid = [[1, 2], [3]]; grid[ctx.tick % 3].push(9); grid[ctx.tick % 2]",
        "let all = [#{ x: 1, y: 2 }]; all[0].y += ctx.tick; all[-1]",
        "let world = ctx.world; let class = world.i; let g = class; let sqrt = 4.0; let type = sqrt(sqrt); [g, type.to_int()]",
    ].map(String::from));
    let project = sending(&Vec::from_iter(bodies.iter().map(String::as_str)));
    assert_eq!(arbitree_exchange::uncompiled_leaves(&project, &Rhai::default()).unwrap(), []);
    assert_alike(&project, &against_random_observations(&project, 1));
}

#[test]
fn whole_graphs_with_a_corner_decide_alike_under_default_options_or_are_refused() {
    for line in include_str!("corners.jsonl").lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let files =
            case["files"].as_object().unwrap().iter().map(|(name, text)| (&**name, text.as_str().unwrap()));
        let project = project(&case["graph"], &Vec::from_iter(files));
        let refused = arbitree_exchange::uncompiled_leaves(&project, &Rhai::default()).unwrap();
        assert_eq!(case["compiles"], refused.is_empty(), "{}: {refused:?}", case["name"]);
        if refused.is_empty() {
            let observations = case["observations"].as_array().unwrap().iter().map(arbitree_graph::to_value);
            assert_alike(&project, &checked_against_interpreter(&project, observations));
        }
    }
}

#[test]
fn narrow_numbers_decide_alike_and_need_no_double() {
    let project = sending(&[
        "ctx.tick * 3 - 7",
        "sqrt(ctx.time) * 0.1 + ctx.random()",
        "1e-8 * ctx.tick > 0.0",
        "(ctx.tick * 0.5).to_int() << 3",
    ]);
    let calm = Value::map([
        ("i", 1.into()),
        ("x", 0.5.into()),
        ("b", true.into()),
        ("w", "up".into()),
        ("name", "".into()),
        ("items", Value::list([1])),
        ("p", Value::map([("x", 0.into()), ("y", 0.into())])),
        ("others", Value::list([0; 0])),
        ("long", Value::list([0; 0])),
        ("deep", Value::map([("n", 0.into()), ("words", Value::list([0; 0]))])),
    ]);
    let mut options = checked_against_interpreter(&project, vec![calm; TICKS]);
    options.is_32_bit = true;
    assert_alike(&project, &options);
    let folder = TestFolder::empty();
    arbitree_exchange::c(&project, &Rhai::default(), &options).unwrap().write(&folder.path("")).unwrap();
    succeed(&folder, "cc -std=c99 -Wdouble-promotion -Wfloat-conversion -Werror -c graph.c");
    assert!(!folder.read("graph.h").contains("double"));
    options.recorded = None;
    let refused = arbitree_exchange::c(&sending(&["5000000000"]), &Rhai::default(), &options);
    assert!(refused.unwrap().warnings[0].message.contains("5000000000 does not fit into 32 bits"));
}

#[test]
fn what_is_not_compiled_is_named_with_its_line_and_a_way_out() {
    for (body, reason, way_out) in [
        ("let f = |x| x; f.call(1)", "it uses a closure", "`for` loop"),
        ("try { 1 } catch {}", "it uses `try`", "test for the error"),
        ("ctx.set(\"said\", `at ${ctx.tick}`)", "a string that is built", "notes and reasons"),
        ("ctx.get(ctx.world.name)", "the name of a key", "parameter"),
        ("ctx.world.z", "no type for the field `z`", "declare the field"),
        ("ctx.world.name.to_upper()", "`to_upper` is not compiled", "function of the script"),
        ("let s = \"abc\"; s.remove(\"b\")", "`remove` is not compiled", "function of the script"),
        ("m::MISSING", "`MISSING` is not defined", "export const"),
        ("ctx.emit(#{ by: 1, vaule: 2 })", "the field `vaule`", "correct the name"),
        ("ctx.emit(#{ value: 2 })", "lacks the field `by`", "add it"),
        ("ctx.emit(#{ by: 1.5 })", "may hold a float", "the interface"),
        ("for i in m::TABLE { i += 1; }", "a constant or an item of one", "copy it"),
        ("let a = 1; loop { a = [a]; }", "nested more than 12 deep", "fixed shape"),
        ("let a = []; a.pad(200000, 0)", "more than 50,000 parts", "smaller"),
    ] {
        let export = arbitree_exchange::c(&sending(&["1", body]), &Rhai::default(), &with_scripts()).unwrap();
        let [warning] = &export.warnings[..] else { panic!("{body}: {:?}", export.warnings) };
        assert_eq!(
            (&*warning.file, warning.line, warning.node.as_deref()),
            ("s1.rhai", Some(3), Some("s1")),
            "{body}"
        );
        assert!(warning.message.contains(reason) && warning.fix.contains(way_out), "{warning}");
        assert!(
            export.report.contains("graph_s1_tick(") && !export.report.contains("graph_s0_tick("),
            "{}",
            export.report
        );
    }
    let recursive = actions(&[(
        "fn deep(n) { if n > 0 { deep(n - 1) } }\nfn tick(ctx) { deep(3); Status::Success }".into(),
        json!({}),
    )]);
    assert!(
        arbitree_exchange::uncompiled_leaves(&recursive, &Rhai::default()).unwrap()[0]
            .message
            .contains("`deep` calls itself")
    );
}

#[test]
fn a_hand_written_leaf_is_checked_too_and_its_skeleton_is_written_once() {
    let project = sending(&[
        "ctx.set(\"total\", ctx.tick); 1",
        "let twice = |x| x * 2; twice.call(ctx.get(\"total\"))",
    ]);
    let (folder, options) = (TestFolder::empty(), against_random_observations(&project, 0));
    let said = run_c_check(&folder, &project, &options);
    assert_eq!(
        said,
        "Tick 0 differs: the export has 1 commands, and the recording 2.\nIn the export, s1 had an error in that tick.\n"
    );
    let own =
        "graph_command command = {1, {GRAPH_KIND_INT, false, 0, 0.0, GRAPH_CHOICE_UP, {0, 0}, {0, {0}}}};
        command.value.whole = ctx->now.board.total * (ctx->tick < 9 ? 2 : 3);
        graph_emit(ctx, command);
        return GRAPH_STATUS_SUCCESS;";
    folder.replace("graph_leaves.c", "graph_fail(ctx);\n    return GRAPH_STATUS_FAILURE;", own);
    let differs = "Tick 9 differs: command 1 is another, in its field value.\n";
    assert_eq!(run_c_check(&folder, &project, &options), differs);
    let own = "fn s1_tick(&mut self, ctx: &mut Context, _: &World) -> Result<Status, Error> {
        let mut command = Command { by: 1, ..Command::ZERO };
        command.value = CommandValue::Int(ctx.board().total * if ctx.tick() < 9 { 2 } else { 3 });
        ctx.emit(command).map(|()| Status::Success)
    }";
    assert_eq!(run_rust_check(&folder, &project, &options, own), differs);
}

#[test]
fn skeletons_follow_the_graph_until_they_are_edited() {
    let folder = TestFolder::empty();
    let export = |body| {
        let export = arbitree_exchange::rust(&sending(&[body]), &Rhai::default(), &with_scripts()).unwrap();
        export.write(&folder.path("")).unwrap();
        folder.read("src/lib.rs").contains("mod leaves;")
    };
    assert_eq!(["1", "try { 1 } catch {}", "1"].map(export), [false, true, false]);
    folder.replace("src/lib.rs", "#![no_std]", "#![no_std]\n// Mine.");
    assert!(!export("try { 1 } catch {}") && folder.read("src/lib.rs").contains("Mine"));
}

#[test]
fn stubs_keys_of_the_firmware_and_set_nodes_need_nothing_by_hand() {
    let mut graph = graph(json!({
        "top": { "type": "control", "children": ["copy", "use", "speed", "choose"] },
        "copy": { "type": "set", "key": "goal", "value": { "x": 1, "y": [2.5, 1] } },
        "use": { "type": "subtree", "root": "inner", "params": { "to": { "$board": "goal" }, "by": [1, 2] } },
        "inner": { "type": "action", "expr": "ctx.emit(#{ v: ctx.get(\"to\").y[0] + ctx.get(\"by\")[1] }); Status::Success" },
        "speed": { "type": "action", "expr": "ctx.emit(#{ v: ctx.get(\"from_firmware\") ?? ctx.params.v }); Status::Success", "params": { "v": 0.5, "mixed": [1, "a"] } },
        "choose": { "type": "cost", "verifier": "fine", "estimator": "price", "children": ["rest"] },
        "fine": { "type": "verifier" },
        "price": { "type": "estimator", "params": { "cost": 2 } },
        "rest": { "type": "behavior", "params": { "command": { "v": 0, "type": "class" } } },
    }));
    graph["interface"] = json!({ "observation": { "for": "bool", "Größe in m": "float" }, "command": { "v": "float", "type": "text?" } });
    let project = project(&graph, &[]);
    let seen = Value::map([("for", true.into()), ("Größe in m", 1.into())]);
    let options = checked_against_interpreter(&project, vec![seen; 3]);
    assert_eq!(
        json!(options.recorded.as_ref().unwrap().ticks[0].commands),
        json!([{ "v": 4.5 }, { "v": 0.5 }, { "v": 0, "type": "class" }])
    );
    assert_alike(&project, &options);
}

#[test]
fn a_changed_script_changes_the_export_which_quotes_its_lines() {
    let source = |body| {
        arbitree_exchange::c(&sending(&[body]), &Rhai::default(), &with_scripts())
            .unwrap()
            .generated
            .remove(1)
            .1
    };
    let code = source("let gap = ctx.world.x - 2.0; /* a */ gap * gap");
    assert!(
        code.contains("double gap = g->ctx.world->x - 2.0;")
            && code.contains("/* 3: let value = { let gap = ctx.world.x - 2.0; / * a * / gap * gap }; */"),
        "{code}"
    );
    assert_ne!(code, source("let gap = ctx.world.x - 3.0; /* a */ gap * gap"));
}

#[test]
fn a_mixed_list_of_a_hand_written_leaf_compiles_as_cpp() {
    let nodes = json!({ "a": { "type": "action", "params": { "mixed": [1, "a", 2.5], "plain": [1, 2] } } });
    let folder = TestFolder::empty();
    arbitree_exchange::c(&project(&graph(nodes), &[]), &Rhai::default(), &Options::default())
        .unwrap()
        .write(&folder.path(""))
        .unwrap();
    assert_eq!(succeed(&folder, "c++ -x c++ -Wall -Wextra -Werror -pedantic -c graph.c"), "");
}

#[test]
fn stubs_with_series_times_and_outputs_compile() {
    let series = json!(["failure", "success", "failure", "failure", "success"]);
    let nodes = json!({
        "top": { "type": "reactive_fallback", "children": ["alarm", "steps"] },
        "alarm": { "type": "condition", "result": ["failure", "success", "failure"], "seconds": 0.4 },
        "steps": { "type": "sequence", "children": ["slow", "quick", "tell"] },
        "slow": { "type": "action", "result": series, "seconds": 0.3, "outputs": { "place": "a \"b\"", "level": -2.5 } },
        "quick": { "type": "action", "result": series },
        "tell": { "type": "action", "expr": "ctx.emit(ctx.get(\"level\") ?? 0.0); Status::Success" },
    });
    let mut graph = graph(nodes);
    (graph["on_finish"], graph["interface"]) =
        ("restart".into(), json!({ "observation": { "x": "int" }, "command": "float" }));
    let project = project(&graph, &[]);
    let options = checked_against_interpreter(&project, vec![Value::map([("x", Value::Int(0))]); TICKS]);
    assert!(
        options.recorded.as_ref().unwrap().ticks.iter().any(|tick| tick.commands == [Value::Float(-2.5)])
    );
    assert_alike(&project, &options);
}
