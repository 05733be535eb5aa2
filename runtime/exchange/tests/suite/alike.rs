//! Compiles the exports of many graphs into one program for each language, and compares every tick.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitree_agent::{Agent, Entry, Status, Step, Value};
use arbitree_core::{Event, Mode, OptionOutcome, Verdict};
use arbitree_exchange::{Export, Options};
use arbitree_graph::Project;
use arbitree_run::{Run, Tracing};
use arbitree_scripting::Rhai;
use arbitree_testkit::export::{STRICT_C, succeed};
use arbitree_testkit::random_graph::random_graph;
use arbitree_testkit::support::{TestFolder, graph, prepare, project};
use serde_json::json;

const RANDOM_GRAPHS: u64 = 120;
const SEED: u64 = 7;

struct Case {
    project: Project,
    /// Which leaves of the drivers it uses: `scripted` or `chance`.
    leaves: &'static str,
    /// For each tick, what was decided and its trace.
    expected: Vec<(String, Trace)>,
}

/// The steps of a tick, each as `node:Event`.
#[derive(Debug, Default)]
struct Trace {
    in_order: Vec<String>,
    /// An export may ask a question more often than the engine, so these two are sets.
    errors: BTreeSet<String>,
    answers: BTreeSet<String>,
}

impl Trace {
    fn of<'a>(steps: impl Iterator<Item = &'a str>) -> Self {
        let mut trace = Self::default();
        for step in steps.map(String::from) {
            match step.rsplit_once(':').unwrap().1 {
                "Error" => trace.errors.extend([step]),
                "Applicable" | "NotApplicable" => trace.answers.extend([step]),
                _ => trace.in_order.push(step),
            }
        }
        trace
    }

    /// The engine's trace in an export's terms. Exports say nothing of disabled nodes, of `when` conditions, and of the look at a timed one.
    fn of_engine(agent: &Agent) -> Self {
        let (program, mut steps, mut verifier_threw) = (agent.compiled().program(), Vec::new(), false);
        let mut to_look_at = program.charts.timed_conditions.clone();
        for Entry { node, step, .. } in agent.trace() {
            if matches!(step, Step::Event(Event::Returned(_))) && to_look_at.first() == Some(node) {
                to_look_at.remove(0);
                continue;
            }
            let is_ticked =
                *node == 0 || (*node < program.node(0).end && program.node(*node).mode != Mode::Disabled);
            let event = match step {
                Step::Error { needed: true, .. } => "Error",
                Step::Event(event) => match event {
                    Event::Returned(status) if is_ticked => match status {
                        Status::Skipped => "Skipped",
                        Status::Success => "Succeeded",
                        Status::Failure => "Failed",
                        Status::Running => "Running",
                    },
                    Event::Halted { .. } => "Halted",
                    Event::Applicable { answer: true, .. } => "Applicable",
                    Event::Applicable { answer: false, .. } => "NotApplicable",
                    Event::Gained => "Gained",
                    Event::Lost(_) => "Lost",
                    Event::Judged(OptionOutcome::Rejected) => "Rejected",
                    Event::Judged(OptionOutcome::Error) if verifier_threw => "Rejected",
                    Event::Judged(OptionOutcome::Waived) => "Waived",
                    Event::FallbackTaken => "FallbackTaken",
                    _ => "",
                },
                _ => "",
            };
            verifier_threw = matches!(step, Step::Event(Event::Verified { verdict: Verdict::Error, .. }));
            if !event.is_empty() {
                steps.push(format!("{}:{event}", agent.compiled().key(*node)));
            }
        }
        Self::of(steps.iter().map(String::as_str))
    }
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let known = arbitree_testkit::conformance::cases()
        .into_iter()
        .map(|(case, project)| (project, "scripted", case["ticks"].as_array().unwrap().len()));
    let random = (0..RANDOM_GRAPHS).map(|seed| (project(&random_graph(seed), &[]), "chance", 60));
    let case = |(number, (mut project, leaves, ticks)): (usize, (Project, _, _))| {
        project.name = format!("g{number}.json");
        let mut run = Run::new(prepare(&project), SEED, &[]).unwrap();
        Case { project, leaves, expected: (0..ticks).map(|_| tick(&mut run)).collect() }
    };
    known.chain(random).enumerate().map(case).collect()
});

fn tick(run: &mut Run) -> (String, Trace) {
    run.step(Tracing::All);
    let agent = &run.agents()[0];
    let command =
        |command: &Value| command.get("by").map_or(command.to_string(), |by| by.as_str().unwrap().into());
    let board = agent
        .board()
        .into_iter()
        .filter(|entry| !entry.key.contains('/'))
        .map(|entry| entry.value.to_string());
    let decided = Vec::from_iter(
        [run.statuses()[0].name().into()]
            .into_iter()
            .chain(agent.commands().iter().map(command))
            .chain(board),
    )
    .join(" ");
    (decided, Trace::of_engine(agent))
}

fn options() -> Options {
    let mut options = Options::default();
    options.commands = Some(100);
    options
}

/// Each function that the user supplies: its signature, the name of its call, and its parameters.
fn functions(export: &Export) -> impl Iterator<Item = (&str, &str, Vec<&str>)> {
    export.report.lines().filter_map(|line| line.strip_prefix("  ")).map(|signature| {
        let (name, parameters) = signature.split_once('(').unwrap();
        let call = arbitree_agent::Call::ALL.into_iter().find(|call| name.ends_with(call.name())).unwrap();
        (
            signature,
            call.name(),
            parameters.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect(),
        )
    })
}

/// A call of the driver's function for this kind of leaf.
fn forward(case: &Case, export: &Export, call: &str, words: &[&str], key: impl Fn(&str) -> String) -> String {
    let wanted: &[&str] = match (case.leaves, call) {
        ("chance", _) => &["salt", "a", "b"],
        (_, "applicable" | "committed") => &[call],
        (_, "command") => &["flaws", "costs"],
        (_, "verify") => &["rejects"],
        (_, "cost") => &[],
        _ => &["outcomes"],
    };
    let own = ["command", "active", "last"].into_iter().filter(|name| words.contains(name)).map(String::from);
    // The struct of parameters stands just before the leaf's functions in C, and has its name first in Rust.
    let code = &export.generated[0].1;
    let members = words.iter().find(|word| word.to_lowercase().contains("arguments")).map_or("", |name| {
        match code.split_once(&format!("pub struct {name} {{")) {
            Some((_, after)) => after.split_once('}').unwrap().0,
            None => code.split_once(&format!("}} {name};")).unwrap().0.rsplit_once('{').unwrap().1,
        }
    });
    let parameters =
        wanted.iter().map(|name| match members.split([' ', '*', ':', ';']).any(|word| word == *name) {
            true => format!("params.{name}"),
            _ if words.contains(name) => name.to_string(),
            _ => key(&name.to_uppercase()),
        });
    format!(
        "{}_{call}(ctx{})",
        case.leaves,
        String::from_iter(own.chain(parameters).map(|name| format!(", {name}")))
    )
}

fn assert_alike(output: &str) {
    let mut lines = output.lines();
    for case in &*CASES {
        for (tick, (decided, engine)) in case.expected.iter().enumerate() {
            let index = format!("{} at tick {tick}", case.project.name);
            assert_eq!(lines.next(), Some(decided.as_str()), "{index}");
            let export = Trace::of(lines.next().unwrap().split_whitespace());
            assert_eq!((&export.in_order, &export.errors), (&engine.in_order, &engine.errors), "{index}");
            assert!(export.answers.is_subset(&engine.answers), "{index}: {export:?} against {engine:?}");
        }
    }
}

#[test]
fn the_rust_export_decides_as_the_engine() {
    let (folder, mut modules, mut calls) = (TestFolder::empty(), String::new(), String::new());
    for (number, case) in CASES.iter().enumerate() {
        let export = arbitree_exchange::rust(&case.project, &Rhai::default(), &options()).unwrap();
        folder.write(&format!("g{number}.rs"), &export.generated[0].1);
        let methods = String::from_iter(functions(&export).map(|(signature, call, words)| {
            format!(
                "{signature} {{ {} }}\n",
                forward(case, &export, call, &words, |key| format!("Key::{key}"))
            )
        }));
        modules += &format!(
            "pub mod g{number} {{ include!(\"g{number}.rs\"); }} mod d{number} {{ use super::g{number}::*; {}!(); drive!({methods}); }}\n",
            case.leaves
        );
        calls += &format!("d{number}::run({SEED}, {});\n", case.expected.len());
    }
    folder.write("main.rs", format!("{}{modules}fn main() {{ {calls} }}", include_str!("driver.rs.in")));
    succeed(&folder, "rustc --edition 2024 -A unused main.rs");
    let library = String::from_iter((0..CASES.len()).map(|number| format!("pub mod g{number};\n")));
    folder.write("lib.rs", library);
    succeed(&folder, "clippy-driver --edition 2021 --crate-type lib --emit metadata -D warnings lib.rs");
    assert_alike(&succeed(&folder, "./main"));
}

#[test]
fn the_c_export_decides_as_the_engine() {
    let (folder, mut declarations, mut calls, mut files) =
        (TestFolder::empty(), String::new(), String::new(), String::new());
    folder.write(
        "command.h",
        "#include <stdint.h>\ntypedef struct { const char *by; char flaw; int64_t number; } order;\n",
    );
    for (number, case) in CASES.iter().enumerate() {
        let export = arbitree_exchange::c(&case.project, &Rhai::default(), &options()).unwrap();
        export.write(&folder.path("")).unwrap();
        let leaves = String::from_iter(functions(&export).map(|(signature, call, words)| {
            let lead = if signature.starts_with("void") { "" } else { "return" };
            format!(
                "{signature} {{ {lead} {}; }}\n",
                forward(case, &export, call, &words, |key| format!("%_KEY_{key}"))
            )
        }));
        let driver =
            format!("#define {}\n{}{leaves}", case.leaves.to_uppercase(), include_str!("driver.c.in"));
        folder.write(
            &format!("d{number}.c"),
            driver.replace('$', &format!("g{number}")).replace("%_", &format!("G{number}_")),
        );
        declarations += &format!("void g{number}_run(int, int);\n");
        calls += &format!("g{number}_run({SEED}, {});\n", case.expected.len());
        files += &format!(" d{number}.c");
    }
    folder.write("main.c", format!("{declarations}int main(void) {{ {calls} }}\n"));
    succeed(&folder, &format!("cc {STRICT_C} main.c{files} -o main"));
    assert_alike(&succeed(&folder, "./main"));
}

#[test]
fn a_thousand_stub_actions_take_little_code() {
    for (kind, width) in [
        ("sequence", 1_000),
        ("parallel", 1_000),
        ("priority", 1_000),
        ("reactive_fallback", 10),
        ("sequence", 10),
    ] {
        let ids = |word: &str, numbers: std::ops::Range<usize>| {
            Vec::from_iter(numbers.map(|number| format!("{word}_{number}")))
        };
        let mut nodes = json!({ "top": { "type": "sequence", "children": ids("group", 0..1_000 / width) } });
        for group in 0..1_000 / width {
            nodes[format!("group_{group}")] =
                json!({ "type": kind, "children": ids("action", group * width..(group + 1) * width) });
        }
        ids("action", 0..1_000).into_iter().for_each(|id| nodes[id] = json!({ "type": "action" }));
        let export =
            arbitree_exchange::c(&project(&graph(nodes), &[]), &Rhai::default(), &options()).unwrap();
        let bytes: usize = export.generated.iter().map(|(_, text)| text.len()).sum();
        assert!(bytes < 800_000, "{kind} of {width}: {bytes}");
    }
}
