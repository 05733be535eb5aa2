//! Recordings as regression tests.

use arbitree_debugger::{History, Ticks};
use arbitree_host::recording::{Recording, save};
use arbitree_testkit::debugger::eventful_history;
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{TestFolder, project};

#[test]
fn every_intervention_is_recorded() {
    let root = TestFolder::empty();
    for seed in 0..6 {
        let (history, _) =
            eventful_history(&[0, 6].map(|more| project(&random_graph(seed + more), &[])), seed, 300);
        save(history.inputs(), &root.path("run.rec")).unwrap();
        let recording = Recording::open(&root.path("run.rec"), &registry()).unwrap();
        assert_eq!((recording.ticks(), recording.replay(None).unwrap()), (300, None));
        let mut again = History::new(recording.inputs, 0).unwrap();
        (1..300).for_each(|_| assert!(again.forward()));
        assert_eq!(
            (again.frame().trace, again.frame().summary),
            (history.frame().trace, history.frame().summary)
        );
    }
}
