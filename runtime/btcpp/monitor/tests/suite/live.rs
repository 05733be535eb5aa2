//! Watching a publisher.

use std::time::Duration;

use arbitree_agent::Status;
use arbitree_debugger::{Change, Heading, NodeState, Request, Session, State};
use arbitree_graph::{Json, to_json};
use arbitree_monitor::{Log, Recorder, Robot, RobotAddress};
use arbitree_run::{Fault, FaultKind};
use arbitree_testkit::publisher::{Publisher, captured_reply, record};
use arbitree_testkit::support::{TestFolder, eventually, watch};
use serde_json::json;

const OTHER: &[u8] =
    br#"<root><BehaviorTree ID="Dock" _fullpath=""><Plug name="Plug" _uid="1"/></BehaviorTree></root>"#;

fn until(session: &mut Session, what: &str, holds: impl Fn(&State) -> bool) -> State {
    eventually(what, || {
        session.work(Duration::from_millis(20));
        holds(&session.state())
    });
    session.state()
}

fn attach(publisher: &Publisher, recorder: Option<Recorder>) -> Session {
    let address = format!("btcpp://127.0.0.1:{}", publisher.port).parse().unwrap();
    let mut session = watch(Robot::attach(address, None, recorder).unwrap());
    until(&mut session, "the tree", |state| state.frame.is_some());
    session
}

fn send(publisher: &Publisher, session: &mut Session, records: Vec<u8>) -> State {
    let count = session.state().transitions.unwrap().count + records.len().min(9_000) as u64 / 9;
    publisher.served().transitions = records;
    until(session, "the transitions", |state| {
        let is_there = !state.moving || state.frame.as_ref().unwrap().tick == state.last;
        state.transitions.as_ref().unwrap().count == count && is_there
    })
}

fn trouble(state: &State) -> &str {
    state.connection.as_ref().unwrap().trouble.as_deref().unwrap_or_default()
}

#[test]
fn an_address_may_leave_out_its_scheme_and_port() {
    let parsed = |text: &str| text.parse::<RobotAddress>().map(|address| (address.host, address.port)).ok();
    assert_eq!(parsed("btcpp://robot"), Some(("robot".into(), 1667)));
    assert_eq!(parsed(" [::1]:1669/"), Some(("::1".into(), 1669)));
    assert_eq!([parsed("btcpp://"), parsed("robot:70000"), parsed("http://robot:1")], [None, None, None]);
}

#[test]
fn it_shows_states_and_blackboards_and_only_reads() {
    let publisher = Publisher::start();
    publisher.served().statuses = captured_reply("status after two ticks");
    publisher.served().blackboards = captured_reply("blackboards");
    let mut session = attach(&publisher, None);
    let state =
        until(&mut session, "the blackboard", |state| !state.frame.as_ref().unwrap().board.is_empty());
    let (frame, about) = (state.frame.unwrap(), state.transitions.unwrap());
    let value = |key: &str| to_json(&frame.board.iter().find(|entry| &*entry.key == key).unwrap().value);
    assert_eq!(["litres", "rows", "opaque"].map(value), [json!(2.5), json!([1, 2, 3]), Json::Null]);
    assert!(frame.board.iter().any(|entry| &*entry.key == "east_bed/spot"));
    assert!(!frame.board.iter().any(|entry| entry.key.starts_with('@')));
    let pour = frame.compiled.find("east_bed/Pour").unwrap();
    assert_eq!(about.explain(&frame.compiled, pour), "Running.");
    session.handle(Change::SetPauses(vec!["round".into()]));
    session.handle(Change::SetFaults(vec![Fault::new("round", FaultKind::Failure)]));
    send(&publisher, &mut session, captured_reply("transitions of one round"));
    drop(session);
    assert_eq!(publisher.served().requests, [('r', "start".into())]);
}

#[test]
fn the_view_can_go_back_while_the_robot_goes_on_and_all_is_saved() {
    let (publisher, folder) = (Publisher::start(), TestFolder::empty());
    let mut session = attach(&publisher, Some(Recorder::new(folder.path("all.btlog"), false).unwrap()));
    send(&publisher, &mut session, [record(10, 1, 1), record(20, 2, 2)].concat());
    session.handle(Request::Step(Heading::Backward));
    assert_eq!(send(&publisher, &mut session, record(30, 1, 3)).frame.unwrap().tick, 10_000);
    publisher.restart(OTHER);
    until(&mut session, "the new tree", |state| state.connection.as_ref().unwrap().gaps.len() == 1);
    session.source().save(&folder.path("saved.btlog")).unwrap().unwrap();
    session.handle(Request::Play);
    assert_eq!(&*send(&publisher, &mut session, record(5, 1, 1)).transitions.unwrap().names[0], "Plug");
    let listed = |name: &str| {
        let log = Log::read(&folder.path(name), None).unwrap();
        Vec::from_iter(log.sessions[0].transitions().map(|each| format!("{} {}", each.node, each.status)))
    };
    assert_eq!(listed("saved.btlog"), ["round running", "plan success", "round failure"]);
    assert_eq!(
        (listed("all.btlog"), listed("all.2.btlog")),
        (listed("saved.btlog"), vec!["Plug running".into()])
    );
    folder.write("notes.txt", "mine");
    folder
        .write("robots.btlog", std::fs::read(arbitree_testkit::publisher::capture("success.btlog")).unwrap());
    for theirs in ["notes.txt", "robots.btlog"] {
        assert!(Recorder::new(folder.path(theirs), false).err().unwrap().contains("--force"));
    }

    drop(session);
    let publisher = Publisher::start();
    let mut session = attach(&publisher, Some(Recorder::new(folder.path("all.btlog"), false).unwrap()));
    send(&publisher, &mut session, record(10, 1, 1));
    assert_eq!(
        (listed("all.1.btlog"), listed("all.btlog")),
        (listed("saved.btlog"), vec!["round running".into()])
    );
}

#[test]
fn an_overflow_is_a_gap_after_which_the_statuses_are_read_again() {
    let publisher = Publisher::start();
    let mut session = attach(&publisher, None);
    send(&publisher, &mut session, record(1, 1, 1));
    publisher.served().statuses = vec![1, 0, 13];
    let flood = (0..1_500).flat_map(|micros| record(100 + micros, 2, 2 * (micros % 2) as u8));
    let state = send(&publisher, &mut session, flood.collect());
    let about = state.transitions.unwrap();
    assert_eq!((about.overflows, about.nodes[0]), (1, (NodeState::Failed, None)));
    assert_eq!(Vec::from_iter(state.connection.unwrap().gaps.iter().map(|gap| gap.end)), [600_000]);
}

#[test]
fn hooks_are_whole_set_again_for_a_new_publisher_and_removed_on_leaving() {
    let publisher = Publisher::start();
    let mut session = attach(&publisher, None);
    let hooks = || {
        let requests = publisher.served().requests.clone().into_iter().filter(|(kind, _)| *kind != 'r');
        Vec::from_iter(requests.map(|(kind, body)| {
            let hook: Json = serde_json::from_str(&body).unwrap();
            assert!(hook["position"] == 0 && hook["enabled"] == true && hook["once"] == false);
            format!("{kind} {} {} {}", hook["uid"], hook["mode"], hook["desired_status"].as_str().unwrap())
        }))
    };
    session.handle(Change::AllowControl(true));
    session.handle(Change::Resume(None));
    session.handle(Change::SetPauses(vec!["TankOk".into()]));
    session.handle(Change::SetFaults(vec![Fault::new("radio", FaultKind::Success)]));
    until(&mut session, "the hooks", |_| hooks().len() == 2);
    [20, 4].into_iter().for_each(|uid| publisher.reach_hook(uid));
    let paused = until(&mut session, "the pause", |state| state.connection.as_ref().unwrap().is_paused);
    assert_eq!(paused.transitions.unwrap().paused_at.as_deref(), Some("TankOk"));
    session.handle(Change::Resume(Some(Status::Failure)));
    until(&mut session, "the resumption", |_| hooks().len() == 3);
    publisher.restart(&captured_reply("whole tree"));
    until(&mut session, "the hooks again", |_| hooks().len() == 5);
    drop(session);
    let set = ["I 4 0 SKIPPED", "I 20 1 SUCCESS"];
    assert_eq!(hooks(), [&set[..], &["U 4 0 FAILURE"], &set, &["R 4 0 SKIPPED", "R 20 1 SUCCESS"]].concat());
}

#[test]
fn another_tree_ends_the_pauses_with_a_warning() {
    let publisher = Publisher::start();
    let mut session = attach(&publisher, None);
    session.handle(Change::AllowControl(true));
    session.handle(Change::SetPauses(vec!["TankOk".into()]));
    publisher.restart(br#"<root><BehaviorTree ID="Main"><Work _uid="1"/></BehaviorTree></root>"#);
    let state =
        until(&mut session, "the warning", |state| state.connection.as_ref().unwrap().warning.is_some());
    assert!(state.transitions.unwrap().pauses.is_empty());
}

#[test]
fn nonsense_and_silence_are_named_and_watching_goes_on_afterwards() {
    let publisher = Publisher::start();
    let mut session = attach(&publisher, None);
    for (garbage, said) in [
        ([&[2][..], &(1u64 << 60).to_be_bytes()].concat(), "past the limit of 64 MiB"),
        (vec![1, 0, 0, 1, 7], "its reply does not fit the request"),
        ([1, 0].repeat(10_000), "too many parts"),
        (Vec::new(), "it does not answer"),
    ] {
        publisher.served().garbage = Some(garbage);
        until(&mut session, said, |state| trouble(state).contains(said));
    }
    publisher.served().garbage = None;
    publisher.restart(b"<root><BehaviorTree");
    until(&mut session, "the bad tree", |state| trouble(state).contains("its tree cannot be read"));
    publisher.served().blackboards = vec![0x91; 100_000];
    publisher.restart(OTHER);
    until(&mut session, "the bad blackboard", |state| {
        matches!(state.transitions.as_ref().unwrap().board_read_at, Some(Err(_)))
    });
    assert_eq!(trouble(&send(&publisher, &mut session, record(1, 1, 1))), "");
}
