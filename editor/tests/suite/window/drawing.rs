//! Drawing and changing graphs.

use arbitree_testkit::support::TestFolder;
use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, vec2};
use serde_json::json;

use super::{CTRL, Window};
use crate::program::RunProgram;

#[test]
fn an_arbitrator_with_a_verifier_and_a_last_resort_is_drawn_saved_and_run() {
    let folder = TestFolder::empty();
    let mut window = Window::open(&folder, None);
    window.drag(window.at("Add priority"), window.canvas(200.0, 300.0));
    window.key(Key::F2);
    window.enter("robot");
    window.drag(window.at("robot children pin"), window.canvas(450.0, 200.0));
    window.enter("forbidden");
    window.drag(window.at("robot children pin"), window.canvas(450.0, 400.0));
    window.write("stop");
    window.click("behavior stop");
    window.click("stop last resort");
    window.drag(window.at("robot verifier pin"), window.canvas(200.0, 450.0));
    window.enter("safe");
    window.expect("Node forbidden: applicable, rejected");
    window.expect("Node robot: applicable, fallback taken");
    window.save_as(&folder, "agent/robot.json");

    let line = folder.run("run agent/robot.json --ticks 1 --trace").expect(0, "").lines().remove(0);
    assert_eq!(
        (&line["commands"], &line["nodes"]["forbidden"]["reason"]),
        (&json!(["stop"]), &json!("that is not allowed"))
    );
    let mut reopened = Window::open(&folder, Some("agent/robot.json"));
    reopened.key(Key::Period);
    reopened.select("stop");
    reopened.expect("Has control, because forbidden did not pass.");
}

#[test]
fn a_new_script_on_disk_follows_its_nodes_type() {
    let folder = TestFolder::empty();
    let mut window = Window::open(&folder, None);
    window.drag(window.at("Add priority"), window.canvas(200.0, 300.0));
    window.save_as(&folder, "robot.json");
    window.drag(window.at("priority children pin"), window.canvas(450.0, 200.0));
    window.enter("patrol");
    assert!(folder.read("patrol.rhai").contains("fn command("));
    window.key(Key::T);
    window.enter("action");
    assert!(folder.read("patrol.rhai").contains("fn tick("));
}

#[test]
fn a_tree_with_a_subtree_is_drawn_by_keys_saved_and_run() {
    let folder = TestFolder::empty();
    let mut window = Window::open(&folder, None);
    for (modifiers, key, text) in [
        (Modifiers::SHIFT, Key::A, "sequence"),
        (Modifiers::NONE, Key::A, "wave"),
        (Modifiers::NONE, Key::W, "repeat"),
    ] {
        window.chord(modifiers, key);
        window.enter(text);
    }
    window.click("no limit");
    window.fill("times", "2");
    window.key(Key::Enter);
    window.chord(CTRL, Key::G);
    window.key(Key::A);
    window.enter("use_repeat");
    window.save_as(&folder, "tree/tree.json");

    let nodes = window.saved(&folder, "tree/tree.json")["nodes"].clone();
    assert_eq!(
        (&nodes["sequence"]["children"], &nodes["repeat"]["times"]),
        (&json!(["use_repeat", "use_repeat_2"]), &json!(2))
    );
    folder.run("run tree/tree.json").expect(0, "Success after 9 ticks");
    let mut reopened = Window::open(&folder, Some("tree/tree.json"));
    reopened.select("use_repeat_2");
    reopened.key(Key::Enter);
    assert!(reopened.shows("Node wave:") && !reopened.shows("Node sequence:"));
    reopened.click("tree.json");
    reopened.go_to(100);
    reopened.expect("Success after 9 ticks");
}

#[test]
fn a_wire_that_cannot_be_says_why_and_escape_cancels_a_gesture() {
    let folder = TestFolder::with_sample("pacman");
    let (mut window, before) = (Window::open(&folder, Some("pacman.json")), folder.read("pacman.json"));
    for (target, reason) in
        [("pacman", "cycle"), ("avoid_ghost", "already has the parent"), ("no_walls", "cannot be a child")]
    {
        window.hold(window.at("eat_dots children pin"), window.card(target));
        window.expect(reason);
        window.release(window.card(target));
    }
    window.hold(window.card("avoid_ghost"), window.canvas(50.0, 50.0));
    window.key(Key::Escape);
    window.release(window.canvas(50.0, 50.0));
    window.fill("distance", "9");
    window.key(Key::Escape);
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("pacman.json"), before);
}

#[test]
fn each_gesture_is_one_undo_step() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    let mut versions = vec![window.saved(&folder, "pacman.json")];
    let children = |graph: &serde_json::Value, id: &str| {
        Vec::from_iter(
            graph["nodes"][id]["children"]
                .as_array()
                .unwrap()
                .iter()
                .map(|child| child["node"].as_str().or(child.as_str()).unwrap().to_owned()),
        )
        .join(" ")
    };
    let mut step = |window: &mut Window| {
        versions.push(window.saved(&folder, "pacman.json"));
        versions.last().unwrap().clone()
    };
    window.drag(window.at("move_randomly inlet"), window.card("eat_dots"));
    assert_eq!(children(&step(&mut window), "eat_dots"), "change_dot_cluster eat_closest_dot move_randomly");
    window.select("avoid_ghost");
    window.chord(Modifiers::ALT, Key::ArrowUp);
    assert!(children(&step(&mut window), "pacman").starts_with("avoid_ghost chase_ghost"));
    window.drag(window.at("distance"), window.at("distance") + vec2(40.0, 0.0));
    assert!(step(&mut window)["nodes"]["avoid_ghost"]["params"]["distance"].as_i64().unwrap() > 5);
    window.fill("note", "Space, delete and w are only letters here");
    window.key(Key::Delete);
    window.select("chase_ghost");
    assert!(step(&mut window)["nodes"]["avoid_ghost"]["note"].is_string());
    window.drag(
        window.at("Add sequence"),
        window.at("eat_dots children pin").lerp(window.at("move_randomly inlet"), 0.5),
    );
    assert_eq!(children(&step(&mut window), "sequence"), "move_randomly");
    window.key(Key::F);
    window.drag(window.card("avoid_ghost") + vec2(-125.0, -60.0), window.card("chase_ghost"));
    window.key(Key::Delete);
    assert_eq!(children(&step(&mut window), "pacman"), "eat_dots stay_in_place");
    window.click_at(window.at("stay_in_place inlet") - vec2(13.0, 6.0), PointerButton::Secondary);
    window.click("Cut wire");
    assert_eq!(children(&step(&mut window), "pacman"), "eat_dots");
    for version in versions.iter().rev().skip(1) {
        window.chord(CTRL, Key::Z);
        assert_eq!(window.saved(&folder, "pacman.json"), *version);
    }
}

#[test]
fn nodes_are_pasted_into_another_file_with_their_scripts() {
    let (source, target) = (TestFolder::with_sample("pacman"), TestFolder::with_sample("line_robot"));
    let mut window = Window::open(&source, Some("pacman.json"));
    window.select("eat_dots");
    window.key(Key::B);
    window.0.event(Event::Copy);
    window.0.step();
    let Some(OutputCommand::CopyText(text)) = window.0.output().platform_output.commands.first().cloned()
    else {
        panic!("nothing was copied")
    };
    let mut window = Window::open(&target, Some("line_robot.json"));
    window.0.event(Event::Paste("a shopping list".into()));
    window.wait_for("The clipboard holds no nodes.");
    window.0.event(Event::Paste(text));
    window.settle();
    assert_eq!(
        window.saved(&target, "line_robot.json")["nodes"]["eat_dots"]["children"][1],
        "eat_closest_dot"
    );
    assert_eq!(target.read("eat_closest_dot.rhai"), source.read("eat_closest_dot.rhai"));
}

#[test]
fn search_arrows_collapsing_and_problems_lead_to_nodes() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.select("eat_dots");
    window.key(Key::H);
    assert!(!window.shows("Node eat_closest_dot:") && window.shows("Node no_walls:"));
    window.chord(CTRL, Key::F);
    window.enter("closest");
    window.expect("Node eat_closest_dot:");
    window.key(Key::ArrowLeft);
    window.key(Key::ArrowDown);
    window.key(Key::Delete);
    window.click("Show problems");
    let problem = window
        .labels()
        .into_iter()
        .find(|label| label.starts_with("eat_dots: there is no estimator"))
        .unwrap();
    window.click(&problem);
    window.expect("AS AN OPTION OF PACMAN");
}

#[test]
fn an_idle_window_does_not_repaint() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.select("avoid_ghost");
    // The proofs start after a pause, and each result asks for a frame.
    window.click("Proofs");
    window.wait_for(" proved");
    window.0.remove_cursor();
    window.0.run_steps(30);
    assert!(!window.0.ctx.has_requested_repaint(), "{:?}", window.0.ctx.repaint_causes());
}

#[test]
fn flags_toggle_by_key_and_a_parameter_that_the_script_reads_is_offered() {
    let folder = TestFolder::with_sample("pacman");
    folder.replace("pacman.json", ", \"safe_distance\": 7", "");
    folder.replace("avoid_ghost.rhai", "@param safe_distance", "safe_distance");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.select("avoid_ghost");
    window.key(Key::I);
    window.key(Key::R);
    window.click("Set safe_distance");
    window.enter("7.5");
    window.key(Key::A);
    window.enter("hide");
    let nodes = window.saved(&folder, "pacman.json")["nodes"].take();
    assert_eq!(
        nodes["pacman"]["children"][1],
        json!({ "node": "avoid_ghost", "interruptible": false, "last_resort": true })
    );
    assert_eq!(nodes["pacman"]["children"][2], "hide");
    assert_eq!(nodes["avoid_ghost"]["params"]["safe_distance"], 7.5);
}
