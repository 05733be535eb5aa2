//! Pictures of the main views, compared with those in `tests/snapshots`. `UPDATE_SNAPSHOTS=1` takes them anew.

use arbitree::window::{App, Start};
use arbitree_testkit::support::TestFolder;
use eframe::egui::{Event, Rect, vec2};
use egui_kittest::{Harness, SnapshotOptions};

use super::Window;

/// Software renderers differ a little from version to version.
const MOST_PIXELS_OFF: usize = 400;

fn open(sample: &str) -> (TestFolder, Window) {
    let folder = TestFolder::with_sample(sample);
    // When a rule's verdict comes depends on the machine's speed.
    let file = format!("{sample}.json");
    let mut graph: serde_json::Value = serde_json::from_str(&folder.read(&file)).unwrap();
    graph["rules"] = serde_json::json!({});
    folder.write(&file, graph.to_string());
    let start = Start { file: Some(folder.path(&file)), ..Start::default() };
    let builder =
        Harness::builder().with_size(vec2(1280.0, 800.0)).with_step_dt(0.1).allow_missing_glyphs().wgpu();
    let mut window =
        Window(builder.build_eframe(|creation| App::new(creation, arbitree::registry(), start).unwrap()));
    window.settle();
    (folder, window)
}

impl Window {
    #[track_caller]
    fn looks_like(&mut self, name: &str, varying_row: Option<&str>) {
        self.0.event(Event::PointerGone);
        self.settle();
        if let Some(row) = varying_row.map(|label| self.at(label)) {
            self.0.mask(Rect::from_min_size(row + vec2(45.0, -10.0), vec2(520.0, 20.0)));
        }
        self.0.snapshot_options(name, &SnapshotOptions::new().max_failed_pixels(MOST_PIXELS_OFF));
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn snapshot_of_an_arbitration_graph_under_the_debugger() {
    let (_folder, mut window) = open("pacman");
    window.go_to(60);
    window.select("avoid_ghost");
    window.click("Plot");
    window.click("score");
    window.looks_like("arbitration", None);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn snapshot_of_a_behavior_tree_within_a_tick_in_the_light_theme() {
    let (_folder, mut window) = open("line_robot");
    window.click("Switch dark and light");
    window.go_to(20);
    window.click("Next step within the tick");
    window.looks_like("tree", None);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn snapshot_of_a_sweep() {
    let (_folder, mut window) = open("pacman");
    window.click("Sweep");
    window.fill("Seeds", "0..12");
    window.click("Run sweep");
    window.wait_for("12 runs done");
    window.looks_like("sweep", Some("µs a decision"));
}
