//! The debugger's loop.

use arbitree_testkit::support::TestFolder;
use eframe::egui::{Key, PointerButton};

use super::{CTRL, Window};
use crate::program::RunProgram;

#[test]
fn go_back_ask_why_edit_the_script_and_see_where_the_run_differs() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.fill("Seed", "1");
    window.key(Key::Enter);
    window.go_to(10_000);
    window.expect("Failure after");
    window.click("Previous rejection");
    window.select("avoid_ghost");
    window.expect("Applicable, but no_walls rejected it: wall at (");

    window.fill("Script text", "fn command(ctx) {\n  let = \n}");
    window.chord(CTRL, Key::S);
    window.expect("Line 2: ");
    window.expect("the last good version runs");
    window.fill("Script text", "fn command(ctx) { #{ up: \"down\", down: \"up\", left: \"right\", right: \"left\" }[ctx.world.heading] }");
    window.chord(CTRL, Key::S);
    window.expect("With your change, the run first differs at tick");
    window.click("Compare");
    window.expect("Before: Failure after");
    window.click("the start");
    window.expect("First differs at tick 0");

    window.command("Save recording");
    window.enter("run");
    folder.run("replay run.rec").expect(0, "The same commands");
    let mut window = Window::open(&folder, Some("run.rec"));
    window.click("Next reload");
    window.select("avoid_ghost");
    window.expect("Has control");
}

#[test]
fn a_save_from_another_editor_takes_effect() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    folder.write("chase_ghost.rhai", "fn command(ctx) { loop {} }");
    window.wait_for("Node chase_ghost: applicable, error");
    window.select("chase_ghost");
    window.expect("is there an endless loop?");
    assert!(!window.shows("loop?."));
}

#[test]
fn faults_and_breakpoints_come_from_a_nodes_menu_and_are_not_saved() {
    let folder = TestFolder::with_sample("pacman");
    let (mut window, before) = (Window::open(&folder, Some("pacman.json")), folder.read("pacman.json"));
    for (node, menu, item) in
        [("eat_dots", "Inject fault", "reject"), ("stay_in_place", "Break when it", "gains control")]
    {
        window.click_at(window.card(node), PointerButton::Secondary);
        window.click(menu);
        window.click(item);
    }
    window.expect("Node eat_dots: applicable, rejected");
    window.key(Key::Period);
    window.key(Key::Space);
    window.expect("Breakpoint: stay_in_place gains control");
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("pacman.json"), before);
}

#[test]
fn stepping_within_a_tick_shows_the_graph_and_the_blackboard_at_that_step() {
    let folder = TestFolder::with_sample("line_robot");
    let mut window = Window::open(&folder, Some("line_robot.json"));
    window.key(Key::F11);
    window.expect("Step 1 of");
    assert!(!window.shows("Node store_coordinates: succeeded"));
    window.click("store_coordinates returns success");
    window.expect("Node store_coordinates: succeeded");
    window.command("Show Blackboard");
    assert!(window.shows("was 0, by store_coordinates") && !window.shows("Value of move_to_load/direction"));
    window.key(Key::Period);
    window.fill("Value of load", "15");
    window.key(Key::Enter);
    window.expect("first differs at tick 5");
}

#[test]
fn old_ticks_are_drawn_on_the_graph_as_it_was() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.go_to(5);
    window.select("move_randomly");
    window.key(Key::Delete);
    assert!(!window.shows("Node move_randomly:"));
    window.key(Key::Comma);
    assert!(window.shows("Node move_randomly: applicable") && window.shows("as it was at this tick"));
    window.click("Use the edited graph from here");
    assert!(!window.shows("Node move_randomly:"));
}

#[test]
fn faults_and_breakpoints_follow_a_renamed_node() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    for (menu, item) in [("Inject fault", "reject"), ("Break when it", "is rejected")] {
        window.click_at(window.card("eat_dots"), PointerButton::Secondary);
        window.click(menu);
        window.click(item);
    }
    window.key(Key::F2);
    window.enter("graze");
    window.expect("Node graze: applicable, rejected");
    window.key(Key::Space);
    window.expect("Breakpoint: graze is rejected");
    window.chord(CTRL, Key::Z);
    window.expect("Node eat_dots: applicable, rejected");
}

#[test]
fn undoing_an_extraction_leaves_the_subtree() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.select("eat_dots");
    window.chord(CTRL, Key::G);
    window.key(Key::Enter);
    assert!(!window.shows("Node pacman:"));
    window.chord(CTRL, Key::Z);
    window.expect("Node pacman: applicable");
}
