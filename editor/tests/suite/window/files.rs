//! No way of opening, saving or crashing loses work.

use arbitree::window::Start;
use arbitree_testkit::support::TestFolder;
use eframe::egui::Key;

use super::{CTRL, Window};
use crate::program::RunProgram;

fn edited_pacman(folder: &TestFolder) -> Window {
    let mut window = Window::open(folder, Some("pacman.json"));
    window.select("chase_ghost");
    window.key(Key::F2);
    window.enter("hunt");
    window
}

#[test]
fn the_first_sample_plays_and_is_saved_as_a_folder_with_its_scripts() {
    let folder = TestFolder::empty();
    folder.write("notes.txt", "something of the user's");
    let mut window = Window::start(Start::default());
    window.wait_for("fallback taken");
    window.key(Key::Space);
    window.save_as(&folder, "mine");
    folder.run("run mine/mine.json --ticks 20").expect(0, "");
}

#[test]
fn leaving_unsaved_work_asks_first() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = edited_pacman(&folder);
    window.chord(CTRL, Key::Q);
    window.click("Cancel");
    window.expect("Node hunt:");
    window.chord(CTRL, Key::N);
    window.click("Save");
    assert!(folder.read("pacman.json").contains("\"hunt\"") && !window.shows("Node hunt:"));
}

#[test]
fn work_is_offered_back_after_a_kill_but_not_while_its_window_lives() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = edited_pacman(&folder);
    window.fill("Script text", "// typed and not saved");
    window.0.run_steps(10);
    assert!(!Window::open(&folder, Some("pacman.json")).shows("Unsaved work was found"));
    drop(window);
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.click("Restore");
    assert!(window.saved(&folder, "pacman.json")["nodes"]["hunt"].is_object());
    assert_eq!(folder.read("chase_ghost.rhai"), "// typed and not saved");
    drop(window);
    assert!(!Window::open(&folder, Some("pacman.json")).shows("Unsaved work was found"));
}

#[test]
fn a_file_changed_on_disk_reloads_or_asks() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    folder.replace("pacman.json", "\"move_randomly\"", "\"wander\"");
    window.wait_for("Node wander:");
    let good = folder.read("pacman.json");
    folder.write("pacman.json", &good[..200]);
    window.wait_for("The file on disk cannot be read");
    window.select("wander");
    window.key(Key::Delete);
    window.chord(CTRL, Key::S);
    window.expect("pacman.json has changed on disk since it was read");
    window.click("Cancel");
    folder.write("pacman.json", good.replace("\"wander\"", "\"roam\""));
    window.wait_for("You have edits here too");
    window.click("Load the file");
    window.expect("Node roam:");
    window.chord(CTRL, Key::Z);
    assert!(!window.shows("Node roam:") && !window.shows("Node wander:"));
}

#[test]
fn a_failed_save_or_a_broken_file_says_why_and_loses_nothing() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = edited_pacman(&folder);
    window.save_as(&folder, "maze.txt/inside.json");
    window.expect("Cannot write");
    window.click("Close");
    folder.write("other/no_walls.rhai", "// somebody's own");
    window.save_as(&folder, "other/pacman.json");
    window.expect("no_walls.rhai already exists, with other content");
    window.click("Cancel");
    assert_eq!(folder.path("other").read_dir().unwrap().count(), 1);
    assert!(window.saved(&folder, "pacman.json")["nodes"]["hunt"].is_object());
    folder.write("broken.json", "{\n  \"version\": 1,,\n}");
    window.chord(CTRL, Key::O);
    window.enter("broken.json");
    window.expect("broken.json:2");
    window.click("Close");
    window.expect("Node hunt:");
}

#[test]
fn a_graph_saved_in_another_folder_still_finds_a_script_from_outside() {
    let folder = TestFolder::empty();
    folder.write("common.rhai", "fn command(ctx) { 7 }");
    let nodes = serde_json::json!({ "go": { "type": "behavior", "script": "../common.rhai" } });
    folder.write("a/g.json", arbitree_testkit::support::graph(nodes).to_string());
    let mut window = Window::open(&folder, Some("a/g.json"));
    window.save_as(&folder, "b/c/g.json");
    folder.run("run b/c/g.json --ticks 1 --trace").expect(0, "\"commands\":[7]");
}
