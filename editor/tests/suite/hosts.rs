//! A graph in a program's own loop, and editors that attach to it over loopback.

use std::time::Duration;

use arbitree::sim::link::HostOptions;
use arbitree_debugger::Request;
use arbitree_host::recording::{HostRecording, RecordedHost};
use arbitree_testkit::hosts::{folder, host, tick, trouble};
use arbitree_testkit::support::watch;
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
    folder.run("replay run.rec").expect(2, "no native leaf `rest`");
    folder.replace("g.json", "\"native\":\"rest\"", "\"expr\":\"-2\"");
    folder.run("replay run.rec --against g.json").expect(0, "all 30 ticks");
    folder.write("echo.rhai", "fn command(ctx) { min(ctx.world.n, 2 * min(ctx.get(\"given\"), 9)) }");
    folder.run("replay run.rec --against g.json --json").expect(1, "\"diverged_at\":10");
}
