//! Logs, and what the debugger makes of their transitions.

use std::path::Path;
use std::time::Duration;

use arbitree_debugger::{Breakpoint, Change, Heading, Mark, NodeState, Request, Session, State, Trigger};
use arbitree_formats::xml::{self, Lookup};
use arbitree_graph::Json;
use arbitree_monitor::{Log, LogSource};
use arbitree_testkit::publisher::{btlog, capture, record};
use arbitree_testkit::support::{TestFolder, for_all, watch};
use proptest::collection::vec;
use proptest::prelude::any;
use serde_json::json;

const NAVIGATE: &str = r#"<root BTCPP_format="4"><BehaviorTree ID="Main" _fullpath="">
    <RecoveryNode name="Navigate" _uid="1" number_of_retries="1">
        <Sequence name="Drive" _uid="2"><Plan name="Plan" _uid="3"/><Follow name="Follow" _uid="4"/></Sequence>
        <Timeout name="Timeout" _uid="5" msec="2000"><Spin name="Spin" _uid="6"/></Timeout>
    </RecoveryNode></BehaviorTree></root>"#;

/// Following fails after 3 seconds, and the spin times out 2 seconds later.
fn failed_navigation() -> Vec<u8> {
    let steps = [
        (0, 1, 1),
        (0, 2, 1),
        (0, 3, 2),
        (0, 4, 1),
        (3, 4, 3),
        (3, 3, 0),
        (3, 4, 0),
        (3, 2, 3),
        (3, 2, 0),
        (3, 5, 1),
        (3, 6, 1),
        (5, 6, 0),
        (5, 5, 3),
        (5, 5, 0),
        (5, 1, 3),
    ];
    steps.into_iter().flat_map(|(second, uid, status)| record(second * 1_000_000, uid, status)).collect()
}

fn read(bytes: &[u8], name: &str) -> Result<Log, String> {
    let folder = TestFolder::empty();
    folder.write(name, bytes);
    Log::read(&folder.path(name), None).map_err(|error| error.to_string())
}

fn ask(session: &mut Session, request: impl Into<Request>) -> State {
    session.handle(request);
    while session.work(Duration::from_secs(1)).is_some() {}
    session.state()
}

fn open(xml: &str, records: &[u8]) -> Session {
    let mut session = watch(LogSource::new(read(&btlog(xml, records), "a.btlog").unwrap()));
    ask(&mut session, Request::Pause);
    session
}

/// The transition at the cursor.
fn here(state: &State) -> String {
    let (about, at) = (state.transitions.as_ref().unwrap(), state.frame.as_ref().unwrap().tick);
    let row = about.rows.iter().find(|row| row.at == at).unwrap();
    format!("{} {}", row.node.as_ref().unwrap().1, row.state.name())
}

fn expected(name: &str) -> Vec<Json> {
    let file: Json = serde_json::from_slice(&std::fs::read(capture(name)).unwrap()).unwrap();
    file["transitions"].as_array().unwrap().clone()
}

#[test]
fn the_captured_logs_hold_what_the_program_saw() {
    let listed = |log: &Log| {
        let all =
            log.sessions.iter().flat_map(|session| session.transitions().map(|each| (session.number, each)));
        Vec::from_iter(
            all.map(|(session, each)| json!([session, each.micros, each.uid, each.status.to_uppercase()])),
        )
    };
    let log = Log::read(&capture("success.btlog"), None).unwrap();
    let seen = expected("success.btlog.json")
        .into_iter()
        .map(|each| json!([1, each["offset_us"], each["uid"], each["status"]]));
    assert_eq!((listed(&log), log.is_cut), (seen.collect(), false));
    let names = Vec::from_iter(log.sessions[0].transitions().take(6).map(|each| each.node));
    assert_eq!(names, ["round", "plan", "while_safe", "TankOk", "beds", "east_bed"]);

    let (log, seen) =
        (Log::read(&capture("two_sessions.db3"), None).unwrap(), expected("two_sessions.db3.json"));
    let micros = |each: &Json| each["timestamp"].as_i64().unwrap() - seen[0]["timestamp"].as_i64().unwrap();
    let seen = seen.iter().map(|each| json!([each["session_id"], micros(each), each["uid"], each["status"]]));
    assert_eq!(listed(&log), Vec::from_iter(seen));
    let mut session = watch(LogSource::new(log));
    assert_eq!(ask(&mut session, Request::Pause).transitions.unwrap().session, 1);
    let state = ask(&mut session, Change::SelectSession(0));
    let first = expected("two_sessions.db3.json").iter().filter(|each| each["session_id"] == 1).count();
    assert_eq!(state.transitions.unwrap().count, first as u64);
}

#[test]
fn a_cut_log_opens_up_to_its_last_whole_record_and_a_damaged_one_is_refused() {
    let whole = btlog(NAVIGATE, &failed_navigation());
    for (bytes, count) in [(whole[..whole.len() - 4].to_vec(), 14), ([&whole[..], &[0; 40]].concat(), 15)] {
        let log = read(&bytes, "a.btlog").unwrap();
        assert_eq!((log.is_cut, log.sessions[0].transitions().count()), (true, count));
    }
    for (bytes, said) in [
        (whole[..60].to_vec(), "a.btlog: it ends before its first transition"),
        (b"<root/>".into(), "a.btlog: it is no log of BehaviorTree.CPP 4"),
        (
            [&whole[..], &record(9, 77, 1)].concat(),
            "transition 16 is of the node 77, which the tree does not have",
        ),
        ([&whole[..], &record(9, 1, 9)].concat(), "transition 16 has the status 9"),
        (btlog(&NAVIGATE.replace("\"6\"", "\"5\""), &[]), "its tree is damaged: two nodes have the uid 5"),
        (btlog(&NAVIGATE.replace(" _uid=\"6\"", ""), &[]), "<Spin> has no `_uid`"),
    ] {
        let refusal = read(&bytes, "a.btlog").err().unwrap();
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn a_cut_database_opens_up_to_its_last_whole_page() {
    let folder = TestFolder::empty();
    let database = rusqlite::Connection::open(folder.path("a.db3")).unwrap();
    let tables = "CREATE TABLE Definitions (session_id INTEGER PRIMARY KEY, date, xml_tree);
        CREATE TABLE Transitions (timestamp INTEGER PRIMARY KEY, session_id, uid, duration, state);";
    database.execute_batch(tables).unwrap();
    database.execute("INSERT INTO Definitions VALUES (1, 'today', ?)", [NAVIGATE]).unwrap();
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000)
        INSERT INTO Transitions SELECT i, 1, 3, 0, i % 2 FROM n";
    database.execute(rows, []).unwrap();
    let bytes = std::fs::read(folder.path("a.db3")).unwrap();
    let count =
        |bytes: &[u8]| read(bytes, "a.db3").map(|log| (log.is_cut, log.sessions[0].transitions().count()));
    assert_eq!(count(&bytes), Ok((false, 5_000)));
    assert!(matches!(count(&bytes[..bytes.len() / 2 + 7]), Ok((true, 1_500..2_500))));
    let mut damaged = bytes.clone();
    damaged[bytes.len() / 2..][..8_192].fill(0xff);
    assert!(count(&damaged).unwrap_err().contains("a.db3: it is damaged"));
}

#[test]
fn no_damage_to_a_log_makes_the_debugger_panic() {
    for name in ["success.btlog", "two_sessions.db3"] {
        let whole = std::fs::read(capture(name)).unwrap();
        for_all(150, vec((0..whole.len(), any::<u8>()), 1..6), |changes| {
            let mut bytes = whole.clone();
            changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
            match read(&bytes, name) {
                Ok(log) => {
                    let mut session = watch(LogSource::new(log));
                    ask(&mut session, Request::Pause);
                    let state = ask(&mut session, Request::GoTo(u64::MAX));
                    assert_eq!(state.frame.unwrap().tick, state.last);
                }
                Err(refusal) => assert!(refusal.contains(name)),
            }
        });
    }
}

#[test]
fn a_failure_is_traced_to_its_leaves_and_each_node_has_its_counts() {
    let mut session = open(NAVIGATE, &failed_navigation());
    let state = ask(&mut session, Request::GoTo(u64::MAX));
    let (about, frame) = (state.transitions.unwrap(), state.frame.unwrap());
    let explained = [0, 2, 3].map(|node| about.explain(&frame.compiled, node));
    assert_eq!(
        explained,
        [
            "Failed at 5.000000 s, after Follow failed and Spin was halted.",
            "Succeeded at 0.000000 s.",
            "Failed at 3.000000 s. The source does not say why."
        ]
    );
    let counts = [3, 5]
        .map(|node| about.statistics[node])
        .map(|it| (it.runs, it.failed, it.halted, (it.running + 500) / 1_000_000));
    assert_eq!(counts, [(1, 1, 0, 3_000), (1, 0, 1, 2_000)]);
    let (overview, lane) = (&state.overview, &state.overview.lanes["Follow"]);
    let is_running = |at: u64| lane.in_control.get(overview.bucket_of(at)) == Some(&true);
    assert!(is_running(1_500_000_000) && !is_running(4_000_000_000));
    let detail = ask(&mut session, Request::Detail(1_000_000_000..1_000_100_000)).detail.unwrap();
    assert!(detail.scale < 10 && detail.lanes["Follow"].in_control.iter().all(|is_running| *is_running));
}

#[test]
fn it_steps_by_transition_and_jumps_to_marks_matches_and_breakpoints() {
    let mut session = open(NAVIGATE, &failed_navigation());
    let find = |mark, heading| Request::Find(Some(mark), heading);
    for (request, expected) in [
        (Request::Step(Heading::Forward), "Navigate running"),
        (Request::Step(Heading::Forward), "Drive running"),
        (Request::Step(Heading::Backward), "Navigate running"),
        (find(Mark::Halt, Heading::Forward), "Spin halted"),
        (find(Mark::Recovery, Heading::Backward), "Timeout running"),
        (find(Mark::Failure, Heading::Backward), "Follow failed"),
        (find(Mark::Failure, Heading::Forward), "Navigate failed"),
        (Request::SetBreakpoints(vec![Breakpoint::Node("Drive".into(), Trigger::Fails)]), "Navigate failed"),
        (Request::Find(None, Heading::Backward), "Drive failed"),
    ] {
        assert_eq!(here(&ask(&mut session, request)), expected);
    }
    assert_eq!(ask(&mut session, Change::Search("PLAN success".into())).transitions.unwrap().rows.len(), 1);
    assert_eq!(here(&ask(&mut session, find(Mark::Match, Heading::Backward))), "Plan succeeded");
    assert_eq!(
        ask(&mut session, find(Mark::Match, Heading::Backward)).message.unwrap(),
        "There is no earlier match."
    );
}

#[test]
fn seeking_gives_the_states_that_stepping_does_and_a_new_run_clears_old_results() {
    let rounds = (0..1_000).flat_map(|_| [failed_navigation(), record(0, 1, 0)].concat());
    let mut session = open(NAVIGATE, &Vec::from_iter(rounds));
    for step in 1..9_000 {
        session.handle(Request::Step(Heading::Forward));
        if step % 97 == 0 || (4_090..4_100).contains(&step) {
            let stepped = session.state();
            let sought = ask(&mut session, Request::GoTo(stepped.frame.unwrap().tick)).transitions.unwrap();
            assert_eq!(stepped.transitions.unwrap().nodes, sought.nodes);
            assert!(step % 16 != 1 || sought.nodes[1..].iter().all(|(state, _)| *state == NodeState::Idle));
        }
    }
}

#[test]
fn each_instance_of_an_open_tree_gets_its_layout() {
    let mut like =
        (*xml::open(Path::new(&capture("greenhouse.xml")), &Lookup::default()).unwrap().project.document)
            .clone();
    let at = serde_json::from_value(json!([300, 200])).unwrap();
    like.layout.insert("Pour".into(), at);
    let mut session = watch(LogSource::new(Log::read(&capture("success.btlog"), Some(&like)).unwrap()));
    let layout = &ask(&mut session, Request::Pause).setup.unwrap().document.layout;
    assert_eq!(Vec::from_iter(layout.iter().map(|(id, at)| (&**id, *at))), [("Pour", at), ("Pour_2", at)]);
}
