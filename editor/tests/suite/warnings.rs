//! `check` warns of graphs that run, but not safely, and `export` repeats that.

use arbitree_testkit::support::folder_with;

use crate::program::RunProgram;

#[test]
fn each_flaw_of_the_warehouse_gets_one_warning_from_check_and_from_export() {
    let folder = folder_with("warehouse");
    folder.run("check warehouse.json").expect(0, "no problems");
    folder_with("guard").run("check guard.json").expect(0, "no problems");
    for (flaw, warning) in [
        ("conditional_last_resort", "the last resort `emergency_stop` applies only when `carrying` holds"),
        ("stub_verifier", "the verifier is a stub, and passes every command"),
        ("disabled_verifier", "the verifier is disabled"),
        ("uninterruptible_mission", "`mission` has no limit on `times`, so it can shut out `yield` for ever"),
    ] {
        folder.run(&format!("check {flaw}.json")).expect(0, warning).expect(0, "0 errors, 1 warning");
        for target in ["c", "rust", "bundle"] {
            assert!(
                folder
                    .run(&format!("export {flaw}.json --to {target} -o {flaw}_{target}"))
                    .expect(0, "Wrote")
                    .err
                    .contains(warning)
            );
        }
    }
}
