//! Recordings as regression tests.

use arbitree::sim::debug::History;
use arbitree::sim::recording::{Recording, save};
use serde_json::json;

use crate::debugger::eventful_history;
use crate::random_graph::{random_graph, registry};
use crate::support::{Desk, project};

#[test]
fn a_recording_is_self_contained_and_finds_a_regression() {
    let desk = Desk::with_sample("pacman");
    desk.run("run pacman.json --ticks 120 --fault chase_ghost=reject --record good.rec").expect(0, "");
    assert_eq!(
        desk.run("replay good.rec --against pacman.json --json").expect(0, "").lines(),
        [json!({ "diverged_at": null })]
    );
    desk.replace("avoid_ghost.rhai", "ghost.distance < steps", "false");
    desk.run("replay good.rec").expect(0, "The same commands in all 120 ticks");
    let difference = desk.run("replay good.rec --against pacman.json --json").expect(1, "").lines().remove(0);
    assert!(difference["diverged_at"].is_u64() && difference["recorded"] != difference["replayed"]);
    desk.run("run pacman.json --record maze.txt").expect(2, "is no recording");
    desk.run("replay pacman.json").expect(2, "not a recording");
}

#[test]
fn every_intervention_is_recorded() {
    let desk = Desk::new();
    for seed in 0..6 {
        let (history, _) =
            eventful_history(&[0, 6].map(|more| project(&random_graph(seed + more), &[])), seed, 300);
        save(history.inputs(), &desk.path("run.rec")).unwrap();
        let recording = Recording::open(&desk.path("run.rec"), &registry()).unwrap();
        assert_eq!((recording.ticks(), recording.replay(None).unwrap()), (300, None));
        let mut again = History::new(recording.inputs, 0).unwrap();
        (1..300).for_each(|_| assert!(again.forward()));
        assert_eq!(
            (again.frame().trace, again.frame().summary),
            (history.frame().trace, history.frame().summary)
        );
    }
}

#[test]
fn one_that_is_cut_short_opens_up_to_its_last_whole_tick() {
    let desk = Desk::with_sample("line_robot");
    desk.run("run line_robot.json --record whole.rec").expect(0, "");
    let bytes = std::fs::read(desk.path("whole.rec")).unwrap();
    let mut ticks = Vec::new();
    for length in (0..bytes.len()).step_by(37) {
        match Recording::read(&bytes[..length], &registry()) {
            Ok(recording) => {
                assert!(recording.warning().is_some() && recording.replay(None).unwrap().is_none());
                ticks.push(recording.ticks());
            }
            Err(cause) => assert!(ticks.is_empty() && cause.contains("cut short"), "{length}: {cause}"),
        }
    }
    assert!(ticks.is_sorted() && ticks.last() > Some(&140));
    desk.write("cut.rec", &bytes[..bytes.len() * 3 / 4]);
    desk.run("replay cut.rec").expect(0, "warning: cut.rec: the recording was cut short");
}

#[test]
fn a_recording_whose_tail_is_zeros_opens_up_to_there() {
    let desk = Desk::with_sample("pacman");
    desk.run("run pacman.json --ticks 100 --record whole.rec").expect(0, "");
    let host = std::fs::read(crate::support::repository().join("editor/tests/version_1/host.rec")).unwrap();
    for whole in [std::fs::read(desk.path("whole.rec")).unwrap(), host] {
        for cut in (whole.len() - 150..whole.len() - 140).chain([whole.len()]) {
            desk.write("cut.rec", &whole[..cut]);
            desk.write("zeros.rec", [&whole[..cut], &[0; 4_096]].concat());
            let [cut, zeros] = ["cut", "zeros"].map(|name| {
                let path = desk.path(&format!("{name}.rec"));
                match arbitree::sim::link::HostRecording::at(&path) {
                    Some(host_recording) => {
                        host_recording.replay(&crate::random_graph::registry(), None).unwrap()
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
    let desk = Desk::new();
    ["private.txt", "linked.txt"].iter().for_each(|name| desk.write(name, "hunter2"));
    desk.write(
        "secret.json",
        r#"{ "version": 1, "root": "hunter2", "nodes": { "hunter2": { "type": "success" } } }"#,
    );
    desk.write("common.rhai", "fn tick(ctx) { Status::Running }");
    let nodes = serde_json::json!({
    "draft": { "type": "action", "script": "../private.txt" },
    "top": { "type": "sequence", "children": ["off", "used"] },
    "off": { "type": "action", "disabled": true, "script": desk.path("private.txt") },
    "used": { "type": "action", "script": "../common.rhai" },
    "also_used": { "type": "action", "script": "../common.rhai" },
    "part": { "type": "subtree", "file": "../secret.json" },
    "link": { "type": "action", "script": "link.rhai" },
    "own": { "type": "action", "script": "own.rhai" },
    });
    desk.write(
        "agent/graph.json",
        serde_json::json!({ "version": 1, "root": "top", "nodes": nodes }).to_string(),
    );
    desk.write("agent/own.rhai", "// a draft of our own");
    #[cfg(unix)]
    std::os::unix::fs::symlink(desk.path("linked.txt"), desk.path("agent/link.rhai")).unwrap();
    desk.run("run agent/graph.json --ticks 2 --record run.rec")
        .expect(0, "outside the graph's folder: ../common.rhai\n");
    let options = arbitree::sim::link::HostOptions::default().record(desk.path("host.rec"));
    let mut host =
        arbitree::sim::link::Host::open(desk.path("agent/graph.json"), arbitree::registry(), options)
            .unwrap();
    host.tick::<()>(&0).unwrap();
    assert_eq!(Vec::from_iter(host.outside_files()), ["../common.rhai"]);
    drop(host);
    for name in ["run.rec", "host.rec"] {
        let mut bytes = Vec::new();
        std::io::copy(
            &mut flate2::read::GzDecoder::new(std::fs::File::open(desk.path(name)).unwrap()),
            &mut bytes,
        )
        .unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("hunter2") && text.contains("a draft of our own"), "{text}");
        desk.run(&format!("replay {name}")).expect(0, "The same commands");
    }
}
