//! Bundles run as their graphs do, and damaged ones are refused.

use arbitree_agent::{Agent, Clock};
use arbitree_run::Dice;
use arbitree_scripting::load_bundle;
use arbitree_stored::bundle::{Bundle, BundleError};
use arbitree_testkit::bundles::{assert_runs_like, bundle};
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{graph, project, sample};
use serde_json::json;

#[test]
fn bundles_decide_as_their_graphs() {
    let samples = ["pacman", "line_robot", "battery"].map(|name| (sample(name), 300));
    let known = arbitree_testkit::conformance::cases()
        .into_iter()
        .map(|(case, project)| (project, case["ticks"].as_array().unwrap().len() as u64));
    let random = (0..30).map(|seed| (project(&random_graph(seed), &[]), 30));
    for (project, ticks) in samples.into_iter().chain(known).chain(random) {
        assert_runs_like(&bundle(&project), &project, ticks);
    }
}

#[test]
fn imports_closures_and_limits_work_in_bytecode() {
    let nodes = json!({
        "top": { "type": "parallel_all", "children": ["sum", "spin"] },
        "sum": { "type": "action", "script": "sum.rhai" },
        "spin": { "type": "action", "script": "spin.rhai" },
    });
    let sum = "import \"lib/math\" as math; const BASE = 10;
        fn tick(ctx) { let step = ctx.tick; this.all = [1, 2].map(|x| math::twice(x) + step + global::BASE); ctx.emit(this.all); Status::Running }";
    let files = [
        ("sum.rhai", sum),
        ("lib/math.rhai", "fn twice(x) { 2 * x }"),
        ("spin.rhai", "fn tick(ctx) { if ctx.tick < 2 { return Status::Running; }\n loop {} }"),
    ];
    let project = project(&graph(nodes), &files);
    let errors = assert_runs_like(&bundle(&project), &project, 3);
    assert!(
        errors.contains("endless loop") && errors.contains("spin.rhai") && !errors.contains("sum.rhai"),
        "{errors}"
    );
}

#[test]
fn a_function_that_is_passed_by_its_name_runs_here_and_is_refused_for_a_bundle() {
    let script = "fn down(x, y) { y - x }\nfn command(ctx) { let all = [1, 3, 2]; all.sort(down); all }";
    let project =
        project(&graph(json!({ "top": { "type": "behavior", "script": "s.rhai" } })), &[("s.rhai", script)]);
    let mut run = arbitree_run::Run::new(arbitree_testkit::support::prepare(&project), 0, &[]).unwrap();
    run.step(arbitree_run::Tracing::Off);
    assert_eq!(json!(run.agents()[0].commands()), json!([[3, 2, 1]]));
    let refusal =
        arbitree_exchange::bundle(&project, &arbitree_scripting::Rhai::default(), &[], &Default::default());
    assert!(refusal.err().unwrap().to_string().contains("cannot pass a function by its name"));
}

#[test]
fn a_damaged_or_newer_bundle_is_refused() {
    let good = bundle(&sample("line_robot"));
    let load = |bytes: &[u8]| load_bundle(bytes, |_| None).err();
    assert_eq!(load(b"{}"), Some(BundleError::NotABundle));
    assert_eq!(load(&[&good[..4], &[4], &good[5..]].concat()), Some(BundleError::Newer(4)));
    for index in (0..good.len()).step_by(7) {
        let mut flipped = good.clone();
        flipped[index] ^= 0x10;
        assert!(load(&flipped).is_some() && load(&good[..index]).is_some());
    }
    let natives = bundle(&project(&random_graph(0), &[]));
    assert!(matches!(load(&natives), Some(BundleError::MissingNative(_))));
}

#[test]
fn a_malformed_program_with_a_right_checksum_is_refused_or_runs() {
    let (good, mut dice, mut refused) = (bundle(&project(&random_graph(3), &[])), Dice::new(0), 0);
    for _ in 0..400 {
        let mut bundle = Bundle::from_bytes(&good).unwrap();
        let (nodes, wrong) = (&mut bundle.program.nodes, dice.below(40) as u32);
        let (index, other) = (dice.below(nodes.len()), nodes[dice.below(nodes.len())]);
        match dice.below(4) {
            0 => nodes[index].end = wrong,
            1 => nodes[index].parent = wrong,
            2 => nodes[index].kind = other.kind,
            _ => nodes[index].option = other.option,
        }
        let Ok(compiled) =
            load_bundle(&bundle.to_bytes(), |name| Some(registry().natives().get(name)?.leaf.clone()))
        else {
            refused += 1;
            continue;
        };
        let mut agent = Agent::new(compiled, 0, 0);
        for tick in 0..10 {
            agent.tick_traced(std::sync::Arc::new(arbitree_agent::Value::Unit), Clock::at(tick, 0.1));
        }
    }
    assert!((100..400).contains(&refused), "{refused}");
}
