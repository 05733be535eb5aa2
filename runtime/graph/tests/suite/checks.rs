//! `arbitree check` finds every problem at once, and no input makes it panic.

use arbitree_graph::{Folder, OpenError, Project};
use arbitree_run::{Dice, Run};
use arbitree_testkit::damage::{damaged, damages};
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::for_all;
use proptest::prelude::any;
use serde_json::json;

#[test]
fn no_mutated_graph_panics() {
    let mut ran = 0;
    for_all(1_500, (any::<u64>(), proptest::option::of(damages())), |(seed, damages)| {
        let mut dice = Dice::new(seed);
        let mut graph = random_graph(seed % 50);
        let ids = Vec::from_iter(graph["nodes"].as_object().unwrap().keys().cloned());
        let id = ids[dice.below(ids.len())].clone();
        let values = [
            json!(id),
            json!([id]),
            json!(-1),
            json!(1e300),
            json!(null),
            json!({ "$board": "x" }),
            json!(KIND_NAMES[dice.below(4)]),
        ];
        let key =
            ["type", "children", "root", "times", "seconds", "verifier", "cases", "successes"][dice.below(8)];
        graph["nodes"][&ids[dice.below(ids.len())]][key] = values[dice.below(values.len())].clone();
        let text = damaged(&graph.to_string(), &damages.unwrap_or_default());
        match Project::parse("graph.json", text.into(), Folder::default()) {
            Ok(project) => {
                ran += registry()
                    .prepare(&project)
                    .setup
                    .map_or(0, |setup| Run::new(setup, 0, &[]).unwrap().finish(5).ticks)
            }
            Err(OpenError::Broken { problems, rest }) => {
                assert!(problems.iter().all(|problem| problem.line.is_some()));
                assert!(rest.is_none_or(|rest| {
                    registry().prepare(&rest).problems.iter().all(|problem| !problem.fix.is_empty())
                }));
            }
            Err(other) => panic!("{other}"),
        }
    });
    assert!(ran > 0);
}

const KIND_NAMES: [&str; 4] = ["subtree", "switch", "verifier", "cost"];

#[test]
fn any_text_in_a_graph_is_saved_and_read_as_it_is() {
    for_all(
        300,
        ("(?s).{1,12}", any::<String>(), any::<i64>(), -1e300..1e300),
        |(id, text, whole, number)| {
            let node = json!({ "type": "action", "note": text, "params": { "text": text, "whole": whole, "number": number } });
            let graph = json!({ "version": 1, "root": id, "nodes": { &id: node } });
            let Ok(read) = Project::parse("graph.json", graph.to_string().into(), Folder::default()) else {
                return assert!(id.trim().is_empty());
            };
            let saved =
                Project::parse("graph.json", read.document.to_text().into(), Folder::default()).unwrap();
            assert_eq!(json!(saved.document.nodes[&*id].params), graph["nodes"][&id]["params"]);
            assert_eq!(saved.document, read.document);
        },
    );
}
