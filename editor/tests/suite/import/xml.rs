//! BehaviorTree.CPP's XML, in and out.

use arbitree::graph::Project;
use arbitree_testkit::import::tree;
use arbitree_testkit::support::TestFolder;
use arbitree_testkit::xml::RICH;
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn a_tree_comes_back_as_it_was_written() {
    let folder = TestFolder::empty();
    folder.write("yard.xml", RICH);
    folder
        .run("import yard.xml -o out/yard.json")
        .expect(0, "yard.xml:11: warning: node `Shuffle`: the rule of Shuffle is not known");
    folder.run("check out/yard.json").expect(0, "no problems");
    folder.run("run out/yard.json").expect(0, "Success");
    folder.run("export out/yard.json --to xml -o back.xml").expect(0, "");
    assert_eq!(folder.read("back.xml"), RICH);
    let nodes = Project::open(folder.path("out/yard.json")).unwrap().document.to_json()["nodes"].take();
    assert_eq!(
        nodes["Light"]["params"],
        json!({ "lamp.level": 0.5, "state": { "$board": "lamp.state" }, "label": "a < b & \"c\"" })
    );
    assert_eq!(
        [&nodes["round"]["note"], &nodes["Light"]["note"], &nodes["écouter"]["type"]],
        ["Patrols the yard.", "Lights first.", "condition"]
    );
}

#[test]
fn import_replaces_nothing_unless_told_to_and_takes_a_model() {
    let folder = TestFolder::empty();
    folder.write("t.xml", tree("<RecoveryNode><Near id=\"3\"/><Go/></RecoveryNode>"));
    folder.write("nodes.xml", "<root><TreeNodesModel><Condition ID=\"Near\"><input_port name=\"id\" type=\"string\"/></Condition></TreeNodesModel></root>");
    folder.run("import t.xml -o t.json --model nodes.xml").expect(0, "These are stubs");
    assert!(
        folder.read("t.json").contains("\"condition\"")
            && folder.read("t.json").contains("\"params\": { \"id\": \"3\" }")
    );
    folder.replace("t.json", "\"condition\"", "\"action\"");
    folder.run("import t.xml -o t.json").expect(2, "t.json already exists");
    folder.run("import t.xml -o second.json").expect(0, "");
    folder.run("import t.xml -o t.json --force").expect(0, "");
}

#[test]
fn check_and_run_take_xml_and_leave_nothing_beside_it() {
    let folder = TestFolder::empty();
    folder.write("app/t.xml", tree("<RecoveryNode><SubTree ID=\"Far\"/><Go/></RecoveryNode>"));
    folder.write("lib/far.xml", tree("<AlwaysFailure/>").replace("Main", "Far"));
    folder.run("check app/t.xml").expect(0, "t.xml:3: warning: node `Far`: the tree `Far` is not found");
    folder.run("check app --path lib").expect(0, "no problems");
    folder.run("run app/t.xml").expect(0, "Success");
    folder.run("run app/t.xml --path lib").expect(1, "Failure");
    assert_eq!(folder.path("app").read_dir().unwrap().count(), 1);
}

#[test]
fn an_import_runs_as_the_tree_with_its_side_file_does() {
    let folder = TestFolder::empty();
    folder.write("t.xml", tree("<Sequence><Near/><Go/></Sequence>"));
    let nodes =
        json!({ "Main/Near": { "script": "near.rhai" }, "Main/Go": { "ticks": 3, "result": "failure" } });
    folder
        .write("t.arbitree", json!({ "graph": { "blackboard": { "gap": 2 } }, "nodes": nodes }).to_string());
    folder.write("near.rhai", "import \"limits\" as limits;\nfn tick(ctx) { if ctx.get(\"gap\") < limits::most() { Status::Success } else { Status::Failure } }");
    folder.write("limits.rhai", "fn most() { 3 }");
    folder.run("import t.xml -o out/t.json").expect(0, "");
    let ran = folder.run("run t.xml").expect(1, "`Go` failed");
    assert_eq!(folder.run("run out/t.json").out, ran.out);
    folder.run("export out/t.json --to xml -o back.xml").expect(0, "");
    assert_eq!(folder.read("back.xml"), folder.read("t.xml"));
}

#[test]
fn settings_for_a_node_of_the_library_get_a_warning_with_the_leaf_of_that_name() {
    let folder = TestFolder::empty();
    folder.write("t.xml", tree("<RecoveryNode name=\"Go\"><Go/><Back/></RecoveryNode>"));
    folder.write("t.arbitree", json!({ "nodes": { "Main/Go": { "seconds": 2 } } }).to_string());
    folder
        .run("check t.xml")
        .expect(0, "t.arbitree: warning: `Main/Go` is a RecoveryNode")
        .expect(0, "`Main/Go#2`");
    folder.run("run t.xml --record t.rec").expect(0, "Success");
    folder.run("replay t.rec --against t.xml").expect(0, "the recording has no commands");
}
