//! Output and exit status of `run`, `fmt` and `new`.

use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn a_new_project_runs_and_is_never_overwritten() {
    let folder = TestFolder::empty();
    folder.run("new robot --from line_robot").expect(0, "line_robot.json");
    folder.run("run robot/line_robot.json").expect(0, "Success after");
    assert_eq!(folder.run("run robot/line_robot.json --json").lines()[0]["summary"]["metrics"]["moves"], 150);
    folder.run("new robot --from line_robot").expect(2, "already exists");
    folder.run("new other --from pakman").expect(2, "did you mean `pacman`");
}

#[test]
fn the_trace_has_a_line_a_tick_and_depends_on_the_seed_alone() {
    let folder = TestFolder::with_sample("pacman");
    let trace =
        |seed| folder.run(&format!("run pacman.json --trace --ticks 80 --seed {seed}")).expect(0, "").lines();
    let lines = trace(3);
    assert_eq!(
        (lines.len(), &lines[79]["tick"], &lines[80]["summary"]["outcome"]),
        (81, &json!(79), &json!("tick_limit"))
    );
    assert!(lines[..80].iter().all(|line| line["nodes"]["stay_in_place"]["applicable"] == true));
    assert!(lines == trace(3) && lines != trace(4));
}

#[test]
fn the_exit_status_tells_bad_from_impossible() {
    let folder = TestFolder::with_sample("pacman");
    folder.write("fails.json", graph(json!({ "top": { "type": "failure" } })).to_string());
    folder.run("run fails.json").expect(1, "Failure after 1 tick.");
    folder.run("run nowhere.json").expect(2, "nowhere.json");
    folder.run("check nowhere.json").expect(2, "nowhere.json");
    folder.run("run pacman.json --ticks 40 --fault avoid_ghost=throw").expect(1, "SCRIPT_ERROR");
    folder.run("run pacman.json --fault avoid_gost=throw").expect(2, "did you mean `avoid_ghost`");
    folder.run("run pacman.json --fault avoid_ghost=explode").expect(2, "throw, reject");
}

#[test]
fn each_fault_does_what_it_says() {
    let folder = TestFolder::with_sample("pacman");
    let node = |fault: &str, id: &str| {
        folder.run(&format!("run pacman.json --ticks 1 --trace --fault {fault}")).lines()[0]["nodes"][id]
            .clone()
    };
    assert_eq!(node("eat_dots=reject", "eat_dots")["verification"], "rejected");
    assert_eq!(node("eat_dots=inapplicable", "eat_dots")["applicable"], false);
    assert_eq!(node("cells_per_dot=throw", "eat_closest_dot")["verification"], "error");
    assert_eq!(node("no_walls=failure", "stay_in_place")["verification"], "waived");
    let folder = TestFolder::with_sample("line_robot");
    assert_eq!(
        folder.run("run line_robot.json --json --fault arrived=success").lines()[0]["summary"]["metrics"]["moves"],
        0
    );
}

#[test]
fn fmt_keeps_order_number_kinds_and_the_schema() {
    let folder = TestFolder::empty();
    folder.write("g.json", r#"{"nodes":{"z":{"params":{"a":3,"b":3.0},"type":"action"},"a":{"type":"success"}},"root":"z","$schema":"s.json","version":1}"#);
    folder.run("fmt g.json --check").expect(1, "not formatted");
    folder.run("fmt g.json").expect(0, "");
    folder.run("fmt g.json --check").expect(0, "");
    let text = folder.read("g.json");
    assert!(
        text.contains(r#"{ "a": 3, "b": 3.0 }"#)
            && text.contains("s.json")
            && text.find("\"z\": {") < text.find("\"a\": {"),
        "{text}"
    );
    folder.write("bad.json", "{ // note\n}");
    folder.run("fmt bad.json").expect(2, "comment");
    assert_eq!(folder.read("bad.json"), "{ // note\n}");
}

#[test]
fn completions_are_printed() {
    TestFolder::empty().run("completions bash").expect(0, "--against");
}

#[cfg(all(target_os = "linux", feature = "window"))]
#[test]
fn without_a_display_it_says_what_to_do() {
    let folder = TestFolder::empty();
    let output = folder
        .command("")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8(output.stderr).unwrap().contains("arbitree run")
    );
}
