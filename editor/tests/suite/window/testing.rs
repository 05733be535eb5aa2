//! Rules, tests, proofs and tuning in the window.

use arbitree_testkit::support::{TestFolder, folder_with};
use eframe::egui::Key;
use serde_json::json;

use super::Window;
use crate::program::RunProgram;

fn room() -> (TestFolder, Window) {
    let folder = TestFolder::with_sample("room");
    folder.replace("room.test.json", "0..10", "0..1");
    let window = Window::open(&folder, Some("room.json"));
    (folder, window)
}

#[test]
fn tests_run_again_when_a_file_changes_and_a_failure_opens_in_the_debugger() {
    let (folder, mut window) = room();
    window.click("Tests");
    window.wait_for("4 passed; 0 failed");
    folder.replace("room.test.json", "\"robot\": [2, 1]", "\"robot\": [3, 1]");
    window.wait_for("Tests (1 failed)");
    window.click("goes to the dirt and vacuums it");
    window.expect("This is the run of the test");
    window.expect("Node head_for_dirt: applicable, rejected");
    window.expect("At tick 1: expected active(\"vacuum\"), which is false");
}

#[test]
fn a_tick_is_saved_as_a_test_that_passes() {
    let (folder, mut window) = room();
    window.go_to(5);
    window.command("Save this tick as a test");
    window.wait_for("5 passed; 0 failed");
    folder.run("test").expect(0, "as at tick 5 of seed 0 ... ok");
}

#[test]
fn a_rule_is_added_and_stops_the_run() {
    let (folder, mut window) = room();
    window.click("Remove vacuums_where_it_is");
    window.click("Remove never_bumps");
    window.click("Add to rules");
    window.enter("early");
    window.fill("then", "ctx.tick < 4");
    window.key(Key::Enter);
    assert_eq!(window.saved(&folder, "room.json")["rules"], json!({ "early": { "always": "ctx.tick < 4" } }));
    window.click("Break when early is broken");
    window.command("Run to the next breakpoint");
    window.expect("The rule early is broken: ctx.tick (4) < 4 is false");
}

#[test]
fn the_best_of_a_sweep_is_confirmed_and_applied() {
    let (folder, mut window) = room();
    window.click("Sweep");
    window.fill("Seeds", "0..2");
    window.fill("Parameters", "detour.steps=4,9");
    window.click("Run sweep");
    window.wait_for("4 runs done");
    window.expect("All settings do alike in success.");
    window.choose("Goal", "ticks");
    window.expect("Best: detour.steps=9");
    window.click("Confirm on fresh seeds");
    window.wait_for("on the fresh seeds 2..4");
    window.click("Apply");
    assert_eq!(window.saved(&folder, "room.json")["nodes"]["detour"]["params"]["steps"], 9);
}

#[test]
fn a_counterexample_opens_in_the_debugger_and_an_edit_is_proved_again() {
    let folder = folder_with("warehouse");
    folder.replace("silent_mission.json", "\"priority\",", "\"priority\", \"allow_silence\": true,");
    let mut window = Window::open(&folder, Some("silent_mission.json"));
    window.click("Proofs");
    window.wait_for("has_command: broken");
    window.click("Open the run");
    window.select("mission");
    window.expect("Has control, but is silent");
    window.select("robot");
    window.click("allow_silence");
    window.wait_for("has_command: proved");
}
