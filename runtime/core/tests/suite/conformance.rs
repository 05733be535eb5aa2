//! Graphs whose every tick is known from arbitration_graphs, BehaviorTree.CPP and SCION.

use arbitree_run::Run;
use arbitree_testkit::conformance::{cases, cases_of};
use arbitree_testkit::support::{prepare, tick};
use serde_json::json;

#[test]
fn every_case_decides_as_expected() {
    let cases = [cases(), cases_of(&["state_machine"])].concat();
    assert_eq!(cases.len(), 460);
    for (case, project) in cases {
        let (mut run, nodes) =
            (Run::new(prepare(&project), 0, &[]).unwrap(), case["graph"]["nodes"].as_object().unwrap());
        for (number, expected) in case["ticks"].as_array().unwrap().iter().enumerate() {
            let line = tick(&mut run);
            let mut halted = Vec::from_iter(
                nodes
                    .keys()
                    .filter(|id| nodes[*id]["type"] == "action" && line["nodes"][*id]["halted"] == true),
            );
            halted.sort();
            let commands =
                Vec::from_iter(line["commands"].as_array().unwrap().iter().map(|command| &command["by"]));
            let seen = json!({ "status": line["status"], "commands": commands, "halted": halted });
            for (key, value) in expected.as_object().unwrap() {
                assert_eq!(&seen[key], value, "{} at tick {number}: {key}", case["name"]);
            }
            for (id, node) in nodes.iter().filter(|(_, node)| node["type"] == "behavior") {
                let applicable = node["params"]["applicable"].as_str().unwrap().as_bytes()[number] == b'1';
                assert_eq!(
                    line["nodes"][id]["applicable"], applicable,
                    "{} at tick {number}: {id}",
                    case["name"]
                );
            }
        }
    }
}
