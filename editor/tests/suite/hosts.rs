//! A graph in a program's own loop, and editors that attach to it over loopback.

use std::time::Duration;

use arbitree::sim::link::HostOptions;
use arbitree_agent::{Status, leaf};
use arbitree_debugger::Request;
use arbitree_graph::Kind;
use arbitree_host::recording::{HostRecording, RecordedHost};
use arbitree_testkit::export::succeed;
use arbitree_testkit::hosts::{folder, host, host_of, tick, trouble};
use arbitree_testkit::support::{TestFolder, watch};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn a_hosts_recording_opens_without_its_leaves_and_replays() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().record(folder.path("run.rec")));
    for n in 0..30 {
        host.set(0, "given", n).unwrap();
        tick(&mut host, 2 * n);
    }
    std::fs::copy(folder.path("run.rec"), folder.path("crashed.rec")).unwrap();
    drop(host);
    for (file, said) in [("run.rec", ""), ("crashed.rec", "it was cut short")] {
        let mut viewer = watch(
            RecordedHost::open(&HostRecording::at(&folder.path(file)).unwrap(), &arbitree::registry())
                .unwrap(),
        );
        while viewer.work(Duration::from_secs(1)).is_some() {}
        viewer.handle(Request::GoTo(99));
        assert_eq!(
            (json!(viewer.state().frame.unwrap().commands), trouble(&viewer.state())),
            (json!([58]), said.into())
        );
    }
    folder.run("replay run.rec").expect(0, "all 30 ticks");
    folder.run("replay run.rec --recorded").expect(0, "{\"tick\":29,\"agent\":0,\"commands\":[58]}");
    folder.replace("g.json", "\"native\":\"rest\"", "\"expr\":\"-2\"");
    folder.run("replay run.rec --against g.json").expect(0, "all 30 ticks");
    folder.write("echo.rhai", "fn command(ctx) { min(ctx.world.n, 2 * min(ctx.get(\"given\"), 9)) }");
    folder.run("replay run.rec --against g.json --json").expect(1, "\"diverged_at\":10");
}

/// A guard whose decision takes its memory, the time, a query and a native.
fn guard() -> serde_json::Value {
    json!({ "version": 2, "root": "top",
        "interface": { "observation": { "at": "int" }, "command": "int", "queries": { "sees(at: int)": "bool" } },
        "nodes": {
            "top": { "type": "priority", "children": [{ "node": "chase", "when": "seen" }, "rest"] },
            "seen": { "type": "condition", "expr": "ctx.world.sees(ctx.world.at)" },
            "chase": { "type": "sequence", "children": ["aim", "run"] },
            "aim": { "type": "wait", "seconds": 1.0 },
            "run": { "type": "action", "native": "run", "result": "failure" },
            "rest": { "type": "behavior", "expr": "0" } } })
}

fn record_guard(graph: &serde_json::Value) -> TestFolder {
    let (out, run) = (TestFolder::empty(), leaf::action(|ctx| ctx.emit(7).map(|()| Status::Running)));
    let options = HostOptions::default()
        .record(out.path("run.rec"))
        .query("sees", |_, at| Ok((at[0].as_int() > Some(4)).into()));
    let (mut host, _folder) =
        host_of(graph, arbitree::registry().native("run", Kind::Action, "", run), options);
    (0..12).for_each(|at| {
        drop(host.tick_agent::<f64>(0, &json!({ "at": at }), 0.2 + f64::from(at % 3) / 21.0).unwrap())
    });
    out.write("g.json", graph.to_string());
    out
}

#[test]
fn a_recorded_tick_becomes_a_test_with_its_times_and_answers() {
    let (folder, registry) = (record_guard(&guard()), arbitree::registry());
    let mut viewer =
        watch(RecordedHost::open(&HostRecording::at(&folder.path("run.rec")).unwrap(), &registry).unwrap());
    while viewer.work(Duration::from_secs(1)).is_some() {}
    viewer.handle(Request::GoTo(10));
    let frames = viewer.source().ticks().unwrap().recent_frames(256);
    let test =
        arbitree_testing::test_of_frames(&frames, &viewer.state().setup.unwrap(), 0, &registry).unwrap();
    assert_eq!(test.name, "run has control as at tick 10 of agent 0");
    folder.write("g.test.json", arbitree_testing::TestFile::new("g.json", vec![test]).to_text());
    folder.run("test").expect(0, "1 passed");
    folder.run("check g.json").expect(0, "the native leaf `run` runs as its stand-in");
    folder.replace("g.json", "sees(ctx.world.at)", "sees(ctx.world.at + 1)");
    folder.run("replay run.rec --against g.json").expect(1, "`seen` asks what it did not ask then");
    folder.write("g.json", guard().to_string());
    folder.replace("g.json", "1.0", "2.0");
    folder.run("test").expect(1, "expected active(\"run\")");
    folder.replace("g.test.json", "run.emit", "run.emits");
    folder.run("test").expect(2, "`run` has no function `emits`");
}

#[test]
fn an_export_is_checked_against_a_hosts_recording() {
    let mut graph = guard();
    graph["nodes"]["run"] = json!({ "type": "action", "expr": "ctx.emit(ctx.time); Status::Running" });
    graph["interface"]["command"] = json!("float");
    graph["nodes"]["rest"]["expr"] = json!("0.0");
    let folder = record_guard(&graph);
    folder.run("export g.json --to c --scripts --check run.rec -o out").expect(0, "");
    succeed(&folder, "cc out/g.c out/g_check.c -lm -o check");
    assert!(succeed(&folder, "./check").contains("all 12 ticks"));
}
