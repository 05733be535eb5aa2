//! XML that is open as a document.

use arbitree_testkit::support::TestFolder;
use eframe::egui::Key;

use super::{CTRL, Window};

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
