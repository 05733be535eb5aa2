//! Tests of the warehouse robot, and of trees of stubs.

use arbitree_graph::{Json, Project};
use arbitree_run::RunInputs;
use arbitree_testing::{Gap, Results, Suite, TestFile, junit, run, test_of_tick};
use arbitree_testkit::support::{folder_with, graph, prepare, project, sample, usual_registry};
use serde_json::json;

fn try_tests(project: &Project, tests: Json) -> Result<Results, String> {
    let (text, registry) =
        (format!("{:#}", json!({ "version": 1, "graph": "g.json", "tests": tests })), usual_registry());
    let file = TestFile::parse("t", &text).map_err(|problem| problem.to_string())?;
    let suite =
        Suite::new("t", &text, file, project, &registry).map_err(|problems| problems[0].to_string())?;
    Ok(run(&[suite], Some(&registry), 2, &false.into()))
}

fn of_warehouse(tests: Json) -> Result<Results, String> {
    let folder = folder_with("warehouse");
    try_tests(&Project::open(folder.path("warehouse.json")).unwrap(), tests)
}

fn failure(results: &Results, index: usize) -> String {
    results.outcomes[index].failure.as_ref().map(ToString::to_string).unwrap_or_default()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}

#[test]
fn fields_keep_their_values_and_a_failure_says_why_the_node_lost() {
    let ticks = json!([
        { "observe": { "person": 2, "battery": 20 }, "expect": "active(\"yield\")" },
        { "observe": { "person": 9 }, "expect": "active(\"dock\")" },
    ]);
    let results = of_warehouse(json!([
        { "name": "passes", "ticks": ticks },
        { "name": "<fails>", "params": { "dock.low": 10.0 }, "ticks": ticks },
    ]))
    .unwrap();
    assert_eq!(failure(&results, 0), "");
    assert_has(&failure(&results, 1), &["tick 1", "dock: Not applicable", "ctx.params.low (10", "observed:"]);
    assert_has(&junit(&results), &["tests=\"2\" failures=\"1\"", "name=\"&lt;fails&gt;\""]);
    let coverage = &results.coverage[0];
    assert!(coverage.gaps[&Gap::NeverChosen].contains(&"emergency_stop".into()));
    assert!(!coverage.gaps[&Gap::NeverChosen].contains(&"dock".into()));
    assert!(coverage.lines_never_run.iter().any(|(file, _)| &**file == "fork.rhai"));
}

#[test]
fn an_error_fails_a_test_unless_it_is_allowed() {
    let ticks = json!([{ "observe": { "person": 1.0 }, "expect": "active(\"yield\")" }, { "expect": "!active(\"yield\")" }]);
    let results = of_warehouse(json!([
        { "name": "a", "faults": ["yield=throw@1.."], "ticks": ticks },
        { "name": "b", "faults": ["yield=throw@1.."], "allow": ["SCRIPT_ERROR"], "ticks": ticks },
    ]))
    .unwrap();
    assert_has(&failure(&results, 0), &["tick 1: SCRIPT_ERROR at `yield`"]);
    assert_eq!(failure(&results, 1), "");
}

#[test]
fn stubs_and_the_blackboard_test_a_tree_without_scripts() {
    let mut document = graph(json!({
        "try": { "type": "fallback", "children": ["plan", "recover"] },
        "plan": { "type": "action" },
        "recover": { "type": "condition", "expr": "ctx.get(\"may\")" },
    }));
    document["blackboard"] = json!({ "may": false });
    let results = try_tests(&project(&document, &[]), json!([
        { "name": "a", "stubs": { "plan": "failure" }, "blackboard": { "may": true }, "ticks": [{ "expect": "status(\"recover\") == \"success\"" }] },
        { "name": "b", "stubs": { "plan": "failure" }, "outcome": "success" },
        { "name": "c", "stubs": { "plan": "failure" }, "seeds": "0..4", "success_rate": 0.5 },
        { "name": "d", "ticks": [{}, {}, { "expect": "true" }] },
    ])).unwrap();
    assert_eq!(failure(&results, 0), "");
    assert_has(&failure(&results, 1), &["expected success, but the run ends with failure"]);
    assert_has(&failure(&results, 2), &["0 of 4 seeds succeed"]);
    assert_has(&failure(&results, 3), &["at tick 2, but the run ends"]);
}

#[test]
fn a_bad_test_gets_its_line_and_a_fix() {
    for (test, said) in [
        (json!({ "name": "a", "tics": [] }), ["t:7", "`ticks`"]),
        (json!({ "name": "a", "ticks": [{ "observe": { "persn": 1 } }] }), ["t:10", "`person`"]),
        (json!({ "name": "a", "ticks": [{ "expect": "active(\"dok\")" }] }), ["t:9", "`dock`"]),
        (json!({ "name": "a", "ticks": [{ "expect": "1 <" }] }), ["t:9", "not complete"]),
        (json!({ "name": "a", "seeds": "5..1" }), ["t:7", "is empty"]),
        (json!({ "name": "a", "seeds": "0..1", "params": { "dock.lo": 1 } }), ["t:9", "`low`"]),
        (json!({ "name": "a" }), ["t:5", "runs nothing"]),
    ] {
        assert_has(&of_warehouse(json!([test])).err().unwrap(), &said);
    }
}

#[test]
fn a_test_made_of_a_tick_passes_and_is_added_to_a_file() {
    let folder = folder_with("warehouse");
    for project in [
        Project::open(folder.path("warehouse.json")).unwrap(),
        sample("pacman"),
        sample("line_robot"),
        sample("room"),
    ] {
        let (inputs, mut text) =
            (RunInputs::new(prepare(&project), 1, Vec::new()), TestFile::new("g.json", Vec::new()).to_text());
        for tick in [0, 7, 40] {
            text =
                TestFile::with_test("t", &text, &test_of_tick(&inputs, 0, tick, &usual_registry()).unwrap())
                    .unwrap();
        }
        let tests = serde_json::from_str::<Json>(&text).unwrap()["tests"].take();
        assert_eq!(try_tests(&project, tests).unwrap().in_words(), "3 passed; 0 failed", "{text}");
    }
}

#[test]
fn a_tick_has_events_and_coverage_names_the_transitions_never_taken() {
    let door = project(
        &graph(json!({
            "door": { "type": "state_machine", "children": [
                { "node": "shut", "transitions": [{ "on": "push", "to": "open" }] },
                { "node": "open", "transitions": [{ "after": 2, "to": "shut" }] },
            ] },
            "shut": { "type": "behavior" },
            "open": { "type": "behavior" },
        })),
        &[],
    );
    let pushed = |name: &str| {
        let ticks = json!([{ "expect": "active(\"shut\")" }, { "events": [{ "name": name }], "expect": "active(\"open\")" }]);
        try_tests(&door, json!([{ "name": "opens", "ticks": ticks }]))
    };
    let results = pushed("push").unwrap();
    assert_eq!(failure(&results, 0), "");
    assert_eq!(results.coverage[0].transitions_never_taken, ["open to shut (after 2 s)"]);
    assert_has(&pushed("psuh").err().unwrap(), &["nothing in the graph names the event `psuh`"]);
}
