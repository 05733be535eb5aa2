//! XML that is open as a document.

use arbitree_testkit::support::TestFolder;
use eframe::egui::Key;

use super::{CTRL, Window};
use crate::program::RunProgram;

const MAIN: &str = r#"<root BTCPP_format="4">
    <BehaviorTree ID="Main">
        <Sequence>
            <Plan path="{route}" />
            <SubTree ID="Dock" />
        </Sequence>
    </BehaviorTree>
</root>
"#;
const DOCK: &str =
    r#"<root BTCPP_format="4"><BehaviorTree ID="Dock"><Spin angle="1"/></BehaviorTree></root>"#;
const MODELS: &str = r#"<root><TreeNodesModel>
    <Action ID="Plan"><output_port name="path"/></Action>
    <Action ID="Spin"><input_port name="angle" type="double" default="1.57">How far to turn.</input_port></Action>
</TreeNodesModel></root>"#;

fn open() -> (TestFolder, Window) {
    let folder = TestFolder::empty();
    [("main.xml", MAIN), ("dock.xml", DOCK), ("nodes.xml", MODELS)]
        .into_iter()
        .for_each(|(name, text)| folder.write(name, text));
    let window = Window::open(&folder, Some("main.xml"));
    (folder, window)
}

#[test]
fn a_node_from_the_models_gets_a_completed_key_and_is_saved_as_its_own_line() {
    let (folder, mut window) = open();
    window.select("Sequence");
    window.key(Key::A);
    window.enter("Spin");
    window.expect("How far to turn.");
    window.fill("Port angle", "{ro");
    window.chord(CTRL, Key::S);
    let added = "    <Spin angle=\"{route}\"/>\n        </Sequence>";
    assert_eq!(folder.read("main.xml"), MAIN.replace("</Sequence>", added));
    assert!(!folder.path("main.arbitree").exists());
}

#[test]
fn a_tree_of_another_file_is_listed_and_saved_there() {
    let (folder, mut window) = open();
    window.click("Project");
    window.click("Show Dock");
    window.select("Spin");
    window.fill("Port angle", "half");
    window.chord(CTRL, Key::S);
    assert_eq!(
        [folder.read("main.xml"), folder.read("dock.xml")],
        [MAIN.into(), DOCK.replace("\"1\"", "\"half\"")]
    );
    window.wait_for("Problems (1)");
    window.click("Problems (1)");
    window.wait_for("“angle” of Spin must be a number");
}

#[test]
fn a_file_that_changes_on_disk_is_read_again() {
    let (folder, mut window) = open();
    folder.replace("main.xml", "<Sequence>", "<Sequence><Honk/>");
    window.wait_for("Node Honk");
}

#[test]
fn xml_can_be_saved_as_a_graph() {
    let (folder, mut window) = open();
    window.save_as(&folder, "out/t.json");
    assert!(folder.read("out/t.json").contains("\"Spin\"") && folder.read("main.xml") == MAIN);
}

#[test]
fn a_new_condition_takes_what_is_typed_next() {
    let (folder, mut window) = open();
    window.select("Plan");
    window.click("Add a condition");
    window.click("_skipIf");
    window.settle();
    window.enter("true");
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("main.xml"), MAIN.replace("}\" />", "}\" _skipIf=\"true\" />"));
}

fn edit_main(window: &mut Window) {
    window.select("Plan");
    window.fill("Port path", "{detour}");
    window.key(Key::Enter);
}

#[test]
fn keeping_my_edits_leaves_a_colleagues_change_of_another_file() {
    let (folder, mut window) = open();
    edit_main(&mut window);
    let theirs = DOCK.replace("Spin angle=\"1\"", "Honk");
    folder.write("dock.xml", &theirs);
    window.wait_for("dock.xml has changed on disk");
    window.click("Keep my edits");
    window.chord(CTRL, Key::S);
    assert_eq!(
        [folder.read("main.xml"), folder.read("dock.xml")],
        [MAIN.replace("route", "detour"), theirs.clone()]
    );
    window.wait_for("Reloaded dock.xml");

    window.chord(CTRL, Key::Z);
    window.chord(CTRL, Key::S);
    window.expect("dock.xml has changed on disk, and Undo has brought its older version back");
    window.click("Cancel");
    assert_eq!(folder.read("dock.xml"), theirs);
}

#[test]
fn keeping_my_edits_of_the_same_file_replaces_it() {
    let (folder, mut window) = open();
    edit_main(&mut window);
    folder.replace("main.xml", "<Sequence>", "<Sequence><Honk/>");
    window.wait_for("saving replaces main.xml");
    window.click("Keep my edits");
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("main.xml"), MAIN.replace("route", "detour"));
}

#[test]
fn keeping_my_edits_covers_only_the_files_that_the_question_named() {
    let (folder, mut window) = open();
    edit_main(&mut window);
    folder.replace("dock.xml", "angle=\"1\"", "angle=\"9\"");
    window.wait_for("dock.xml has changed on disk");
    window.click("Keep my edits");
    window.click("Project");
    window.click("Show Dock");
    window.select("Spin");
    window.fill("Port angle", "2");
    window.key(Key::Enter);
    folder.replace("main.xml", "<Sequence>", "<Sequence><Honk/>");
    window.wait_for("saving replaces main.xml");
    window.click("Keep my edits");
    window.chord(CTRL, Key::S);
    window.expect("dock.xml has changed on disk since it was read");
    assert!(folder.read("dock.xml").contains("angle=\"9\""));
}

#[test]
fn undoing_kept_edits_does_not_write_the_old_version_unasked() {
    let (folder, mut window) = open();
    edit_main(&mut window);
    folder.replace("main.xml", "<Sequence>", "<Sequence><Honk/>");
    window.wait_for("saving replaces main.xml");
    window.click("Keep my edits");
    window.chord(CTRL, Key::Z);
    window.chord(CTRL, Key::S);
    window.expect("Undo has brought its older version back");
    assert!(folder.read("main.xml").contains("Honk"));
}

#[test]
fn a_save_restores_a_file_that_was_deleted() {
    let (folder, mut window) = open();
    std::fs::remove_file(folder.path("main.xml")).unwrap();
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("main.xml"), MAIN);
}

#[test]
fn one_read_only_file_keeps_all_from_being_saved() {
    let (folder, mut window) = open();
    let mut permissions = folder.path("main.xml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("main.xml"), permissions).unwrap();
    edit_main(&mut window);
    window.click("Project");
    window.click("Show Dock");
    window.select("Spin");
    window.fill("Port angle", "2");
    window.chord(CTRL, Key::S);
    window.expect("Nothing was saved");
    assert_eq!([folder.read("main.xml"), folder.read("dock.xml")], [MAIN, DOCK]);
}

#[test]
fn xml_saved_in_another_folder_finds_all_that_it_did_and_asks_about_a_side_file() {
    let folder = TestFolder::empty();
    let main = MAIN.replace("    <BehaviorTree", "    <include path=\"lib/zap.xml\"/>\n    <BehaviorTree");
    folder.write("a/main.xml", main.replace("</Sequence>", "<SubTree ID=\"Zap\"/></Sequence>"));
    folder.write("a/lib/zap.xml", DOCK.replace("Dock", "Zap"));
    folder.write("a/dock.xml", DOCK);
    folder.write("a/nodes.xml", MODELS);
    folder.write("a/main.arbitree", r#"{ "nodes": { "Main/Plan": { "script": "plan.rhai" } } }"#);
    folder.write("a/plan.rhai", "fn tick(ctx) { ctx.set(\"route\", 1); Status::Success }");
    folder.write("b/c/copy.arbitree", "{ \"version\": 1 }");
    let mut window = Window::open(&folder, Some("a/main.xml"));
    window.save_as(&folder, "b/c/copy.xml");
    window.expect("Replace copy.arbitree?");
    assert!(!folder.path("b/c/copy.xml").exists());
    window.click("Replace the file");
    assert!(folder.read("b/c/copy.xml").contains("<include path=\"../../a/lib/zap.xml\"/>"));
    assert!(folder.read("b/c/copy.arbitree").contains("../../a/nodes.xml"));
    folder.run("check b/c/copy.xml --deny-warnings").expect(0, "no problems");
    let trace = |file: &str| folder.run(&format!("run {file} --trace")).out;
    assert_eq!(trace("b/c/copy.xml"), trace("a/main.xml"));
}
