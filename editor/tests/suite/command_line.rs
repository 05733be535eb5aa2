//! Output and exit status of `run`, `fmt` and `new`.

use serde_json::json;

use crate::support::{Desk, graph};

#[test]
fn a_new_project_runs_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.run("new robot --from line_robot").expect(0, "line_robot.json");
    desk.run("run robot/line_robot.json").expect(0, "Success after");
    assert_eq!(desk.run("run robot/line_robot.json --json").lines()[0]["summary"]["metrics"]["moves"], 150);
    desk.run("new robot --from line_robot").expect(2, "already exists");
    desk.run("new other --from pakman").expect(2, "did you mean `pacman`");
}

#[test]
fn the_trace_has_a_line_a_tick_and_depends_on_the_seed_alone() {
    let desk = Desk::with_sample("pacman");
    let trace =
        |seed| desk.run(&format!("run pacman.json --trace --ticks 80 --seed {seed}")).expect(0, "").lines();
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
    let desk = Desk::with_sample("pacman");
    desk.write("fails.json", graph(json!({ "top": { "type": "failure" } })).to_string());
    desk.run("run fails.json").expect(1, "Failure after 1 tick.");
    desk.run("run nowhere.json").expect(2, "nowhere.json");
    desk.run("check nowhere.json").expect(2, "nowhere.json");
    desk.run("run pacman.json --ticks 40 --fault avoid_ghost=throw").expect(1, "SCRIPT_ERROR");
    desk.run("run pacman.json --fault avoid_gost=throw").expect(2, "did you mean `avoid_ghost`");
    desk.run("run pacman.json --fault avoid_ghost=explode").expect(2, "throw, reject");
}

#[test]
fn each_fault_does_what_it_says() {
    let desk = Desk::with_sample("pacman");
    let node = |fault: &str, id: &str| {
        desk.run(&format!("run pacman.json --ticks 1 --trace --fault {fault}")).lines()[0]["nodes"][id]
            .clone()
    };
    assert_eq!(node("eat_dots=reject", "eat_dots")["verification"], "rejected");
    assert_eq!(node("eat_dots=inapplicable", "eat_dots")["applicable"], false);
    assert_eq!(node("cells_per_dot=throw", "eat_closest_dot")["verification"], "error");
    assert_eq!(node("no_walls=failure", "stay_in_place")["verification"], "waived");
    let desk = Desk::with_sample("line_robot");
    assert_eq!(
        desk.run("run line_robot.json --json --fault arrived=success").lines()[0]["summary"]["metrics"]["moves"],
        0
    );
}

#[test]
fn fmt_keeps_order_number_kinds_and_the_schema() {
    let desk = Desk::new();
    desk.write("g.json", r#"{"nodes":{"z":{"params":{"a":3,"b":3.0},"type":"action"},"a":{"type":"success"}},"root":"z","$schema":"s.json","version":1}"#);
    desk.run("fmt g.json --check").expect(1, "not formatted");
    desk.run("fmt g.json").expect(0, "");
    desk.run("fmt g.json --check").expect(0, "");
    let text = desk.read("g.json");
    assert!(
        text.contains(r#"{ "a": 3, "b": 3.0 }"#)
            && text.contains("s.json")
            && text.find("\"z\": {") < text.find("\"a\": {"),
        "{text}"
    );
    desk.write("bad.json", "{ // note\n}");
    desk.run("fmt bad.json").expect(2, "comment");
    assert_eq!(desk.read("bad.json"), "{ // note\n}");
}

#[test]
fn completions_are_printed() {
    Desk::new().run("completions bash").expect(0, "--against");
}

#[cfg(all(target_os = "linux", feature = "window"))]
#[test]
fn without_a_display_it_says_what_to_do() {
    let desk = Desk::new();
    let output = desk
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
