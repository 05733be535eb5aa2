//! The manual's state machine, from a world's events to a recording.

use arbitree_graph::Json;
use arbitree_testkit::support::{TestFolder, repository};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn the_manuals_machine_takes_a_worlds_events_and_its_recording_replays() {
    let manual = std::fs::read_to_string(repository().join("docs/machines.md")).unwrap();
    let listing = manual.split("```").nth(1).unwrap().trim_start_matches("json");
    let (mut graph, folder) = (serde_json::from_str::<Json>(listing).unwrap(), TestFolder::empty());
    graph["world"] = json!({ "script": "world.rhai" });
    folder.write("graph.json", graph.to_string());
    folder.write(
        "world.rhai",
        "fn init(params, seed) { this.tick = 0; }
        fn observe(agent) { #{ battery: 10.0 } }
        fn events(agent) { if this.tick == 2 || this.tick == 4 { [#{ name: \"start\" }] } else { [] } }
        fn step(commands) { this.tick += 1; }",
    );
    folder.run("check --deny-warnings graph.json").expect(0, "no problems");
    let docks = r#""state":"dock","seconds_in_state":0.0,"transitions":[{"from":"work","to":"dock"}]"#;
    folder.run("run graph.json --ticks 21 --trace").expect(0, docks);
    folder.run("run graph.json --ticks 30 --record run.rec").expect(0, "EVENT_NOT_TAKEN");
    folder.run("replay run.rec --against graph.json").expect(0, "The same commands");
}
