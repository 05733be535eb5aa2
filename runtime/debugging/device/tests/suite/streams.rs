//! What exports stream, as the debugger shows it.

use std::io::Write;
use std::sync::{Arc, LazyLock};

use arbitree_agent::inspection::Inspection;
use arbitree_agent::{Agent, Clock, Value};
use arbitree_debugger::{Background, Breakpoint, Frame, Heading, Request, Source};
use arbitree_device::{Device, Port, evidence};
use arbitree_graph::Project;
use arbitree_host::recording::Recording;
use arbitree_run::RunInputs;
use arbitree_scripting::Rhai;
use arbitree_testkit::export::{STRICT_C, checked_against_interpreter, run_c_check, run_rust_check, succeed};
use arbitree_testkit::random_graph::random_scripted_graph;
use arbitree_testkit::random_machine::random_machine;
use arbitree_testkit::support::{TestFolder, eventually, for_all, graph, prepare, project, sample};
use proptest::prelude::*;
use serde_json::json;

fn attach(port: Port, project: &Project) -> Device {
    Device::attach(port, project.clone(), prepare(project), Arc::new(Rhai::default())).unwrap()
}

fn open(log: &[u8], project: &Project) -> Device {
    let folder = TestFolder::empty();
    folder.write("device.log", log);
    let mut device = attach(Port::Log(folder.path("device.log")), project);
    eventually("the log is read", || {
        while device.work() == Background::Progressed {}
        !device.expects_more()
    });
    device
}

fn frame_at(device: &mut Device, tick: u64) -> Arc<Frame> {
    device.ticks_mut().unwrap().seek(tick);
    device.state().frame.unwrap()
}

fn log(folder: &TestFolder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

#[test]
fn a_condition_with_two_uses_and_a_field_that_holds_nothing_raise_no_alarm() {
    let count = "ctx.emit(if \"seen\" in this { 1 } else { 0 }); this.seen = (); Status::Running";
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": [{ "node": "job", "when": "near" }] },
        "job": { "type": "reactive_sequence", "children": ["near", "count"] },
        "near": { "type": "condition", "expr": "ctx.world.x > 0" },
        "count": { "type": "action", "expr": count },
    }));
    graph["interface"] = json!({ "observation": { "x": "int" }, "command": "int" });
    let (project, folder) = (project(&graph, &[]), TestFolder::empty());
    let options = checked_against_interpreter(&project, [1, 1, 0, 1].map(|x| Value::map([("x", x.into())])));
    run_c_check(&folder, &project, &options);
    let device = open(&log(&folder, "c.log"), &project);
    assert_eq!((device.findings().ticks, device.findings().sentences()), (4, vec![]));
}

#[test]
fn each_tick_of_a_random_graph_is_explained_as_in_a_local_run() {
    for seed in 0..24 {
        let (project, folder) = (random_scripted_graph(seed), TestFolder::empty());
        let observations = Vec::from_iter((0..60).map(|tick| Value::map([("noise", (tick * 7 % 5).into())])));
        let mut options = checked_against_interpreter(&project, observations.clone());
        // A `control` node may tick its children any number of times. Elsewhere, the room that is worked out must do.
        options.commands = project.document.to_text().contains("\"control\"").then_some(1_000);
        assert_eq!(
            run_c_check(&folder, &project, &options),
            "The same decisions in all 60 ticks.\n",
            "seed {seed}"
        );
        if seed % 6 == 0 {
            assert_eq!(
                run_rust_check(&folder, &project, &options, ""),
                "The same decisions in all 60 ticks.\n"
            );
            assert!(log(&folder, "c.log") == log(&folder, "rust.log"), "seed {seed}");
        }
        let mut device = open(&log(&folder, "c.log"), &project);
        assert_eq!((device.findings().ticks, device.findings().sentences()), (60, vec![]), "seed {seed}");
        let mut changed = project.clone();
        Arc::make_mut(&mut changed.document).blackboard.insert("further_state".into(), json!(1.5));
        let mut of_changed = open(&log(&folder, "c.log"), &changed);
        assert!(of_changed.findings().sentences()[0].ends_with("without reasons."), "seed {seed}");
        let mut local = Agent::new(prepare(&project).plans[0].compiled.clone(), 7, 2);
        for (tick, observation) in (0..).zip(observations) {
            local.tick_traced(Arc::new(observation), Clock::at(tick, project.document.dt()));
            assert_eq!(frame_at(&mut device, tick).trace, local.trace(), "seed {seed}, tick {tick}");
            assert_eq!(frame_at(&mut of_changed, tick).commands, frame_at(&mut device, tick).commands);
        }
    }
}

/// `SEEDS=0..200` tries more.
#[test]
fn random_machines_decide_alike_in_c_and_rust_and_their_streams_are_explained() {
    // The root of 83 is a condition with time.
    for seed in arbitree_testkit::support::seeds(0..16).chain([83]) {
        let (project, folder, mut dice) =
            (random_machine(seed, true), TestFolder::empty(), arbitree_run::Dice::new(seed));
        let mut options = checked_against_interpreter(
            &project,
            (0..60).map(|_| Value::map([("noise", dice.below(8).into())])),
        );
        // A transition that needs an event and an end can fire 64 times in a tick, and nesting multiplies that.
        options.commands = project
            .document
            .nodes
            .values()
            .any(|node| node.all_transitions().any(|(_, it)| it.on.is_some() && it.ended.is_some()))
            .then_some(500);
        let same = "The same decisions in all 60 ticks.\n";
        assert_eq!(run_c_check(&folder, &project, &options), same, "seed {seed}");
        if seed % 4 == 1 {
            assert_eq!(run_rust_check(&folder, &project, &options, ""), same, "seed {seed}");
            assert!(log(&folder, "c.log") == log(&folder, "rust.log"), "seed {seed}");
        }
        let device = open(&log(&folder, "c.log"), &project);
        assert_eq!((device.findings().ticks, device.findings().sentences()), (60, vec![]), "seed {seed}");
    }
}

#[test]
fn pac_mans_queries_are_checked_and_streamed() {
    let (project, folder) = (sample("pacman"), TestFolder::empty());
    let mut inputs = RunInputs::new(prepare(&project), 3, Vec::new());
    inputs.known = 200;
    arbitree_host::recording::save(&inputs, &folder.path("run.rec")).unwrap();
    let recording =
        Recording::open(&folder.path("run.rec"), &arbitree_testkit::support::usual_registry()).unwrap();
    let mut options = arbitree_exchange::Options::default();
    (options.scripts, options.recorded) =
        (true, Some(evidence(&recording, &inputs.setup, None).unwrap().into()));
    let same = format!("The same decisions in all {} ticks.\n", recording.ticks());
    assert_eq!(
        [run_c_check(&folder, &project, &options), run_rust_check(&folder, &project, &options, "")],
        [&*same; 2]
    );
    assert!(log(&folder, "c.log") == log(&folder, "rust.log"));
    let mut device = open(&log(&folder, "c.log"), &project);
    assert_eq!((device.findings().ticks, device.findings().sentences()), (recording.ticks(), vec![]));
    let mut reasons = (0..recording.ticks())
        .flat_map(|tick| frame_at(&mut device, tick).reports.clone())
        .filter_map(|report| report.reason);
    assert!(reasons.any(|reason| reason.starts_with("wall at (")));
}

fn thermostat(heat: &str) -> Project {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": ["heat", "rest"] },
        "heat": { "type": "behavior", "script": "heat.rhai", "params": { "low": 18.0 } },
        "rest": { "type": "behavior", "expr": "0.0" },
    }));
    graph["interface"] = json!({ "observation": { "warmth": "float" }, "command": "float" });
    project(&graph, &[("heat.rhai", heat)])
}

const HEAT: &str = "fn applicable(ctx) { ctx.world.warmth < ctx.params.low }\nfn command(ctx) { 1.0 }";

/// Firmware that is calibrated from tick 10 on.
fn thermostat_log(flags: &str) -> Vec<u8> {
    let (folder, mut options) = (TestFolder::empty(), arbitree_exchange::Options::default());
    options.scripts = true;
    arbitree_exchange::c(&thermostat(HEAT), &Rhai::default(), &options)
        .unwrap()
        .write(&folder.path(""))
        .unwrap();
    let main = "#include <stdio.h>\n#include \"graph.h\"
        void graph_write(graph_context *ctx, const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, (FILE *)ctx->user); }
        int main(void) {
            graph_graph graph;
            graph_init(&graph, 0, 0, fopen(\"device.log\", \"wb\"));
            for (int tick = 0; tick < 20; tick++) {
                struct graph_world world = {tick % 2 ? 17.0 : 19.0};
                graph.params.heat.low = tick < 10 ? 18.0 : 20.5;
                graph_tick(&graph, &world, tick * 12345);
            }
        }\n";
    folder.write("main.c", main);
    succeed(&folder, &format!("cc {STRICT_C} -DGRAPH_STREAM {flags} graph.c main.c -o main"));
    succeed(&folder, "./main");
    log(&folder, "device.log")
}

static LOG: LazyLock<Vec<u8>> = LazyLock::new(|| thermostat_log(""));

fn reason_at(device: &mut Device, tick: u64) -> String {
    frame_at(device, tick);
    let calls = device.ticks().unwrap().calls(&Inspection { wants_reasons: true, ..Inspection::default() });
    calls[0].details.reason.as_ref().unwrap().text.clone()
}

#[test]
fn reasons_have_the_devices_observation_and_calibration() {
    let mut device = open(&LOG, &thermostat(HEAT));
    assert_eq!(device.findings().sentences(), [""; 0]);
    assert_eq!(reason_at(&mut device, 2), "ctx.world.warmth (19.0) < ctx.params.low (18.0) is false");
    assert_eq!(reason_at(&mut device, 12), "ctx.world.warmth (19.0) < ctx.params.low (20.5) is true");
}

#[test]
fn a_line_breakpoint_finds_its_tick_in_a_log() {
    let mut session = arbitree_testkit::support::watch(open(&LOG, &thermostat(HEAT)));
    session.handle(Request::SetBreakpoints(vec![Breakpoint::Line("heat.rhai".into(), 2)]));
    session.handle(Request::GoTo(1));
    session.handle(Request::Find(None, Heading::Forward));
    while session.work(std::time::Duration::from_secs(1)).is_some() {}
    assert_eq!(
        (session.state().frame.unwrap().tick, session.state().message.as_deref()),
        (3, Some("Breakpoint: heat.rhai:2, in heat"))
    );
}

#[test]
fn a_brief_stream_shows_who_has_control_and_gives_no_reasons() {
    let log = thermostat_log("-DGRAPH_STREAM_BRIEF");
    let mut device = open(&log, &thermostat(HEAT));
    let frame = frame_at(&mut device, 2);
    assert_eq!(arbitree_agent::path_of_control(&frame.compiled, &frame.reports), [true, false, true]);
    assert_eq!((frame.reports[1].applicable, &frame.commands[..]), (Some(false), &[0.0.into()][..]));
    assert!(!device.capabilities().gives_reasons && log.len() < LOG.len());
}

#[test]
fn garbled_bytes_are_a_gap_and_cost_no_other_tick() {
    let ends = Vec::from_iter((0..LOG.len()).filter(|&index| LOG[index] == 0xC0));
    let mut log = LOG.clone();
    log[ends[2 * 5] + 9] ^= 1;
    log.drain(ends[2 * 11] + 4..ends[2 * 12] + 7);
    log.splice(ends[2]..ends[2], *b"a line that the firmware has printed\n");
    let mut device = open(&log, &thermostat(HEAT));
    let connection = device.state().connection.unwrap();
    assert_eq!(
        (connection.gaps, connection.warning.as_deref()),
        (vec![5..6, 11..13], Some("3 ticks were lost or garbled."))
    );
    assert!(reason_at(&mut device, 14).ends_with("(20.5) is true"));
}

#[test]
fn damage_at_the_ends_of_a_log_is_counted_and_other_text_is_not() {
    let lost = |log: &[u8]| open(log, &thermostat(HEAT)).findings().lost_ticks;
    let mut flipped = LOG.clone();
    flipped[20] ^= 1;
    assert_eq!([lost(&flipped), lost(&LOG[..LOG.len() - 9]), lost(&flipped[..LOG.len() - 9])], [1, 1, 2]);
    assert_eq!(lost(&[b"the board has started\n", &LOG[..], b"and now it stops\n"].concat()), 0);
}

#[test]
fn another_version_is_said_to_be_so_and_a_comment_makes_none() {
    assert_eq!(open(&LOG, &thermostat(&format!("// Heats.\n{HEAT}"))).findings().ticks, 20);
    let device = open(&LOG, &thermostat(&HEAT.replace('<', "<=")));
    assert!(
        device
            .state()
            .connection
            .unwrap()
            .warning
            .unwrap()
            .starts_with("The stream is from another version of graph.json")
    );
    assert_eq!(device.findings().ticks, 20);
}

#[test]
fn a_log_names_its_nodes_and_types_for_a_graph_that_has_changed() {
    let mut changed = graph(json!({
        "top": { "type": "priority", "children": ["cool", "rest"] },
        "cool": { "type": "behavior", "expr": "`${ctx.tick}`" },
        "rest": { "type": "behavior", "expr": "\"off\"" },
    }));
    changed["nodes"]["top"]["children"] = json!(["rest", "cool"]);
    let mut device = open(&LOG, &project(&changed, &[]));
    assert!(device.findings().sentences()[0].ends_with("whose steps are left out: heat."));
    let frame = frame_at(&mut device, 2);
    assert_eq!(arbitree_agent::path_of_control(&frame.compiled, &frame.reports), [true, true, false]);
    assert_eq!(json!([frame.observation, frame.commands]), json!([{ "warmth": 19.0 }, [0.0]]));

    let other = open(&LOG, &sample("room"));
    assert!(other.findings().ticks == 0 && other.findings().sentences()[0].contains("from another graph"));
}

#[test]
fn frames_with_a_right_checksum_and_any_content_do_no_harm() {
    let project = thermostat(HEAT);
    let other = thermostat(&HEAT.replace('<', "<="));
    let first = Vec::from_iter(LOG[1..].iter().copied().take_while(|byte| *byte != 0xC0));
    for_all(60, proptest::collection::vec((0..first.len() - 4, any::<u8>()), 1..4), |changes| {
        let mut frame = first[..first.len() - 4].to_vec();
        changes.into_iter().for_each(|(index, byte)| frame[index] = byte);
        frame.extend(crc32fast::hash(&frame).to_le_bytes());
        let device = open(&[&LOG[..], &frame, &[0xC0]].concat(), &project);
        assert!(device.findings().ticks >= 20 && device.state().frame.is_some());
        // The damaged frame takes the place of the first piece of the description.
        assert!(
            !open(&[&LOG[..first.len() + 2], &frame, &LOG[first.len() + 2..]].concat(), &other)
                .expects_more()
        );
    });
}

#[test]
fn a_device_is_followed_over_tcp_from_the_middle_of_a_frame_and_through_a_restart() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut device =
        attach(Port::parse(&listener.local_addr().unwrap().to_string(), 0).unwrap(), &thermostat(HEAT));
    let mut expect =
        |what: &str, done: &dyn Fn(&Device) -> bool| eventually(what, || (device.work(), done(&device)).1);
    listener.accept().unwrap().0.write_all(&LOG[7..]).unwrap();
    expect("it goes", &|device| {
        device.findings().ticks == 19 && device.trouble() == Some("the device has gone")
    });
    listener.accept().unwrap().0.write_all(&LOG).unwrap();
    expect("it comes back", &|device| device.findings().ticks == 39);
    assert_eq!(device.findings().sentences(), ["The device has started anew 1 time."]);
}

#[cfg(unix)]
#[test]
fn a_device_is_read_from_a_serial_port() {
    use serialport::SerialPort;
    let (mut wire, port) = serialport::TTYPort::pair().unwrap();
    let mut device = attach(Port::parse(&port.name().unwrap(), 115_200).unwrap(), &thermostat(HEAT));
    eventually("the port opens", || (device.work(), device.trouble().is_none()).1);
    wire.write_all(&LOG).unwrap();
    eventually("all ticks come", || (device.work(), device.findings().ticks == 20).1);
    assert_eq!(device.findings().sentences(), [""; 0]);
}

#[test]
fn every_name_of_a_port_is_taken() {
    for (name, port) in
        [("com3", "COM3"), ("COM4:", "COM4"), (r"\\.\COM10", "COM10"), ("/dev/unplugged", "/dev/unplugged")]
    {
        assert_eq!(Port::parse(name, 9), Ok(Port::Serial(port.into(), 9)));
    }
}

#[cfg(unix)]
#[test]
fn a_device_is_read_through_a_link_and_from_a_fifo() {
    use serialport::SerialPort;
    let (folder, (mut wire, port)) = (TestFolder::empty(), serialport::TTYPort::pair().unwrap());
    std::os::unix::fs::symlink(port.name().unwrap(), folder.path("link")).unwrap();
    succeed(&folder, "mkfifo fifo");
    let [mut linked, mut piped] = ["link", "fifo"].map(|name| {
        attach(Port::parse(folder.path(name).to_str().unwrap(), 115_200).unwrap(), &thermostat(HEAT))
    });
    eventually("the port opens", || (linked.work(), linked.trouble().is_none()).1);
    wire.write_all(&LOG).unwrap();
    folder.write("fifo", &*LOG);
    for device in [&mut linked, &mut piped] {
        eventually("all ticks come", || (device.work(), device.findings().ticks == 20).1);
    }
}

#[test]
fn the_steps_of_a_log_without_a_description_are_found_behind_any_state() {
    // Pac-Man's state holds a path, and so has no fixed length.
    for (name, is_exact) in [("warehouse", true), ("pacman", false)] {
        let folder =
            arbitree_testkit::support::repository().join(format!("editor/tests/version_2/device_{name}"));
        let mut project = Project::open(folder.join(format!("{name}.json"))).unwrap();
        let document = Arc::make_mut(&mut project.document);
        document.blackboard.insert("further_state".into(), json!(1.5));
        let [mut full, mut brief] =
            ["full.log", "brief.log"].map(|log| open(&std::fs::read(folder.join(log)).unwrap(), &project));
        assert_eq!(full.findings().sentences()[0].contains("steps that it did not have"), !is_exact);
        for tick in 0..100 {
            let (shown, steps) =
                (frame_at(&mut full, tick).trace.clone(), frame_at(&mut brief, tick).trace.clone());
            assert!(if is_exact { shown == steps } else { shown.ends_with(&steps) }, "{name}, tick {tick}");
        }
    }
}
