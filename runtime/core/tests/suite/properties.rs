//! What holds for every graph, tried on seeded random ones.

use std::collections::BTreeSet;

use arbitree_agent::{Compiled, NodeIndex, Param};
use arbitree_core::{Kind, Mode};
use arbitree_graph::kinds::KINDS;
use arbitree_run::Tracing;
use arbitree_testkit::random_graph::{HANDOVERS, random_graph};
use arbitree_testkit::support::{for_all, graph, prepare, project, start};
use proptest::prelude::any;
use serde_json::json;

const GRAPHS: u32 = 400;
const TICKS: usize = 40;

fn salt(compiled: &Compiled, node: NodeIndex) -> Option<i64> {
    let Param::Fixed(params) = &compiled.instances[node as usize].params else { return None };
    params.get("salt")?.as_int()
}

/// Whether every verifier above `node` passes the command, or is waived.
fn is_allowed(compiled: &Compiled, node: NodeIndex, command: i64) -> bool {
    let program = compiled.program();
    let Some(parent) = program.parent(node) else { return true };
    let objects = |&verifier: &NodeIndex| {
        program.node(verifier).mode != Mode::Disabled && salt(compiled, verifier).unwrap() % 5 == command % 10
    };
    let is_rejected = match program.node(parent).kind {
        Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } => {
            program.list(verifiers).iter().any(objects)
        }
        _ => false,
    };
    (!is_rejected || program.node(node).option.is_some_and(|option| option.last_resort))
        && is_allowed(compiled, parent, command)
}

#[test]
fn the_random_graphs_have_every_node_type() {
    let types: BTreeSet<String> = (0..60)
        .flat_map(|seed| {
            Vec::from_iter(
                random_graph(seed)["nodes"]
                    .as_object()
                    .unwrap()
                    .values()
                    .map(|node| node["type"].to_string()),
            )
        })
        .collect();
    // `wait_for_event` and `best_of` have random graphs of their own.
    assert_eq!(types.len(), KINDS.len() - 2);
}

#[test]
fn no_rejected_command_reaches_the_world() {
    let mut commands = 0;
    for_all(GRAPHS, any::<u64>(), |seed| {
        let mut run = start(&random_graph(seed), &[]);
        for tick in 0..TICKS {
            run.decide(Tracing::Off);
            let compiled = run.agents()[0].compiled();
            for command in run.agents()[0].commands().iter().map(|command| command.as_int().unwrap()) {
                let mut emitters = (0..compiled.nodes.len() as NodeIndex)
                    .filter(|&node| salt(compiled, node) == Some(command / 10));
                assert!(
                    emitters.any(|node| is_allowed(compiled, node, command)),
                    "seed {seed}, tick {tick}: {command}"
                );
                commands += 1;
            }
            run.apply();
        }
    });
    assert!(commands > 5_000);
}

#[test]
fn every_gain_of_control_is_matched_by_one_loss() {
    let nothing = prepare(&project(&graph(json!({ "nothing": { "type": "success" } })), &[]));
    let mut gains = 0;
    for_all(GRAPHS, any::<u64>(), |seed| {
        let mut run = start(&random_graph(seed), &[]);
        run.finish(TICKS as u64);
        run.reload(nothing.clone(), &[]);
        run.step(Tracing::Off);
        let handovers = HANDOVERS.take();
        assert!(handovers.iter().all(|(gains, had_control)| gains != had_control), "seed {seed}");
        assert_eq!(2 * handovers.iter().filter(|(gains, _)| *gains).count(), handovers.len(), "seed {seed}");
        gains += handovers.len() / 2;
    });
    assert!(gains > 2_000);
}

#[test]
fn tracing_changes_no_decision_and_no_flag() {
    for_all(GRAPHS, any::<u64>(), |seed| {
        let mut runs = [(); 2].map(|()| start(&random_graph(seed), &[]));
        for tick in 0..TICKS {
            runs[0].step(Tracing::Off);
            runs[1].step(Tracing::All);
            let [plain, traced] = runs.each_ref().map(|run| {
                let agent = &run.agents()[0];
                (
                    agent.commands().to_vec(),
                    agent.board(),
                    agent.memories(),
                    run.statuses().to_vec(),
                    run.summary(),
                )
            });
            assert_eq!(plain, traced, "seed {seed}, tick {tick}");
        }
    });
}
