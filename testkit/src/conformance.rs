//! The cases that pin the rules of each node type.

use arbitree_graph::{Folder, Json, Project};

use crate::support::repository;

/// Those of arbitrators and trees, which need no world.
pub fn cases() -> Vec<(Json, Project)> {
    cases_of(&["arbitration", "commitment", "behavior_tree"])
}

pub fn cases_of(names: &[&str]) -> Vec<(Json, Project)> {
    let folder = repository().join("runtime/core/tests/conformance");
    let texts = Vec::from_iter(
        names.iter().map(|name| std::fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap()),
    );
    let cases =
        texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str::<Json>(line).unwrap());
    cases
        .map(|case| {
            (
                case.clone(),
                Project::parse("case.json", case["graph"].to_string().into(), Folder::on_disk(&folder))
                    .unwrap(),
            )
        })
        .collect()
}
