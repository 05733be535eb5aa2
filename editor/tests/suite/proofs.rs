//! `arbitree prove`

use arbitree_testkit::support::{TestFolder, folder_with};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn the_warehouse_has_a_command_if_its_last_resort_does_not_throw() {
    let output = folder_with("warehouse").run("prove warehouse.json --json --no-solver");
    let [line] = &output.lines()[..] else { panic!("{output:?}") };
    assert_eq!(
        (output.status, &line["claim"], &line["verdict"]),
        (1, &json!("has_command"), &json!("possible"))
    );

    let folder = folder_with("warehouse");
    folder.replace(
        "warehouse.json",
        "\"type\": \"priority\",",
        "\"type\": \"priority\", \"require_command\": true,",
    );
    folder.run("prove warehouse.json --no-solver").expect(0, "proved   has_command: from the structure");
}

#[test]
fn a_counterexample_is_saved_as_a_test_that_fails_and_replaces_no_other() {
    let folder = folder_with("warehouse");
    folder.run("prove silent_mission.json --no-solver -o found").expect(1, "broken   has_command");
    folder.run("test found").expect(1, "test has_command ... FAILED");

    folder.replace("found/has_command.test.json", "\"has_command\"", "\"my own\"");
    let mine = folder.read("found/has_command.test.json");
    folder.run("prove silent_mission.json --no-solver -o found").expect(2, "holds other tests");
    assert_eq!(folder.read("found/has_command.test.json"), mine);
}

#[test]
fn without_a_solver_it_says_how_to_get_one() {
    let output = folder_with("warehouse").command("prove warehouse.json").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("install z3"), "{output:?}");
    assert!(output.stdout.starts_with(b"possible has_command"), "{output:?}");
}

#[test]
fn written_tests_pass_and_replace_no_file() {
    let folder = TestFolder::with_sample("room");
    let line = "prove room.json --no-solver --seconds 5 --write-tests new.test.json";
    folder.run(line).expect(1, "to new.test.json");
    folder.run("test new.test.json").expect(0, "test no_bumps rejects ... ok");
    folder.run(line).expect(2, "is there already");
}
