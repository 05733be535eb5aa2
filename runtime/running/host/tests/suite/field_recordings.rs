//! A host's recording, repeated without the host's program.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use arbitree_agent::{Observation, Status, Value, leaf};
use arbitree_debugger::{Request, Session, State};
use arbitree_graph::Kind;
use arbitree_host::recording::{HostRecording, RecordedHost};
use arbitree_host::{Host, HostOptions};
use arbitree_run::{Dice, Registry};
use arbitree_testkit::hosts::host_of;
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{TestFolder, graph, usual_registry, watch};
use serde_json::json;

fn recording(folder: &TestFolder, name: &str) -> HostRecording {
    HostRecording::at(&folder.path(name)).unwrap()
}

fn read_all(viewer: &mut Session) -> State {
    while viewer.work(Duration::from_secs(1)).is_some() {}
    viewer.state()
}

/// Adds, removes, resets, loads and ticks agents by chance, and reloads now and then.
fn play(host: &mut Host, graph: &TestFolder, seed: u64) {
    let mut dice = Dice::new(seed);
    for step in 0..150 {
        let numbers = Vec::from_iter(host.numbers());
        let Some(&agent) = numbers.get(dice.below(numbers.len().max(1))) else {
            host.add_agent(None).map(drop).unwrap();
            continue;
        };
        match dice.below(40) {
            0 | 1 => drop(host.add_agent("other").unwrap()),
            2 => drop(host.remove_agent(agent).unwrap()),
            3 => drop(host.reset_agent(agent).unwrap()),
            4 => drop(host.load(&host.save(agent).unwrap()).unwrap()),
            5 => drop(host.set(agent, "given", step)),
            6 => {
                graph.write("g.json", random_graph(seed + step as u64 % 2).to_string());
                host.reload();
            }
            _ => {
                let some = Vec::from_iter(numbers.into_iter().filter(|&it| it == agent || dice.chance(0.5)));
                host.tick_many(
                    some.into_iter().map(|it| {
                        (it, Arc::new(Value::Unit) as Arc<dyn Observation>, Some(dice.unit() * 0.3))
                    }),
                )
                .unwrap();
            }
        }
    }
}

#[test]
fn random_graphs_of_natives_replay_without_them_whole_and_from_their_last_seconds() {
    let out = TestFolder::empty();
    for seed in 0..120 {
        let (path, options) = (out.path(&format!("{seed}.rec")), HostOptions::default().seed(seed));
        let is_whole = seed % 2 == 0;
        let (mut host, folder) = host_of(
            &random_graph(seed),
            registry(),
            if is_whole { options.record(&path) } else { options.record_last(1.5) },
        );
        play(&mut host, &folder, seed);
        assert_eq!(host.write_recording(&path).is_err(), is_whole);
        drop(host);
        let replayed = HostRecording::at(&path).unwrap().replay(&usual_registry(), None).unwrap();
        assert!(matches!(replayed, (1.., None, false)), "seed {seed}: {replayed:?}");
    }
}

/// Its query and its native answer by a count that no recording has.
fn counting(options: HostOptions) -> (Host, TestFolder) {
    let mut graph = graph(json!({
        "top": { "type": "reactive_sequence", "children": ["near", "drive"] },
        "near": { "type": "condition", "expr": "ctx.world.range(ctx.world.n) % 9 != 100 / (50 - ctx.world.n) * 0 - 1" },
        "drive": { "type": "action", "native": "drive" },
    }));
    graph["interface"] = json!({ "queries": { "range(n: int)": "int" } });
    let count = Arc::new(AtomicI64::new(0));
    let own = count.clone();
    let drive =
        leaf::action(move |ctx| ctx.emit(own.fetch_add(1, Ordering::Relaxed)).map(|()| Status::Running));
    let registry: Registry = usual_registry().native("drive", Kind::Action, "", drive);
    host_of(
        &graph,
        registry,
        options
            .dt(0.1)
            .agents(["a", "b"])
            .query("range", move |_, _| Ok(count.fetch_add(1, Ordering::Relaxed).into())),
    )
}

fn run(host: &mut Host, ticks: std::ops::Range<i64>) {
    for n in ticks {
        [(0, 0), (1, n)]
            .into_iter()
            .for_each(|(agent, n)| drop(host.tick_agent::<i64>(agent, &json!({ "n": n }), None).unwrap()));
    }
}

#[test]
fn the_debugger_looks_inside_the_scripts_of_each_recorded_agent() {
    let out = TestFolder::empty();
    run(&mut counting(HostOptions::default().record(out.path("r.rec"))).0, 0..20);
    let mut viewer = watch(RecordedHost::open(&recording(&out, "r.rec"), &usual_registry()).unwrap());
    read_all(&mut viewer);
    viewer.handle(Request::GoTo(10));
    viewer.handle(Request::SelectAgent(1));
    let state = read_all(&mut viewer);
    let frame = state.frame.unwrap();
    assert_eq!(
        (frame.agent, frame.tick, frame.clock.seconds, json!(frame.commands), state.last),
        (1, 10, 1.0, json!([43]), 19)
    );
    assert!(state.calls[0].details.reason.as_ref().unwrap().text.contains("42"), "{:?}", state.calls);
    assert_eq!(state.connection.unwrap().warning, None);
}

#[test]
fn the_last_seconds_are_written_on_a_flag_and_open_at_its_agent() {
    let out = TestFolder::empty();
    let (mut host, _folder) = counting(HostOptions::default().record_last(1.0).record(out.path("r.rec")));
    run(&mut host, 0..50);
    assert!(!out.path("r.rec").exists());
    run(&mut host, 50..80);
    drop(host);
    let state =
        read_all(&mut watch(RecordedHost::open(&recording(&out, "r.rec"), &usual_registry()).unwrap()));
    assert!((30..=40).contains(&state.first) && state.last == 50, "{}..{}", state.first, state.last);
    assert_eq!((state.frame.unwrap().agent, out.path("r.1.rec").exists()), (1, false));
}
