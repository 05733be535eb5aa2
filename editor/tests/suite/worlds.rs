//! Worlds in Rhai, many agents, and what a world can do to a run's health.

use arbitree_testkit::support::TestFolder;
use arbitree_testkit::worlds::{COUNTER, counting, with};

use crate::program::RunProgram;

#[test]
fn a_new_project_has_a_scripted_world_that_runs_and_replays() {
    let folder = TestFolder::empty();
    folder.run("new mine").expect(0, "room.json");
    folder.run("check mine/room.json").expect(0, "no problems");
    folder.run("run mine/room.json --seed 4 --record run.rec").expect(0, "Success");
    folder.replace("mine/room.rhai", "\"up\", \"down\", \"left\", \"right\"", "\"up\", \"down\"");
    folder.run("replay run.rec").expect(0, "The same commands");
    folder.run("replay run.rec --against mine/room.json").expect(1, "Diverged");
}

#[test]
fn a_broken_world_script_is_reported_with_its_line() {
    let folder = TestFolder::empty();
    folder.write("g.json", counting("1").to_string());
    folder.run("check g.json").expect(1, "cannot read the world's script `world.rhai`");
    for (script, said) in [
        (COUNTER.replace("params.start;", "1; throw \"no start\";"), "world.rhai:1: error: no start"),
        (
            COUNTER.replace("step(commands)", "step(a, commands)"),
            "world.rhai:3: error: a world needs `fn step(commands)`",
        ),
        (format!("{COUNTER}fn agents() {{ 0 }}"), "world.rhai:5: error: `agents` must return"),
    ] {
        folder.write("world.rhai", script);
        folder.run("run g.json").expect(2, said);
    }
    let unfit = with("fn draw() { [rect(0, 0, 1, 1, \"red\")] }", "1");
    assert!(format!("{:?}", unfit.world().draw()).contains("colour") && unfit.health().ok());
}

#[test]
fn misspelled_names_around_a_scripted_world_are_found() {
    let folder = TestFolder::with_sample("room");
    assert!(!folder.run("check room.json").err.contains("warning:"));
    folder.run("sweep room.json --seeds 0..1 --param widht=4,5").expect(2, "parameter `widht`");
    folder.replace("room.json", "\"boxes\"", "\"boxxes\"");
    folder.write("vacuum.rhai", "fn command(ctx) {\n  ctx.world.drit\n}");
    folder
        .run("check room.json")
        .expect(1, "did you mean `boxes`?")
        .expect(1, "vacuum.rhai:2:13: warning: node `vacuum`: the observation has no field `drit`");
}
