//! A script that misbehaves costs its own option the tick, and nothing more.

use arbitree::graph::{Json, Project};
use serde_json::json;

use crate::support::{Desk, column, flags, graph, project, start, tick};

fn guarded_by_a_fallback() -> Json {
    graph(json!({
        "top": { "type": "priority", "children": ["bad", "good"] },
        "bad": { "type": "behavior", "script": "bad.rhai" },
        "good": { "type": "behavior", "expr": "\"safe\"" },
    }))
}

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
    let desk = Desk::new();
    desk.write("secret.rhai", "fn read() { 1 }");
    desk.write("agent/graph.json", guarded_by_a_fallback().to_string());
    let absolute = format!("import {:?} as s;", desk.path("secret"));
    for (top, body, cause) in [
        ("import \"../secret\" as s;", "1", "folder or below"),
        (&absolute, "1", "folder or below"),
        ("", "eval(\"1\")", "eval"),
    ] {
        desk.write("agent/bad.rhai", format!("{top} fn command(ctx) {{ {body} }}"));
        let problems =
            arbitree::registry().prepare(&Project::open(desk.path("agent/graph.json")).unwrap()).problems;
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
    let problems = arbitree::registry().prepare(&project(&guarded_by_a_fallback(), &cycle)).problems;
    assert!(problems.iter().any(|problem| problem.message.contains("cycle")));
}

#[test]
fn print_does_not_reach_standard_output() {
    let desk = Desk::new();
    desk.write("graph.json", guarded_by_a_fallback().to_string());
    desk.write("bad.rhai", "fn command(ctx) { print(\"noise\"); debug(\"noise\"); 1 }");
    assert_eq!(desk.run("run graph.json --ticks 3 --json").expect(0, "").lines().len(), 1);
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
