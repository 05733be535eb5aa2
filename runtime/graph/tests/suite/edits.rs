//! Edits undo exactly, and those that restructure a graph keep its decisions.

use arbitree_graph::edit::{Edit, Field, Port, Socket, Table, UndoStack};
use arbitree_graph::kinds::KINDS;
use arbitree_graph::{Direction, Document, Folder, Id, Logic, Node, Project};
use arbitree_run::{Dice, Run};
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{column, for_all, prepare, project, sample};
use proptest::collection::vec;
use proptest::prelude::any;

fn random_edit(document: &Document, dice: &mut Dice) -> Edit {
    let mut id = || {
        document
            .nodes
            .get_index(dice.below(document.nodes.len()))
            .map_or_else(|| Id::from("none"), |(id, _)| id.clone())
    };
    let (id, other) = (id(), id());
    let kind = KINDS[dice.below(KINDS.len())].kind;
    let ports = [
        Port::Children,
        Port::Children,
        Port::Verifier,
        Port::Estimator,
        Port::When,
        Port::StartWhen,
        Port::OptionEstimator,
        Port::SubtreeRoot,
    ];
    let socket = Socket { node: other.clone(), port: ports[dice.below(ports.len())] };
    let at = [dice.below(900) as f64, dice.unit()];
    match dice.below(21) {
        0 => Edit::Add {
            id: "new \"é\"".into(),
            node: Box::new(Node::with_defaults(kind)),
            at: Some(at),
            socket: dice.chance(0.5).then_some(socket),
        },
        1 | 2 => Edit::Connect { socket, target: id },
        3 => Edit::Disconnect(
            document
                .node(&id)
                .into_iter()
                .flat_map(Node::links)
                .filter(|_| dice.chance(0.5))
                .map(|(link, _)| (id.clone(), link))
                .collect(),
        ),
        4 => Edit::Rewire { child: id, parent: other },
        5 => Edit::Insert { node: other, child: id },
        6 => Edit::Reorder { child: id, to: dice.below(4) },
        7 => Edit::Place(vec![(id, at)]),
        8 => Edit::Tidy(Direction::Down),
        9 => Edit::Delete(vec![id]),
        10 => Edit::Paste { fragment: Box::new(document.fragment(&document.branch(&id))), offset: at },
        11 => Edit::Rename { id, to: format!("n{}", dice.below(9)).into() },
        12 => Edit::ChangeKind { id, kind },
        13 => Edit::Set {
            id,
            field: [
                Field::Disabled(true),
                Field::Note("a\nb".into()),
                Field::LastResort(true),
                Field::Logic(Logic::Stub),
            ][dice.below(4)]
            .clone(),
        },
        14 => Edit::SetEntry {
            table: Table::Params(id),
            key: "salt".into(),
            value: dice.chance(0.5).then(|| 3.0.into()),
        },
        15 => Edit::RenameEntry { table: Table::Blackboard, key: "a".into(), to: "c".into() },
        16 => Edit::SetRoot(id),
        17 => Edit::Wrap { ids: vec![id, other], kind },
        18 => Edit::Extract(id),
        19 => Edit::Inline(id),
        _ => Edit::SetDt(dice.unit() + 0.01),
    }
}

#[test]
fn any_series_of_edits_undoes_and_redoes_to_the_same_bytes() {
    let mut made = 0;
    for_all(120, (any::<u64>(), vec(any::<u64>(), 30..50)), |(seed, edits)| {
        let mut stack = UndoStack::new(project(&random_graph(seed), &[]).document);
        let mut texts = vec![stack.document().to_text()];
        for edit in edits {
            let before = stack.document().clone();
            let refused = stack.apply(random_edit(&before, &mut Dice::new(edit))).is_err();
            let text = stack.document().to_text();
            if std::sync::Arc::ptr_eq(&before, stack.document()) {
                continue;
            }
            let reopened = Project::parse("graph.json", text.as_str().into(), Folder::default()).unwrap();
            assert!(!refused && reopened.document == *stack.document(), "seed {seed}");
            texts.push(text);
        }
        let problems = registry()
            .prepare(&Project::new("graph.json", stack.document().clone(), Folder::default()))
            .problems;
        assert!(
            !problems.iter().any(|problem| problem.message.contains("does not exist")
                || problem.message.contains("already has the parent")),
            "seed {seed}: {problems:?}"
        );
        for text in texts.iter().rev().skip(1) {
            stack.undo();
            assert_eq!(&stack.document().to_text(), text, "seed {seed}");
        }
        assert!(!stack.can_undo());
        for text in &texts[1..] {
            stack.redo();
            assert_eq!(&stack.document().to_text(), text, "seed {seed}");
        }
        made += texts.len();
    });
    assert!(made > 1_500);
}

#[test]
fn extracting_and_inlining_any_node_of_pacman_changes_no_decision() {
    let original = sample("pacman");
    let commands = |document: &Document| {
        let project = Project::new("pacman.json", document.clone(), original.folder.clone());
        column(
            &mut Run::new(prepare(&project), 2, &["eat_closest_dot=throw".parse().unwrap()]).unwrap(),
            60,
            "commands",
        )
    };
    let expected = commands(&original.document);
    for id in original.document.branch("pacman").into_iter().collect::<std::collections::BTreeSet<_>>() {
        let (extracted, made) = original.document.with_edit(Edit::Extract(id.clone())).unwrap();
        assert_eq!(commands(&extracted), expected, "{id}");
        assert!(
            extracted.with_edit(Edit::Inline(made[0].clone())).unwrap().0.runs_like(&original.document),
            "{id}"
        );
    }
}

#[test]
fn a_connection_that_cannot_be_says_why() {
    let document = sample("pacman").document;
    let refusal = |node: &str, port, target| {
        document.connection_error(&Socket { node: node.into(), port }, target).unwrap().to_string()
    };
    assert!(refusal("eat_dots", Port::Children, "pacman").contains("cycle"));
    assert!(refusal("eat_dots", Port::Children, "avoid_ghost").contains("already has the parent `pacman`"));
    assert_eq!(refusal("pacman", Port::Verifier, "cells_per_dot"), "an estimator cannot be a verifier");
}

#[test]
fn an_option_gets_its_settings_back_when_it_is_wired_again() {
    let nodes = serde_json::json!({
    "top": { "type": "priority", "children": [{ "node": "go", "interruptible": false, "when": "clear" }] },
    "other": { "type": "priority" }, "go": { "type": "behavior" }, "clear": { "type": "condition" },
    });
    let start = project(&arbitree_testkit::support::graph(nodes), &[]).document;
    for loosen in [
        Edit::Disconnect(vec![("top".into(), arbitree_graph::Link::Child(0))]),
        Edit::Delete(vec!["top".into()]),
    ] {
        let loose = start
            .with_edit(Edit::All(vec![loosen, Edit::Rename { id: "clear".into(), to: "free".into() }]))
            .unwrap()
            .0;
        let saved = project(&loose.to_json(), &[]).document;
        let socket = Socket { node: "other".into(), port: Port::Children };
        let nodes =
            saved.with_edit(Edit::Connect { socket, target: "go".into() }).unwrap().0.to_json()["nodes"]
                .take();
        assert_eq!(
            nodes["other"]["children"][0],
            serde_json::json!({ "node": "go", "interruptible": false, "when": "free" })
        );
        assert_eq!(nodes["go"], serde_json::json!({ "type": "behavior" }));
    }
}
