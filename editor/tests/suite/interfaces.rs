//! Inferring an interface, and checking graphs and runs against it.

use arbitree_testkit::support::{TestFolder, folder_with};
use serde_json::{Value as Json, json};

use crate::program::RunProgram;

fn graph(folder: &TestFolder, file: &str) -> Json {
    serde_json::from_str(&folder.read(file)).unwrap()
}

#[test]
fn an_inferred_interface_fits_its_project_and_finds_what_is_planted() {
    let folder = folder_with("guard");
    let printed: Json = serde_json::from_str(&folder.run("interface guard.json").expect(0, "").out).unwrap();
    assert_eq!(
        (&printed["observation"]["enemy"], &printed["types"]["Point"]),
        (&json!("Point?"), &json!({ "x": "int", "y": "int" }))
    );
    assert_eq!(printed["command"], json!(["attack", "down", "heal", "left", "right", "up", "wait"]));
    folder.run("interface guard.json --write").expect(0, "saved");
    assert_eq!(graph(&folder, "guard.json")["interface"], printed);
    folder.run("check --deny-warnings guard.json").expect(0, "no problems");

    folder.replace("flee.rhai", "me.y <", "me.z <");
    folder.replace("flee.rhai", "\"heal\"", "\"heel\"");
    folder.run("check guard.json").expect(0, "did you mean `heal`?").expect(0, "has no field `z`");
    let report = folder.run("check --deny-warnings --json guard.json").expect(1, "").lines().remove(0);
    assert_eq!((&report["problems"][1]["line"], &report["problems"][1]["column"]), (&json!(9), &json!(16)));
    folder.run("export guard.json --to bundle -o guard.bundle").expect(0, "has no field `z`");
}

#[test]
fn inferring_again_keeps_what_is_declared_and_adds_what_is_new() {
    let folder = folder_with("warehouse");
    folder.run("interface warehouse.json --write").expect(0, "saved");
    folder.replace(
        "warehouse.json",
        "\"battery\": \"float\"",
        "\"battery\": \"float in 0..100 (%) -- Charge.\"",
    );
    folder.replace("aisle.rhai", "person: person", "person: person, lit: true");
    folder.replace("creep.rhai", "\"none\"", "\"creep\"");
    folder.run("interface warehouse.json --write").expect(0, "saved");
    let interface = &graph(&folder, "warehouse.json")["interface"];
    assert_eq!(
        [&interface["observation"]["battery"], &interface["observation"]["lit"]],
        ["float in 0..100 (%) -- Charge.", "bool"]
    );
    assert_eq!(interface["types"]["Op"], json!(["brake", "charge", "drop", "none", "pick", "creep"]));
    folder.run("check --deny-warnings warehouse.json").expect(0, "");
}

#[test]
fn without_an_interface_the_fields_are_those_that_the_world_writes_out() {
    let folder = folder_with("guard");
    folder.replace("flee.rhai", "ctx.world.hp < ctx.params.low", "ctx.world.heal < ctx.params.low");
    folder.run("check guard.json").expect(0, "flee.rhai:1:32: warning: node `flee`: the observation has no field `heal`\n  fix: use one of: enemy,");
}

#[test]
fn a_mismatch_degrades_a_run_unless_only_the_world_has_the_interface() {
    let folder = TestFolder::with_sample("line_robot");
    let mismatch = |folder: &TestFolder| {
        let summary = folder.run("run battery.json --ticks 5 --json").lines().remove(0);
        let flags = summary["summary"]["health"]["flags"].as_array().unwrap();
        flags
            .iter()
            .find(|flag| flag["flag"] == "INTERFACE_MISMATCH")
            .map(|flag| json!([flag["severity"], flag["node"], flag["cause"]]))
    };
    assert_eq!(mismatch(&folder), None);
    let mut changed = graph(&folder, "battery.json");
    changed["interface"]["observation"]["charge"] = json!("int in 0..50");
    folder.write("battery.json", changed.to_string());
    assert_eq!(
        mismatch(&folder),
        Some(json!(["degraded", null, "`ctx.world.charge` is 70, but must be int in 0..50"]))
    );

    changed.as_object_mut().unwrap().remove("interface");
    folder.write("battery.json", changed.to_string());
    folder.replace("drive_to.rhai", "\"right\" }", "\"east\" }");
    let found = mismatch(&folder).unwrap();
    assert!(
        found[0] == "notice"
            && found[1] == "drive_to_load"
            && found[2].as_str().unwrap().starts_with("`command` is \"east\""),
        "{found}"
    );
}

#[test]
fn a_trace_can_have_the_observations() {
    let folder = TestFolder::with_sample("pacman");
    assert_eq!(
        folder.run("run pacman.json --ticks 1 --trace --observations").lines()[0]["observation"]["lives"],
        3
    );
    assert!(folder.run("run pacman.json --ticks 1 --trace").lines()[0].get("observation").is_none());
}

#[test]
fn every_sample_has_an_interface_with_the_fields_and_queries_of_its_world() {
    for sample in arbitree_samples::SAMPLES {
        let (project, registry) = (sample.open().unwrap(), arbitree::registry());
        let written = project.document.interface.as_ref().unwrap();
        for query in registry.world_of(&project.document).map_or(&[][..], |world| world.queries) {
            let declares = |part: &str| {
                written[part].as_object().unwrap().keys().any(|key| key.split('(').next() == Some(query.name))
            };
            assert!(
                declares(if query.arguments.is_some() { "queries" } else { "observation" }),
                "{}",
                query.name
            );
        }
        assert_eq!(registry.prepare(&project).problems, [], "{}", sample.name);
    }
}
