//! Asking before a world's program starts.
#![cfg(unix)]

use super::Window;
use crate::simulators::simulator;

#[test]
fn a_program_starts_only_after_a_yes() {
    let folder = simulator(":", ":");
    let mut window = Window::open(&folder, Some("graph.json"));
    window.expect("sh sim.sh");
    window.click("Don't start");
    window.go_to(2);
    assert!(!folder.path("started").exists());
    window.click("Start it…");
    window.click("Start it");
    window.go_to(9);
    window.wait_for("Success after 5 ticks");
}
