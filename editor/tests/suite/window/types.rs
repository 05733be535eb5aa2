//! Types, reasons and the script editor's help, in the window.

use arbitree_testkit::support::{TestFolder, folder_with};
use eframe::egui::{Key, Modifiers};
use serde_json::json;

use super::{CTRL, Window};

fn guard() -> (TestFolder, Window) {
    let folder = folder_with("guard");
    let window = Window::open(&folder, Some("guard.json"));
    (folder, window)
}

#[test]
fn a_wrong_comparison_and_a_wrong_field_lead_to_their_lines() {
    let (folder, mut window) = guard();
    window.click("Infer from runs");
    window.wait_for("Type Point: x, y");
    window.select("flee");
    window.expect("ctx.world.hp (100) < ctx.params.low (40) is false");
    window.click("Lines of applicable");
    window.expect("Line 1 ran: hp = 100  low = 40  → false");

    window.fill("Script text", &folder.read("flee.rhai").replace("me.y <", "me.z <"));
    window.wait_for("Line 9: “me”, of type Point, has no field “z”");
    window.chord(CTRL, Key::S);
    window.select("guard");
    window.expect("guard has no script.");
    window.select("flee");
    window.expect("flee.rhai:9:16");
}

#[test]
fn a_line_breakpoint_opens_its_call_which_can_be_stepped_both_ways() {
    let (_folder, mut window) = guard();
    window.select("walk_to");
    window.click("Break at walk_to.rhai:5");
    window.select("idle");
    window.key(Key::F8);
    window.expect("Step ");
    window.expect("to = {x: 13, y: 1}");
    window.key(Key::F10);
    window.expect("Break at nav.rhai:7");
    window.chord(Modifiers::SHIFT, Key::F10);
    window.expect("Break at walk_to.rhai:5");

    window.click("Breakpoints");
    window.click("Enable walk_to.rhai:5");
    window.key(Key::F8);
    window.expect("There are no breakpoints");
}

#[test]
fn the_script_editor_completes_indents_replaces_and_creates_modules() {
    let (folder, mut window) = guard();
    window.select("idle");
    window.fill("Script text", "import \"paths\" as paths;\nfn command(ctx) {");
    window.key(Key::Enter);
    window.write("ctx.world.enemy_");
    window.expect("Complete enemy_distance");
    window.key(Key::Tab);
    window.key(Key::Enter);
    window.write("}");
    window.chord(CTRL, Key::F);
    window.write("enemy_distance");
    window.fill("Replace with", "hp");
    window.click("Replace all");
    window.click("Save script");
    assert_eq!(
        folder.read("idle.rhai"),
        "import \"paths\" as paths;\nfn command(ctx) {\n    ctx.world.hp\n}"
    );
    window.click("Create paths.rhai");
    window.expect("Break at paths.rhai:1");
    assert!(folder.path("paths.rhai").exists() && !window.shows("Problems ("));
}

#[test]
fn a_node_from_a_script_comes_with_its_parameters_and_keeps_them_in_range() {
    let folder = folder_with("guard");
    folder.write("rest.rhai", "// @param level: int in 0..100 = 80\n// @param how: \"heal\" | \"wait\"\nfn command(ctx) { ctx.params.level; ctx.params.how }");
    let mut window = Window::open(&folder, Some("guard.json"));
    window.select("guard");
    window.click("Add rest");
    window.fill("level", "101");
    window.key(Key::Enter);
    window.expect("“level” is 101, but must be int in 0..100");
    window.drag(window.at("Slider of level"), window.at("Slider of level") + eframe::egui::vec2(-300.0, 0.0));
    assert_eq!(
        window.saved(&folder, "guard.json")["nodes"]["rest"]["params"],
        json!({ "level": 0, "how": "heal" })
    );
    window.chord(CTRL, Key::Z);
    assert_eq!(window.saved(&folder, "guard.json")["nodes"]["rest"]["params"]["level"], 80);
}

#[test]
fn the_observation_marks_changes_and_has_watches_and_plots() {
    let (_folder, mut window) = guard();
    window.go_to(1);
    window.click("Observation");
    window.click("Unfold me");
    window.expect("was 1");
    window.fill("Watch an expression", "ctx.world.hp / 8");
    window.key(Key::Enter);
    window.expect("ctx.world.hp / 8 = 12");
    window.click("Plot me.x");
    window.expect("Stop plotting me.x");
}

#[test]
fn a_replacement_is_undone_alone_and_a_breakpoint_stays_on_its_line() {
    let (folder, mut window) = guard();
    window.select("flee");
    window.click("Break at flee.rhai:2");
    window.fill("Script text", &format!("// First.\n{}", folder.read("flee.rhai")));
    window.chord(CTRL, Key::F);
    window.write("First");
    window.fill("Replace with", "Second");
    window.click("Replace all");
    window.chord(CTRL, Key::Z);
    window.chord(CTRL, Key::S);
    assert!(folder.read("flee.rhai").starts_with("// First.\n"));
    window.click("Breakpoints");
    window.expect("Enable flee.rhai:3");
}

#[test]
fn an_expression_that_cannot_be_a_breakpoint_says_why() {
    let (_folder, mut window) = guard();
    window.click("Breakpoints");
    for (expression, why) in [
        ("ctx.world.hpp < 80", "did you mean “hp”"),
        ("ctx.world.hp", "must be true or false"),
        ("ctx.world.hp <", "not complete"),
    ] {
        window.fill("Break on an expression", expression);
        window.key(Key::Enter);
        window.expect(why);
    }
}

#[test]
fn the_editor_says_which_leaves_compile_as_one_types() {
    let folder = TestFolder::with_sample("line_robot");
    let mut window = Window::open(&folder, Some("line_robot.json"));
    window.select("arrived");
    window.expect("Compiled");
    window.fill("Script text", "fn check(ctx) { try { return ctx.world.robot == 1; } catch {} false }");
    window.wait_for("Hand-written, as it uses “try”.");
}
