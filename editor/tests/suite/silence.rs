//! An option that has control and gives no command.

use arbitree_testkit::support::folder_with;

use crate::program::RunProgram;

#[test]
fn the_warehouse_robot_stops_while_its_mission_waits_unless_silence_is_allowed() {
    let folder = folder_with("warehouse");
    let summary = folder.run("run silent_mission.json --ticks 400 --json").expect(0, "").out;
    assert!(
        summary.contains("\"hits\":0") && summary.contains("had no command, so the last resort"),
        "{summary}"
    );
    let set = |setting: &str| {
        let folder = folder_with("warehouse");
        let top = "\"type\": \"priority\",";
        folder.replace("silent_mission.json", top, &format!("{top} \"{setting}\": true,"));
        folder
    };
    let folder = set("allow_silence");
    folder
        .run("run silent_mission.json")
        .expect(1, "SILENT_TICK at `mission`")
        .expect(1, "no command while `pause` ran")
        .expect(1, "`mission` had control, and no command");
    let report = folder.run("sweep silent_mission.json --seeds 0..1 --json").lines().pop().unwrap();
    assert!(report["report"]["groups"][0]["ticks_without_command"].as_u64().unwrap() > 0);
    set("require_command")
        .run("check silent_mission.json")
        .expect(0, "`require_command` on `robot` halts it at once");
}
