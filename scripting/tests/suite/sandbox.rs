//! A script that misbehaves costs its own option the tick, and nothing more.

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, Value};
use arbitree_graph::{Json, Project};
use arbitree_testkit::sandbox::guarded_by_a_fallback;
use arbitree_testkit::support::{TestFolder, column, flags, graph, project, start, tick};
use serde_json::json;

#[test]
fn the_next_option_takes_over_and_the_error_names_file_and_line() {
    for (body, cause) in [
        ("throw \"oops\"", "oops"),
        ("loop {}", "operations"),
        ("try { loop {} } catch { 1 }", "operations"),
        ("command(ctx)", "recursion"),
        ("[1, 2].map(|x| { loop {} })", "operations"),
        ("let s = \"x\"; loop { s += s; }", "memory limit"),
        ("let a = [1]; loop { a += a; }", "memory limit"),
        ("let a = []; a.pad(1_000_000_000, 0); 1", "memory limit"),
        ("let s = \"\"; s.pad(2_000_000_000, 'x'); 1", "memory limit"),
        ("blob(2_000_000_000); 1", "memory limit"),
        ("let s = \"x\"; s.pad(200_000, 'x'); s.replace(\"x\", s + \"\"); 1", "memory limit"),
        ("let a = []; loop { a = [a] }", ""),
        ("let m = #{}; loop { m = #{ m: m } }", ""),
        ("sleep(1e300)", "sleep"),
        ("sleep(1000)", "sleep"),
        ("timestamp()", "timestamp"),
        ("1 / 0", "zero"),
        ("|| 1", "function"),
        ("()", "must return a command"),
        ("let s = \"x\"; s.pad(10, \"\"); 1", "empty"),
        ("let o = #{ n: 1 }; o.get = || o.n; #{ state: o }.to_json()", "closure"),
        ("let item = []; item.pad(32_767, 0); let a = []; a.pad(1 << 49, item); 1", "memory limit"),
        (
            "let s = \"\"; s.pad(200_000, 'x'); let m = #{}; m[s] = 1; let a = []; a.pad(40_000, m); 1",
            "memory limit",
        ),
        ("let a = []; a.pad(40_000, 0); let b = a; a.map(|x| b); 1", "memory"),
        (
            "let a = []; a.pad(200, 0); a.sort(|x, y| if ctx.random() < 0.5 { -1 } else { 1 }); 1",
            "contradict",
        ),
        ("[2, 1].sort(|x, y| throw \"oops\"); 1", "oops"),
        ("let a = [1.0, 0.0 / 0.0]; a.sort(); 1", "NaN"),
    ] {
        let mut run = start(
            &guarded_by_a_fallback(),
            &[("bad.rhai", &format!("// One.\nfn command(ctx) {{ {body} }}"))],
        );
        let line = tick(&mut run);
        let reason = line["nodes"]["bad"]["reason"].as_str().unwrap_or_default();
        assert!(reason.starts_with("bad.rhai:2: ") && reason.contains(cause), "{body}: {reason}");
        assert_eq!(
            (&line["commands"], &line["nodes"]["bad"]["verification"]),
            (&json!(["safe"]), &json!("error")),
            "{body}"
        );
        assert!(flags(&run).contains(&"SCRIPT_ERROR"), "{body}");
    }
}

#[test]
fn a_question_changes_nothing() {
    for change in ["this.x = 1", "ctx.set(\"x\", 1)", "ctx.emit(1)"] {
        let script = format!("fn applicable(ctx) {{ {change}; true }} fn command(ctx) {{ 1 }}");
        let mut run = start(&guarded_by_a_fallback(), &[("bad.rhai", &script)]);
        assert_eq!(tick(&mut run)["commands"], json!(["safe"]), "{change}");
        assert!(
            run.agents()[0].board().is_empty()
                && run.agents()[0].memories().iter().all(|memory| memory.is_unit())
        );
    }
}

#[test]
fn this_is_kept_and_imports_work() {
    let files = [
        (
            "bad.rhai",
            "import \"lib/steps\" as steps; fn command(ctx) { this.n = steps::next(this.n ?? 0); this.n }",
        ),
        ("lib/steps.rhai", "fn next(n) { n + 2 }"),
    ];
    assert_eq!(column(&mut start(&guarded_by_a_fallback(), &files), 3, "commands"), json!([[2], [4], [6]]));
}

#[test]
fn eval_and_imports_from_outside_the_folder_are_refused() {
    let folder = TestFolder::empty();
    folder.write("secret.rhai", "fn read() { 1 }");
    folder.write("agent/graph.json", guarded_by_a_fallback().to_string());
    let absolute = format!("import {:?} as s;", folder.path("secret"));
    for (top, body, cause) in [
        ("import \"../secret\" as s;", "1", "folder or below"),
        (&absolute, "1", "folder or below"),
        ("", "eval(\"1\")", "eval"),
    ] {
        folder.write("agent/bad.rhai", format!("{top} fn command(ctx) {{ {body} }}"));
        let problems = arbitree_testkit::support::usual_registry()
            .prepare(&Project::open(folder.path("agent/graph.json")).unwrap())
            .problems;
        assert!(
            problems.iter().any(|problem| problem.is_error()
                && problem.file == "bad.rhai"
                && problem.message.contains(cause)),
            "{problems:?}"
        );
    }
    let cycle = [
        ("bad.rhai", "import \"other\" as o; fn command(ctx) { 1 }"),
        ("other.rhai", "import \"bad\" as b;"),
    ];
    let problems = arbitree_testkit::support::usual_registry()
        .prepare(&project(&guarded_by_a_fallback(), &cycle))
        .problems;
    assert!(problems.iter().any(|problem| problem.message.contains("cycle")));
}

#[test]
fn scripts_do_not_see_each_others_functions() {
    let script = |word: &str| {
        format!(
            "fn len(text) {{ \"{word}\" }} fn own() {{ \"{word}\" }} fn tick(ctx) {{ ctx.emit([len(\"a\"), this.own()]); Status::Running }}"
        )
    };
    let nodes = json!({
        "all": { "type": "parallel_all", "children": ["a", "b", "c"] },
        "a": { "type": "action", "script": "a.rhai" },
        "b": { "type": "action", "script": "b.rhai" },
        "c": { "type": "action", "expr": "ctx.emit(len(\"abc\")); Status::Running" },
    });
    let mut run = start(&graph(nodes), &[("a.rhai", &script("a")), ("b.rhai", &script("b"))]);
    assert!((0..2).all(|_| tick(&mut run)["commands"] == json!([["a", "a"], ["b", "b"], 3])));
}

fn command_of(body: &str) -> Json {
    let mut run = start(&guarded_by_a_fallback(), &[("bad.rhai", &format!("fn command(ctx) {{ {body} }}"))]);
    tick(&mut run)["commands"][0].take()
}

#[test]
fn replaced_functions_give_what_rhai_gives() {
    for body in [
        "let s = \"ä\"; s.pad(6, \"xy\"); s.pad(2, \"\"); s",
        "let a = [1]; a.pad(3, [0]); a.pad(-1, 0); a",
        "#{ a: [1, 2.5, (), \"x\"], f: Fn(\"f\") }.to_json()",
        "let a = []; for i in 0..90 { a.push([i * 37 % 11, i]); } a.sort(|x, y| x[0] - y[0]); a",
        "let a = []; for i in 0..90 { a.push([i * 37 % 11, i]); } a.order_by(|x, y| x[0] < y[0])",
        "let a = [[1, 0], [0, 1], [1, 2], [0, 3]]; a.sort_by(|x, y| x[0] <= y[0]); a",
        "[3, 1, 3, 2].order(|x, y| if x < y { -1 } else if x > y { 1 })",
        "const A = [2.5, -1.0]; let b = [\"b\", \"a\", \"c\"]; b.sort_desc(); [[2.5, -1.0].order(), ['a', 'b'].order_desc(), b]",
        "let n = 0; let count = || { n += 1; n }; count.call(); let twice = || || n * 2; [count.call(), twice.call().call(), n]",
    ] {
        let expected =
            rhai::Engine::new().eval::<rhai::Dynamic>(&format!("let it = {{ {body} }}; `${{it}}`")).unwrap();
        assert_eq!(
            command_of(&format!("let it = {{ {body} }}; `${{it}}`")),
            json!(expected.to_string()),
            "{body}"
        );
    }
    assert_eq!(command_of("[3.0, 1.0, 2.0].order(|x, y| x - y)"), json!([1.0, 2.0, 3.0]));
}

#[test]
fn a_closure_that_uses_a_locked_variable_throws_without_asking_rhai_for_the_lock() {
    for body in [
        "let a = [1]; a.push(|| a.len()); 1",
        "let a = [1]; a.map(|x| a.len())",
        "let a = #{ items: [1] }; a.items.for_each(|| a.items.push(1)); 1",
        "let a = [1]; let f = || a.len(); a.push([f]); 1",
        "let a = [1]; let f = || a.len(); a.map(|x| f.call())",
        "let a = 1; let f = |x| this += a + x; a.call(f, 2); 1",
        "let a = #{ n: 1 }; a.get = || a.n; a.get()",
        "let a = #{ n: 1 }; a.get = || a.n; a.get.call()",
        "let a = (); a = |n| if n > 0 { a.call(n - 1) } else { 0 }; a.call(2)",
        "let a = [3, 4]; a.map(|x| x).map(|x| a.len())",
        "let a = [2, 1]; -a.filter(|x| x > a[0]).len()",
    ] {
        let error = rhai::Engine::new().eval::<rhai::Dynamic>(body).unwrap_err();
        assert!(matches!(error.unwrap_inner(), rhai::EvalAltResult::ErrorDataRace(..)), "{body}: {error}");
        let mut run =
            start(&guarded_by_a_fallback(), &[("bad.rhai", &format!("fn command(ctx) {{ {body} }}"))]);
        let reason = tick(&mut run)["nodes"]["bad"]["reason"].to_string();
        assert!(
            reason.contains("bad.rhai:1: a closure uses `a` while a method of `a` runs"),
            "{body}: {reason}"
        );
    }
    for (script, name) in [
        ("fn sum(a) { a.map(|x| a.len()) } fn command(ctx) { sum([1]) }", "a"),
        ("fn command(ctx) { let all = [1]; all.filter(|x| x in all) }", "all"),
    ] {
        let mut run = start(&guarded_by_a_fallback(), &[("bad.rhai", script)]);
        let reason = tick(&mut run)["nodes"]["bad"]["reason"].to_string();
        assert!(reason.contains(&format!("a closure uses `{name}` while")), "{script}: {reason}");
    }
    for body in [
        "let a = [1]; let n = 2; a.map(|x| x * n)",
        "const A = [1, 2]; A.map(|x| x + A.len())",
        "let a = [1]; let n = 2; let f = || a.len(); f = || n; a.map(|x| f.call())",
        "let o = #{ items: [1], n: 1 }; o.len = || o.n; o.items.len()",
        "let a = [1]; let t = [|| a.len(), || 7]; let g = t[1]; a.map(|x| g.call())",
        "let a = [1]; let t = [|| a.len()]; a.map(|x| x + t.len())",
        "let a = [1]; let f = || a.len(); a.push(f.call()); a",
        "let a = [1]; let n = 2; a.map(|a| a * n)",
        "let a = [1]; let f = || a.len(); let a = [5]; a.map(|x| f.call())",
        "let a = [3, 4]; map(a, |x| a.len())",
        "let a = #{ items: [] }; a.size = || a.items.len(); a.items.push(1); a.items",
    ] {
        let expected = rhai::Engine::new().eval::<rhai::Dynamic>(body).unwrap();
        assert_eq!(
            command_of(&format!("let it = {{ {body} }}; `${{it}}`")),
            json!(expected.to_string()),
            "{body}"
        );
    }
}

/// How many bytes the agent's next `ticks` leave allocated, after four that fill its caches.
fn bytes_left_by(agent: &mut Agent, ticks: u64) -> i64 {
    let mut run = |ticks: std::ops::Range<u64>| {
        ticks.for_each(|tick| _ = agent.tick(Arc::new(Value::Unit), Clock::at(tick, 0.1)))
    };
    run(0..4);
    allocation_counter::measure(|| run(4..4 + ticks)).bytes_current
}

#[test]
fn closures_that_capture_themselves_are_freed() {
    let script = "fn helper() { let a = []; let b = [|| a]; a.push(|| b); a.pad(5000, 0); }
fn command(ctx) { helper(); let o = #{ cells: [] }; o.cells.pad(5000, 0); o.size = || o.cells.len(); if ctx.tick % 2 == 0 { throw 1; } 1 }";
    let project = project(&guarded_by_a_fallback(), &[("bad.rhai", script)]);
    let bundled =
        arbitree_scripting::load_bundle(&arbitree_testkit::bundles::bundle(&project), |_| None).unwrap();
    for compiled in [bundled, arbitree_testkit::support::prepare(&project).plans[0].compiled.clone()] {
        let mut agent = Agent::new(compiled, 0, 0);
        assert!(bytes_left_by(&mut agent, 20) < 10_000);
        assert_eq!(agent.commands(), [1.into()]);
    }
}

#[test]
fn checking_ends_whatever_a_script_makes_the_compiler_do() {
    let doubled = |first: &str, next: fn(usize) -> String| {
        format!(
            "fn command(ctx) {{ const A0 = {first}; {} 1 }}",
            String::from_iter((0..60).map(|n| format!("const A{} = {};", n + 1, next(n))))
        )
    };
    for script in
        [doubled("[1]", |n| format!("[A{n}, A{n}]")), doubled("\"x\"", |n| format!("`${{A{n}}}${{A{n}}}`"))]
    {
        let line = tick(&mut start(&guarded_by_a_fallback(), &[("bad.rhai", &script)]));
        assert_eq!(line["commands"], json!(["safe"]));
    }
    let nested = format!(
        "fn command(ctx) {{ {} 1 {} }}",
        "switch ctx.tick { 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 => ".repeat(16),
        "}".repeat(16)
    );
    let library = "fn ok() { 1 }\nlet s = \"a\"; s.pad(5, \"\");";
    for (script, place) in
        [(&*nested, "bad.rhai:1"), ("import \"lib\" as p; fn command(ctx) { p::ok() }", "lib.rhai:2")]
    {
        let prepared = arbitree_testkit::support::usual_registry()
            .prepare(&project(&guarded_by_a_fallback(), &[("bad.rhai", script), ("lib.rhai", library)]));
        assert!(
            prepared.problems.iter().any(|problem| problem.is_error() && problem.place() == place),
            "{:?}",
            prepared.problems
        );
    }
}

#[test]
fn the_blackboard_has_a_limit_in_bytes_and_can_be_emptied_again() {
    let script = "fn command(ctx) { if ctx.tick == 300 { ctx.set(\"scan_0\", ()); } let s = \"\"; s.pad(250_000, 'x'); ctx.set(`scan_${ctx.tick}`, s); 1 }";
    let mut run = start(&guarded_by_a_fallback(), &[("bad.rhai", script)]);
    run.finish(299);
    assert!(tick(&mut run)["nodes"]["bad"]["reason"].as_str().unwrap().contains("limit of 64 MiB"));
    assert_eq!((run.agents()[0].board().len(), &tick(&mut run)["commands"]), (268, &json!([1])));
}

#[test]
fn too_many_agents_times_nodes_are_refused() {
    let mut nodes = json!({ "all": { "type": "sequence", "children": Vec::from_iter((0..2_000).map(|n| n.to_string())) } });
    (0..2_000).for_each(|n| nodes[n.to_string()] = json!({ "type": "success" }));
    let mut graph = graph(nodes);
    graph["world"] = json!({ "script": "w.rhai" });
    let world = "fn init(params, seed) {} fn observe(agent) {} fn step(commands) {} fn agents() { 20_000 }";
    let problems =
        arbitree_testkit::support::usual_registry().prepare(&project(&graph, &[("w.rhai", world)])).problems;
    assert!(
        problems[0].is_error() && problems[0].message.contains("past the limit of 20000000"),
        "{problems:?}"
    );
}

#[test]
fn errors_that_a_script_catches_leave_nothing_behind() {
    let script = "fn fail() { throw 1; }
fn command(ctx) { for i in 0..100 { try { fail(); } catch {} } 2 }";
    let project = project(&guarded_by_a_fallback(), &[("bad.rhai", script)]);
    let mut agent = Agent::new(arbitree_testkit::support::prepare(&project).plans[0].compiled.clone(), 0, 0);
    assert!(bytes_left_by(&mut agent, 100) < 10_000);
    assert_eq!(agent.commands(), [2.into()]);
}

#[test]
fn a_caught_error_names_its_file() {
    let body =
        "let file = 0; try { let none = []; file = none[1]; } catch (error) { file = error.source; } file";
    assert_eq!(command_of(body), "bad.rhai");
}

#[test]
fn an_assignment_to_a_part_of_nothing_is_an_error_and_not_lost() {
    for top_level in ["", "const TREE = 1;"] {
        let script = format!("{top_level} fn command(ctx) {{ this.table[\"up\"] = 1; \"kept\" }}");
        let reason =
            tick(&mut start(&guarded_by_a_fallback(), &[("bad.rhai", &script)]))["nodes"]["bad"]["reason"]
                .to_string();
        assert!(reason.contains("cannot assign to `up` of ()"), "{reason}");
    }
}
