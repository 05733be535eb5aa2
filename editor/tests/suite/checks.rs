//! `arbitree check` finds every problem at once, and no input makes it panic.

use arbitree::graph::{Json, JsonMap};
use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn all_problems_come_with_line_node_and_fix() {
    let folder = TestFolder::empty();
    folder.write("empty.rhai", "fn comand(ctx) { 1 }");
    folder.write("broken.rhai", "fn check(ctx) {\n  let = \n}");
    folder.write("graph.json", r#"{ "version": 1, "root": "top", "nodes": {
        "top": { "type": "priority", "children": ["odd", "again", "gone", "lost", "bare", "loop", "two", "broken", "twin"] },
        "odd": { "type": "sequense" },
        "again": { "type": "retry", "time": 3, "children": ["fine"] },
        "lost": { "type": "action", "script": "lost.rhai" },
        "bare": { "type": "behavior", "script": "empty.rhai" },
        "loop": { "type": "subtree", "root": "top" },
        "two": { "type": "inverter" },
        "broken": { "type": "condition", "script": "broken.rhai" },
        "twin": { "type": "success" },
        "twin": { "type": "failure" },
        "fine": { "type": "success" } } }"#);
    let report = folder.run("check graph.json --json").expect(1, "").lines().remove(0);
    for (file, line, node, words) in [
        ("graph.json", 2, "top", "`gone` is named as a child"),
        ("graph.json", 2, "top", "no last resort"),
        ("graph.json", 3, "odd", "did you mean `sequence`"),
        ("graph.json", 4, "again", "did you mean `times`"),
        ("graph.json", 5, "lost", "cannot read the script"),
        ("graph.json", 6, "bare", "rename `comand`"),
        ("graph.json", 7, "loop", "cycle: top → loop → top"),
        ("graph.json", 8, "two", "takes one child"),
        ("broken.rhai", 2, "broken", "correct the script"),
        ("graph.json", 11, "twin", "duplicate id"),
    ] {
        let is_it = |problem: &Json| {
            problem["file"] == file
                && problem["line"] == line
                && problem["node"] == node
                && problem["fix"] != ""
                && problem.to_string().contains(words)
        };
        assert!(report["problems"].as_array().unwrap().iter().any(is_it), "{words} is not in {report:#}");
    }
}

#[test]
fn an_option_that_can_never_win_is_a_warning() {
    let folder = TestFolder::empty();
    let always = json!({ "type": "behavior", "expr": "1" });
    folder.write(
        "graph.json",
        graph(json!({ "top": { "type": "priority", "children": ["a", "b"] }, "a": always, "b": always }))
            .to_string(),
    );
    folder.run("check graph.json").expect(0, "`b` can never win");
}

#[test]
fn files_past_a_limit_or_from_the_future_are_refused() {
    let chain = |count: usize, node: &dyn Fn(usize) -> JsonMap| {
        let mut nodes: JsonMap = (0..count).flat_map(node).collect();
        nodes.insert(format!("n{count}"), json!({ "type": "success" }));
        graph(nodes.into()).to_string()
    };
    let object = |nodes: Json| nodes.as_object().unwrap().clone();
    let deep = chain(300, &|n| {
        object(json!({ format!("n{n}"): { "type": "inverter", "children": [format!("n{}", n + 1)] } }))
    });
    let doubling = chain(60, &|n| {
        let user = json!({ "type": "subtree", "root": format!("n{}", n + 1) });
        object(
            json!({ format!("n{n}"): { "type": "sequence", "children": [format!("a{n}"), format!("b{n}")] }, format!("a{n}"): user, format!("b{n}"): user }),
        )
    });
    let folder = TestFolder::empty();
    for (text, words) in [
        (deep, "past the limit of 256"),
        (doubling, "past the limit of 100,000"),
        (" ".repeat(65 << 20), "64 MiB"),
        ("[".repeat(100_000), "graph.json:1"),
        (r#"{ "version": 3, "future": 1 }"#.into(), "newer"),
        ("{\n // why\n}".into(), "graph.json:2: error: JSON has no comments"),
        ("{ \"version\": 1,\n}".into(), "trailing comma"),
        (String::new(), "empty"),
    ] {
        folder.write("graph.json", text);
        folder.run("check graph.json").expect(1, words);
        folder.run("run graph.json").expect(2, words);
    }
}

#[test]
fn a_byte_order_mark_crlf_and_utf16_read_like_the_clean_files() {
    let folder = TestFolder::with_sample("pacman");
    let clean = folder.run("run pacman.json --ticks 30 --trace").out;
    for file in ["pacman.json", "avoid_ghost.rhai"] {
        folder.write(file, format!("\u{feff}{}\r\n\r\n", folder.read(file).replace('\n', "\r\n")));
    }
    for file in ["maze.txt", "no_walls.rhai"] {
        folder.write(
            file,
            Vec::from_iter(
                format!("\u{feff}{}\r\n", folder.read(file)).encode_utf16().flat_map(u16::to_le_bytes),
            ),
        );
    }
    assert_eq!(folder.run("run pacman.json --ticks 30 --trace").out, clean);
}
