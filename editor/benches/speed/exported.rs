//! Exported Rust and C. Each is compiled into a program that times it.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use arbitree::agent::{Agent, Clock, Value};
use arbitree::sim::{Run, Setup, Tracing};

use arbitree::exchange::{Export, Options};
use arbitree::graph::{Folder, Project};
use arbitree_scripting::Rhai;

use crate::measure::{compare_bytes, compare_times, peak_bytes, race, seconds, tree_of};

fn run_in(folder: &Path, line: &str) -> String {
    let output = Command::new("sh").args(["-c", line]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Gives each leaf a body that calls the function `yes` or `no`, as the floor does.
fn leaves(export: &Export, body: fn(&str) -> String) -> String {
    let signatures = export.report.lines().filter_map(|line| line.strip_prefix("  "));
    signatures
        .map(|signature| {
            format!("{signature} {{ {} }}\n", body(if signature.contains("_9_check") { "yes" } else { "no" }))
        })
        .collect()
}

pub(crate) fn run() {
    let project =
        Project::parse("wide.json", crate::ticks::bt_wide().to_string().into(), Folder::default()).unwrap();
    let (folder, language, options) = (tempfile::tempdir().unwrap(), Rhai::default(), Options::default());
    let [rust, c] = [arbitree::exchange::rust, arbitree::exchange::c]
        .map(|export| export(&project, &language, &options).unwrap());
    let programs = [
        (
            &rust,
            "main.rs",
            include_str!("wide.rs.in").replace("@leaves@", &leaves(&rust, |name| format!("Ok({name}())"))),
            "rustc --edition 2024 -O main.rs",
        ),
        (
            &c,
            "main.c",
            include_str!("wide.c.in").replace("@leaves@", &leaves(&c, |name| format!("return {name}();"))),
            "cc -O2 -flto main.c wide.c -o main",
        ),
    ];
    for (export, file, program, build) in programs {
        export.write(folder.path()).unwrap();
        std::fs::write(folder.path().join(file), program).unwrap();
        let output = run_in(folder.path(), &format!("{build} && ./main"));
        let times = Vec::from_iter(output.split_whitespace().map(|seconds| seconds.parse::<f64>().unwrap()));
        compare_times(&format!("bt-wide from {file}, against its floor"), times[1], times[0]);
    }
}

/// The warehouse's decisions over the observations of one run: interpreted, and with its scripts compiled.
pub(crate) fn warehouse() {
    let folder = arbitree_testkit::support::folder_with("warehouse");
    let mut project = Project::open(folder.path("warehouse.json")).unwrap();
    let setup = arbitree_testkit::support::prepare(&project);
    Arc::make_mut(&mut project.document).interface = Some(arbitree_run::inference::infer(&setup).unwrap());
    let (mut run, mut seen) = (Run::new(setup.clone(), 0, &[]).unwrap(), Vec::new());
    while run.ending().is_none() {
        seen.push(Arc::new(run.observation(0)));
        run.step(Tracing::Off);
    }
    let slow = arbitree::registry().interpreting().prepare(&project).setup.unwrap();
    let tick_of = |setup: &Setup| {
        let mut agent = Agent::new(setup.plans[0].compiled.clone(), 0, 0);
        let run = || {
            for (tick, seen) in (0..).zip(&seen) {
                agent.tick(seen.clone(), Clock::at(tick, 0.1));
            }
        };
        seconds(run) / seen.len() as f64
    };
    let mut options = Options::default();
    options.scripts = true;
    arbitree::exchange::c(&project, &Rhai::default(), &options).unwrap().write(&folder.path("")).unwrap();
    let world = |seen: &Arc<Value>| {
        let fields = seen.as_map().unwrap().iter().map(|(name, value)| format!(".{name} = {value}, "));
        format!("{{{}}},\n", String::from_iter(fields))
    };
    folder.write(
        "main.c",
        include_str!("warehouse.c.in").replace("@worlds@", &String::from_iter(seen.iter().map(world))),
    );
    let compiled =
        run_in(&folder.path(""), "cc -O2 main.c warehouse.c -lm -o main && ./main").trim().parse().unwrap();
    let [typed, interpreted] =
        [&setup, &slow].map(|setup| (0..20).map(|_| tick_of(setup)).fold(f64::MAX, f64::min));
    compare_times("a tick of the warehouse's graph, against compiled to C", typed, compiled);
    compare_times("the same interpreted, against compiled to C", interpreted, compiled);
    let run = |setup: &Arc<Setup>| drop(Run::new(setup.clone(), 0, &[]).unwrap().finish(10_000));
    let [typed, interpreted] =
        race([&mut || run(&setup), &mut || run(&slow)]).map(|time| time / seen.len() as f64);
    compare_times("a tick with its world in Rhai, interpreted against typed", interpreted, typed);
}

/// The export of the largest graph, against loading and checking it.
pub(crate) fn large() {
    let text = tree_of(100_000).to_string().replace("\"condition\"", "\"action\"");
    let load = || Project::parse("large.json", text.as_str().into(), Folder::default()).unwrap();
    let mut check = || drop(arbitree::registry().prepare(&load()).setup.unwrap());
    let mut export = || drop(arbitree::exchange::c(&load(), &Rhai::default(), &Options::default()).unwrap());
    let quickest = |work: &mut dyn FnMut()| (0..3).map(|_| seconds(&mut *work)).fold(f64::INFINITY, f64::min);
    compare_times(
        "100,000 nodes to C, against loading and checking them",
        quickest(&mut export),
        quickest(&mut check),
    );
    compare_bytes("memory, likewise", peak_bytes(export), peak_bytes(check));
}
