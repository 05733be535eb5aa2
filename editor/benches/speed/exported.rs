//! bt-wide as exported Rust and C. Each is compiled into a program that times it beside the floor.

use std::path::Path;
use std::process::Command;

use arbitree::exchange::{Export, Options};
use arbitree::graph::{Folder, Project};
use arbitree_scripting::Rhai;

use crate::measure::compare_times;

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
