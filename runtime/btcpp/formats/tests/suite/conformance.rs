//! Ticks against those of BehaviorTree.CPP.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arbitree_graph::{Json, Kind, Logic, OnFinish};
use arbitree_testkit::import::{import_text, start};
use arbitree_testkit::support::tick;
use serde_json::json;

const PROBE: &str = r#"ctx.emit(`Probe=${ctx.params.v ?? "<unset>"}`); Status::Success"#;

fn stub(tag: &str, letters: &str) -> String {
    format!(
        r#"let letter = "{letters}".sub_string(ctx.tick % {}, 1); ctx.emit("{tag}:" + letter);
        #{{ S: "success", F: "failure", R: "running" }}[letter]"#,
        letters.len()
    )
}

fn check(cases: &str) {
    for case in cases.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()) {
        let mut import = import_text("t.xml", case["xml"].as_str().unwrap()).unwrap();
        let (document, mut tags) = (Arc::make_mut(&mut import.project.document), HashMap::new());
        document.on_finish = OnFinish::Restart;
        for (id, node) in &mut document.nodes {
            let (xml, node) = (node.xml.clone().unwrap(), Arc::make_mut(node));
            let tag = xml["attributes"]["ID"].as_str().or(xml["tag"].as_str()).unwrap();
            if let Some(letters) = case["stubs"][tag].as_str() {
                (node.kind, node.logic) = (Kind::Action, Logic::Expr(stub(tag, letters)));
                tags.insert(id.to_string(), tag.to_owned());
            } else if tag == "Probe" {
                node.logic = Logic::Expr(PROBE.into());
            }
        }
        let mut run = start(&import);
        for (number, expected) in case["ticks"].as_array().unwrap().iter().enumerate() {
            let line = tick(&mut run);
            let halted = line["nodes"].as_object().unwrap().iter().filter(|(_, node)| node["halted"] == true);
            let halted = BTreeSet::from_iter(halted.filter_map(|(key, _)| tags.get(key.rsplit('/').next()?)));
            let got = json!({ "status": line["status"], "ticked": line["commands"], "halted": halted });
            assert_eq!(&got, expected, "{} at tick {number}", case["name"]);
        }
    }
}

#[test]
fn each_rule_ticks_as_in_the_library() {
    check(include_str!("../conformance/cases.jsonl"));
}

#[test]
fn mixed_rules_tick_as_in_the_library() {
    check(include_str!("../conformance/mixed.jsonl"));
}
