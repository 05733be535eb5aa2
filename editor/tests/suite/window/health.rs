//! The window says when a run is not as healthy as it looks.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arbitree::agent::leaf;
use arbitree::graph::Kind;
use arbitree::window::Start;
use arbitree_testkit::support::{TestFolder, folder_with, graph};
use eframe::egui::Key;
use serde_json::json;

use super::Window;

#[test]
fn a_stuck_run_says_so_and_reset_recovers() {
    let (folder, sticks) = (TestFolder::empty(), Arc::new(AtomicBool::new(true)));
    folder.write("g.json", graph(json!({ "b": { "type": "behavior", "native": "sticky" } })).to_string());
    let sticky = leaf::behavior(move |ctx| {
        // Proofs try runs too, on a thread of their own.
        if ctx.tick() == 1
            && std::thread::current().name() == Some("arbitree simulation")
            && sticks.swap(false, Relaxed)
        {
            loop {
                std::thread::park();
            }
        }
        Ok(format!("moved_{}", ctx.tick()).into())
    });
    let start = Start { file: Some(folder.path("g.json")), ..Start::default() };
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

#[test]
fn a_silent_option_has_no_shield_and_require_command_is_one_click() {
    let folder = folder_with("warehouse");
    let mut window = Window::open(&folder, Some("silent_mission.json"));
    window.go_to(40);
    window.select("mission");
    window.expect("so the last resort emergency_stop gave one");
    window.expect("Run healthy");
    let card = window.labels().into_iter().find(|label| label.starts_with("Node mission:")).unwrap();
    assert!(card.contains("silent") && !card.contains("passed"), "{card}");
    window.select("robot");
    window.click("require_command");
    window.expect("It fell back on creep");
}
