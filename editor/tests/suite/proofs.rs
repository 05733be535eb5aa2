//! `arbitree prove`

use arbitree_testkit::support::{TestFolder, folder_with};
use serde_json::json;

use crate::program::RunProgram;

/// The warehouse, in whose graphs the mission may go without a command.
fn with_silence_allowed() -> TestFolder {
    let (folder, top) = (folder_with("warehouse"), "\"type\": \"priority\",");
    for name in ["warehouse.json", "silent_mission.json"] {
        folder.replace(name, top, &format!("{top} \"allow_silence\": true,"));
    }
    folder
}

#[test]
fn the_warehouse_has_a_command_if_its_last_resort_does_not_throw() {
    let proved = "proved   has_command: from the structure";
    folder_with("warehouse").run("prove warehouse.json --no-solver").expect(0, proved);
    let output = with_silence_allowed().run("prove warehouse.json --json --no-solver");
    let [line] = &output.lines()[..] else { panic!("{output:?}") };
    assert_eq!(
        (output.status, &line["claim"], &line["verdict"]),
        (1, &json!("has_command"), &json!("possible"))
    );
}

#[test]
fn a_counterexample_is_saved_as_a_test_that_fails_and_replaces_no_other() {
    let folder = with_silence_allowed();
    folder.run("prove silent_mission.json --no-solver -o found").expect(1, "broken   has_command");
    folder.run("test found").expect(1, "test has_command ... FAILED");

    folder.replace("found/has_command.test.json", "\"has_command\"", "\"my own\"");
    let mine = folder.read("found/has_command.test.json");
    folder.run("prove silent_mission.json --no-solver -o found").expect(2, "holds other tests");
    assert_eq!(folder.read("found/has_command.test.json"), mine);
}

#[test]
fn a_counterexample_is_replaced_only_while_it_is_unedited_and_of_the_same_graph() {
    const FILE: &str = "found/has_command.test.json";
    let folder = with_silence_allowed();
    let prove = |rest: &str| folder.run(&format!("prove --no-solver -o found {rest}"));
    prove("silent_mission.json").expect(1, "Wrote");
    let first = folder.read(FILE);
    prove("conditional_last_resort.json").expect(2, "is of another graph");
    let mut extended: serde_json::Value = first.parse().unwrap();
    extended["tests"][0]["ticks"].as_array_mut().unwrap().push(json!({ "expect": "true" }));
    folder.write(FILE, extended.to_string());
    prove("silent_mission.json").expect(2, "has been edited");
    assert_eq!(folder.read(FILE), extended.to_string());
    prove("silent_mission.json --force").expect(1, "Wrote");
    folder.write(FILE, first.replace('\n', "\r\n"));
    prove("silent_mission.json").expect(1, "Wrote");
    assert_eq!(folder.read(FILE), first);
}

#[cfg(target_os = "linux")]
#[test]
fn a_busy_solver_ends_when_arbitree_is_killed() {
    use std::os::unix::fs::PermissionsExt;
    let folder = TestFolder::empty();
    let mut graph = arbitree_testkit::support::graph(
        json!({ "go": { "type": "behavior", "expr": "ctx.world.x * ctx.world.y" } }),
    );
    graph["interface"] =
        json!({ "observation": { "x": "float in 0..1", "y": "float in 0..1" }, "command": "float" });
    graph["rules"] = json!({ "slow": { "always": "commands[0] <= ctx.world.x" } });
    folder.write("g.json", graph.to_string());
    folder.write("z3", "#!/bin/sh\n[ $1 = -version ] && exit\necho $$ >> started\nexec sleep 600\n");
    std::fs::set_permissions(folder.path("z3"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("").display(), std::env::var("PATH").unwrap());
    let mut arbitree = folder.command("prove g.json").env("PATH", path).spawn().unwrap();
    crate::simulators::kill_and_expect_no_process(&mut arbitree, &folder, 1);
}

#[test]
fn without_a_solver_it_says_how_to_get_one() {
    let output = with_silence_allowed().command("prove warehouse.json").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("install z3"), "{output:?}");
    assert!(output.stdout.starts_with(b"possible has_command"), "{output:?}");
}

#[test]
fn written_tests_pass_and_replace_no_edit() {
    let folder = TestFolder::with_sample("room");
    let line = "prove room.json --no-solver --seconds 5 --write-tests new.test.json";
    folder.run(line).expect(1, "to new.test.json");
    folder.run("test new.test.json").expect(0, "test no_bumps rejects ... ok");
    folder.run(line).expect(1, "to new.test.json");
    folder.replace("new.test.json", "no_bumps rejects", "mine");
    folder.run(line).expect(2, "has been edited");
}
