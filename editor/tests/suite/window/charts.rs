//! State machines in the Chart tab.

use arbitree_testkit::support::{TestFolder, graph};
use eframe::egui::Key;
use serde_json::json;

use super::Window;

fn door() -> (TestFolder, Window) {
    let folder = TestFolder::empty();
    let graph = graph(json!({
        "door": { "type": "state_machine", "children": [{ "node": "shut", "transitions": [{ "on": "push", "to": "open" }] }, "open"] },
        "shut": { "type": "behavior" },
        "open": { "type": "behavior" },
    }));
    folder.write("door.json", graph.to_string());
    let mut window = Window::open(&folder, Some("door.json"));
    window.click("Chart");
    (folder, window)
}

#[test]
fn a_transition_is_dragged_and_gets_a_new_condition_in_the_inspector() {
    let (folder, mut window) = door();
    window.drag(window.at("State open"), window.at("State shut"));
    window.fill("when", "is_clear");
    window.key(Key::Enter);
    let saved = window.saved(&folder, "door.json");
    assert_eq!(
        saved["nodes"]["door"]["children"][1]["transitions"],
        json!([{ "when": "is_clear", "to": "shut" }])
    );
    assert_eq!(saved["nodes"]["is_clear"]["type"], "condition");
}

#[test]
fn an_event_is_sent_by_a_key_and_its_transition_stops_the_run() {
    let (_folder, mut window) = door();
    window.go_to(3);
    window.click("State shut");
    window.expect("Not to open: no event push.");
    window.click("Break when shut goes to open");
    window.key(Key::Num1);
    window.wait_for("Went from shut to open, as push came.");
    window.go_to(0);
    window.command("Run to the next breakpoint");
    window.wait_for("Breakpoint: shut goes to open");
    window.expect("Mode of door");
}
