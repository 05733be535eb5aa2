//! Compiles the exports of many graphs into one program for each language, and compares every tick.

use std::sync::LazyLock;

use arbitree_agent::Value;
use arbitree_exchange::{Export, Options};
use arbitree_graph::Project;
use arbitree_scripting::Rhai;
use arbitree_sim::{Run, Tracing};
use arbitree_testkit::export::{STRICT_C, succeed};
use arbitree_testkit::random_graph::random_graph;
use arbitree_testkit::support::{TestFolder, prepare, project};

const RANDOM_GRAPHS: u64 = 120;
const SEED: u64 = 7;

struct Case {
    project: Project,
    /// Which leaves of the drivers it uses: `scripted` or `chance`.
    leaves: &'static str,
    /// A line for each tick.
    expected: Vec<String>,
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

fn tick(run: &mut Run) -> String {
    run.step(Tracing::Off);
    let agent = &run.agents()[0];
    let command =
        |command: &Value| command.get("by").map_or(command.to_string(), |by| by.as_str().unwrap().into());
    let board = agent
        .board()
        .into_iter()
        .filter(|entry| !entry.key.contains('/'))
        .map(|entry| entry.value.to_string());
    Vec::from_iter(
        [run.statuses()[0].name().into()]
            .into_iter()
            .chain(agent.commands().iter().map(command))
            .chain(board),
    )
    .join(" ")
}

fn options() -> Options {
    let mut options = Options::default();
    options.commands = 100;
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
fn forward(case: &Case, call: &str, words: &[&str], key: impl Fn(&str) -> String) -> String {
    let wanted: &[&str] = match (case.leaves, call) {
        ("chance", _) => &["salt", "a", "b"],
        (_, "applicable" | "committed") => &[call],
        (_, "command") => &["flaws", "costs"],
        (_, "verify") => &["rejects"],
        (_, "cost") => &[],
        _ => &["outcomes"],
    };
    let own = ["command", "active", "last"].into_iter().filter(|name| words.contains(name)).map(String::from);
    let parameters = wanted
        .iter()
        .map(|name| if words.contains(name) { name.to_string() } else { key(&name.to_uppercase()) });
    format!(
        "{}_{call}(ctx{})",
        case.leaves,
        String::from_iter(own.chain(parameters).map(|name| format!(", {name}")))
    )
}

fn assert_alike(output: &str) {
    let mut lines = output.lines();
    for case in &*CASES {
        for (tick, expected) in case.expected.iter().enumerate() {
            assert_eq!(lines.next(), Some(expected.as_str()), "{} at tick {tick}", case.project.name);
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
            format!("{signature} {{ {} }}\n", forward(case, call, &words, |key| format!("Key::{key}")))
        }));
        modules += &format!(
            "pub mod g{number} {{ include!(\"g{number}.rs\"); }} mod d{number} {{ use super::g{number}::*; {}!(); drive!({methods}); }}\n",
            case.leaves
        );
        calls += &format!("d{number}::run({SEED}, {});\n", case.expected.len());
    }
    folder.write("main.rs", format!("{}{modules}fn main() {{ {calls} }}", include_str!("driver.rs.in")));
    succeed(&folder, "rustc --edition 2024 main.rs");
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
                forward(case, call, &words, |key| format!("%_KEY_{key}"))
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
