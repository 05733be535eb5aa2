//! A script that misbehaves costs its own option the tick, and nothing more.

use arbitree_testkit::sandbox::guarded_by_a_fallback;
use arbitree_testkit::support::TestFolder;

use crate::program::RunProgram;

#[test]
fn print_does_not_reach_standard_output() {
    let folder = TestFolder::empty();
    folder.write("graph.json", guarded_by_a_fallback().to_string());
    folder.write("bad.rhai", "fn command(ctx) { print(\"noise\"); debug(\"noise\"); 1 }");
    assert_eq!(folder.run("run graph.json --ticks 3 --json").expect(0, "").lines().len(), 1);
}

#[test]
fn a_sort_that_contradicts_itself_prints_only_the_scripts_error() {
    let folder = TestFolder::empty();
    folder.write("graph.json", guarded_by_a_fallback().to_string());
    folder.write("bad.rhai", "fn command(ctx) { let a = []; for i in 0..200 { a.push(i * 7 % 31); } a.sort(|x, y| if ctx.random() < 0.5 { -1 } else { 1 }); 1 }");
    let err = folder.run("run graph.json --ticks 20").expect(1, "SCRIPT_ERROR").err;
    assert!(err.lines().all(|line| line.contains(": warning: node") || line.starts_with("  fix:")), "{err}");
}
