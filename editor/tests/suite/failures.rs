//! A failed run names the leaves that made it fail.

use arbitree_testkit::failures::action;
use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn the_text_the_summary_and_the_trace_name_the_leaf_and_its_note() {
    let folder = TestFolder::empty();
    let nodes = json!({
        "r": { "type": "sequence", "children": ["a", "b"] },
        "a": { "type": "success" },
        "b": action("ctx.note(\"door is locked\"); Status::Failure"),
    });
    folder.write("g.json", graph(nodes).to_string());
    folder.run("run g.json").expect(1, "Failure after 1 tick.\n  `b` failed: door is locked\n");
    let lines = folder.run("run g.json --trace").lines();
    assert_eq!(lines[0]["nodes"]["b"], json!({ "status": "failure", "notes": ["door is locked"] }));
    assert_eq!(
        lines[1]["summary"]["causes"],
        json!([{ "agent": 0, "node": "b", "what": "failed", "note": "door is locked" }])
    );
}
