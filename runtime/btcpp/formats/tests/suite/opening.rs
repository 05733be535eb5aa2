//! Opening XML as people have it: finding its trees, and saying what is wrong.

use std::path::{Path, PathBuf};

use arbitree_formats::xml::{self, Depth, Lookup, Opened};
use arbitree_run::{Ending, Run};
use arbitree_testkit::import::{board, tree};
use arbitree_testkit::support::{TestFolder, prepare};

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

fn said(path: &Path, lookup: &Lookup) -> Vec<String> {
    let Opened { project, warnings, .. } = xml::open(path, lookup).unwrap();
    let mut problems = xml::problems(&project, Depth::Library);
    xml::locate(&project, &mut problems);
    warnings.iter().chain(&problems).map(ToString::to_string).collect()
}

fn run(path: &Path, lookup: &Lookup) -> (Ending, Run) {
    let mut run = Run::new(prepare(&xml::open(path, lookup).unwrap().project), 0, &[]).unwrap();
    (run.finish(50).outcome, run)
}

fn assert_says(found: &[String], expected: &[&str]) {
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, part)| found.contains(part)),
        "{found:#?}"
    );
}

#[test]
fn real_files_run_as_in_the_library_and_warn_once_for_each_cause() {
    const ASSUMED: &str = ":1: warning: the file has no `BTCPP_format`, and is read as format 3";
    for (name, ending, warnings) in [
        ("tree_in_other_file.xml", Ending::Success, &[][..]),
        ("root_is_a_callee.xml", Ending::Success, &[]),
        ("blackboard_check.xml", Ending::Failure, &[ASSUMED]),
        ("shared_blackboard_port.xml", Ending::Success, &[ASSUMED]),
        ("round_robin_format3.xml", Ending::Success, &[ASSUMED]),
        ("own_sleep_format3.xml", Ending::Success, &[ASSUMED]),
        ("latin1.xml", Ending::Success, &[]),
        ("collapsed.xml", Ending::Success, &[]),
        ("stray_text.xml", Ending::Success, &[":5: warning: the text `>`"]),
        ("repeated_warning.xml", Ending::Success, &["the rule of Patiently is not known"]),
        ("ros_pkg.xml", Ending::Success, &["of the ROS package `my_robot` is not found"]),
        ("include_from_workspace.xml", Ending::Success, &["share/dock.xml` is not found"]),
        ("unset_key.xml", Ending::Failure, &["only the stub `ReadBattery` writes the key `level`"]),
    ] {
        assert_says(&said(&file(name), &Lookup::default()), warnings);
        assert_eq!(run(&file(name), &Lookup::default()).0, ending, "{name}");
    }
    assert_says(&said(&file("empty_attempts.xml"), &Lookup::default()), &["`num_attempts` of Retry"]);
}

#[test]
fn each_file_is_saved_as_the_same_bytes() {
    for entry in file("").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        for (name, bytes) in xml::save(&xml::open(&entry, &Lookup::default()).unwrap().project).unwrap() {
            assert!(bytes == std::fs::read(file(&name)).ok(), "{name}");
        }
    }
}

#[test]
fn trees_are_found_on_the_path_and_in_packages_and_else_are_stubs() {
    let (folder, named) = (TestFolder::empty(), |id: &str, content: &str| tree(content).replace("Main", id));
    let calls = r#"<Sequence><SubTree ID="Dock"/><SubTree ID="Park"/><SubTree ID="Park"/></Sequence>"#;
    let include = r#"<include ros_pkg="my_robot" path="trees/dock.xml"/></root>"#;
    folder.write("app/main.xml", tree(calls).replace("</root>", include));
    folder.write("install/share/my_robot/trees/dock.xml", named("Dock", r#"<Script code="@docked := 1"/>"#));
    folder.write("lib/deep/park.xml", named("Park", "<AlwaysFailure/>"));
    let main = folder.path("app/main.xml");
    assert_says(
        &said(&main, &Lookup::default()),
        &["package `my_robot` is not found", "the tree `Dock` is not found", "`Park` is not found"],
    );
    assert_eq!(run(&main, &Lookup::default()).0, Ending::Success);
    let lookup = Lookup { paths: vec![folder.path("install"), folder.path("lib")], ..Lookup::default() };
    assert_says(&said(&main, &lookup), &[]);
    let (ending, ran) = run(&main, &lookup);
    assert_eq!((ending, board(&ran)["docked"].as_f64()), (Ending::Failure, Some(1.0)));
    assert_eq!(run(&main, &Lookup { root: Some("Dock".into()), ..lookup }).0, Ending::Success);
    let trees = xml::trees(&xml::open(&folder.path(""), &Lookup::default()).unwrap().project.document);
    let listed = Vec::from_iter(trees.iter().map(|tree| (&*tree.name, tree.callers.len())));
    assert_eq!(listed, [("Main", 0), ("Park", 2), ("Dock", 1)]);
}

#[test]
fn nodes_are_checked_against_the_models_beside_them() {
    let folder = TestFolder::empty();
    folder.write(
        "nodes.xml",
        r#"<root><TreeNodesModel><Action ID="Spin"><input_port name="angle" type="double"/>
        <input_port name="goal"/><output_port name="code"/></Action></TreeNodesModel></root>"#,
    );
    let lines = [
        "<Sequence>",
        r#"<Spinn/>"#,
        r#"<Spin angel="1"/>"#,
        r#"<Spin angle="half"/>"#,
        r#"<Spin code="error"/>"#,
        r#"<Spin goal="{target}"/>"#,
        r#"<Script code="a := "/>"#,
        r#"<Spin goal="{goal" _skipif="true"/></Sequence>"#,
    ];
    folder.write("t.xml", tree(&lines.join("\n")));
    assert_says(
        &said(&folder.path("t.xml"), &Lookup::default()),
        &[
            "t.xml:4: warning: node `Spinn`: no node model has `Spinn`\n  fix: did you mean `Spin`?",
            "Spin has no port `angel`",
            "`angle` of Spin must be a number, but is \"half\"",
            "the output `code` of Spin is \"error\", which is no key",
            "t.xml:9: error: node `Script`: code=\"a := \" is no script",
            "goal=\"{goal\" lacks a brace",
            "`_skipif` is no condition",
            "nothing in the trees writes the key `target`",
        ],
    );
}

#[test]
fn a_file_without_a_format_is_of_format_4_only_if_it_uses_that() {
    let folder = TestFolder::empty();
    for (content, format) in [
        ("<Go/>", "format 3"),
        (r#"<Sleep seconds="1"/>"#, "format 3"),
        (r#"<Sleep msec="1"/>"#, "format 4, as it uses <Sleep>"),
        (r#"<Go _skipIf="true"/>"#, "format 4, as it uses _skipIf"),
    ] {
        folder.write("t.xml", tree(content).replace(" BTCPP_format=\"4\"", ""));
        assert_says(&said(&folder.path("t.xml"), &Lookup::default()), &[format]);
    }
}

#[test]
fn a_script_may_have_double_quotes_and_a_wrong_one_keeps_no_tree_from_being_imported() {
    let folder = TestFolder::empty();
    folder.write("t.xml", tree(r#"<Script code='a := "it&apos;s"'/>"#));
    assert_eq!(board(&run(&folder.path("t.xml"), &Lookup::default()).1)["a"], "it's");
    let import = arbitree_testkit::import::import_text("t.xml", &tree(r#"<Script code="a :="/>"#)).unwrap();
    assert!(import.warnings[0].message.contains("is no script"));
}
