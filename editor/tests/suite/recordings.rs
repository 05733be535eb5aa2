//! Recordings as regression tests.

use arbitree::sim::debug::History;
use arbitree::sim::recording::{Recording, save};
use serde_json::json;

use crate::debugger::eventful_history;
use crate::random_graph::{random_graph, registry};
use crate::support::{Desk, project};

#[test]
fn a_recording_is_self_contained_and_finds_a_regression() {
    let desk = Desk::with_sample("pacman");
    desk.run("run pacman.json --ticks 120 --fault chase_ghost=reject --record good.rec").expect(0, "");
    assert_eq!(
        desk.run("replay good.rec --against pacman.json --json").expect(0, "").lines(),
        [json!({ "diverged_at": null })]
    );
    desk.replace("avoid_ghost.rhai", "ghost.distance < steps", "false");
    desk.run("replay good.rec").expect(0, "The same commands in all 120 ticks");
    let difference = desk.run("replay good.rec --against pacman.json --json").expect(1, "").lines().remove(0);
    assert!(difference["diverged_at"].is_u64() && difference["recorded"] != difference["replayed"]);
    desk.run("run pacman.json --record maze.txt").expect(2, "is no recording");
    desk.run("replay pacman.json").expect(2, "not a recording");
}

#[test]
fn every_intervention_is_recorded() {
    let desk = Desk::new();
    for seed in 0..6 {
        let (history, _) =
            eventful_history(&[0, 6].map(|more| project(&random_graph(seed + more), &[])), seed, 300);
        save(history.course(), &desk.path("run.rec")).unwrap();
        let recording = Recording::open(&desk.path("run.rec"), &registry()).unwrap();
        assert_eq!((recording.ticks(), recording.replay(None).unwrap()), (300, None));
        let mut again = History::new(recording.course, 0).unwrap();
        (1..300).for_each(|_| assert!(again.forward()));
        assert_eq!(
            (again.frame().trace, again.frame().summary),
            (history.frame().trace, history.frame().summary)
        );
    }
}

#[test]
fn one_that_is_cut_short_opens_up_to_its_last_whole_tick() {
    let desk = Desk::with_sample("line_robot");
    desk.run("run line_robot.json --record whole.rec").expect(0, "");
    let bytes = std::fs::read(desk.path("whole.rec")).unwrap();
    let mut ticks = Vec::new();
    for length in (0..bytes.len()).step_by(37) {
        match Recording::read(&bytes[..length], &registry()) {
            Ok(recording) => {
                assert!(recording.warning().is_some() && recording.replay(None).unwrap().is_none());
                ticks.push(recording.ticks());
            }
            Err(cause) => assert!(ticks.is_empty() && cause.contains("cut short"), "{length}: {cause}"),
        }
    }
    assert!(ticks.is_sorted() && ticks.last() > Some(&140));
    desk.write("cut.rec", &bytes[..bytes.len() * 3 / 4]);
    desk.run("replay cut.rec").expect(0, "warning: cut.rec: the recording was cut short");
}
