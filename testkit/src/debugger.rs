//! What the tests of debugger share.

use std::time::Duration;

use arbitree_debugger::{Frame, History, Request, Session, State, Ticks};
use arbitree_graph::Project;
use arbitree_run::{Dice, Fault, FaultKind, Intervention, RunInputs};

use crate::random_graph::registry;
use crate::support::prepare;

pub fn ask(session: &mut Session, request: impl Into<Request>) -> State {
    session.handle(request);
    while session.work(Duration::from_secs(1)).is_some() {}
    session.state()
}

pub fn open(project: Project) -> Session {
    let mut session = Session::new(registry());
    session.handle(Request::Open(project));
    session
}

pub fn essence(frame: &Frame) -> String {
    format!(
        "{:?}",
        (
            frame.tick,
            &frame.trace,
            &frame.commands,
            &frame.board,
            &frame.memories,
            &frame.summary,
            &frame.drawing,
            &frame.faults
        )
    )
}

/// Runs on with random interventions, and returns what each tick looked like.
pub fn eventful_history(versions: &[Project], seed: u64, ticks: usize) -> (History, Vec<String>) {
    let (setups, mut dice) = (Vec::from_iter(versions.iter().map(prepare)), Dice::new(seed));
    let mut history = History::new(RunInputs::new(setups[0].clone(), seed, Vec::new()), 0).unwrap();
    let mut seen = Vec::new();
    loop {
        let nodes = history.frame().compiled.instances.clone();
        let fault = Fault::new(nodes[dice.below(nodes.len())].id.clone(), FaultKind::ALL[dice.below(5)]);
        match dice.below(120) {
            0 => history.intervene(Intervention::Reload(setups[dice.below(setups.len())].clone())).unwrap(),
            1 => history.intervene(Intervention::Faults(vec![fault])).unwrap(),
            2 => history
                .intervene(Intervention::Set { agent: 0, key: "a".into(), value: dice.below(3).into() })
                .unwrap(),
            _ => {}
        }
        seen.push(essence(&history.frame()));
        if seen.len() == ticks || !history.forward() {
            return (history, seen);
        }
    }
}
