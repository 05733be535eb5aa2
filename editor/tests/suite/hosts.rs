//! A graph in a program's own loop, and editors that attach to it over loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arbitree::agent::leaf;
use arbitree::graph::Kind;
use arbitree::sim::debug::{Breakpoint, Heading, Request, State, why};
use arbitree::sim::link::{Host, HostOptions, HostRecording, Serve, Viewer};
use arbitree::sim::{Color, Drawing};
use serde_json::json;

use crate::support::{Desk, eventually, graph};

pub(crate) fn desk() -> Desk {
    let nodes = json!({
        "top": { "type": "priority", "verifier": "even", "children": [{ "node": "echo", "interruptible": true }, "rest"] },
        "echo": { "type": "behavior", "script": "echo.rhai" },
        "rest": { "type": "behavior", "native": "rest" },
        "even": { "type": "verifier", "expr": "if command % 2 == 0 { true } else { `${command} is odd` }" },
    });
    let desk = Desk::new();
    desk.write("g.json", graph(nodes).to_string());
    desk.write("echo.rhai", "fn command(ctx) { ctx.set(\"last\", ctx.world.n); ctx.world.n }");
    desk
}

fn try_host(graph: &std::path::Path, options: HostOptions) -> Result<Host, String> {
    let registry =
        arbitree::registry().native("rest", Kind::Behavior, "", leaf::behavior(|_| Ok((-2).into())));
    Host::open(graph, registry, options).map_err(|error| error.to_string())
}

pub(crate) fn host(desk: &Desk, options: HostOptions) -> Host {
    try_host(&desk.path("g.json"), options).unwrap()
}

pub(crate) fn loopback() -> Serve {
    Serve::at("127.0.0.1:0")
}

pub(crate) fn tick(host: &mut Host, n: i64) -> Vec<i64> {
    host.draw(|| Drawing::new([n as f32, 1.0], Color::hex(0)));
    host.tick(&json!({ "n": n })).unwrap()
}

fn attach(address: &str, token: Option<&str>) -> Viewer {
    Viewer::attach(arbitree::registry(), address, token.map(String::from)).unwrap()
}

#[track_caller]
fn until(viewer: &mut Viewer, what: &str, mut done: impl FnMut(&State) -> bool) -> State {
    eventually(what, || (viewer.work(Duration::from_millis(20)), done(&viewer.state())).1);
    viewer.state()
}

fn trouble(state: &State) -> String {
    state.remote.clone().unwrap().trouble.unwrap_or_default()
}

/// One of the two programs below, as a process of its own.
struct Process(Child);

impl Process {
    /// Also returns what it says once it is ready.
    fn start(test: &str, variables: &[(&str, &str)]) -> (Self, String) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", &format!("hosts::{test}"), "--ignored", "--nocapture"])
            .envs(variables.iter().copied());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .find_map(|line| Some(line.unwrap().split_once("READY ")?.1.to_owned()));
        (Self(child), said.unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "another test starts it"]
fn host_process() {
    let (Ok(graph), Ok(address)) = (std::env::var("GRAPH"), std::env::var("ADDRESS")) else { return };
    let mut host = try_host(graph.as_ref(), HostOptions::default().serve(Serve::at(&address))).unwrap();
    println!("READY {}", host.address().unwrap());
    for n in 0..100_000 {
        assert_eq!(tick(&mut host, n).len(), 1);
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
#[ignore = "another test starts it"]
fn pausing_editor_process() {
    let Ok(address) = std::env::var("ADDRESS") else { return };
    let mut viewer = attach(&address, None);
    until(&mut viewer, "the link", |state| state.remote.as_ref().unwrap().may_control);
    viewer.handle(Request::Pause);
    // The host's pulse, which comes only once its ticks have stopped, says the same.
    std::thread::sleep(Duration::from_secs(1));
    until(&mut viewer, "the pause", |state| state.remote.as_ref().unwrap().is_paused);
    println!("READY paused");
    std::thread::sleep(Duration::from_secs(120));
}

#[test]
fn a_host_ticks_with_its_own_types_and_reloads() {
    let desk = desk();
    let mut host = host(&desk, HostOptions::default());
    assert_eq!([4, 5].map(|n| tick(&mut host, n)), [[4], [-2]]);
    assert!(
        host.tick::<String>(&json!({ "n": 2 }))
            .unwrap_err()
            .to_string()
            .contains("the command 2 of `echo` does not fit")
    );
    desk.write("echo.rhai", "fn command(ctx) { 100 }");
    eventually("the reload", || tick(&mut host, 0) == [100]);
    desk.write("echo.rhai", "fn command(ctx) { let }");
    eventually("the error", || {
        tick(&mut host, 0) == [100] && host.trouble().is_some_and(|trouble| trouble.contains("echo.rhai:1"))
    });
    desk.write("echo.rhai", "fn command(ctx) { 8 }");
    eventually("the recovery", || tick(&mut host, 0) == [8] && host.trouble().is_none());
}

#[test]
fn an_editor_follows_a_host_process_through_a_new_graph_and_a_restart() {
    let (desk, ticks) = (desk(), |state: &State| state.last - state.first);
    let start = |address: &str| {
        Process::start(
            "host_process",
            &[("GRAPH", desk.path("g.json").to_str().unwrap()), ("ADDRESS", address)],
        )
    };
    let (process, address) = start("127.0.0.1:0");
    let mut viewer = attach(&address, None);
    until(&mut viewer, "some ticks", |state| ticks(state) > 20);
    viewer.handle(Request::Pause);
    viewer.handle(Request::Find(Some(arbitree::sim::debug::Mark::Rejection), Heading::Backward));
    let frame = until(&mut viewer, "a rejection", |state| !state.moving).frame.unwrap();
    let reason = why(&frame.compiled, &frame.reports, frame.compiled.find("echo").unwrap());
    assert!(reason.contains(&format!("even rejected it: {} is odd", frame.tick)), "{reason}");
    assert_eq!(
        (frame.board[0].value.as_int(), frame.drawing.size[0] as u64),
        (Some(frame.tick as i64 - 1), frame.tick)
    );
    viewer.handle(Request::SetFaults(vec!["echo=throw".parse().unwrap()]));
    assert!(viewer.state().message.unwrap().contains("does not allow"));

    viewer.handle(Request::Play);
    desk.replace("g.json", "\"echo\"", "\"renamed\"");
    until(&mut viewer, "the new graph", |state| {
        state.frame.as_ref().unwrap().document.node("renamed").is_some()
    });
    viewer.handle(Request::GoTo(frame.tick));
    assert!(viewer.state().frame.unwrap().document.node("echo").is_some());

    drop(process);
    assert!(until(&mut viewer, "the loss", |state| !trouble(state).is_empty()).frame.is_some());
    let _process = start(&address);
    until(&mut viewer, "the new run", |state| {
        state.message.as_ref().is_some_and(|message| message.contains("new run")) && trouble(state).is_empty()
    });
}

#[test]
fn a_paused_host_resumes_when_its_editor_is_killed() {
    let (desk, ticks) = (desk(), std::sync::atomic::AtomicI64::new(0));
    let mut host = host(&desk, HostOptions::default().serve(loopback().allow_control()));
    let (address, count) =
        (host.address().unwrap().to_string(), || ticks.load(std::sync::atomic::Ordering::SeqCst));
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let (editor, _) = Process::start("pausing_editor_process", &[("ADDRESS", &address)]);
            let paused_at = count();
            std::thread::sleep(Duration::from_millis(300));
            assert_eq!(count(), paused_at);
            drop(editor);
            eventually("the host goes on", || count() > paused_at + 5);
        });
        while !watcher.is_finished() {
            tick(&mut host, ticks.fetch_add(1, std::sync::atomic::Ordering::SeqCst));
            std::thread::sleep(Duration::from_millis(2));
        }
    });
}

#[test]
fn an_editor_steps_a_host_injects_faults_and_stops_it_at_a_breakpoint() {
    let desk = desk();
    let mut host = host(&desk, HostOptions::default().serve(loopback().allow_control()));
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    std::thread::scope(|scope| {
        let editor = scope.spawn(move || {
            viewer.handle(Request::SetBreakpoints(vec![Breakpoint::Expression(
                "ctx.world.n % 50 == 0".into(),
            )]));
            let stopped = until(&mut viewer, "the breakpoint", |state| !state.moving);
            assert!(stopped.frame.unwrap().tick.is_multiple_of(50));
            viewer.handle(Request::SetFaults(vec!["echo=throw".parse().unwrap()]));
            let mut state = viewer.state();
            while state.frame.as_ref().unwrap().faults.is_empty() {
                let before = state.frame.unwrap().tick;
                viewer.handle(Request::Step(Heading::Forward));
                state = until(&mut viewer, "a step", |state| state.frame.as_ref().unwrap().tick > before);
            }
            assert_eq!(json!(state.frame.unwrap().commands), json!([-2]));
        });
        for n in (0..).take_while(|_| !editor.is_finished()) {
            tick(&mut host, n);
            std::thread::sleep(Duration::from_millis(2));
        }
    });
    eventually("the faults end with the link", || tick(&mut host, 2) == [2]);
}

#[test]
fn an_editor_that_reads_nothing_costs_ticks_of_its_own_only() {
    let desk = desk();
    let mut host = host(&desk, HostOptions::default().serve(loopback()));
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    until(&mut viewer, "a tick", |state| (tick(&mut host, 0), state.frame.is_some()).1);
    let large = json!({ "n": 0, "ballast": "x".repeat(20_000) });
    (0..3_000).for_each(|_| assert_eq!(host.tick::<i64>(&large).unwrap(), [0]));
    until(&mut viewer, "the gap", |state| {
        (tick(&mut host, 0), !state.remote.as_ref().unwrap().gaps.is_empty()).1
    });
}

#[test]
fn a_token_is_needed_where_it_is_set_and_beyond_loopback() {
    let desk = desk();
    let refused =
        try_host(&desk.path("g.json"), HostOptions::default().serve(Serve::at("0.0.0.0:0"))).err().unwrap();
    assert!(refused.contains("needs a token"));
    let mut host = host(&desk, HostOptions::default().serve(loopback().token("sesame")));
    let address = host.address().unwrap().to_string();
    for wrong in [None, Some("barley")] {
        let state = until(&mut attach(&address, wrong), "a refusal", |state| {
            (tick(&mut host, 0), trouble(state).contains("token")).1
        });
        assert!(state.frame.is_none());
    }
    until(&mut attach(&address, Some("sesame")), "a tick", |state| {
        (tick(&mut host, 0), state.frame.is_some()).1
    });
}

#[test]
fn both_ends_refuse_oversized_and_malformed_messages() {
    let (desk, messages) =
        (desk(), [(&[255, 255, 255, 255][..], "past the limit"), (&[3, 0, 0, 0, 255, 1, 2], "malformed")]);
    let mut host = host(&desk, HostOptions::default().serve(loopback()));
    for (bytes, said) in messages {
        let (mut stream, mut answer) = (TcpStream::connect(host.address().unwrap()).unwrap(), Vec::new());
        stream.write_all(bytes).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        assert!(String::from_utf8_lossy(&answer).contains(said) && tick(&mut host, 2) == [2]);

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut viewer = attach(&listener.local_addr().unwrap().to_string(), None);
        let mut stream = listener.accept().unwrap().0;
        stream.write_all(bytes).unwrap();
        until(&mut viewer, said, |state| trouble(state).contains(said));
    }
}

#[test]
fn a_hosts_recording_opens_without_its_leaves_and_replays() {
    let desk = desk();
    let mut host = host(&desk, HostOptions::default().record(desk.path("run.rec")));
    for n in 0..30 {
        host.set(0, "given", n).unwrap();
        tick(&mut host, 2 * n);
    }
    std::fs::copy(desk.path("run.rec"), desk.path("crashed.rec")).unwrap();
    drop(host);
    for (file, said) in [("run.rec", ""), ("crashed.rec", "it was cut short")] {
        let mut viewer =
            Viewer::open(arbitree::registry(), &HostRecording::at(&desk.path(file)).unwrap()).unwrap();
        while viewer.work(Duration::from_secs(1)).is_some() {}
        viewer.handle(Request::GoTo(99));
        assert_eq!(
            (json!(viewer.state().frame.unwrap().commands), trouble(&viewer.state())),
            (json!([58]), said.into())
        );
    }
    desk.run("replay run.rec").expect(2, "no native leaf `rest`");
    desk.replace("g.json", "\"native\":\"rest\"", "\"expr\":\"-2\"");
    desk.run("replay run.rec --against g.json").expect(0, "all 30 ticks");
    desk.write("echo.rhai", "fn command(ctx) { min(ctx.world.n, 2 * min(ctx.get(\"given\"), 9)) }");
    desk.run("replay run.rec --against g.json --json").expect(1, "\"diverged_at\":10");
}
