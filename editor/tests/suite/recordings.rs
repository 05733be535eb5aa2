//! Recordings as regression tests.

use arbitree_host::recording::Recording;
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
                match arbitree_host::recording::HostRecording::at(&path) {
                    Some(host_recording) => host_recording.replay(&registry(), None).unwrap(),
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
        let text = unpacked(&root, name);
        assert!(
            !text.contains("hunter2") && !text.contains("draft") && text.contains("Status::Running"),
            "{text}"
        );
        root.run(&format!("replay {name}")).expect(0, "The same commands");
    }
}

pub(crate) fn unpacked(folder: &TestFolder, name: &str) -> String {
    let (file, mut bytes) = (std::fs::File::open(folder.path(name)).unwrap(), Vec::new());
    std::io::copy(&mut flate2::read::GzDecoder::new(file), &mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into()
}

#[test]
fn a_subtree_file_and_a_host_share_no_world_and_a_rule_keeps_what_it_names() {
    let root = TestFolder::empty();
    let world = json!({ "command": ["sim", "--key", "hunter2"], "params": { "key": "hunter2" }, "dt": 0.5 });
    let nodes = json!({ "go": { "type": "action", "expr": "Status::Running" }, "old": { "type": "action", "note": "hunter2" } });
    root.write(
        "part.json",
        json!({ "version": 1, "world": world, "root": "old", "nodes": nodes }).to_string(),
    );
    root.write("limits.rhai", "fn most() { 3 }");
    root.write("idea.rhai", "import \"limits\" as limits; fn tick(ctx) { \"hunter2\" }");
    let nodes = json!({
        "use": { "type": "subtree", "file": "part.json", "root": "go" },
        "idea": { "type": "action", "script": "idea.rhai" },
    });
    let rule = json!({ "always": "import \"limits\" as limits; !active(\"idea\") && limits::most() == 3" });
    root.write(
        "g.json",
        json!({ "version": 1, "world": world, "root": "use", "nodes": nodes, "rules": { "calm": rule } })
            .to_string(),
    );
    let options = arbitree::sim::link::HostOptions::default().record(root.path("host.rec"));
    let mut host =
        arbitree::sim::link::Host::open(root.path("g.json"), arbitree::registry(), options).unwrap();
    host.tick::<()>(&0).unwrap();
    drop(host);
    let text = unpacked(&root, "host.rec");
    assert!(!text.contains("hunter2") && text.contains("\"dt\": 0.5"), "{text}");
    root.run("replay host.rec").expect(0, "The same commands in all 1 tick.");
}

#[test]
fn of_xml_from_outside_only_the_called_trees_are_passed_on() {
    let root = TestFolder::empty();
    root.write(
        "other/lib.xml",
        r#"<!-- hunter2 --><root BTCPP_format="4"><!-- hunter2 -->
        <BehaviorTree ID="Dock"><!-- hunter2 --><Plug socket="left"/></BehaviorTree>
        <BehaviorTree ID="Use_hunter2"><Login password="hunter2"/></BehaviorTree>
        <TreeNodesModel><!-- hunter2 --><Action ID="Plug"><input_port name="socket"/></Action></TreeNodesModel></root>"#,
    );
    let main = r#"<root BTCPP_format="4"><include path="../other/lib.xml"/><BehaviorTree ID="M"><SubTree ID="Dock"/></BehaviorTree></root>"#;
    root.write("p/m.xml", main);
    root.run("run p/m.xml --record r.rec").expect(0, "outside the graph's folder: ../other/lib.xml");
    root.run("import p/m.xml -o m.json").expect(0, "outside its folder: ../other/lib.xml");
    root.run("report p/m.xml -o r.html --seeds 0..1");
    for text in [unpacked(&root, "r.rec"), root.read("m.json"), root.read("r.html")] {
        assert!(!text.contains("hunter2") && text.contains("Dock"), "{text}");
    }
    root.run("replay r.rec").expect(0, "The same commands");
    root.run("export m.json --to xml -o again.xml").expect(0, "Wrote");
    assert_eq!(root.read("again.xml"), main);
}

#[test]
fn a_recording_that_unpacks_to_more_than_a_gibibyte_opens_in_little_memory() {
    use std::io::Write;
    let root = TestFolder::empty();
    let fixture = arbitree_testkit::support::repository().join("editor/tests/version_2/simulator.rec");
    root.write("small.rec", std::fs::read(fixture).unwrap());
    let small = unpacked(&root, "small.rec");
    let exchange = json!({ "simulator": { "request": "", "answer": { "Ok": " ".repeat(1 << 20) } } });
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(small.as_bytes()).unwrap();
    let line = format!("{exchange}\n");
    (0..1_030).for_each(|_| packer.write_all(line.as_bytes()).unwrap());
    let packed = packer.finish().unwrap();
    let used = allocation_counter::measure(|| {
        let recording = Recording::read(packed.as_slice(), &registry()).unwrap();
        assert_eq!((recording.ticks(), recording.replay(None).unwrap()), (5, None));
    });
    assert!(used.bytes_max < 64 << 20, "{used:?}");
}
