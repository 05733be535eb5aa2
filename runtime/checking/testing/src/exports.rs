//! Running tests against the C or Rust export. Given what the engine observed in each tick of a test that has
//! passed, the export must give the same commands and status.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use arbitree_device::recorded_runs;
use arbitree_exchange::{Options, RecordedRun};
use arbitree_graph::{Json, JsonMap, Project};
use arbitree_run::{Intervention, Registry, RunInputs};
use indexmap::IndexMap;

use crate::runner::{Failure, Outcome};
use crate::suite::{Case, Suite};

/// The check program holds all its runs, so of many seeds it gets only the first.
const MOST_SEEDS: usize = 3;
/// Past so many ticks, further runs go into a program of their own, which keeps the compiler quick.
const TICKS_OF_PROGRAM: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
}

fn output(command: &mut Command) -> Result<(bool, String), String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run `{name}`: {error}"))?;
    Ok((output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()))
}

/// Builds the export with its check program, and returns what that says if it finds a difference.
fn difference(
    project: &Project,
    options: &Options,
    language: Language,
    registry: &Registry,
    folder: &Path,
) -> Result<Option<String>, String> {
    let generate = if language == Language::C { arbitree_exchange::c } else { arbitree_exchange::rust };
    let rhai = registry.script_language().ok_or("this program runs no scripts")?;
    let export = generate(project, rhai, options).map_err(|refusal| refusal.to_string())?;
    if let Some(leaf) =
        arbitree_exchange::uncompiled_leaves(project, rhai).map_err(|refusal| refusal.to_string())?.first()
    {
        return Err(format!("not every leaf is compiled: {leaf}"));
    }
    export.files_in(folder)?.commit().map_err(|error| error.to_string())?;
    let program =
        |variable: &str, usual: &str| Command::new(std::env::var_os(variable).unwrap_or(usual.into()));
    let (is_same, said) = if language == Language::C {
        let sources = export.generated.iter().map(|(name, _)| name).filter(|name| name.ends_with(".c"));
        let flags = ["-std=c99", "-ffp-contract=off", "-lm", "-o", "check"];
        match output(program("CC", "cc").args(sources).args(flags).current_dir(folder))? {
            (true, _) => output(&mut Command::new(folder.join("check")))?,
            (false, said) => return Err(format!("the export does not build:\n{said:.2000}")),
        }
    } else {
        output(
            program("CARGO", "cargo")
                .args(["run", "--quiet", "--example", "check", "--target-dir", "target"])
                .current_dir(folder),
        )?
    };
    if is_same || said.contains(" differs: ") {
        Ok((!is_same).then_some(said))
    } else {
        Err(format!("the export's check does not run:\n{said:.2000}"))
    }
}

/// Why an export cannot repeat the case.
fn obstacle(case: &Case, project: &Project) -> Option<&'static str> {
    let typed = project.document.typed_keys();
    let is_declared = |key: &String| {
        project.document.blackboard.contains_key(key) || typed.iter().any(|it| *it.name == **key)
    };
    let boards = case.test.ticks.iter().skip(1).any(|tick| !tick.blackboard.is_empty());
    if !case.test.faults.is_empty() {
        Some("an export has no faults")
    } else if case.test.has_natives() {
        Some("an export has natives of its own")
    } else if boards || !first_keys(case).all(|(key, _)| is_declared(key)) {
        Some("it sets keys that an export has no first value for")
    } else {
        None
    }
}

fn first_keys(case: &Case) -> impl Iterator<Item = (&String, &Json)> {
    case.test.blackboard.iter().chain(case.test.ticks.iter().take(1).flat_map(|tick| &tick.blackboard))
}

fn number_after(text: &str, word: &str) -> Option<u64> {
    text.split_once(word)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// Changes the `outcomes` of the suite's cases. `interface` is the one that the scripts are compiled against.
pub fn check_export(
    suite: &Suite,
    outcomes: &mut [Outcome],
    language: Language,
    interface: &Option<Json>,
    registry: &Registry,
) -> Result<(), String> {
    let mut groups = IndexMap::<_, (IndexMap<usize, Vec<(usize, RunInputs, RecordedRun)>>, usize)>::new();
    for (index, (case, outcome)) in suite
        .cases
        .iter()
        .zip(&mut *outcomes)
        .enumerate()
        .filter(|(_, (_, outcome))| outcome.failure.is_none())
    {
        let (setup, role) = (&case.inputs.setup, case.test.role.as_deref());
        outcome.skipped = obstacle(case, &setup.project()).map(String::from);
        for seed in case.seeds.clone().take(MOST_SEEDS).filter(|_| outcome.skipped.is_none()) {
            let inputs = RunInputs { seed, answers: Default::default(), ..case.inputs.clone() };
            let is_tested = |_, own: Option<&str>| role.is_none() || own == role;
            for (root, run) in
                recorded_runs(&inputs, case.ticks, setup, &is_tested).map_err(|error| error.to_string())?
            {
                let gets_keys =
                    |it: &Intervention| matches!(it, Intervention::Set { agent, .. } if *agent == run.agent);
                let keys = first_keys(case).filter(|_| inputs.interventions_at(0).iter().any(gets_keys));
                let keys = JsonMap::from_iter(keys.map(|(key, value)| (key.clone(), value.clone())));
                let (programs, ticks) = groups.entry((Arc::as_ptr(setup).addr(), root, keys)).or_default();
                *ticks += run.ticks.len();
                programs.entry(*ticks / TICKS_OF_PROGRAM).or_default().push((index, inputs.clone(), run));
            }
        }
    }
    let programs = groups
        .into_iter()
        .flat_map(|(key, (programs, _))| programs.into_values().map(move |runs| (key.clone(), runs)));
    for ((_, root, keys), mut runs) in programs {
        let case = &suite.cases[runs[0].0];
        let (mut project, mut options) = (case.inputs.setup.project(), Options::default());
        let document = Arc::make_mut(&mut project.document);
        document.interface.clone_from(interface);
        for (key, value) in &keys {
            // A key keeps the type of its first value.
            let is_decimal = document.blackboard.get(key).is_some_and(Json::is_f64);
            let first = value.as_f64().filter(|_| is_decimal).map_or(value.clone(), Json::from);
            document.blackboard.insert(key.clone(), first);
        }
        let role = root.checked_sub(1).and_then(|role| document.roles.get_index(role));
        (options.scripts, options.role) = (true, role.map(|(name, _)| name.clone()));
        while let [(_, _, first), others @ ..] = &runs[..] {
            (options.recorded, options.further) =
                (Some(first.clone().into()), others.iter().map(|run| run.2.clone()).collect());
            let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
            let Some(said) = difference(&project, &options, language, registry, folder.path())? else {
                break;
            };
            let number = number_after(&said, "That is in run ").unwrap_or(0) as usize;
            let Some((index, inputs, run)) = runs.drain(..=number.min(runs.len() - 1)).next_back() else {
                break;
            };
            runs.retain(|other| other.0 != index);
            let (tick, details) = (
                number_after(&said, "Tick ").unwrap_or(0),
                said.lines().filter(|line| !line.starts_with("That is")),
            );
            let message = format!("the {language:?} export decides otherwise");
            outcomes[index].failure = Some(Failure {
                tick,
                agent: run.agent,
                message,
                details: details.map(String::from).collect(),
                inputs,
            });
        }
    }
    Ok(())
}
