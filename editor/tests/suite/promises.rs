//! Files saved by a released version must open whole in every later version. Never regenerate the fixtures.

use arbitree::graph::Project;
use arbitree_debugger::Request;
use arbitree_graph::kinds::KINDS;
use arbitree_host::recording::{HostRecording, RecordedHost, Recording};
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::{TestFolder, repository, watch};
use serde_json::json;

use crate::program::RunProgram;

fn fixture(name: &str) -> std::path::PathBuf {
    repository().join("editor/tests/version_1").join(name)
}

/// A graph of version 1, with the meaning of its options made explicit.
fn as_version_2(mut graph: serde_json::Value) -> serde_json::Value {
    graph["version"] = 2.into();
    let explicit = |option: &mut serde_json::Value| {
        let mut settings = option
            .as_object()
            .cloned()
            .unwrap_or_else(|| [("node".into(), option.clone())].into_iter().collect());
        if settings.remove("interruptible") != Some(true.into()) {
            settings.insert("interruptible".into(), false.into());
        }
        let when = settings.remove("when");
        settings.extend(when.map(|when| ("start_when".into(), when)));
        *option = settings.get("node").filter(|_| settings.len() == 1).cloned().unwrap_or(settings.into());
    };
    for node in graph["nodes"].as_object_mut().unwrap().values_mut() {
        if ["priority", "cost", "random"].iter().any(|kind| node["type"] == *kind) {
            node["children"].as_array_mut().unwrap().iter_mut().for_each(explicit);
        }
        node.get_mut("as_option").map(explicit);
    }
    graph
}

#[test]
fn a_graph_with_every_node_type_opens_whole_and_its_recording_says_where_a_corrected_rule_differs() {
    let project = Project::open(fixture("graph.json")).unwrap();
    let saved: serde_json::Value = serde_json::from_str(project.text().unwrap()).unwrap();
    assert_eq!(project.document.to_json(), as_version_2(saved));
    let kinds =
        KINDS.iter().filter(|spec| project.document.nodes.values().any(|node| node.kind == spec.kind));
    assert_eq!(kinds.count(), 35);
    let recording = Recording::open(&fixture("graph.rec"), &registry()).unwrap();
    let divergence = recording.replay(Some(arbitree_testkit::support::prepare(&project))).unwrap().unwrap();
    assert_eq!((recording.ticks(), divergence.tick, divergence.recorded), (60, 30, json!([])));
    assert!(recording.warning().unwrap().contains("from tick 30 on the graph decides otherwise"));
}

#[test]
fn a_recording_of_earlier_rules_lists_all_that_it_holds() {
    let folder = copy_of(&["root_keys.rec"]);
    folder
        .run("replay root_keys.rec")
        .expect(1, "before some rules were corrected, which may be why tick 0 differs");
    let lines = folder.run("replay root_keys.rec --recorded").expect(0, "").lines();
    assert_eq!(lines[2], json!({ "tick": 2, "commands": [[[null, null]]] }));
    assert_eq!(lines[3]["summary"]["ticks"], 3);
}

#[test]
fn in_a_bundle_of_version_2_a_key_with_an_at_sign_is_the_roots() {
    let bytes = std::fs::read(repository().join("editor/tests/version_2/root_keys.bundle")).unwrap();
    let mut agent =
        arbitree_agent::Agent::new(arbitree_scripting::load_bundle(&bytes, |_| None).unwrap(), 0, 0);
    // As in a repeated tick, so that a busy machine cannot make the call late.
    agent.repeat_timeouts(Vec::new());
    agent.tick(std::sync::Arc::new(arbitree_agent::Value::Unit), arbitree_agent::Clock::at(0, 0.1));
    assert_eq!(json!(agent.commands()), json!([[5, 5]]));
}

#[test]
fn a_recording_with_every_kind_of_intervention_replays() {
    let recording = Recording::open(&fixture("interventions.rec"), &registry()).unwrap();
    assert_eq!((recording.ticks(), recording.cut_short, recording.replay(None).unwrap()), (40, false, None));
}

#[test]
fn a_hosts_recording_opens_and_replays() {
    let host_recording = HostRecording::at(&fixture("host.rec")).unwrap();
    let mut viewer = watch(RecordedHost::open(&host_recording, &registry()).unwrap());
    while viewer.work(std::time::Duration::from_secs(1)).is_some() {}
    viewer.handle(Request::GoTo(9));
    assert_eq!((viewer.state().last, viewer.state().connection.unwrap().trouble), (19, None));
    assert_eq!(json!(viewer.state().frame.unwrap().observation), json!({ "n": 9 }));
    assert_eq!(host_recording.replay(&registry(), None).unwrap(), (20, None, false));
}

#[test]
fn a_bundle_runs_as_its_graph() {
    let project = Project::open(fixture("graph.json")).unwrap();
    arbitree_testkit::bundles::assert_runs_like(
        &std::fs::read(fixture("graph.bundle")).unwrap(),
        &project,
        60,
    );
}

#[test]
fn a_bundle_of_version_2_runs_as_its_graph() {
    let fixture = |name: &str| repository().join("editor/tests/version_2").join(name);
    let (bytes, project) =
        (std::fs::read(fixture("graph.bundle")).unwrap(), Project::open(fixture("graph.json")).unwrap());
    assert_eq!(arbitree_testkit::bundles::assert_runs_like(&bytes, &project, 8).matches("Error").count(), 0);
}

/// A copy of these files of `version_2`.
fn copy_of(names: &[&str]) -> TestFolder {
    let folder = TestFolder::empty();
    for name in names {
        folder.write(name, std::fs::read(repository().join("editor/tests/version_2").join(name)).unwrap());
    }
    folder
}

#[test]
fn a_graph_with_the_optional_keys_opens_whole_and_passes_its_test_file() {
    let folder = copy_of(&["tank.json", "tank.rhai", "tank.test.json"]);
    let project = Project::open(folder.path("tank.json")).unwrap();
    assert_eq!(project.document.to_json(), as_version_2(folder.read("tank.json").parse().unwrap()));
    folder.run("check --deny-warnings tank.json").expect(0, "no problems");
    folder.run("test").expect(0, "5 passed; 0 failed");
}

#[test]
fn a_recording_with_timed_faults_replays() {
    copy_of(&["faults.rec"]).run("replay faults.rec").expect(0, "The same commands in all 21 ticks.");
}

#[test]
fn a_side_file_gives_its_stubs_and_keys() {
    let lines = copy_of(&["door.xml", "door.arbitree"]).run("run door.xml --trace").lines();
    assert_eq!((lines.len(), &lines[10]["commands"]), (12, &json!([22])));
}

#[test]
fn a_sweeps_lines_are_merged() {
    copy_of(&["sweep.jsonl"]).run("merge sweep.jsonl").expect(0, "success in 100% (51% to 100%) of 4 runs");
}

/// Each log, with the lines that the Arbitree which exported its firmware printed for it.
fn device_logs(check: impl Fn(&TestFolder, &str, &str)) {
    for name in ["warehouse", "pacman"] {
        let folder = TestFolder::empty();
        for file in
            repository().join(format!("editor/tests/version_2/device_{name}")).read_dir().unwrap().flatten()
        {
            folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        ["full.log", "brief.log"].into_iter().for_each(|log| check(&folder, &format!("{name}.json"), log));
    }
}

#[test]
fn a_devices_log_shows_its_steps_and_commands() {
    device_logs(|folder, graph, log| {
        let output = folder.run(&format!("attach {log} --graph {graph} --no-window"));
        assert_eq!(output.out, folder.read("ticks.jsonl"), "{}", output.err);
    });
}

#[test]
fn a_devices_log_shows_them_also_if_the_export_now_has_another_state() {
    device_logs(|folder, graph, log| {
        let mut changed: serde_json::Value = folder.read(graph).parse().unwrap();
        changed["blackboard"]["further_state"] = json!(1.5);
        folder.write(graph, changed.to_string());
        let output = folder.run(&format!("attach {log} --graph {graph} --no-window"));
        assert_eq!(output.expect(1, "It does not name its nodes").out, folder.read("ticks.jsonl"));
    });
}
