//! Editing scripts in the window: nothing is lost, and what is shown is true.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arbitree::agent::leaf;
use arbitree::graph::Kind;
use arbitree::window::Start;
use eframe::egui::{Key, Modifiers};
use serde_json::json;

use super::{CTRL, Window};
use crate::support::{Desk, desk_with, graph};

fn guard() -> (Desk, Window) {
    let desk = desk_with("guard");
    let mut window = Window::open(&desk, Some("guard.json"));
    window.select("idle");
    (desk, window)
}

#[test]
fn saving_asks_before_it_replaces_an_edit_from_outside() {
    for leaves_script in [true, false] {
        let (desk, mut window) = guard();
        window.fill("Script text", "fn command(ctx) { 1 }");
        if leaves_script {
            window.select("flee");
        }
        desk.write("idle.rhai", "fn command(ctx) { 2 }");
        window.chord(CTRL, Key::S);
        window.expect("idle.rhai has changed on disk");
        window.click("Cancel");
        assert_eq!(desk.read("idle.rhai"), "fn command(ctx) { 2 }");
        window.chord(CTRL, Key::S);
        window.click("Replace the file");
        assert_eq!(desk.read("idle.rhai"), "fn command(ctx) { 1 }");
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
    let (desk, mut window) = guard();
    let old = desk.read("idle.rhai");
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
    let (desk, mut window) = guard();
    window.fill("Script text", "fn command(ctx) {\n    1\n}");
    window.chord(CTRL, Key::A);
    window.key(Key::Tab);
    window.key(Key::Tab);
    window.chord(Modifiers::SHIFT, Key::Tab);
    window.chord(CTRL, Key::S);
    assert_eq!(desk.read("idle.rhai"), "    fn command(ctx) {\n        1\n    }");
}

#[test]
fn a_stuck_run_says_so_and_reset_recovers() {
    let (desk, sticks) = (Desk::new(), Arc::new(AtomicBool::new(true)));
    desk.write("g.json", graph(json!({ "b": { "type": "behavior", "native": "sticky" } })).to_string());
    let sticky = leaf::behavior(move |ctx| {
        if ctx.tick() == 1 && sticks.swap(false, Relaxed) {
            loop {
                std::thread::park();
            }
        }
        Ok(format!("moved_{}", ctx.tick()).into())
    });
    let start = Start { file: Some(desk.path("g.json")), ..Start::default() };
    let mut window =
        Window::start_with(arbitree::registry().native("sticky", Kind::Behavior, "", sticky), start);
    window.settle();
    window.0.key_press(Key::Period);
    window.wait_for("RUN STUCK");
    assert!(!window.shows("Run healthy"));
    window.click("Reset");
    window.go_to(3);
    assert!(window.shows("moved_3") && window.shows("Run healthy"));
}
