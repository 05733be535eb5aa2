//! A graph in a program's own loop, and editors that attach to it over loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arbitree_debugger::{Breakpoint, Change, Completeness, Heading, Request, Session, Source, State, why};
use arbitree_host::recording::HostRecording;
use arbitree_host::{AttachedHost, HostOptions, Serve};
use arbitree_testkit::hosts::{folder, host, loopback, tick, trouble, try_host};
use arbitree_testkit::support::{eventually, watch};
use serde_json::json;

fn attach(address: &str, token: Option<&str>) -> Session {
    watch(
        AttachedHost::new(address, token.map(String::from), &arbitree_testkit::support::usual_registry())
            .unwrap(),
    )
}

#[track_caller]
fn until(viewer: &mut Session, what: &str, mut done: impl FnMut(&State) -> bool) -> State {
    eventually(what, || (viewer.work(Duration::from_millis(20)), done(&viewer.state())).1);
    viewer.state()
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
    until(&mut viewer, "the link", |state| state.connection.as_ref().unwrap().may_control);
    viewer.handle(Request::Pause);
    // The host's pulse, which comes only once its ticks have stopped, says the same.
    std::thread::sleep(Duration::from_secs(1));
    until(&mut viewer, "the pause", |state| state.connection.as_ref().unwrap().is_paused);
    println!("READY paused");
    std::thread::sleep(Duration::from_secs(120));
}

#[test]
fn a_host_ticks_with_its_own_types_and_reloads() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().reloading());
    assert_eq!([4, 5].map(|n| tick(&mut host, n)), [[4], [-2]]);
    assert!(
        host.tick::<String>(&json!({ "n": 2 }))
            .unwrap_err()
            .to_string()
            .contains("the command 2 of `echo` does not fit")
    );
    folder.write("echo.rhai", "fn command(ctx) { 100 }");
    eventually("the reload", || tick(&mut host, 0) == [100]);
    folder.write("echo.rhai", "fn command(ctx) { let }");
    eventually("the error", || {
        tick(&mut host, 0) == [100] && host.trouble().is_some_and(|trouble| trouble.contains("echo.rhai:1"))
    });
    folder.write("echo.rhai", "fn command(ctx) { 8 }");
    eventually("the recovery", || tick(&mut host, 0) == [8] && host.trouble().is_none());
}

#[test]
fn an_editor_follows_a_host_process_through_a_new_graph_and_a_restart() {
    let (folder, ticks) = (folder(), |state: &State| state.last - state.first);
    let start = |address: &str| {
        Process::start(
            "host_process",
            &[("GRAPH", folder.path("g.json").to_str().unwrap()), ("ADDRESS", address)],
        )
    };
    let (process, address) = start("127.0.0.1:0");
    let mut viewer = attach(&address, None);
    until(&mut viewer, "some ticks", |state| ticks(state) > 20);
    viewer.handle(Request::Pause);
    viewer.handle(Request::Find(Some(arbitree_debugger::Mark::Rejection), Heading::Backward));
    let frame = until(&mut viewer, "a rejection", |state| !state.moving).frame.unwrap();
    let reason =
        why(&frame.compiled, &frame.reports, Completeness::Whole, frame.compiled.find("echo").unwrap());
    assert!(reason.contains(&format!("even rejected it: {} is odd", frame.tick)), "{reason}");
    assert_eq!(
        (frame.board[0].value.as_int(), frame.drawing.size[0] as u64),
        (Some(frame.tick as i64 - 1), frame.tick)
    );
    viewer.handle(Change::SetFaults(vec!["echo=throw".parse().unwrap()]));
    assert!(viewer.state().message.unwrap().contains("does not allow"));

    viewer.handle(Request::Play);
    folder.replace("g.json", "\"echo\"", "\"renamed\"");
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
    let (folder, ticks) = (folder(), std::sync::atomic::AtomicI64::new(0));
    let mut host = host(&folder, HostOptions::default().serve(loopback().allow_control()));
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
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().serve(loopback().allow_control()));
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    std::thread::scope(|scope| {
        let editor = scope.spawn(move || {
            viewer.handle(Request::SetBreakpoints(vec![Breakpoint::Expression(
                "ctx.world.n % 50 == 0".into(),
            )]));
            let stopped = until(&mut viewer, "the breakpoint", |state| !state.moving);
            assert!(stopped.frame.unwrap().tick.is_multiple_of(50));
            viewer.handle(Change::SetFaults(vec!["echo=throw".parse().unwrap()]));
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
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().serve(loopback()));
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    until(&mut viewer, "a tick", |state| (tick(&mut host, 0), state.frame.is_some()).1);
    let large = json!({ "n": 0, "ballast": "x".repeat(20_000) });
    (0..3_000).for_each(|_| assert_eq!(host.tick::<i64>(&large).unwrap(), [0]));
    until(&mut viewer, "the gap", |state| {
        (tick(&mut host, 0), !state.connection.as_ref().unwrap().gaps.is_empty()).1
    });
}

#[test]
fn a_token_is_needed_where_it_is_set_and_beyond_loopback() {
    let folder = folder();
    let refused =
        try_host(&folder.path("g.json"), HostOptions::default().serve(Serve::at("0.0.0.0:0"))).err().unwrap();
    assert!(refused.contains("needs a token"));
    let mut host = host(&folder, HostOptions::default().serve(loopback().token("sesame")));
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
    let (folder, messages) =
        (folder(), [(&[255, 255, 255, 255][..], "past the limit"), (&[3, 0, 0, 0, 255, 1, 2], "malformed")]);
    let mut host = host(&folder, HostOptions::default().serve(loopback()));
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

#[cfg(unix)]
#[test]
fn a_host_without_a_token_makes_one_that_only_its_user_can_read() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().serve(loopback()));
    let address = host.address().unwrap();
    let file = std::env::home_dir().unwrap().join(format!(".arbitree/tokens/127.0.0.1-{}", address.port()));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    for wrong in ["", "barley"] {
        until(&mut attach(&address.to_string(), Some(wrong)), "a refusal", |state| {
            (tick(&mut host, 0), trouble(state).contains("~/.arbitree/tokens")).1
        });
    }
    drop(host);
    assert!(!file.exists());
}

#[test]
fn a_closed_host_frees_its_port_at_once() {
    let folder = folder();
    let address = host(&folder, HostOptions::default().serve(loopback())).address().unwrap().to_string();
    for _ in 0..20 {
        host(&folder, HostOptions::default().without_reloading().serve(Serve::at(&address)));
    }
}

#[test]
fn an_editor_edits_a_running_host_and_is_told_of_a_refusal() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().serve(loopback().allow_control()));
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    let state = until(&mut viewer, "a tick", |state| (tick(&mut host, 2), state.frame.is_some()).1);
    let edited = |script: &str| {
        let mut project = state.setup.as_ref().unwrap().project();
        project.folder.memory.insert("echo.rhai".into(), script.into());
        Change::Update(project)
    };
    viewer.handle(edited("fn command(ctx) { 40 }"));
    until(&mut viewer, "the edit", |_| tick(&mut host, 2) == [40]);
    viewer.handle(edited("fn command(ctx) { ctx.time.to_int() }"));
    let warning = |state: &State| state.connection.clone().unwrap().warning.unwrap_or_default();
    until(&mut viewer, "the refusal", |state| {
        tick(&mut host, 2) == [40] && warning(state).contains("was not taken")
    });
    folder.write("echo.rhai", "fn command(ctx) { 60 }");
    until(&mut viewer, "the files", |state| {
        tick(&mut host, 2) == [60] && warning(state).contains("in place of your edits")
    });
}

#[test]
fn a_host_without_control_takes_no_edit() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().serve(loopback()));
    let mut source = AttachedHost::new(
        &host.address().unwrap().to_string(),
        None,
        &arbitree_testkit::support::usual_registry(),
    )
    .unwrap();
    eventually("a tick", || (tick(&mut host, 2), source.work(), source.setup().is_some()).2);
    let mut project = source.setup().unwrap().project();
    project.folder.memory.insert("echo.rhai".into(), "fn command(ctx) { 40 }".into());
    source.change(Change::Update(project));
    for _ in 0..50 {
        std::thread::sleep(Duration::from_millis(4));
        assert_eq!(tick(&mut host, 2), [2]);
    }
}

#[test]
fn an_editor_finds_one_agent_among_many_and_saves_its_ticks() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default().agents(["a"; 300]).serve(loopback()));
    host.name_agent(217, "Rex").unwrap();
    let mut viewer = attach(&host.address().unwrap().to_string(), None);
    let mut round = |state: &State| {
        host.set(217, "given", state.last as i64).unwrap();
        for agent in [217, 5] {
            host.tick_agent::<i64>(agent, &json!({ "n": (agent == 217).then_some(state.last * 2) }), 0.25)
                .unwrap();
        }
    };
    let is_listed = |state: &State| {
        state
            .frame
            .as_ref()
            .is_some_and(|it| it.agents.get(5).is_some_and(|mark| mark.severity.name() == "degraded"))
    };
    let frame = until(&mut viewer, "the list", |state| (round(state), is_listed(state)).1).frame.unwrap();
    assert_eq!((frame.agents.len(), frame.agents[217].name.as_deref()), (300, Some("Rex")));
    viewer.handle(Request::SelectAgent(217));
    until(&mut viewer, "its ticks", |state| {
        (round(state), state.frame.as_ref().unwrap().agent == 217 && state.last - state.first > 9).1
    });
    viewer.handle(Request::Pause);
    let state = viewer.state();
    assert!(state.calls.iter().any(|call| call.details.reason.is_some()));
    assert_eq!(
        state.frame.as_ref().map(|frame| frame.clock.seconds),
        state.frame.map(|frame| frame.tick as f64 * 0.25)
    );
    viewer.source().save(&folder.path("a.rec")).unwrap().unwrap();
    let replayed = HostRecording::at(&folder.path("a.rec"))
        .unwrap()
        .replay(&arbitree_testkit::support::usual_registry(), None)
        .unwrap();
    assert!(matches!(replayed, (10.., None, false)), "{replayed:?}");
}
