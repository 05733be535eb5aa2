//! An option that has control and gives no command.

use arbitree_testkit::support::folder_with;

use crate::program::RunProgram;

#[test]
fn the_warehouses_silent_mission_is_reported_and_mended_by_require_command() {
    let folder = folder_with("warehouse");
    folder
        .run("run silent_mission.json")
        .expect(1, "SILENT_TICK at `mission`")
        .expect(1, "no command while `pause` ran")
        .expect(1, "fix: emit a command")
        .expect(1, "`mission` had control, and no command");
    let report = folder.run("sweep silent_mission.json --seeds 0..1 --json").lines().pop().unwrap();
    assert!(report["report"]["groups"][0]["ticks_without_command"].as_u64().unwrap() > 0);
    folder.replace(
        "silent_mission.json",
        "\"type\": \"priority\",",
        "\"type\": \"priority\", \"require_command\": true,",
    );
    let summary = folder.run("run silent_mission.json --ticks 400 --json").expect(0, "").out;
    assert!(summary.contains("\"hits\":0") && !summary.contains("SILENT_TICK"), "{summary}");
    folder.run("check silent_mission.json").expect(0, "`require_command` on `robot` halts it at once");
}
