//! What the tests of bundles share.

use arbitree_agent::{Agent, Clock};
use arbitree_exchange::Options;
use arbitree_graph::Project;
use arbitree_run::{Run, Tracing};
use arbitree_scripting::{Rhai, load_bundle};

use crate::random_graph::registry;
use crate::support::prepare;

pub fn bundle(project: &Project) -> Vec<u8> {
    arbitree_exchange::bundle(project, &Rhai::default(), prepare(project).queries, &Options::default())
        .unwrap()
        .0
}

/// Ticks the bundle beside a run of the graph, in that run's world. Returns the last tick's errors.
pub fn assert_runs_like(bytes: &[u8], project: &Project, ticks: u64) -> String {
    let compiled = load_bundle(bytes, |name| Some(registry().natives().get(name)?.leaf.clone())).unwrap();
    let (mut agent, mut run) = (Agent::new(compiled, 3, 0), Run::new(prepare(project), 3, &[]).unwrap());
    while run.tick() < ticks && run.ending().is_none() {
        agent.tick(run.world().observe(0).unwrap(), Clock::at(run.tick(), project.document.dt()));
        run.step(Tracing::Off);
        let [ours, theirs] = [&agent, &run.agents()[0]]
            .map(|agent| (agent.commands(), agent.board(), agent.memories(), agent.incidents().len()));
        assert_eq!(
            ours,
            theirs,
            "{} at tick {}: {:?}",
            project.name,
            run.tick(),
            Vec::from_iter(agent.incidents())
        );
    }
    format!("{:?}", Vec::from_iter(agent.incidents()))
}
