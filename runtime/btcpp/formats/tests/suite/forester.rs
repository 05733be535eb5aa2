//! Forester's `.tree` files.

use arbitree_testkit::forester::RICH;
use arbitree_testkit::import::{board, import_text, start, warnings};
use serde_json::json;

#[test]
fn flows_decorators_arguments_and_standard_actions_translate() {
    let import = import_text("t.tree", RICH).unwrap();
    let nodes = import.project.document.to_json()["nodes"].take();
    let types =
        Vec::from_iter(nodes.as_object().unwrap().values().map(|node| node["type"].as_str().unwrap()))
            .join(" ");
    let job = "fallback timeout repeat force_success condition";
    let expected = "parallel_all sequence_with_memory set condition reactive_fallback inverter condition force_failure action retry action";
    assert_eq!(types, format!("{expected} reactive_sequence {job} delay {job}"));
    assert_eq!(
        nodes["fail"]["params"],
        json!({ "why": "no", "data": { "a": [1, -25.0, { "$board": "key" }], "b": true } })
    );
    assert_eq!(
        [&nodes["delay"]["seconds"], &nodes["timeout"]["seconds"], &nodes["retry"]["times"]],
        [&json!(0.1), &json!(1.0), &json!(null)]
    );
    assert!(
        warnings(&import)
            .contains("t.tree:8: warning: node `lock`: the standard action `lock` has no counterpart")
    );
    let mut run = start(&import);
    run.finish(2);
    assert!(board(&run)["größe"] == 16 && run.statuses()[0].name() == "running" && run.health().ok());
}

#[test]
fn what_is_wrong_is_refused_with_its_line() {
    let doubling =
        String::from_iter((0..40).map(|level| format!("sequence f{level}(x:any) f{}([x, x])\n", level + 1)));
    for (text, said) in [
        (
            "impl go(to:num, fast:bool);\nroot main go(too = 1)".into(),
            "t.tree:2: error: `go` has no parameter `too`\n  fix: its parameters are to:num, fast:bool",
        ),
        ("sequence a(job:tree) job(..)\nroot main a()".into(), "is given no `job`"),
        ("sequence a(job:tree) job(..)\nroot main a(1)".into(), "`job` of `a` takes a tree"),
        (
            "sequence a b()\nsequence b a()\nroot main a()".into(),
            "t.tree:2: error: definitions form a cycle: a → b → a",
        ),
        ("impl go();\n\nroot main og()".into(), "t.tree:3: error: `og` is not defined"),
        (
            "impl go();\nroot main sequence {\n go()\n".into(),
            "t.tree:4: error: expected a call or `}`, but found the end of the file",
        ),
        (
            "impl go();\nroot main inverter { go() go() }".into(),
            "t.tree:2: error: node `inverter`: an inverter takes one child",
        ),
        ("import \"gone.tree\"".into(), "t.tree:1: error: cannot import `gone.tree`"),
        (format!("root main {}", "inverter ".repeat(100_000)), "100 levels"),
        (format!("{doubling}impl f40(x:any); root main f0(1)"), "past the limit on size"),
    ] {
        let refusal = import_text("t.tree", &text).unwrap_err();
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn a_memory_sequence_finishes_instant_children_in_one_tick() {
    let text = r#"import "std::actions"
        import "ros::nav2"
        impl go(to:num, fast:bool);
        root main m_sequence { store("a", .5) less(a, 1) go(to = 1) sequence {} success() }"#;
    let mut run = start(&import_text("t.tree", text).unwrap());
    let summary = run.finish(9);
    assert!(summary.is_fine() && summary.ticks == 1, "{summary:?}");
    assert_eq!(board(&run)["a"], 0.5);
}
