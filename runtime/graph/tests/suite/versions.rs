//! Comparing and merging versions of a graph.

use arbitree_graph::edit::{Edit, Field, Port, Socket, Table};
use arbitree_graph::versions::{Merged, differences, merge};
use arbitree_graph::{Document, Folder, Kind, Node, Project};
use arbitree_testkit::random_graph::random_graph;
use arbitree_testkit::support::{graph, project};
use serde_json::json;

fn base() -> Document {
    let nodes = json!({
        "top": { "type": "priority", "children": ["left", "right"] },
        "left": { "type": "sequence", "children": ["a", "b", "c"] },
        "right": { "type": "inverter", "children": ["d"] },
        "a": { "type": "wait", "seconds": 1.0 }, "b": { "type": "success" }, "c": { "type": "failure" }, "d": { "type": "success" },
    });
    Document::clone(&project(&graph(nodes), &[]).document)
}

fn edited(document: &Document, edits: &[Edit]) -> Document {
    document.with_edit(Edit::All(edits.into())).unwrap().0
}

fn add(id: &str, parent: &str, kind: Kind) -> Edit {
    let socket = Some(Socket { node: parent.into(), port: Port::Children });
    Edit::Add { id: id.into(), node: Node::with_defaults(kind).into(), at: None, socket }
}

fn seconds(id: &str, seconds: f64) -> Edit {
    Edit::SetEntry { table: Table::Settings(id.into()), key: "seconds".into(), value: Some(seconds.into()) }
}

fn merged(ours: &[Edit], theirs: &[Edit]) -> Merged {
    merge([&edited(&base(), ours), &base(), &edited(&base(), theirs)])
}

fn read(text: &str) -> Document {
    Document::clone(&Project::parse("g.json", text.into(), Folder::default()).unwrap().document)
}

/// The text with one side of each conflict.
fn side(text: &str, wanted: usize) -> String {
    let mut part = 0;
    let is_kept = |line: &&str| match ["<<<<<<<", "=======", ">>>>>>>"]
        .iter()
        .position(|mark| line.starts_with(mark))
    {
        Some(mark) => (part = (mark + 1) % 3, false).1,
        None => part == 0 || part == wanted + 1,
    };
    text.split_inclusive('\n').filter(is_kept).collect()
}

#[test]
fn edits_that_do_not_touch_are_both_made() {
    let (reorder, delete) = (Edit::Reorder { child: "c".into(), to: 0 }, Edit::Delete(vec!["b".into()]));
    let lock = Edit::Set { id: "left".into(), field: Field::Interruptible(false) };
    let rename = Edit::Rename { id: "a".into(), to: "pause".into() };
    for (ours, theirs) in [
        (add("x", "left", Kind::Wait), add("y", "top", Kind::Success)),
        (add("x", "left", Kind::Wait), add("y", "left", Kind::Success)),
        (seconds("a", 2.0), rename),
        (reorder, delete.clone()),
        (delete, add("y", "left", Kind::Success)),
        (lock, Edit::Set { id: "left".into(), field: Field::LastResort(true) }),
        (Edit::Place(vec![("a".into(), [1.0, 2.0])]), Edit::Place(vec![("b".into(), [3.0, 4.0])])),
    ] {
        let both = [ours, theirs];
        let Merged { text, conflicts, .. } = merged(&both[..1], &both[1..]);
        assert_eq!((read(&text), conflicts), (edited(&base(), &both), Vec::new()), "{both:?}");
    }
}

#[test]
fn each_side_of_a_conflict_is_a_whole_graph_with_the_other_edits() {
    let (note, delete) = (Edit::Set { id: "top".into(), field: Field::Note("kept".into()) }, |id: &str| {
        Edit::Delete(vec![id.into()])
    });
    for (ours, theirs, said) in [
        (vec![seconds("a", 2.0)], vec![seconds("a", 3.0)], "both sides changed `seconds` of `a`"),
        (vec![delete("a")], vec![seconds("a", 3.0)], "we removed the node `a`, and they changed it"),
        (
            vec![add("x", "left", Kind::Wait)],
            vec![add("x", "left", Kind::Success)],
            "both sides added the node `x`",
        ),
        (
            vec![Edit::Reorder { child: "c".into(), to: 0 }],
            vec![Edit::Reorder { child: "a".into(), to: 1 }],
            "changed the order",
        ),
        (
            vec![delete("d"), add("x", "right", Kind::Wait)],
            vec![delete("d"), add("y", "right", Kind::Failure)],
            "replaced one of",
        ),
    ] {
        let Merged { text, conflicts, .. } =
            merged(&ours, &[&theirs[..], std::slice::from_ref(&note)].concat());
        assert!(conflicts.iter().any(|it| it.contains(said)), "{said}: {conflicts:?}");
        for (index, edits) in [ours, theirs].iter().enumerate() {
            let (kept, own) =
                (read(&side(&text, index)), edited(&edited(&base(), edits), std::slice::from_ref(&note)));
            assert!(
                own.nodes.iter().all(|(id, node)| kept.nodes.get(id) == Some(node)),
                "{said}, side {index}: {text}"
            );
        }
        let error = Project::parse("g.json", text.into(), Folder::default()).unwrap_err().to_string();
        assert!(error.contains("the conflict marks of an unfinished merge"), "{error}");
    }
}

#[test]
fn edits_that_break_the_graph_only_together_are_a_conflict() {
    let (wrap_c, first) = (
        [Edit::Wrap { ids: vec!["c".into()], kind: Kind::Inverter }],
        [Edit::Reorder { child: "c".into(), to: 0 }],
    );
    let (rename, delete) =
        ([Edit::Rename { id: "c".into(), to: "e".into() }], [Edit::Delete(vec!["c".into()])]);
    for (ours, theirs) in
        [(&first, &wrap_c), (&first, &[add("x", "left", Kind::Wait)]), (&rename, &delete), (&wrap_c, &delete)]
    {
        let Merged { text, conflicts, .. } = merged(ours, theirs);
        assert!(!conflicts.is_empty(), "{ours:?} {theirs:?}");
        assert_eq!(read(&side(&text, 1)).nodes["left"], edited(&base(), theirs).nodes["left"]);
    }
    let wrap = |kind| [Edit::Wrap { ids: vec!["b".into()], kind }];
    assert!(!merged(&wrap(Kind::ForceSuccess), &wrap(Kind::ForceFailure)).conflicts.is_empty());
    let move_to = |parent: &str| [Edit::Rewire { child: "d".into(), parent: parent.into() }];
    assert!(merged(&move_to("left"), &move_to("top")).conflicts[0].contains("disagree on where `d` is"));
}

#[test]
fn a_switch_and_a_renamed_key_are_not_merged_blindly() {
    let version = |key: &str, cases: [i32; 2], children: [&str; 3], more: bool| {
        let mut nodes = json!({
            "top": { "type": "switch", "value": { "$board": key }, "cases": cases, "children": children },
            "a": { "type": "success" }, "b": { "type": "failure" }, "c": { "type": "wait", "seconds": 1 }, "d": { "type": "wait", "seconds": 2 },
        });
        nodes["c"]["seconds"] = if more { json!({ "$board": key }) } else { 1.into() };
        Document::clone(&project(&graph(nodes), &[]).document)
    };
    let base = version("k", [1, 2], ["a", "b", "c"], false);
    let swapped = merge([
        &version("k", [2, 1], ["a", "b", "c"], false),
        &base,
        &version("k", [1, 2], ["d", "b", "c"], false),
    ]);
    assert_eq!(swapped.conflicts, ["both sides changed the node `top`"]);
    let renamed = merge([
        &version("n", [1, 2], ["a", "b", "c"], false),
        &base,
        &version("k", [1, 2], ["a", "b", "c"], true),
    ]);
    assert!(renamed.conflicts[0].contains("renamed or removed the key `k`"));
}

#[test]
fn random_graphs_merge_with_an_unchanged_side_and_with_a_note() {
    for seed in 0..100 {
        let [base, other] =
            [seed, seed + 1].map(|seed| Document::clone(&project(&random_graph(seed), &[]).document));
        for versions in [[&other, &base, &base], [&base, &base, &other], [&other, &base, &other]] {
            assert_eq!(read(&merge(versions).text), other, "seed {seed}");
        }
        let ids = Vec::from_iter(base.nodes.keys().cloned());
        let notes = Vec::from_iter(
            ids.iter().map(|id| Edit::Set { id: id.clone(), field: Field::Note("new".into()) }),
        );
        let rename = [Edit::Rename { id: ids[seed as usize % ids.len()].clone(), to: "renamed".into() }];
        let merged = merge([&edited(&base, &notes), &base, &edited(&base, &rename)]);
        assert_eq!(read(&merged.text), edited(&edited(&base, &notes), &rename), "seed {seed}");
    }
}

#[test]
fn differences_are_told_by_meaning() {
    let edits = [
        Edit::Rename { id: "c".into(), to: "give_up".into() },
        seconds("a", 2.5),
        Edit::Rewire { child: "b".into(), parent: "top".into() },
        Edit::Reorder { child: "right".into(), to: 0 },
        Edit::Set { id: "left".into(), field: Field::LastResort(true) },
        Edit::Delete(vec!["d".into()]),
        add("x", "left", Kind::Wait),
        Edit::SetEntry { table: Table::Blackboard, key: "k".into(), value: Some(1.into()) },
        Edit::Place(vec![("a".into(), [1.0, 2.0])]),
    ];
    let mut said =
        Vec::from_iter(differences(&base(), &edited(&base(), &edits)).iter().map(ToString::to_string));
    said.sort();
    assert_eq!(
        said,
        [
            "added    x: wait, child 3 of left",
            "changed  a: seconds was 1.0, and is 2.5",
            "changed  blackboard.k: is new, as 1",
            "changed  left: last_resort (as a child) is new, as true",
            "changed  top: its children are now in the order right, left",
            "layout   positions: 1 card moved",
            "moved    b: was child 2 of left, and is child 3 of top",
            "removed  d: was success, child 1 of right",
            "renamed  give_up: was c",
        ]
    );
}
