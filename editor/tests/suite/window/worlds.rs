//! Many agents, attached programs, sweeps and exports in the window.

use arbitree::sim::link::HostOptions;
use arbitree::window::Start;
use arbitree_testkit::hosts;
use arbitree_testkit::support::{TestFolder, eventually};
use eframe::egui::{Key, PointerButton};

use super::Window;

#[test]
fn an_agent_is_picked_from_the_list_and_shows_its_own_graph() {
    let folder = TestFolder::with_sample("rescue");
    let mut window = Window::open(&folder, Some("rescue.json"));
    window.go_to(5);
    window.expect("Node ambulance: running");
    window.click("Agent");
    window.click("7: police");
    assert!(window.shows("Node police: running") && !window.shows("Node ambulance: running"));
    window.click("Observed");
}

#[test]
fn an_attached_program_is_shown_and_cannot_be_edited() {
    let folder = hosts::folder();
    let mut host = hosts::host(&folder, HostOptions::default().serve(hosts::loopback()));
    let mut window =
        Window::start(Start { host: Some((host.address().unwrap().to_string(), None)), ..Start::default() });
    eventually("a tick arrives", || {
        (hosts::tick(&mut host, 3), window.0.step(), window.shows("Node echo: applicable, rejected")).2
    });
    window.select("echo");
    window.expect("even rejected it: 3 is odd");
    window.key(Key::Delete);
    window.expect("Another program runs this graph");
    drop(host);
    window.wait_for("Waiting for 127.0.0.1");
    window.expect("Node echo:");
}

#[test]
fn a_click_on_a_sweeps_plot_opens_that_run() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.click("Sweep");
    window.fill("Seeds", "1..2");
    window.click("Run sweep");
    window.wait_for("1 run done");
    window.expect("Success in 0%");
    window.click_at(window.at("Runs"), PointerButton::Primary);
    window.expect("Failure after");
    window.expect("Node pacman:");
}

#[test]
fn the_export_menu_writes_and_says_what_to_supply() {
    let folder = TestFolder::with_sample("pacman");
    let mut window = Window::open(&folder, Some("pacman.json"));
    window.click("Export");
    window.click("C header and source…");
    window.enter("firmware");
    window.expect("bool pacman_no_walls_verify(");
    assert!(folder.read("firmware/pacman.c").contains("pacman_tick"));
}
