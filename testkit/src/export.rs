//! What the tests of export share.

use std::process::Command;

use std::sync::Arc;

use arbitree_agent::{Agent, Clock, Value};
use arbitree_exchange::{Export, Options, RecordedRun, RecordedTick};
use arbitree_graph::Project;
use arbitree_scripting::Rhai;

use crate::support::{TestFolder, prepare};

pub const STRICT_C: &str = "-std=c99 -Wall -Wextra -Werror -pedantic";

/// Runs a compiler or a program in the folder's folder, and returns whether it succeeded, and its output.
pub fn attempt(folder: &TestFolder, line: &str) -> (bool, String) {
    let mut words = line.split_whitespace();
    let program = words.next().unwrap();
    let program = if program.starts_with("./") { folder.path(program) } else { program.into() };
    let output = Command::new(program).args(words).current_dir(folder.path("")).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
pub fn succeed(folder: &TestFolder, line: &str) -> String {
    let (succeeded, output) = attempt(folder, line);
    assert!(succeeded, "{line:.200}: {output:.4000}");
    output
}

/// Options for an export with scripts, and with a check against what the interpreter makes of `observations`, and of events by chance.
pub fn checked_against_interpreter(
    project: &Project,
    observations: impl IntoIterator<Item = Value>,
) -> Options {
    let (seed, agent, mut dice) = (7, 2, arbitree_run::Dice::new(3));
    let mut interpreter = Agent::new(prepare(project).plans[0].compiled.clone(), seed, agent);
    let ticks = (0..).zip(observations).map(|(tick, observation)| {
        let clock = Clock::at(tick, project.document.dt());
        let mut names = Vec::from_iter(interpreter.compiled().events.iter().map(|event| event.name.clone()));
        names.extend(names.clone());
        let events = Vec::from_iter(names.into_iter().filter(|_| dice.chance(0.2)));
        events.iter().for_each(|name| {
            interpreter.send(arbitree_agent::AgentEvent::new(name.clone(), ())).unwrap_or_default()
        });
        let status = interpreter.tick(Arc::new(observation.clone()), clock);
        let (micros, commands) = ((clock.seconds * 1e6).round() as u64, interpreter.commands().to_vec());
        RecordedTick { micros, observation, events, answers: Vec::new(), status, commands }
    });
    let mut options = Options::default();
    options.scripts = true;
    options.recorded = Some(RecordedRun { seed, agent, ticks: ticks.collect() }.into());
    options
}

/// Builds an export's check as C with sanitizers, and compiles it as C++ too. Returns what the check prints.
/// It leaves its stream in `c.log`.
pub fn run_c_check(folder: &TestFolder, project: &Project, options: &Options) -> String {
    let export = arbitree_exchange::c(project, &Rhai::default(), options).unwrap();
    export.write(&folder.path("")).unwrap();
    let name = export.generated[0].0.trim_end_matches(".h");
    let write = "void $_write($_context *ctx, const uint8_t *bytes, size_t count) {
        static FILE *log;
        (void)ctx, log = log ? log : fopen(\"c.log\", \"wb\");
        fwrite(bytes, 1, count, log);
    }";
    folder.write(
        "write.c",
        format!("#include <stdio.h>\n#include \"{name}.h\"\n{}\n", write.replace('$', name)),
    );
    let leaves =
        Some(format!("{name}_leaves.c")).filter(|file| folder.path(file).exists()).unwrap_or_default();
    let (files, stream) =
        (format!("{name}.c {name}_check.c {leaves}"), format!("-D{}_STREAM", name.to_uppercase()));
    succeed(
        folder,
        &format!("c++ -x c++ -std=c++11 -Wall -Wextra -Werror -pedantic -fsyntax-only {stream} {files}"),
    );
    succeed(folder, &format!("cc {STRICT_C} -fsyntax-only {name}.c"));
    let sanitizers = "-fsanitize=undefined,float-cast-overflow,bounds-strict -fno-sanitize-recover=all";
    succeed(folder, &format!("cc {STRICT_C} {sanitizers} {stream} {files} write.c -lm -o check_c"));
    attempt(folder, "./check_c").1
}

/// Runs the check of a Rust export, with Clippy and `rust.log`. `leaves` has the methods of those that are not compiled.
pub fn run_rust_check(folder: &TestFolder, project: &Project, options: &Options, leaves: &str) -> String {
    let export: Export = arbitree_exchange::rust(project, &Rhai::default(), options).unwrap();
    export.write(&folder.path("")).unwrap();
    folder.write("libm.rs", libm());
    let main = "use graph::*;
        #[path = \"examples/check/recorded.rs\"] mod recorded;
        struct Own(Vec<u8>);
        impl Leaves for Own {
            const STREAM: Stream = Stream::Full;
            fn write(&mut self, bytes: &[u8]) { self.0.extend(bytes) }
            LEAVES
        }
        fn main() { std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap() }
        fn check() {
            let mut own = Own(Vec::new());
            match recorded::check(&mut own) {
                Ok(ticks) => println!(\"The same decisions in all {ticks} ticks.\"),
                Err(difference) => println!(\"{difference}\"),
            }
            std::fs::write(\"rust.log\", own.0).unwrap();
        }";
    folder.write("main.rs", format!("extern crate graph;\n{}", main.replace("LEAVES", leaves)));
    succeed(folder, "rustc --crate-type lib libm.rs");
    let library = "--edition 2021 --crate-type lib --crate-name graph --extern libm=liblibm.rlib src/lib.rs";
    succeed(folder, &format!("clippy-driver -D warnings {library}"));
    succeed(folder, "rustc --edition 2021 -L . main.rs -o check_rust");
    attempt(folder, "./check_rust").1
}

/// The tests have no registry, so `std` stands in for the crate `libm`.
fn libm() -> String {
    let one = ["sqrt", "floor", "ceil", "round", "trunc", "sin", "cos"].map(|name| {
        format!(
            "pub fn {name}(x: f64) -> f64 {{ x.{name}() }} pub fn {name}f(x: f32) -> f32 {{ x.{name}() }}"
        )
    });
    one.concat()
        + "pub fn pow(x: f64, y: f64) -> f64 { x.powf(y) } pub fn powf(x: f32, y: f32) -> f32 { x.powf(y) }"
}

/// What the check of an export in `"c"` or `"rust"` prints, built without lints, sanitizers and the stream.
pub fn quickly(project: &Project, options: &Options, language: &str) -> String {
    let (folder, generate) =
        (TestFolder::empty(), if language == "c" { arbitree_exchange::c } else { arbitree_exchange::rust });
    generate(project, &Rhai::default(), options)
        .unwrap()
        .generated
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    let main = "mod graph { use super::libm; include!(\"src/graph.rs\"); }
        #[path = \"examples/check/recorded.rs\"] mod recorded;
        fn check() { match recorded::check(&mut ()) { Ok(_) => println!(\"The same decisions\"), Err(it) => println!(\"{it}\") } }
        fn main() { std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap() }";
    folder.write("main.rs", format!("mod libm {{ {} }}\n{main}", libm()));
    let build = if language == "c" {
        "cc -w -pipe graph.c graph_check.c -lm -o check"
    } else {
        "rustc --edition 2021 --cap-lints allow -C codegen-units=1 main.rs -o check"
    };
    match attempt(&folder, build) {
        (true, _) => attempt(&folder, "./check").1,
        (false, said) => said,
    }
}
