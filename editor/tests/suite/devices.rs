//! Exports with scripts and devices, on the command line.

use arbitree_testkit::export::{STRICT_C, attempt, succeed};
use arbitree_testkit::support::{TestFolder, folder_with};

use crate::program::RunProgram;

const BUILD: &str = "out/warehouse.c out/warehouse_check.c write.c -Iout -DWAREHOUSE_STREAM -lm -o check";

fn checked_warehouse() -> TestFolder {
    let folder = folder_with("warehouse");
    folder.write(
        "write.c",
        "#include <stdio.h>\n#include \"warehouse.h\"
        void warehouse_write(warehouse_context *ctx, const uint8_t *bytes, size_t count) {
            static FILE *log;
            (void)ctx, log = log ? log : fopen(\"device.log\", \"wb\");
            fwrite(bytes, 1, count, log);
        }\n",
    );
    folder.run("run warehouse.json --ticks 300 --record good.rec");
    folder
        .run("export warehouse.json --to c --scripts --check good.rec -o out")
        .expect(0, "nothing to write by hand");
    succeed(&folder, &format!("cc {STRICT_C} {BUILD}"));
    assert_eq!(succeed(&folder, "./check"), "The same decisions in all 300 ticks.\n");
    folder
}

#[test]
fn a_changed_script_shows_in_the_check_and_in_the_stream() {
    let folder = checked_warehouse();
    let first = r#"{"tick":0,"active":["robot","mission","job","fetch","go_pick"],"commands":[{"op":"none","v":1.5}]}"#;
    folder.run("attach device.log --graph warehouse.json --no-window").expect(0, first);
    folder.replace("motion.rhai", "* 1.0", "* 0.9");
    folder
        .run("attach device.log --graph warehouse.json --no-window")
        .expect(1, "from another version of warehouse.json")
        .expect(1, first);
    folder
        .run("export warehouse.json --to c --scripts --check good.rec -o out")
        .expect(0, "inferred from short runs");
    succeed(&folder, &format!("cc {STRICT_C} {BUILD}"));
    let (is_same, said) = attempt(&folder, "./check");
    assert!(!is_same && said.ends_with(" differs: command 0 is another, in its field v.\n"), "{said}");
}

#[test]
fn a_recording_with_other_parameters_gets_a_warning() {
    let folder = folder_with("warehouse");
    folder.run("run warehouse.json --ticks 9 --param dock.low=99.0 --record other.rec");
    folder
        .run("export warehouse.json --to c --scripts --check other.rec -o out")
        .expect(0, "other parameters of `dock`");
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let folder = folder_with("warehouse");
    folder.run("run warehouse.json --ticks 9 --fault dock=throw --record faulty.rec");
    folder.write(
        "free.json",
        r#"{"version": 1, "root": "a", "nodes": {"a": {"type": "behavior", "expr": "1"}}}"#,
    );
    for (line, cause) in [
        ("export warehouse.json --to c --scripts --check faulty.rec -o out", "injected faults"),
        ("export warehouse.json --to svg --scripts -o out.svg", "only --to rust and --to c"),
        ("export free.json --to c --scripts -o out", "need the graph's interface"),
        ("attach dock.rhai --graph warehouse.json --no-window", "no frame of a device"),
        ("attach missing.log --graph warehouse.json --no-window", "is no file, no serial port"),
        ("attach dock.rhai", "add --graph FILE"),
    ] {
        folder.run(line).expect(2, cause);
    }
    assert!(!folder.path("out").exists());
}
