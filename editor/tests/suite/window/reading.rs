//! Large graphs on the canvas, the timeline's lanes, and differences from another version.

use arbitree_testkit::support::{TestFolder, graph};
use eframe::egui::{Key, vec2};
use serde_json::json;

use super::{CTRL, Window};
use crate::versions::git;

/// Eight branches of eight leaves run one after the other. The last leaf of each uses a subtree.
fn large() -> TestFolder {
    let mut nodes = json!({ "top": { "type": "sequence", "children": Vec::from_iter((0..8).map(|it| format!("branch_{it}"))) } });
    for branch in 0..8 {
        let leaves = Vec::from_iter((0..8).map(|leaf| format!("leaf_{branch}_{leaf}")));
        nodes[format!("branch_{branch}")] = json!({ "type": "sequence", "children": leaves });
        leaves.iter().for_each(|leaf| nodes[leaf] = json!({ "type": "success" }));
        nodes[&leaves[7]] = json!({ "type": "subtree", "root": "inner" });
    }
    nodes["inner"] = json!({ "type": "wait", "seconds": 0.1 });
    let folder = TestFolder::empty();
    folder.write("g.json", graph(nodes).to_string());
    folder
}

#[test]
fn the_branch_that_runs_is_open_and_others_are_folded_until_they_are_asked_for() {
    let folder = large();
    let mut window = Window::open(&folder, Some("g.json"));
    window.go_to(6);
    for text in
        ["Node leaf_6_7:", "Node inner: running", "Node branch_3:", "Lane of control", "Show the palette"]
    {
        window.expect(text);
    }
    assert!(window.card("inner").x > window.card("leaf_6_7").x);
    assert!(!window.shows("Node leaf_3_0:") && !window.shows("Filter the palette"));
    window.chord(CTRL, Key::F);
    window.enter("leaf_3_7");
    window.key(Key::H);
    assert!(!window.shows("Node inner: running"));
    assert!((window.card("inner").y - window.card("leaf_3_7").y).abs() < 2.0);
    window.click("Show the palette");
    window.expect("Filter the palette");
}

#[test]
fn a_drag_in_a_folded_view_saves_one_position_and_the_branch_goes_along() {
    let folder = large();
    let mut window = Window::open(&folder, Some("g.json"));
    let before = ["branch_0", "leaf_0_3", "top"].map(|id| window.card(id));
    window.drag(before[0], before[0] + vec2(30.0, -40.0));
    let moved = Vec::from_iter(
        ["branch_0", "leaf_0_3", "top"].iter().zip(before).map(|(id, old)| window.card(id) - old),
    );
    assert!(
        moved[..2].iter().all(|by| (*by - vec2(30.0, -40.0)).length() < 2.0) && moved[2].length() < 1.0,
        "{moved:?}"
    );
    assert_eq!(
        Vec::from_iter(window.saved(&folder, "g.json")["layout"].as_object().unwrap().keys()),
        ["branch_0"]
    );
}

#[test]
fn differences_from_the_last_commit_follow_each_edit() {
    let folder = large();
    assert!(git(&folder, "init") && git(&folder, "add g.json") && git(&folder, "commit -m first"));
    folder.replace("g.json", "0.1", "0.5");
    let mut window = Window::open(&folder, Some("g.json"));
    window.command("Compare with the last commit");
    window.click("changed inner: seconds was 0.1, and is 0.5");
    window.key(Key::M);
    window.expect("2 differences from the last commit");
    window.click("Stop comparing");
    assert!(!window.shows("differences from"));
}

#[test]
fn agents_truths_and_choices_get_lanes() {
    let (folder, mut crowd) =
        (TestFolder::empty(), graph(json!({ "rest": { "type": "wait", "seconds": 9.0 } })));
    crowd["world"] = json!({ "script": "w.rhai" });
    folder.write(
        "w.rhai",
        "fn init(params, seed) {} fn agents() { 2 } fn observe(agent) { #{} } fn step(commands) {}",
    );
    folder.write("crowd.json", crowd.to_string());
    let mut window = Window::open(&folder, Some("crowd.json"));
    window.go_to(3);
    window.click("Agents");
    window.expect("Lane of agent 1");

    let nodes = json!({ "act": { "type": "action", "expr": "ctx.set(\"is_even\", ctx.tick % 2 == 0); Status::Running" } });
    folder.write("g.json", graph(nodes).to_string());
    let mut window = Window::open(&folder, Some("g.json"));
    window.go_to(3);
    window.click("Plot");
    window.click("key is_even");
    window.expect("Plot of key is_even");
}

#[test]
fn a_broken_script_is_listed_and_a_copy_of_a_call_gets_a_plain_name() {
    let folder = TestFolder::empty();
    folder.write("recover.rhai", "fn tick(ctx) {\n  ctx.params.until\n}");
    folder.write("t.xml", r#"<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><Sequence><SubTree ID="S" name="follow"/></Sequence></BehaviorTree><BehaviorTree ID="S"><Go/></BehaviorTree></root>"#);
    let mut window = Window::open(&folder, Some("t.xml"));
    window.expect("recover.rhai");
    window.expect("Line 2: ");
    window.chord(CTRL, Key::F);
    window.enter("follow");
    window.chord(CTRL, Key::D);
    window.chord(CTRL, Key::S);
    assert!(
        folder.read("t.xml").contains(r#"<SubTree ID="S" name="follow_2"/>"#),
        "{}",
        folder.read("t.xml")
    );
}
