//! Room, frames, the outline, following the run, and what the window remembers.

use arbitree_testkit::support::{TestFolder, graph};
use eframe::egui::{Key, Modifiers, Rect, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::json;

use super::{CTRL, Window};

fn three_steps() -> (TestFolder, Window) {
    let (folder, leaf) = (TestFolder::empty(), json!({ "type": "action", "ticks": 2 }));
    let nodes = json!({ "top": { "type": "sequence", "children": ["a", "b", "c"] }, "a": leaf, "b": leaf, "c": leaf });
    folder.write("g.json", graph(nodes).to_string());
    let window = Window::open(&folder, Some("g.json"));
    (folder, window)
}

fn canvas(window: &Window) -> Rect {
    window.0.get_by_label("Canvas").rect()
}

#[test]
fn an_idle_timeline_gives_its_room_to_the_canvas_and_a_banner_takes_its_own() {
    let (_folder, mut window) = three_steps();
    let whole = canvas(&window);
    window.key(Key::Period);
    assert!(canvas(&window).height() < 0.8 * whole.height() && window.shows("Lane of a"));
    window.chord(CTRL, Key::Num1);
    assert!(canvas(&window).height() >= whole.height());
    window.select("top");
    window.key(Key::A);
    window.enter("inverter");
    assert!(canvas(&window).top() > window.at("Show problems").y);
    window.click("Close this banner");
    assert_eq!(canvas(&window).top(), whole.top());
}

#[test]
fn the_outline_reorders_a_duplicate_is_a_sibling_and_undo_says_what_it_undid() {
    let (folder, mut window) = three_steps();
    window.click("Outline");
    window.drag(window.at("Go to c"), window.at("Go to a") - vec2(0.0, 5.0));
    window.select("a");
    window.chord(CTRL, Key::D);
    assert_eq!(window.saved(&folder, "g.json")["nodes"]["top"]["children"], json!(["c", "a", "a_2", "b"]));
    assert!(["c", "a", "a_2", "b"].map(|id| window.card(id).y).is_sorted());
    window.chord(CTRL, Key::Z);
    window.expect("Undid adding a_2.");
    window.chord(CTRL, Key::Z);
    window.expect("Undid changing the wiring of top.");
}

#[test]
fn a_frame_moves_with_its_cards() {
    let (folder, mut window) = three_steps();
    window.select("c");
    window.key(Key::G);
    window.enter("Last");
    let before = [window.card("a"), window.card("c")];
    window.drag(window.at("Frame Last"), window.at("Frame Last") + vec2(0.0, 110.0));
    assert!(
        window.card("a").distance(before[0]) < 2.0
            && window.card("c").distance(before[1] + vec2(0.0, 110.0)) < 2.0
    );
    assert_eq!(window.saved(&folder, "g.json")["frames"], json!({ "Last": ["c"] }));
}

#[test]
fn the_view_follows_the_running_leaf_into_a_subtree_and_back() {
    let (folder, leaf) = (TestFolder::empty(), json!({ "type": "action", "ticks": 2 }));
    let nodes = json!({ "top": { "type": "sequence", "children": ["part", "after"] }, "part": { "type": "subtree", "file": "part.json" }, "after": leaf });
    folder.write("g.json", graph(nodes).to_string());
    folder.write("part.json", graph(json!({ "inner": leaf })).to_string());
    let mut window = Window::open(&folder, Some("g.json"));
    window.chord(Modifiers::SHIFT, Key::F);
    window.expect("Node inner: running");
    window.go_to(3);
    window.expect("Node after: running");
}

#[test]
fn a_stub_is_set_up_in_the_inspector() {
    let (folder, mut window) = three_steps();
    window.select("b");
    window.click("Add a result after result 1");
    window.fill("runs for", "4");
    window.key(Key::Enter);
    window.click("Add to outputs");
    window.enter("found");
    window.enter("7");
    let expected =
        json!({ "type": "action", "ticks": 4, "result": ["success", "success"], "outputs": { "found": 7 } });
    assert_eq!(window.saved(&folder, "g.json")["nodes"]["b"], expected);
}

#[test]
fn a_graph_that_is_opened_again_has_its_breakpoints_and_collapsed_branches() {
    let (folder, mut window) = three_steps();
    window.click_at(window.card("b"), eframe::egui::PointerButton::Secondary);
    window.click("Break when it");
    window.click("gains control");
    window.key(Key::Escape);
    window.select("top");
    window.key(Key::H);
    window.chord(CTRL, Key::N);
    window.chord(CTRL, Key::O);
    window.enter(folder.path("g.json").to_str().unwrap());
    assert!(!window.shows("Node b:"));
    window.key(Key::F8);
    window.wait_for("Breakpoint: b gains control");
}

#[test]
fn a_world_is_drawn_before_the_graph_can_run() {
    let folder = TestFolder::empty();
    folder.write(
        "g.json",
        json!({ "version": 1, "world": { "type": "pacman" }, "root": null, "nodes": {} }).to_string(),
    );
    Window::open(&folder, Some("g.json")).expect("The world");
}
