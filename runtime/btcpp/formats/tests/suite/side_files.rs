//! A side file's settings stay with their nodes, whatever happens to the XML.

use arbitree_formats::xml::{self, Lookup, Opened};
use arbitree_testkit::import::tree;
use arbitree_testkit::support::TestFolder;
use serde_json::json;

fn open(folder: &TestFolder) -> Opened {
    xml::open(&folder.path("t.xml"), &Lookup::default()).unwrap()
}

fn save(folder: &TestFolder) {
    let side = xml::save(&open(folder).project).unwrap().remove("t.arbitree").flatten();
    folder.write("t.arbitree", side.unwrap());
}

/// A word such as `Go:dock` is `<Go goal="dock"/>`.
fn write_sequence(folder: &TestFolder, words: &str) {
    let element = |word: &str| match word.split_once(':') {
        Some((tag, goal)) => format!("<{tag} goal=\"{goal}\"/>"),
        None => format!("<{word}/>"),
    };
    folder.write(
        "t.xml",
        tree(&format!("<Sequence>{}</Sequence>", String::from_iter(words.split(' ').map(element)))),
    );
}

/// The index in the sequence of the node that fails, and the warnings.
fn failing(folder: &TestFolder) -> (Option<usize>, String) {
    let Opened { project, warnings, .. } = open(folder);
    let nodes = &project.document.nodes;
    let index = nodes["Sequence"]
        .children
        .iter()
        .position(|child| nodes[&child.node].settings.contains_key("result"));
    (index, String::from_iter(warnings.iter().map(ToString::to_string)))
}

#[test]
fn settings_follow_their_node_through_edits_in_another_program() {
    for (before, address, after, index) in [
        ("Go:shelf Go:dock", "Go#2", "Go:gate Go:shelf Go:dock", Some(2)),
        ("Go:dock Beep", "Go", "Go:gate Go:dock Beep", Some(1)),
        ("Go:shelf Go:dock", "Go#2", "Go:dock", Some(0)),
        ("Go:shelf Go:dock", "Go#2", "Go:dock Go:shelf", Some(0)),
        ("Go:shelf Go:dock", "Go#2", "Go:shelf Go:charger", Some(1)),
        ("Go:dock Beep", "Go", "Wait Go:charger Honk", Some(1)),
        ("A Go B Go C", "Go#2", "Go A Go B Go C", Some(4)),
        ("Go Go Go", "Go#2", "Go Go Go", Some(1)),
        ("Go:shelf Go:dock", "Go", "Go:dock", None),
        ("A Go:shelf B Go:dock", "Go", "A B Go:dock Go:gate", None),
        ("A Go B", "Go", "A Go Go B", None),
    ] {
        let folder = TestFolder::empty();
        write_sequence(&folder, before);
        folder.write(
            "t.arbitree",
            json!({ "nodes": { format!("Main/{address}"): { "result": "failure" } } }).to_string(),
        );
        save(&folder);
        let (first, warnings) = failing(&folder);
        assert_eq!(warnings, "");
        write_sequence(&folder, after);
        let (found, warnings) = failing(&folder);
        assert_eq!(
            (found, warnings.contains("no longer has")),
            (index, index.is_none()),
            "{before} to {after}"
        );
        // Settings without a node survive a save, and return with their node.
        save(&folder);
        write_sequence(&folder, before);
        assert_eq!(failing(&folder).0, first, "{after} back to {before}");
    }
}

#[test]
fn an_entry_written_by_hand_is_warned_of_until_it_names_a_port() {
    let folder = TestFolder::empty();
    write_sequence(&folder, "Go:gate Go:shelf Go:dock");
    folder.write("t.arbitree", r#"{ "version": 1.0, "nodes": { "Main/Go#2": { "result": "failure" } } }"#);
    assert!(
        matches!(failing(&folder), (Some(1), warning) if warning.contains("by their node's number alone"))
    );
    folder.replace("t.arbitree", "\"result\"", "\"ports\": { \"goal\": \"dock\" }, \"result\"");
    assert_eq!(failing(&folder), (Some(2), String::new()));
    folder.replace("t.arbitree", "\"nodes\"", "\n// Mine.\n\"nodes\"");
    let refusal = xml::open(&folder.path("t.xml"), &Lookup::default()).err().unwrap().to_string();
    assert!(refusal.starts_with("t.arbitree:2: error: JSON has no comments"), "{refusal}");
}

#[test]
fn what_belongs_to_a_tree_that_is_not_found_is_kept() {
    let folder = TestFolder::empty();
    folder.write("t.xml", tree("<SubTree ID=\"Dock\"/>"));
    let side = json!({ "version": 1, "nodes": { "Dock/Plug": { "expr": "Status::Failure" }, "Dock/Go": { "at": [1.0, 2.0] } } });
    folder.write("t.arbitree", side.to_string());
    assert!(open(&folder).warnings[0].message.ends_with("trees that are not found: Dock/Plug"));
    save(&folder);
    assert_eq!(folder.read("t.arbitree").parse::<serde_json::Value>().unwrap(), side);
}

#[test]
fn settings_for_a_node_that_takes_none_outlast_a_save() {
    let folder = TestFolder::empty();
    write_sequence(&folder, "Go:dock");
    let name = &xml::trees(&open(&folder).project.document)[0].name;
    let nodes = json!({
        format!("{name}/Sequence"): { "at": [1, 2], "result": "failure" },
        format!("{name}/Go"): { "result": "running", "ports": { "speed": 2 } },
    });
    folder.replace("t.xml", "goal=\"dock\"", "speed=\"2\"");
    folder.write("t.arbitree", json!({ "version": 1, "nodes": nodes }).to_string());
    for _ in 0..2 {
        save(&folder);
        let (index, warnings) = failing(&folder);
        assert!(index == Some(0) && warnings.contains("takes no settings here"), "{warnings}");
        assert_eq!(folder.read("t.arbitree").matches("failure").count(), 1);
    }
}

#[test]
fn a_misspelt_setting_is_reported_in_the_side_file() {
    let folder = TestFolder::empty();
    write_sequence(&folder, "Go");
    let address = format!("{}/Go", xml::trees(&open(&folder).project.document)[0].name);
    folder.write(
        "t.arbitree",
        json!({ "version": 1, "nodes": { address: { "reslt": "failure" } } }).to_string(),
    );
    let project = open(&folder).project;
    let mut problems = arbitree_testkit::support::usual_registry().prepare(&project).problems;
    xml::locate(&project, &mut problems);
    assert!(
        problems[0].to_string().starts_with("t.arbitree: error: node `Go`: unknown setting"),
        "{problems:?}"
    );
}
