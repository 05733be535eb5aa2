//! Interfaces and declared parameters.

use arbitree_agent::types::{ExtraFields, Interface};
use arbitree_graph::edit::Edit;
use arbitree_graph::interface::{declaration, read};
use arbitree_graph::{Json, Kind, Problem, to_value};
use arbitree_testkit::support::{column, for_all, graph, project, start, usual_registry};
use serde_json::json;

#[test]
fn a_declaration_has_a_type_and_perhaps_a_range_a_unit_a_default_and_a_description() {
    let field =
        declaration("v", " float in -1.5..=2 (m/(s s)) = 1 -- Up to = 2 (or so).", &Interface::default())
            .unwrap();
    assert_eq!(
        (field.description(), field.default),
        ("float in -1.5..2 (m/(s s)): Up to = 2 (or so).".into(), Some(1.0.into()))
    );
    for (line, fits, does_not) in [
        ("int in 0..9", json!(9), json!(10)),
        ("float", json!(3), json!("3")),
        ("int[2]?", json!(null), json!([1, 2, 3])),
        ("int?[]", json!([null, 1]), json!(null)),
        ("(\"a -- b\" | \"c\")[] | bool", json!(["a -- b", "c"]), json!(["d"])),
    ] {
        let holds = declaration("v", line, &Interface::default()).unwrap().holds;
        assert_eq!(holds.to_string(), line);
        assert_eq!(
            [fits, does_not].map(|value| holds.mismatch(&to_value(&value), ExtraFields::Refused).is_none()),
            [true, false],
            "{line}"
        );
    }
}

#[test]
fn no_line_makes_the_reader_panic() {
    for_all(2_000, r#"(int|float|any|[?\[\]()|="ä ]| in |\.\.|--|-?[0-9]{1,12}){0,12}"#, |line| {
        let outcome = declaration("v", &line, &Interface::default());
        assert!(outcome.err().is_none_or(|error| !error.fix.is_empty()));
    });
}

#[test]
fn a_wrong_interface_is_an_error_that_names_its_part() {
    let doubling = Json::from_iter((0..40).map(|n| {
        (
            format!("T{n}"),
            if n == 0 {
                json!("int")
            } else {
                json!({ "a": format!("T{}", n - 1), "b": format!("T{}", n - 1) })
            },
        )
    }));
    for (interface, expected) in [
        (
            json!({ "observation": { "a": "Pont" }, "types": { "Point": {} } }),
            "in `interface.observation.a`: there is no type `Pont`; did you mean `Point`?",
        ),
        (json!({ "command": "string" }), "did you mean `text`?"),
        (json!({ "command": "int[x]" }), "expected the most items"),
        (json!({ "command": "int in 9..0" }), "expected a range"),
        (json!({ "command": "bool in 0..1" }), "is no number"),
        (json!({ "command": "int speed" }), "`--` before a description"),
        (json!({ "command": [] }), "this is no type"),
        (json!({ "comand": "int" }), "did you mean `command`?"),
        (json!({ "types": { "A": { "next": "B?" }, "B": "A[2]" } }), "contains itself"),
        (json!({ "types": { "int": "float" } }), "cannot be the name"),
        (json!({ "queries": { "near": "int" } }), "must end in its arguments"),
        (json!({ "types": doubling }), "past the limit"),
        (json!(3), "must be an object"),
    ] {
        let error = read(&interface).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        let mut graph = graph(json!({ "a": { "type": "success" } }));
        graph["interface"] = interface;
        let project = project(&graph, &[]);
        assert!(usual_registry().prepare(&project).problems[0].is_error());
        assert_eq!(project.document.to_json()["interface"], graph["interface"]);
    }
}

const DRIVE: &str = "// @param speed: float in 0..2 (m/s) = 1 -- How fast.\n// @param way: \"left\" | \"right\"\n\
    fn command(ctx) { [ctx.params.speed / 2, ctx.params.way] }";

fn warnings(graph: &Json, script: &str) -> Vec<String> {
    usual_registry()
        .prepare(&project(graph, &[("s.rhai", script)]))
        .problems
        .iter()
        .map(Problem::to_string)
        .collect()
}

#[test]
fn a_script_gets_its_defaults_and_its_numbers_as_declared() {
    for params in [json!({ "way": "left" }), json!({ "way": "left", "speed": 1 })] {
        let graph = graph(json!({ "drive": { "type": "behavior", "script": "s.rhai", "params": params } }));
        assert_eq!(column(&mut start(&graph, &[("s.rhai", DRIVE)]), 1, "commands"), json!([[[0.5, "left"]]]));
        assert_eq!(warnings(&graph, DRIVE), [""; 0]);
    }
}

#[test]
fn parameters_that_are_wrong_missing_or_unused_are_warned_of() {
    for (params, script, expected) in [
        (json!({ "way": "up" }), DRIVE, "the parameter `way` is \"up\", but must be \"left\" or \"right\""),
        (json!({ "way": "left", "speed": 2.5 }), DRIVE, "must be float in 0..2"),
        (json!({}), DRIVE, "s.rhai:3:53: warning: node `drive`: the node lacks the parameter `way`"),
        (json!({ "wya": "left" }), DRIVE, "the node has `wya`, which is never read"),
        (json!({ "way": "left", "sped": 2 }), DRIVE, "the parameter `sped` is never read"),
        (
            json!({}),
            "// @param a: int = 1.5\nfn command(ctx) { 1 }",
            "s.rhai:1: warning: node `drive`: in the declaration of `a`",
        ),
    ] {
        let found = warnings(
            &graph(json!({ "drive": { "type": "behavior", "script": "s.rhai", "params": params } })),
            script,
        );
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
    let whole = graph(json!({ "drive": { "type": "behavior", "script": "s.rhai", "params": { "a": 1 } } }));
    for script in [
        "fn command(ctx) { ctx.params }",
        "fn command(ctx) { ctx.params[ctx.node] }",
        "fn f(c) { c.params.a } fn command(ctx) { f(ctx) }",
    ] {
        assert_eq!(warnings(&whole, script), [""; 0]);
    }
}

#[test]
fn a_subtree_declares_its_parameters_and_keeps_them_when_it_is_wrapped() {
    let with = |params: Json| {
        graph(json!({
            "use": { "type": "subtree", "root": "say", "params": params },
            "say": { "type": "behavior", "expr": "[ctx.get(\"x\"), ctx.get(\"y\")]", "declared_params": { "x": "int in 0..9", "y": "float = 2" } }
        }))
    };
    assert_eq!(column(&mut start(&with(json!({ "x": 1 })), &[]), 1, "commands"), json!([[[1, 2.0]]]));
    for (params, expected) in [
        (json!({}), "lacks the parameter `x`"),
        (json!({ "x": 10 }), "must be int in 0..9"),
        (json!({ "x": 1, "yy": 1 }), "did you mean `y`?"),
    ] {
        let found = warnings(&with(params), "");
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
    let wrap = Edit::Wrap { ids: vec!["say".into()], kind: Kind::Sequence };
    let wrapped = project(&with(json!({ "x": 1 })), &[]).document.with_edit(wrap).unwrap().0.to_json();
    assert_eq!(column(&mut start(&wrapped, &[]), 1, "commands"), json!([[[1, 2.0]]]));
}
