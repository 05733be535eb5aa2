//! BehaviorTree.CPP's logs and publisher, with a tree of 1,000 nodes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use arbitree::sim::Dice;
use arbitree_debugger::Request;
use arbitree_monitor::{Log, LogSource, Record, Robot};
use arbitree_testkit::publisher::{Publisher, btlog, record};
use arbitree_testkit::support::{TestFolder, watch};

use crate::measure::{compare_times, race, seconds};

const BRANCHES: u16 = 111;
const LEAVES: u16 = 8;

fn tree() -> String {
    let branch = |uid: u16| {
        let leaves = String::from_iter((1..=LEAVES).map(|leaf| format!("<Work _uid=\"{}\"/>", uid + leaf)));
        format!("<Sequence _uid=\"{uid}\">{leaves}</Sequence>")
    };
    let branches = String::from_iter((0..BRANCHES).map(|index| branch(2 + index * (LEAVES + 1))));
    format!(
        "<root><BehaviorTree ID=\"Main\"><Sequence _uid=\"1\">{branches}</Sequence></BehaviorTree></root>"
    )
}

/// The transitions of a tick in which so many branches run to their end.
fn tick(micros: u64, branches: u16) -> Vec<u8> {
    let branch = |uid: u16| {
        let leaves = |status| (1..=LEAVES).map(move |leaf| (uid + leaf, status));
        [(uid, 1)].into_iter().chain(leaves(2)).chain(leaves(0)).chain([(uid, 2), (uid, 0)])
    };
    let inner = (0..branches).flat_map(|index| branch(2 + index * (LEAVES + 1)));
    let all = [(1, 1)].into_iter().chain(inner).chain([(1, 2), (1, 0)]);
    all.zip(micros..).flat_map(|((uid, status), micros)| record(micros, uid, status)).collect()
}

pub(crate) fn logs() {
    let (folder, ticks) = (TestFolder::empty(), (0..).flat_map(|number| tick(10_000 * number, BRANCHES)));
    folder.write("a.btlog", btlog(&tree(), &Vec::from_iter(ticks.take(9 * 10_000_000))));
    let (path, header) = (folder.path("a.btlog"), btlog(&tree(), &[]).len());
    let open = || {
        let mut session = watch(LogSource::new(Log::read(&path, None).unwrap()));
        while session.work(Duration::from_secs(1)).is_some() {}
        assert_eq!(session.state().transitions.unwrap().count, 10_000_000);
        session
    };
    let mut plain =
        || drop(black_box(Vec::from_iter(Record::all_in(&std::fs::read(&path).unwrap()[header..]))));
    let [opening, reading] = race([&mut || drop(open()), &mut plain]);
    compare_times("opening 10 million transitions, against decoding them", opening, reading);
    let (mut session, mut dice) = (open(), Dice::new(0));
    let last = session.state().last;
    let mut seek = |to| {
        seconds(|| {
            session.handle(Request::GoTo(to));
            black_box(session.state());
        })
    };
    let slowest = (0..200).map(|_| dice.below(last as usize) as u64).map(|to| seek(to).min(seek(to)));
    compare_times(
        "the slowest of 200 seeks, against a frame at 60 Hz",
        slowest.fold(0.0, f64::max),
        1.0 / 60.0,
    );
}

pub(crate) fn publisher() {
    for branches in [10, 50, BRANCHES] {
        let publisher = Publisher::start();
        publisher.served().xml = tree().into();
        let address = format!("127.0.0.1:{}", publisher.port).parse().unwrap();
        let mut session = watch(Robot::attach(address, None, None).unwrap());
        while session.state().frame.is_none() {
            session.work(Duration::from_millis(16));
        }
        let (started, robot) = (Instant::now(), publisher.clone());
        let ticking = std::thread::spawn(move || {
            for number in 0..500 {
                std::thread::sleep((number * Duration::from_millis(10)).saturating_sub(started.elapsed()));
                let records = tick(10_000 * u64::from(number), branches);
                robot.served().transitions.extend(records);
            }
            std::thread::sleep(Duration::from_millis(100));
        });
        while !ticking.is_finished() {
            let due = session.work(Duration::from_millis(16));
            black_box(session.state());
            std::thread::sleep(due.unwrap().saturating_duration_since(Instant::now()));
        }
        let (state, each) = (session.state(), tick(0, branches).len() / 9);
        let about = state.transitions.unwrap();
        assert_eq!(state.frame.unwrap().tick, state.last);
        println!(
            "  100 Hz, {each} transitions a tick: {} of {} seen, {} gaps",
            about.count,
            500 * each,
            about.overflows
        );
    }
}
