//! Worlds in another process. The simulators are shell scripts, so that the tests need no Python.
#![cfg(unix)]

use arbitree::graph::Project;
use arbitree_debugger::{Change, Heading, Request, Session};
use arbitree_run::{Pointer, PointerKind};
use arbitree_testkit::debugger::ask;
use arbitree_testkit::support::{TestFolder, eventually, project, repository, usual_registry};
use serde_json::json;

use crate::program::RunProgram;

/// It counts the commands that are 1, and succeeds at 5. `$reset` and `$step` are run before it answers.
const COUNTER: &str = r#"echo $$ >> started
while read -r line; do
  case $line in
    *reset*) n=0; $reset;;
    *pointer*) n=-10;;
    *) case $line in *'[[1]]'*) n=$((n + 1));; esac; $step;;
  esac
  [ $n = 5 ] && outcome='"success"' || outcome=null
  echo "{\"observations\":[{\"n\":$n,\"range\":Infinity}],\"outcome\":$outcome,\"takes\":[\"pointer\"]}"
done"#;

pub(crate) fn simulator(reset: &str, step: &str) -> TestFolder {
    let (folder, expr) = (TestFolder::empty(), "if ctx.world.range > 1e300 { 1 } else { 0 }");
    folder.write("sim.sh", COUNTER.replace("$reset", reset).replace("$step", step));
    let world = json!({ "command": ["sh", "sim.sh"], "timeout": 2 });
    let nodes = json!({ "go": { "type": "behavior", "expr": expr }, "root": { "type": "priority", "children": ["go"] } });
    folder.write(
        "graph.json",
        json!({ "version": 1, "world": world, "root": "root", "nodes": nodes }).to_string(),
    );
    folder
}

/// Those whose ids are in the file `started`.
fn expect_no_process(folder: &TestFolder) {
    let has_ended =
        |id| std::fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z"));
    let started = folder.read("started");
    eventually("its processes end", || started.lines().all(has_ended));
}

/// Kills Arbitree once it has started so many processes.
pub(crate) fn kill_and_expect_no_process(
    arbitree: &mut std::process::Child,
    folder: &TestFolder,
    count: usize,
) {
    eventually("they start", || {
        folder.path("started").exists() && folder.read("started").lines().count() >= count
    });
    arbitree.kill().unwrap();
    arbitree.wait().unwrap();
    expect_no_process(folder);
}

fn debug(folder: &TestFolder) -> Session {
    let mut session = Session::new(usual_registry().with_trust(|_| true));
    ask(&mut session, Request::Open(Project::open(folder.path("graph.json")).unwrap()));
    session
}

fn count_after(session: &mut Session, request: impl Into<Request>) -> serde_json::Value {
    json!(ask(session, request).frame.unwrap().observation)["n"].take()
}

#[test]
fn nothing_starts_without_trust_and_a_recording_replays_without_the_program() {
    let folder = simulator(":", ":");
    for command in ["run graph.json", "sweep graph.json --seeds 0..2", "interface graph.json"] {
        folder.run(command).expect(2, "`sh sim.sh`").expect(2, "add --trust");
    }
    for command in ["check graph.json", "fmt graph.json", "export graph.json --to c -o out"] {
        folder.run(command).expect(0, "");
    }
    folder.run("export graph.json --to c --scripts -o out2").expect(2, "interface");
    assert!(!folder.path("started").exists());
    folder.run("run graph.json --trust --record run.rec").expect(0, "Success after 5");
    folder.run("replay run.rec").expect(0, "5 ticks");
    assert_eq!(folder.read("started").lines().count(), 1);
    folder.replace("graph.json", "{ 1 }", "{ 2 }");
    folder.run("replay run.rec --against graph.json").expect(1, "0");
}

#[test]
fn a_parameter_that_the_graph_does_not_name_gets_a_warning() {
    let folder = simulator(":", ":");
    folder.replace("graph.json", "\"timeout\"", "\"params\":{\"outside\":0},\"timeout\"");
    for command in ["run", "sweep --seeds 0..1"] {
        folder
            .run(&format!("{command} graph.json --trust --param outsde=1"))
            .expect(0, "did you mean `outside`?");
        assert!(
            !folder.run(&format!("{command} graph.json --trust --param outside=1")).err.contains("outside")
        );
    }
}

#[test]
fn a_byte_order_mark_and_line_ends_of_windows_change_nothing() {
    let folder = simulator(r"printf '\357\273\277'", ":");
    folder.replace("sim.sh", "]}\"\n", "]}\r\"\n");
    folder.run("run graph.json --trust").expect(0, "Success after 5 ticks");
}

#[test]
fn a_recording_of_version_2_replays() {
    let folder = TestFolder::empty();
    folder
        .write("run.rec", std::fs::read(repository().join("editor/tests/version_2/simulator.rec")).unwrap());
    folder.run("replay run.rec").expect(0, "5 ticks");
}

#[test]
fn a_sweep_has_a_process_for_each_job_and_counts_infinite_metrics() {
    let folder = simulator(":", ":");
    folder.replace("sim.sh", r#"\"takes"#, r#"\"metrics\":{\"far\":Infinity},\"takes"#);
    folder
        .run("sweep graph.json --seeds 0..20 --trust --jobs 2")
        .expect(0, "runs without a finite value  far 20");
    assert!(folder.read("started").lines().count() <= 3, "{}", folder.read("started"));
}

#[test]
fn each_failure_is_a_world_error_with_its_cause_and_leaves_no_process() {
    for (step, cause) in [
        (
            "echo out of fuel >&2; exit 3",
            "has ended without an answer (exit status: 3). Its last error output:\n    out of fuel",
        ),
        ("echo Loading", "printed \"Loading\", which is no JSON object"),
        ("echo '{\"observation\":[1]}'", "answered without `observations`"),
        ("echo '{\"observations\":[1,2]}'", "2 observations for 1"),
        ("echo '{\"observations\":[1],\"outcom\":\"failure\"}'", "did you mean `outcome`?"),
        ("sleep 600 & echo $! >> started; wait", "did not answer within 2 s"),
        ("setsid sleep 600 & echo $! >> started; exit 3", "has ended without an answer (exit status: 3)"),
        ("(setsid sleep 600 & echo $! >> started); sleep 600", "did not answer within 2 s"),
        ("env -i setsid sleep 600 & echo $! >> started; wait", "did not answer within 2 s"),
        ("kill -s TTIN 0", "it seems to wait for the terminal"),
        ("echo '{\"observations\":[{\"n\":0,\"range\":1}]}'", "answered twice to one request"),
    ] {
        let folder = simulator(":", step);
        folder.run("run graph.json --trust").expect(1, "WORLD_ERROR").expect(1, cause);
        expect_no_process(&folder);
    }
    let folder = simulator(":", ":");
    folder.replace("graph.json", "\"sh\"", "\"no-such-simulator\"");
    folder.run("run graph.json --trust").expect(1, "there is no such program");
}

#[test]
fn a_simulator_behind_a_wrapper_ends_at_its_timeout_and_with_a_killed_arbitree() {
    let wrapped = || {
        let folder = simulator(":", "setsid sleep 600 & echo $! >> started; wait");
        folder.replace("graph.json", "[\"sh\"", "[\"timeout\",\"600\",\"sh\"");
        folder
    };
    let folder = wrapped();
    folder.run("run graph.json --trust").expect(1, "did not answer within 2 s");
    expect_no_process(&folder);
    let folder = wrapped();
    folder.replace("graph.json", "\"timeout\":2", "\"timeout\":600");
    kill_and_expect_no_process(&mut folder.command("run graph.json --trust").spawn().unwrap(), &folder, 2);
}

#[test]
fn a_slow_simulator_that_is_one_answer_ahead_is_noticed() {
    let folder = simulator(r#"echo '{"observations":[{"n":0,"range":1}]}'; sleep 0.1"#, "sleep 0.1; n=0");
    folder.run("run graph.json --trust --ticks 70").expect(1, "answered twice to one request");
}

#[test]
fn an_error_of_null_is_none() {
    let folder = simulator(":", ":");
    folder.replace("sim.sh", r#"\"takes"#, r#"\"error\":null,\"takes"#);
    folder.run("run graph.json --trust").expect(0, "Success after 5");
}

#[test]
fn the_arguments_of_a_simulator_are_in_no_recording_and_no_result() {
    let folder = simulator(":", "[ $n = 3 ] && exit 1");
    folder.replace("graph.json", "\"sim.sh\"", "\"sim.sh\",\"--api-key\",\"hunter2\"");
    let run = folder.run("run graph.json --trust --json --record run.rec").expect(1, "`sh` has ended");
    folder.run("report graph.json --trust --seeds 0..1 -o report.html");
    for text in [run.out, crate::recordings::unpacked(&folder, "run.rec"), folder.read("report.html")] {
        assert!(!text.contains("hunter2"), "{text}");
    }
    folder.run("replay run.rec --against graph.json").expect(0, "The same commands in all 3 ticks");
}

#[test]
fn an_edit_that_is_saved_while_the_interface_is_inferred_is_kept() {
    let folder = simulator(r#"sed -i 's/"go":{"type"/"go":{"note":"mine","type"/' graph.json"#, ":");
    folder.run("interface graph.json --write --trust").expect(2, "graph.json has changed on disk");
    assert!(folder.read("graph.json").contains("mine"));
}

#[test]
fn going_back_needs_no_process_and_the_pointer_is_an_input() {
    let folder = simulator(":", "echo step >> steps");
    let mut session = debug(&folder);
    assert_eq!([3, 1, 3].map(|tick| count_after(&mut session, Request::GoTo(tick))), [3, 1, 3]);
    assert_eq!((folder.read("started").lines().count(), folder.read("steps").lines().count()), (1, 3));
    ask(&mut session, Change::Point(Pointer::new(PointerKind::Press, 1.0, -2.0)));
    assert_eq!(count_after(&mut session, Request::Step(Heading::Forward)), -9);
    assert_eq!([2, 4].map(|tick| count_after(&mut session, Request::GoTo(tick))), [2, -9]);
}

#[test]
fn a_reset_starts_a_dead_simulator_again() {
    let folder = simulator(":", "exit 1");
    let mut session = debug(&folder);
    assert!(!ask(&mut session, Request::GoTo(3)).frame.unwrap().summary.health.ok());
    folder.replace("sim.sh", "exit 1", ":");
    ask(&mut session, Change::Restart { seed: 0 });
    assert_eq!(count_after(&mut session, Request::GoTo(3)), 3);
}

#[test]
fn a_simulator_that_is_not_deterministic_is_said_to_be_so() {
    let folder = simulator("n=$((0 - $(wc -l < started)))", ":");
    let mut session = debug(&folder);
    ask(&mut session, Request::GoTo(4));
    ask(&mut session, Request::GoTo(2));
    let state = ask(&mut session, Change::Point(Pointer::new(PointerKind::Press, 0.0, 0.0)));
    let health = state.frame.unwrap().summary.health.clone();
    assert!(health.worst().unwrap().cause.contains("is not deterministic"), "{health:?}");
}

#[test]
fn a_world_in_rhai_takes_the_pointer_draws_proposals_and_may_lie_below_zero() {
    let world = r##"fn init(params, seed) { this.x = -4.0; }
        fn observe(agent) { #{ x: this.x } }
        fn step(commands) {}
        fn pointer(event) { if event.kind == "press" { this.x = event.x; } }
        fn path_of(agent, command) { [[this.x, 0], [command, 0]] }
        fn draw() { [rect(this.x, -1, 1, 3, "#ffffff")] }"##;
    let nodes = json!({ "go": { "type": "behavior", "expr": "7" }, "root": { "type": "priority", "children": ["go"] } });
    let graph = json!({ "version": 1, "world": { "script": "world.rhai" }, "root": "root", "nodes": nodes });
    let mut session = arbitree_testkit::debugger::open(project(&graph, &[("world.rhai", world)]));
    let frame = session.state().frame.unwrap();
    assert_eq!((frame.drawing.origin, frame.drawing.size), ([-4.0, -1.0], [4.0, 3.0]));
    let state = ask(&mut session, Change::Point(Pointer::new(PointerKind::Press, 2.0, 0.0)));
    assert_eq!(state.frame.unwrap().proposals[0].path, [[2.0, 0.0], [7.0, 0.0]]);
}

#[test]
fn a_world_in_rhai_may_have_helpers_named_path_of_and_pointer() {
    let world = "fn init(params, seed) { this.n = 0; }
        fn observe(agent) { #{ n: this.n } }
        fn step(commands) { this.n += path_of(1) + pointer(); }
        fn path_of(cell) { cell }
        fn pointer() { 2 }";
    let nodes = json!({ "go": { "type": "behavior", "expr": "7" }, "root": { "type": "priority", "children": ["go"] } });
    let graph = json!({ "version": 1, "world": { "script": "world.rhai" }, "root": "root", "nodes": nodes });
    let mut session = arbitree_testkit::debugger::open(project(&graph, &[("world.rhai", world)]));
    assert_eq!(count_after(&mut session, Request::GoTo(2)), 6);
    assert!(!session.state().takes_pointer);
}

#[test]
fn a_simulators_arguments_are_in_no_error_that_is_kept() {
    let folder = simulator("echo \"unknown: $*\" >&2; exit 2", ":");
    folder.replace("graph.json", "\"sim.sh\"", "\"sim.sh\",\"--key\",\"hunter2\"");
    let tests = json!([{ "name": "ends", "outcome": "success" }]);
    folder.write("a.test.json", json!({ "version": 1, "graph": "graph.json", "tests": tests }).to_string());
    folder.run("test a.test.json --junit untrusted.xml").expect(2, "add --trust");
    let swept = folder.run("sweep graph.json --trust --seeds 0..1 --json").out;
    assert!(swept.contains("unknown: --key (argument)"), "{swept}");
    folder.replace("graph.json", "\"sh\",\"sim.sh\",\"--key\",\"", "\"sh sim.sh --key ");
    let joined = folder.run("sweep graph.json --trust --seeds 0..1 --json").out;
    assert!(joined.contains("an item of its own"), "{joined}");
    for kept in [folder.read("untrusted.xml"), swept, joined] {
        assert!(!kept.contains("hunter2"), "{kept}");
    }
}
