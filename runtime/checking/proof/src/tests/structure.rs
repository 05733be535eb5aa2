//! Verdicts from the structure, against every run of the engine.

use std::collections::BTreeSet;

use arbitree_agent::{NodeIndex, Status};
use arbitree_graph::{Json, Logic};
use arbitree_run::Dice;
use arbitree_testkit::random_graph::{random_graph_of_depth, registry};
use arbitree_testkit::random_machine::random_machine_of_depth;
use arbitree_testkit::support::project;
use serde_json::json;

use super::exhaustive::{Powers, Tick, explore};
use crate::FindingKind;
use crate::goal::Goal;
use crate::last_resorts::{guarantor_of_root, leaves_of_last_resorts};
use crate::root::{Answer, Detail, Root};

/// These only say which functions a leaf has, and that it writes no key.
const SCRIPTS: [(&str, &str); 6] = [
    (
        "behavior.rhai",
        "fn applicable(ctx) { true } fn committed(ctx) { true } fn gain_control(ctx) {} fn lose_control(ctx) { ctx.emit(1) } fn command(ctx) { 1 }",
    ),
    ("action.rhai", "fn tick(ctx) { Status::Success } fn halt(ctx) { ctx.emit(1) }"),
    ("control.rhai", "fn next(ctx, last) { 0 }"),
    ("condition.rhai", "fn check(ctx) { true }"),
    ("verifier.rhai", "fn verify(ctx, command) { true }"),
    ("estimator.rhai", "fn cost(ctx, command, active) { 1.0 }"),
];

#[derive(Clone, Copy)]
enum Atom {
    Active(NodeIndex),
    Inactive(NodeIndex),
    Ended(NodeIndex, Status),
    HasCommand,
}

impl Atom {
    fn any(dice: &mut Dice, nodes: NodeIndex) -> Self {
        let node = dice.below(nodes as usize) as NodeIndex;
        [
            Self::Active(node),
            Self::Inactive(node),
            Self::Active(node),
            Self::Inactive(node),
            Self::Ended(node, Status::Success),
            Self::Ended(node, Status::Failure),
            Self::HasCommand,
        ][dice.below(7)]
    }

    fn text(self, key: impl Fn(NodeIndex) -> String) -> String {
        match self {
            Self::Active(node) => format!("active({:?})", key(node)),
            Self::Inactive(node) => format!("!active({:?})", key(node)),
            Self::Ended(node, status) => format!("status({:?}) == {:?}", key(node), status.name()),
            Self::HasCommand => "commands.len() > 0".into(),
        }
    }

    fn holds(self, tick: &Tick) -> bool {
        match self {
            Self::Active(node) => tick.active[node as usize],
            Self::Inactive(node) => !tick.active[node as usize],
            Self::Ended(node, status) => {
                !tick.active[node as usize] && tick.statuses[node as usize] == Some(status)
            }
            Self::HasCommand => tick.commands > 0,
        }
    }
}

fn small_graph(seed: u64) -> Json {
    let (mut graph, mut dice) = (random_graph_of_depth(seed, 1 + (seed / 6 % 3) as usize), Dice::new(!seed));
    for node in graph["nodes"].as_object_mut().unwrap().values_mut() {
        match node.as_object_mut().unwrap().remove("native") {
            Some(kind) if kind == "behavior" && dice.chance(0.5) => node["expr"] = "1".into(),
            Some(kind) => node["script"] = format!("{}.rhai", kind.as_str().unwrap()).into(),
            None => {}
        }
    }
    graph
}

#[derive(Debug, Default)]
struct Tally {
    graphs: usize,
    proved: usize,
    broken: usize,
    /// Claims that hold in every run that was explored, and were not proved.
    missed: usize,
    dead: usize,
}

fn small_machine(seed: u64) -> Json {
    let text = random_machine_of_depth(seed, true, 1 + (seed / 2 % 2) as usize).document.to_text();
    let mut graph: Json = serde_json::from_str(&text.replace("\"c\"", "\"b\"")).unwrap();
    graph.as_object_mut().unwrap().remove("interface");
    graph["on_finish"] = "restart".into();
    graph
}

fn compare(seed: u64, mut graph: Json, tally: &mut Tally) -> Option<()> {
    let (mut dice, registry) = (Dice::new(seed), registry());
    let plain = registry.prepare(&project(&graph, &SCRIPTS)).setup?;
    let (compiled, nodes) = (&plain.plans[0].compiled, plain.plans[0].compiled.nodes[0].end);
    let is_unique =
        |node: &NodeIndex| compiled.instances.iter().filter(|it| it.id == *compiled.key(*node)).count() <= 1;
    (nodes <= 9 && (0..nodes).all(|node| is_unique(&node))).then_some(())?;
    let rules = [0, 0, 1, 3].map(|within| (Atom::any(&mut dice, nodes), Atom::any(&mut dice, nodes), within));
    let text = |atom: Atom| atom.text(|node| compiled.key(node).to_string());
    graph["rules"] = (0..)
        .zip(rules)
        .map(|(index, (when, then, within))| {
            (format!("rule_{index}"), json!({ "when": text(when), "then": text(then), "within": within }))
        })
        .collect();
    let (setup, options) =
        (registry.prepare(&project(&graph, &SCRIPTS)).setup.unwrap(), super::without_solver());
    let root = Root::all(&setup, &registry, &options).remove(0);
    let model = root.model(&Detail::default()).unwrap();
    let [_, spared] = leaves_of_last_resorts(&model);

    let (mut reached, mut alive) = ([false; 5], BTreeSet::new());
    let powers = Powers {
        spared: &spared,
        has_all_functions: &|node| {
            matches!(setup.plans[0].sources[node as usize].node.logic, Logic::Script(_))
                && compiled.nodes[node as usize].kind != arbitree_core::Kind::Control
        },
    };
    let is_whole = explore(compiled, &powers, &mut |tick, waited| {
        reached[4] |= tick.commands == 0;
        alive.extend(
            tick.ran.iter().map(|&node| (node, false)).chain(tick.won.iter().map(|&node| (node, true))),
        );
        let watch = |(index, (when, then, within)): (usize, (Atom, Atom, u64))| {
            let waited = waited.get(index).copied().unwrap_or(0);
            let is_unmet = (waited > 0 || when.holds(tick)) && !then.holds(tick);
            reached[index] |= is_unmet && waited == within;
            if is_unmet && !reached[index] { waited + 1 } else { 0 }
        };
        rules.into_iter().enumerate().map(watch).collect()
    });

    for (goal, is_reached) in (0..4).map(Goal::RuleBroken).chain([Goal::NoCommand]).zip(reached) {
        let answer = root.ask(&Detail::default(), &goal, &spared, &root.deadline());
        let is_proved = matches!(answer, Answer::Never(_));
        assert!(!(is_proved && is_reached), "seed {seed}: a false proof of {goal:?} in {graph}");
        assert!(!matches!(answer, Answer::Open(..)), "seed {seed}: no verdict on {goal:?} in {graph}");
        let is_missed = is_whole && !is_proved && !is_reached;
        tally.proved += usize::from(is_proved);
        tally.broken += usize::from(is_reached);
        tally.missed += usize::from(is_missed);
    }
    assert!(guarantor_of_root(&model).is_none() || !reached[4], "seed {seed}: a false guarantor in {graph}");
    let mut dead = Vec::new();
    root.find_dead(&model, &mut dead, &root.deadline()).unwrap();
    for &(kind, node) in &dead {
        assert!(
            !alive.contains(&(node, kind == FindingKind::NeverWins)),
            "seed {seed}: {kind:?} is false of node {node} in {graph}"
        );
    }
    (tally.graphs, tally.dead) = (tally.graphs + usize::from(is_whole), tally.dead + dead.len());
    Some(())
}

#[test]
fn nothing_is_proved_that_some_run_of_the_engine_breaks() {
    let mut tally = Tally::default();
    crate::on_large_stack(|| {
        super::seeds(0..1_000)
            .for_each(|seed| compare(seed, small_graph(seed), &mut tally).unwrap_or_default())
    });
    eprintln!("{tally:?}");
    assert!(tally.graphs > 500 && tally.broken > tally.graphs && tally.dead > 30, "{tally:?}");
    assert!(tally.missed * 20 < tally.proved, "few true claims go without a proof: {tally:?}");
}

#[test]
fn nothing_is_proved_of_a_machine_that_some_run_breaks() {
    let mut tally = Tally::default();
    crate::on_large_stack(|| {
        super::seeds(0..60)
            .for_each(|seed| compare(seed, small_machine(seed), &mut tally).unwrap_or_default())
    });
    eprintln!("{tally:?}");
    assert!(tally.graphs > 15 && tally.proved > 10 && tally.broken > tally.graphs, "{tally:?}");
    assert!(tally.missed * 5 < tally.proved, "few true claims go without a proof: {tally:?}");
}
