//! Watching BehaviorTree.CPP, and its logs.

use arbitree_testkit::publisher::{Publisher, capture, captured_reply};
use arbitree_testkit::support::{TestFolder, eventually};
use eframe::egui::{Key, PointerButton};

use super::Window;
use crate::program::RunProgram;

#[test]
fn a_log_is_printed_and_opens_with_jumps_counts_and_a_search() {
    let folder = TestFolder::empty();
    folder.write("a.btlog", std::fs::read(capture("success.btlog")).unwrap());
    folder
        .run("log a.btlog --json")
        .expect(0, r#"{"micros":82073,"uid":1,"node":"round","status":"running"}"#);
    folder.run("log a.btlog").expect(0, "0.082073 s  running  round (1)");
    folder.run("log a.btlog --session 2").expect(2, "has no session 2");
    let mut window = Window::open(&folder, Some("a.btlog"));
    window.click("Next failure");
    window.click("OpenValve failed");
    window.expect("The source does not say why.");
    window.fill("Search the transitions", "radio failed");
    window.click("Next match");
    window.expect("radio failed");
    assert!(!window.shows("OpenValve failed") && !window.shows("Seed") && !window.shows("Run healthy"));
}

#[test]
fn a_robot_is_paused_only_once_that_is_allowed_and_is_let_go_with_the_window() {
    let (publisher, folder) = (Publisher::start(), TestFolder::empty());
    let mut window = Window::open(&folder, None);
    window.command("Connect to BehaviorTree.CPP");
    window.enter(&format!("127.0.0.1:{}", publisher.port));
    window.wait_for("read-only");
    publisher.served().transitions = captured_reply("transitions of one round");
    window.wait_for("Node round: succeeded");
    window.click("Breakpoints");
    window.expect("A paused tree does not stop a moving robot.");
    window.click("Allow pausing it and forcing results");
    window.click_at(window.card("TankOk"), PointerButton::Secondary);
    window.click("Pause the robot before it");
    window.key(Key::Escape);
    let kinds = || String::from_iter(publisher.served().requests.iter().map(|(kind, _)| kind));
    eventually("the hook", || kinds() == "rI");
    publisher.reach_hook(4);
    window.wait_for("paused before TankOk");
    drop(window);
    assert_eq!(kinds(), "rIR");
}
