//! What `check` says of state machines and events, and what edits do to transitions.

use arbitree_graph::edit::Edit;
use arbitree_graph::{Json, Kind, Transition};
use arbitree_testkit::support::{graph, project, usual_registry};
use serde_json::json;

fn door(of_shut: Json, of_open: Json, own: Json) -> Json {
    let mut graph = graph(json!({
        "door": {
            "type": "state_machine",
            "children": [{ "node": "shut", "transitions": of_shut }, { "node": "open", "transitions": of_open }],
            "transitions": own,
        },
        "shut": { "type": "behavior", "expr": "0" },
        "open": { "type": "behavior", "expr": "1" },
    }));
    graph["interface"] = json!({ "observation": {}, "events": { "push": "none" } });
    graph
}

fn problems(graph: &Json) -> Vec<String> {
    usual_registry().prepare(&project(graph, &[])).problems.iter().map(ToString::to_string).collect()
}

#[test]
fn useless_states_transitions_and_events_are_named() {
    let (opens, shuts) = (json!([{ "on": "push", "to": "open" }]), json!([{ "after": 2, "to": "shut" }]));
    assert_eq!(problems(&door(opens.clone(), shuts.clone(), json!([]))), [""; 0]);
    for (of_shut, of_open, own, expected) in [
        (json!([{ "on": "push", "to": "shut" }]), shuts.clone(), json!([]), "`open` cannot be reached"),
        (opens.clone(), json!([]), json!([]), "`open` never ends, and no transition leaves it"),
        (opens.clone(), shuts.clone(), json!([{ "on": "push", "to": "shut" }]), "(on push) never fires"),
        (json!([{ "on": "psuh", "to": "open" }]), shuts.clone(), json!([]), "did you mean `push`?"),
        (json!([{ "after": 1, "to": "open" }]), shuts.clone(), json!([]), "nothing takes the event `push`"),
        (json!([{ "on": "push", "to": "opne" }]), shuts.clone(), json!([]), "`opne`"),
        (json!([{ "on": "", "to": "open" }]), shuts.clone(), json!([]), "an empty `on`"),
        (
            json!([{ "on": "push", "data_to": "k", "to": "open" }]),
            shuts.clone(),
            json!([]),
            "has no data for `k`",
        ),
        (
            json!([{ "after": -1, "to": "open" }]),
            shuts.clone(),
            json!([]),
            "`after` must be a number of seconds",
        ),
    ] {
        let found = problems(&door(of_shut, of_open, own));
        assert!(found.iter().any(|problem| problem.contains(expected)), "{expected} is not in {found:?}");
    }
}

#[test]
fn transitions_follow_a_state_that_is_renamed_or_wrapped_and_go_with_one_that_is_deleted() {
    let graph =
        door(json!([{ "on": "push", "to": "open" }]), json!([{ "after": 2, "to": "shut" }]), json!([]));
    let document = project(&graph, &[]).document;
    let targets = |edit: Edit| {
        let (edited, _) = document.with_edit(edit).unwrap();
        Vec::from_iter(edited.nodes["door"].all_transitions().map(|(_, it)| it.to.to_string()))
    };
    assert_eq!(targets(Edit::Rename { id: "open".into(), to: "ajar".into() }), ["ajar", "shut"]);
    assert_eq!(targets(Edit::Wrap { ids: vec!["open".into()], kind: Kind::Sequence }), ["sequence", "shut"]);
    assert_eq!(targets(Edit::Delete(vec!["open".into()])), [""; 0]);
    let wrong = Edit::SetTransitions {
        machine: "door".into(),
        state: None,
        transitions: vec![Transition::to("door")],
    };
    assert!(document.with_edit(wrong).is_err());
}
