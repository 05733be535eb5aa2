//! Recordings as regression tests.

use arbitree_link::recording::Recording;
use arbitree_testkit::random_graph::registry;
use arbitree_testkit::support::TestFolder;
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn a_recording_is_self_contained_and_finds_a_regression() {
    let root = TestFolder::with_sample("pacman");
    root.run("run pacman.json --ticks 120 --fault chase_ghost=reject --record good.rec").expect(0, "");
    assert_eq!(
        root.run("replay good.rec --against pacman.json --json").expect(0, "").lines(),
        [json!({ "diverged_at": null })]
    );
    root.replace("avoid_ghost.rhai", "ghost.distance < steps", "false");
    root.run("replay good.rec").expect(0, "The same commands in all 120 ticks");
    let difference = root.run("replay good.rec --against pacman.json --json").expect(1, "").lines().remove(0);
    assert!(difference["diverged_at"].is_u64() && difference["recorded"] != difference["replayed"]);
    root.run("run pacman.json --record maze.txt").expect(2, "is no recording");
    root.run("replay pacman.json").expect(2, "not a recording");
}

#[test]
fn one_that_is_cut_short_opens_up_to_its_last_whole_tick() {
    let root = TestFolder::with_sample("line_robot");
    root.run("run line_robot.json --record whole.rec").expect(0, "");
    let bytes = std::fs::read(root.path("whole.rec")).unwrap();
    let mut ticks = Vec::new();
    for length in (0..bytes.len()).step_by(37) {
        match Recording::read(&bytes[..length], &registry()) {
            Ok(recording) => {
                assert!(recording.warning().is_some() && recording.replay(None).unwrap().is_none());
                ticks.push(recording.ticks());
            }
            Err(cause) => {
                assert!(ticks.is_empty() && cause.to_string().contains("cut short"), "{length}: {cause}")
            }
        }
    }
    assert!(ticks.is_sorted() && ticks.last() > Some(&140));
    root.write("cut.rec", &bytes[..bytes.len() * 3 / 4]);
    root.run("replay cut.rec").expect(0, "warning: cut.rec: the recording was cut short");
}

#[test]
fn a_recording_whose_tail_is_zeros_opens_up_to_there() {
    let root = TestFolder::with_sample("pacman");
    root.run("run pacman.json --ticks 100 --record whole.rec").expect(0, "");
    let host = std::fs::read(arbitree_testkit::support::repository().join("editor/tests/version_1/host.rec"))
        .unwrap();
    for whole in [std::fs::read(root.path("whole.rec")).unwrap(), host] {
        for cut in (whole.len() - 150..whole.len() - 140).chain([whole.len()]) {
            root.write("cut.rec", &whole[..cut]);
            root.write("zeros.rec", [&whole[..cut], &[0; 4_096]].concat());
            let [cut, zeros] = ["cut", "zeros"].map(|name| {
                let path = root.path(&format!("{name}.rec"));
                match arbitree_link::recording::HostRecording::at(&path) {
                    Some(host_recording) => {
                        host_recording.replay(&arbitree_testkit::random_graph::registry(), None).unwrap()
                    }
                    None => {
                        let recording = Recording::open(&path, &arbitree::registry()).unwrap();
                        (recording.ticks(), recording.replay(None).unwrap(), recording.cut_short)
                    }
                }
            });
            assert!(zeros.0 > 10 && cut.0.abs_diff(zeros.0) <= 1 && (zeros.1, zeros.2) == (None, cut.2));
        }
    }
}

#[test]
fn files_from_outside_the_folder_are_packed_only_if_the_run_uses_them_and_are_named() {
    let root = TestFolder::empty();
    ["private.txt", "linked.txt"].iter().for_each(|name| root.write(name, "hunter2"));
    root.write(
        "secret.json",
        r#"{ "version": 1, "root": "hunter2", "nodes": { "hunter2": { "type": "success" } } }"#,
    );
    root.write("common.rhai", "fn tick(ctx) { Status::Running }");
    let nodes = serde_json::json!({
    "draft": { "type": "action", "script": "../private.txt" },
    "top": { "type": "sequence", "children": ["off", "used"] },
    "off": { "type": "action", "disabled": true, "script": root.path("private.txt") },
    "used": { "type": "action", "script": "../common.rhai" },
    "also_used": { "type": "action", "script": "../common.rhai" },
    "part": { "type": "subtree", "file": "../secret.json" },
    "link": { "type": "action", "script": "link.rhai" },
    "own": { "type": "action", "script": "own.rhai" },
    });
    root.write(
        "agent/graph.json",
        serde_json::json!({ "version": 1, "root": "top", "nodes": nodes }).to_string(),
    );
    root.write("agent/own.rhai", "// a draft of our own");
    #[cfg(unix)]
    std::os::unix::fs::symlink(root.path("linked.txt"), root.path("agent/link.rhai")).unwrap();
    root.run("run agent/graph.json --ticks 2 --record run.rec")
        .expect(0, "outside the graph's folder: ../common.rhai\n");
    let options = arbitree::sim::link::HostOptions::default().record(root.path("host.rec"));
    let mut host =
        arbitree::sim::link::Host::open(root.path("agent/graph.json"), arbitree::registry(), options)
            .unwrap();
    host.tick::<()>(&0).unwrap();
    assert_eq!(Vec::from_iter(host.outside_files()), ["../common.rhai"]);
    drop(host);
    for name in ["run.rec", "host.rec"] {
        let mut bytes = Vec::new();
        std::io::copy(
            &mut flate2::read::GzDecoder::new(std::fs::File::open(root.path(name)).unwrap()),
            &mut bytes,
        )
        .unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("hunter2") && text.contains("a draft of our own"), "{text}");
        root.run(&format!("replay {name}")).expect(0, "The same commands");
    }
}
