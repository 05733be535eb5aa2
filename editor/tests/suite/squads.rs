//! The manual's graph with a `best_of`, a variant and a team, from its run to its firmware.

use arbitree_graph::Json;
use arbitree_testkit::export::{STRICT_C, succeed};
use arbitree_testkit::support::{TestFolder, repository};
use serde_json::json;

use crate::program::RunProgram;

fn folder(rules: Json) -> TestFolder {
    let manual = std::fs::read_to_string(repository().join("docs/squads.md")).unwrap();
    let listing = manual.split("```").nth(1).unwrap().trim_start_matches("json");
    let (mut graph, folder) = (serde_json::from_str::<Json>(listing).unwrap(), TestFolder::empty());
    (graph["world"], graph["rules"]) = (json!({ "script": "world.rhai" }), rules);
    folder.write("squad.json", graph.to_string());
    folder.write(
        "world.rhai",
        "fn init(params, seed) {}
        fn agents() { 3 }
        fn role(agent) { if agent == 2 { \"archer\" } }
        fn observe(agent) { #{ squad: 0, enemies: [#{ id: 4, distance: 1.0, hp: 0.0 }, #{ id: 5, distance: 2.0, hp: 9.0 }] } }
        fn step(commands) {}",
    );
    folder
}

#[test]
fn the_manuals_squad_runs_and_its_recording_replays() {
    let folder = folder(json!({ "counts": { "always": "ctx.get(\"blows\") >= 2 * ctx.tick" } }));
    folder.run("check --deny-warnings squad.json").expect(0, "no problems");
    folder
        .run("run squad.json --ticks 3 --trace")
        .expect(0, r#""costs":[null,2.0],"pick":1"#)
        .expect(0, r#"{"enemy":5,"op":"shoot"}"#);
    folder.run("run squad.json --ticks 9 --record run.rec").expect(0, "");
    folder.run("replay run.rec --against squad.json").expect(0, "The same commands");
}

#[test]
fn a_proof_follows_a_pick_and_takes_nothing_for_granted_of_a_team() {
    let folder = folder(json!({
        "spares_the_dead": { "when": "active(\"fight\")", "then": "ctx.world.enemies.some(|it| it.hp > 0.0)" },
        "never_negative": { "always": "ctx.get(\"blows\") >= 0" },
    }));
    let said = folder.run("prove squad.json --json").out;
    let is_proved =
        |claim: &str| said.lines().find(|line| line.contains(claim)).unwrap().contains(r#""proved""#);
    assert!(is_proved("spares_the_dead") && !is_proved("never_negative"), "{said}");
}

#[test]
fn one_export_serves_all_roles_and_its_stream_is_read() {
    let folder = folder(json!({}));
    folder
        .run("export squad.json --to c --scripts --all-roles -o out")
        .expect(0, "Set the key `agent_role` to 1 for archer");
    folder.write(
        "main.c",
        "#include <stdio.h>\n#include \"squad.h\"
        static FILE *log;
        void squad_write(squad_context *ctx, const uint8_t *bytes, size_t count) { (void)ctx, fwrite(bytes, 1, count, log); }
        int main(void) {
            squad_graph guard;
            squad_world seen = { .enemies = { .length = 1, .items = { { .id = 5, .distance = 1.0, .hp = 1.0 } } } };
            log = fopen(\"device.log\", \"wb\");
            squad_init(&guard, 0, 0, NULL);
            for (int role = 0; role < 2; role++) {
                size_t count;
                squad_set(&guard.ctx, SQUAD_KEY_AGENT_ROLE, squad_int(role));
                squad_tick(&guard, &seen, (uint64_t)role * 100000);
                puts(squad_choice_name(squad_commands(&guard, &count)->op));
            }
            return fclose(log);
        }\n",
    );
    succeed(&folder, &format!("cc {STRICT_C} out/squad.c main.c -Iout -DSQUAD_STREAM -lm -o game"));
    assert_eq!(succeed(&folder, "./game"), "strike\nshoot\n");
    folder
        .run("attach device.log --graph squad.json --no-window")
        .expect(0, r#"archer/attack/shoot"],"commands":[{"enemy":5,"op":"shoot"}]"#);
}
