//! Editing scripts in the window: nothing is lost, and what is shown is true.

use arbitree::window::Start;
use arbitree_testkit::support::{TestFolder, folder_with};
use eframe::egui::{Event, Key, Modifiers};

use super::{CTRL, Window};

fn guard() -> (TestFolder, Window) {
    let folder = folder_with("guard");
    let mut window = Window::open(&folder, Some("guard.json"));
    window.select("idle");
    (folder, window)
}

#[test]
fn saving_asks_before_it_replaces_an_edit_from_outside() {
    for leaves_script in [true, false] {
        let (folder, mut window) = guard();
        window.fill("Script text", "fn command(ctx) { 1 }");
        if leaves_script {
            window.select("flee");
        }
        folder.write("idle.rhai", "fn command(ctx) { 2 }");
        window.chord(CTRL, Key::S);
        window.expect("idle.rhai has changed on disk");
        window.click("Cancel");
        assert_eq!(folder.read("idle.rhai"), "fn command(ctx) { 2 }");
        window.chord(CTRL, Key::S);
        window.click("Replace the file");
        assert_eq!(folder.read("idle.rhai"), "fn command(ctx) { 1 }");
    }
}

#[test]
fn the_status_bar_says_whether_the_run_took_a_script() {
    let mut window = Window::start(Start::default());
    window.wait_for("fallback taken");
    window.key(Key::Space);
    window.select("stay_in_place");
    window.fill("Script text", "fn command(ctx) { let = }");
    window.chord(CTRL, Key::S);
    window.expect("the run refused it. stay_in_place.rhai:1");
    assert!(!window.shows("in effect"));
    window.fill("Script text", "fn command(ctx) { \"up\" }");
    window.chord(CTRL, Key::S);
    window.expect("It is in effect.");
}

#[test]
fn a_tick_from_before_an_edit_says_so_and_offers_the_script_that_it_ran() {
    let (folder, mut window) = guard();
    let old = folder.read("idle.rhai");
    window.go_to(5);
    window.fill("Script text", "fn command(ctx) { 12345 }");
    window.chord(CTRL, Key::S);
    assert!(!window.shows("earlier version"));
    window.go_to(2);
    window.expect("This tick ran before the edit of idle.rhai.");
    window.click("Show that version");
    assert!(window.shows(old.trim()) && !window.shows("12345"));
    window.go_to(5);
    window.expect("12345");
}

#[test]
fn tab_indents_the_selected_lines() {
    let (folder, mut window) = guard();
    window.fill("Script text", "fn command(ctx) {\n    1\n}");
    // All within one frame, as on a slow machine.
    let press =
        |(modifiers, key)| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window
        .0
        .input_mut()
        .events
        .extend([(CTRL, Key::A), (Modifiers::NONE, Key::Tab), (Modifiers::NONE, Key::Tab)].map(press));
    window.0.run_steps(10);
    window.chord(Modifiers::SHIFT, Key::Tab);
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("idle.rhai"), "    fn command(ctx) {\n        1\n    }");
}
