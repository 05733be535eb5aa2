//! Files that are made from the code are current. `UPDATE=1 cargo test generated` rewrites them.

use arbitree_graph::internal::schema;
use arbitree_testkit::support::repository;

#[track_caller]
pub(crate) fn assert_current(path: &str, content: &str) {
    let file = repository().join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, content).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap().replace('\r', "") == content,
        "{path} is stale; run `UPDATE=1 cargo test generated`"
    );
}

#[test]
fn the_json_schema() {
    assert_current("assets/graph.schema.json", &format!("{:#}\n", schema::json_schema()));
}

#[test]
fn the_node_reference() {
    let head = "# Node types\n\n<!-- Generated from the table of node types. -->\n[Concepts](concepts.md) has the rules in full.\n";
    assert_current("docs/nodes.md", &format!("{head}{}", schema::reference()));
}
