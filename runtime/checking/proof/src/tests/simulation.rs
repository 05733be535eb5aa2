//! The formulas of scripts, worked out for random observations, against the engine and the interpreter.

use arbitree_agent::IncidentKind;
use arbitree_graph::{Json, Project};
use arbitree_run::{Dice, Tracing};
use arbitree_testing::{Test, inputs_of, ticks_of};
use arbitree_testkit::random_graph::{random_graph_of_depth, registry, with_scripts};
use arbitree_testkit::random_machine::random_machine_of_depth;
use arbitree_testkit::random_script::{self, MODULE, random_action};
use arbitree_testkit::support::{graph, prepare, project};
use serde_json::json;

use crate::checking::induction::facts;
use crate::checking::replay;
use crate::logic::{Constant, Node, Sort};
use crate::root::{Detail, Root};

const TICKS: usize = 25;

/// Returns how many ticks were compared before the formulas said that they might be wrong.
fn compare(project: &Project, seed: u64, number: fn(&mut Dice, Sort) -> Constant) -> usize {
    let (setup, registry, options, mut dice) =
        (prepare(project), registry(), super::without_solver(), Dice::new(seed));
    let (root, detail) = (Root::all(&setup, &registry, &options).remove(0), Detail::new(true, false));
    let (model, Ok(formulas)) = (root.model(&detail).unwrap(), root.formulas(&detail, &root.deadline()))
    else {
        return 0;
    };
    if !model.refusals.is_empty() {
        return 0;
    }
    let mut terms = formulas.terms.clone();
    let nexts = Vec::from_iter(formulas.latches.iter().map(|latch| terms.folded(&latch.next)));
    let roots = formulas
        .fates
        .iter()
        .map(|fate| fate.throws)
        .chain(formulas.rules.iter().map(|rule| rule.is_broken))
        .chain(nexts);
    let parts = terms.parts(roots.chain([formulas.has_commands]), &mut Default::default());
    let mut inputs = parts.clone();
    inputs.retain(|&term| {
        terms.node(term) == Node::Variable(None)
            || terms.sort(term) == Sort::Flag && matches!(terms.node(term), Node::Variable(_))
    });
    inputs.retain(|input| formulas.latches.iter().all(|latch| latch.variable != *input));
    let trace = Vec::from_iter(
        (0..TICKS)
            .map(|_| inputs.iter().map(|&input| (input, number(&mut dice, terms.sort(input)))).collect()),
    );
    let facts = Vec::from_iter(facts(&mut terms, &formulas.latches, &parts).into_iter().flatten());
    let mut ticks = replay(&terms, &formulas.latches, &trace);
    for (tick, fact) in (1..TICKS).flat_map(|tick| facts.iter().map(move |fact| (tick, fact))) {
        assert_eq!(
            ticks[tick - 1].holds(&terms, fact.next),
            ticks[tick].holds(&terms, fact.now),
            "seed {seed}, tick {tick}: a fact of the induction"
        );
    }
    let observations = Vec::from_iter(ticks.iter_mut().map(|values| formulas.observed(&model, values)));
    let test = Test { name: "run".into(), ticks: ticks_of(&observations), ..Test::default() };
    let (mut run, compiled) = (inputs_of(test, &setup, &registry).unwrap().start().unwrap(), root.compiled());
    let source = project.folder.read("s.rhai").unwrap_or_else(|_| project.document.to_text().into());
    for (tick, mut values) in ticks.into_iter().enumerate() {
        let mut holds = |flag| values.holds(&terms, flag);
        run.decide(Tracing::Off);
        if formulas.fates.iter().any(|fate| holds(fate.is_past_model))
            || holds(formulas.is_loose)
            || run.ending().is_some()
            // A test cannot write these numbers for a field that may be a string too.
            || observations[tick].get("mixed").is_some_and(|it| it == "nan" || it == "inf")
        {
            return tick;
        }
        let index =
            format!("seed {seed}, tick {tick}, {} in {source}", Json::from(observations[tick].clone()));
        let (world, agent) = (run.observed(0).unwrap(), run.agent_mut(0).unwrap());
        assert_eq!(holds(formulas.has_commands), !agent.commands().is_empty(), "{index}");
        for (node, fate) in (0..).zip(&formulas.fates) {
            // The engine asks some questions less often, and has errors of its own.
            let throws = agent
                .incidents()
                .any(|it| it.node == compiled.key(node) && matches!(it.kind, IncidentKind::Error(_)));
            if compiled.nodes[node as usize].kind == arbitree_core::Kind::Action {
                assert_eq!(holds(fate.throws), throws, "`{}` throws: {index}", compiled.key(node));
            }
        }
        for (rule, formula) in
            setup.rules().iter().zip(&formulas.rules).filter(|(_, formula)| formula.refusal.is_none())
        {
            let is_kept =
                registry.claim(&rule.source.then, &setup, &[]).unwrap().0.holds(agent, &world) == Ok(true);
            assert!(
                holds(formula.is_broken) != is_kept || agent.commands().len() > 8,
                "{} is {is_kept} of {:?}: {index}",
                rule.source,
                agent.commands()
            );
        }
        run.apply();
    }
    TICKS
}

#[test]
fn the_formulas_of_a_graph_decide_as_the_engine_does() {
    let ticks = |seed| {
        let mut graph = random_graph_of_depth(seed, 2);
        for node in
            graph["nodes"].as_object_mut().unwrap().values_mut().filter(|node| node["type"] == "random")
        {
            node["type"] = "priority".into();
            node["children"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .for_each(|child| drop(child.as_object_mut().unwrap().remove("weight")));
        }
        let is_ticked = |(_, node): &(&String, &Json)| {
            !["condition", "verifier", "estimator"].contains(&node["type"].as_str().unwrap())
                && node["disabled"] == false
        };
        let has_disabled = graph.to_string().contains("\"disabled\":true");
        let of_nodes =
            graph["nodes"].as_object().unwrap().iter().filter(is_ticked).take(8).flat_map(|(id, _)| {
                [
                    Some(format!("active({id:?})")),
                    (!has_disabled).then(|| format!("status({id:?}) == \"failure\"")),
                ]
            });
        let of_commands = [
            "let sum = 0; for each in commands { sum = sum * 3 + each; } sum % 2 == 0",
            "commands[-1] % 3 == 0",
        ]
        .map(String::from);
        graph["rules"] = (0..)
            .zip(of_nodes.flatten().chain(of_commands))
            .map(|(index, rule)| (format!("rule_{index}"), json!({ "always": rule })))
            .collect();
        let project = with_scripts(graph, "ctx.world.noise * (ctx.params.salt * 2 + 7) % 1000");
        compare(&project, seed, |dice, sort| {
            if sort == Sort::Int { Constant::Int(dice.below(1_000) as i64) } else { Constant::Flag(false) }
        })
    };
    let seeds = super::seeds(0..60);
    let compared: usize = crate::on_large_stack(|| seeds.clone().map(ticks).sum());
    assert!(compared * 2 > seeds.count() * TICKS, "most ticks are compared: {compared}");
}

#[test]
fn the_formulas_of_a_machine_decide_as_the_engine_does() {
    let ticks = |seed| {
        let machine = random_machine_of_depth(seed, true, 2);
        let mut graph: Json = serde_json::from_str(&machine.document.to_text()).unwrap();
        let nodes = graph["nodes"].as_object().unwrap().iter();
        let actions = nodes.filter(|(_, node)| node["type"] == "action").take(10);
        graph["rules"] = actions
            .map(|(id, _)| (format!("in_{id}"), json!({ "always": format!("active({id:?})") })))
            .collect();
        let project = project(&graph, &[("action.rhai", &machine.folder.read("action.rhai").unwrap())]);
        compare(&project, seed, |dice, sort| match sort {
            Sort::Int => Constant::Int(dice.below(8) as i64),
            _ => Constant::Flag(dice.chance(0.25)),
        })
    };
    let seeds = super::seeds(0..40);
    let compared: usize = crate::on_large_stack(|| seeds.clone().map(ticks).sum());
    assert!(compared * 3 > seeds.count() * TICKS, "many ticks are compared: {compared}");
}

#[test]
fn the_formulas_of_a_script_answer_as_the_interpreter_does() {
    let ticks = |seed| {
        let (script, params) = random_action(0, &mut Dice::new(seed));
        let script = script.replace("ctx.random()", "0.45").replace("ctx.agent", "0");
        let mut graph = graph(json!({ "s": { "type": "action", "script": "s.rhai", "params": params } }));
        (graph["interface"], graph["blackboard"], graph["on_finish"]) =
            (random_script::interface(), random_script::blackboard(), "restart".into());
        let rules = [
            "commands[0].value > 0",
            "commands[-1].value == true",
            "commands[-1].value == \"up\"",
            "ctx.get(\"total\") % 2 == 0",
            "ctx.get(\"level\") < 1.0",
            "commands.len() % 2 == 0",
        ];
        graph["rules"] = (0..)
            .zip(rules)
            .map(|(index, rule)| (format!("rule_{index}"), json!({ "always": rule })))
            .collect();
        let project = project(&graph, &[("m.rhai", MODULE), ("s.rhai", &script)]);
        compare(&project, seed, |dice, sort| match sort {
            Sort::Flag => Constant::Flag(dice.chance(0.65)),
            Sort::Int => {
                Constant::Int([0, 1, 2, 3, -1, -7, 5, 64, 1 << 32, i64::MAX, i64::MIN][dice.below(11)])
            }
            Sort::Float => Constant::of_float(
                [0.0, 1.0, -1.5, 0.1, 0.3, 1e-17, 7.0, 1e300, f64::INFINITY, f64::NAN][dice.below(10)],
            ),
        })
    };
    let seeds = super::seeds(1_200..1_400);
    let each = crate::on_large_stack(|| Vec::from_iter(seeds.clone().map(ticks)));
    let compared: usize = each.iter().sum();
    println!("{} scripts are compared, in {compared} ticks", each.iter().filter(|ticks| **ticks > 0).count());
    assert!(compared * 3 > seeds.count() * TICKS, "many ticks are compared: {compared}");
}

#[test]
fn nothing_that_a_run_breaks_is_ruled_out_where_a_leaf_is_not_compiled() {
    let broken = |seed| {
        let (mut dice, mut nodes) =
            (Dice::new(seed), json!({ "top": { "type": "parallel_all", "children": ["s0", "s1"] } }));
        let mut files = vec![("m.rhai".to_owned(), MODULE.to_owned())];
        for by in 0..2 {
            let (script, params) = random_action(by, &mut dice);
            let hidden = if by == seed as usize % 2 { "try {} catch {} let i =" } else { "let i =" };
            nodes[format!("s{by}")] =
                json!({ "type": "action", "script": format!("s{by}.rhai"), "params": params });
            files.push((format!("s{by}.rhai"), script.replace("    let i =", hidden)));
        }
        let mut graph = graph(nodes);
        (graph["interface"], graph["blackboard"], graph["on_finish"]) =
            (random_script::interface(), random_script::blackboard(), "restart".into());
        let of_keys = ["word", "loose", "spot"].map(|key| format!("ctx.get({key:?}) == ()"));
        let others = [
            "ctx.get(\"total\") == 0",
            "ctx.get(\"trail\").len() == 2",
            "!commands.some(|it| it.value == true)",
        ];
        let rules = of_keys.into_iter().chain(others.map(String::from));
        graph["rules"] = (0..)
            .zip(rules)
            .map(|(index, rule)| (format!("rule_{index}"), json!({ "always": rule })))
            .collect();
        let setup =
            prepare(&project(&graph, &Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)))));
        let (registry, options) =
            (registry(), crate::Options { claims_no_throws: true, ..super::without_solver() });
        let root = Root::all(&setup, &registry, &options).remove(0);
        let mut claims = root.claims();
        claims.retain(|(_, goal)| root.sample_of_claim(goal).is_some());
        for (claim, goal) in &claims {
            assert!(
                !root.is_plainly_impossible(goal, &root.deadline()),
                "seed {seed}: {claim}, with {files:?}"
            );
        }
        claims.len()
    };
    let seeds = super::seeds(0..12);
    assert!(crate::on_large_stack(|| seeds.clone().map(broken).sum::<usize>()) > seeds.count());
}
