//! Editing XML that is open as a document, and saving it.

use std::sync::Arc;

use arbitree_formats::xml::{self, Category, Change, Direction, Lookup, Models, Port};
use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::{Child, Document, Project};
use arbitree_testkit::support::TestFolder;
use serde_json::json;

const MAIN: &str = "<?xml version='1.0'?>\r
<root BTCPP_format=\"4\" main_tree_to_execute=\"Main\">\r
\t<include path=\"lib/dock.xml\" />\r
\t<BehaviorTree ID=\"Main\">\r
\t\t<Sequence>\r
\t\t\t<!-- First. -->\r
\t\t\t<Drive  speed='1.50'\r
\t\t\t        goal=\"{goal}\" /> <!-- Slowly. -->\r
\r
\t\t\t<SubTree ID=\"Dock\"/>\r
\t\t</Sequence>\r
\t</BehaviorTree>\r
\t<TreeNodesModel>\r
\t\t<Action ID=\"Drive\">\r
\t\t\t<input_port name=\"speed\"/>\r
\t\t\t<input_port name=\"goal\"/>\r
\t\t</Action>\r
\t\t<Action ID=\"Spin\"/>\r
\t</TreeNodesModel>\r
</root>";
const DOCK: &str = "<root BTCPP_format=\"4\">
  <BehaviorTree ID=\"Dock\">
    <Timeout msec=\"500\"><Plug/></Timeout>
  </BehaviorTree>
</root>
";

struct Open {
    folder: TestFolder,
    project: Project,
}

impl Open {
    fn new() -> Self {
        let folder = TestFolder::empty();
        folder.write("main.xml", MAIN);
        folder.write("lib/dock.xml", DOCK);
        Self { project: xml::open(&folder.path("main.xml"), &Lookup::default()).unwrap().project, folder }
    }

    fn take(mut self, edited: Document) -> Self {
        self.project.document = Arc::new(xml::settle(&self.project.document, edited));
        self
    }

    fn edit(self, edit: Edit) -> Self {
        let edited = self.project.document.with_edit(edit).unwrap().0;
        self.take(edited)
    }

    fn change(self, change: Change) -> Self {
        let edited = xml::change(&self.project.document, change).unwrap().0;
        self.take(edited)
    }

    fn set(self, id: &str, name: &str, text: Option<&str>) -> Self {
        self.change(Change::Attribute { id: id.into(), name: name.into(), text: text.map(String::from) })
    }

    /// Saves, opens again, and returns the two files.
    fn saved(&mut self) -> [String; 2] {
        for (name, bytes) in xml::save(&self.project).unwrap() {
            bytes.into_iter().for_each(|bytes| self.folder.write(&name, bytes));
        }
        self.project = xml::open(&self.folder.path("main.xml"), &Lookup::default()).unwrap().project;
        ["main.xml", "lib/dock.xml"].map(|name| self.folder.read(name))
    }
}

#[test]
fn an_attribute_changes_nothing_around_it_and_goes_to_its_own_file() {
    let mut open = Open::new().set("Drive", "speed", Some("2 'fast'")).set("Timeout", "msec", Some("0"));
    assert_eq!(open.saved(), [MAIN.replace("1.50", "2 &apos;fast&apos;"), DOCK.replace("500", "0")]);
    assert!(!open.folder.path("main.arbitree").exists());
    let mut open = Open::new().set("Plug", "_skipIf", Some("a < 1"));
    assert_eq!(open.saved(), [MAIN.into(), DOCK.replace("<Plug", "<Plug _skipIf=\"a &lt; 1\"")]);
    assert_eq!(open.set("Plug", "_skipIf", None).saved(), [MAIN, DOCK]);
}

#[test]
fn a_node_from_a_model_keeps_its_type_however_often_it_is_added() {
    let open = Open::new();
    let (mut document, models) =
        (Document::clone(&open.project.document), Models::of(&open.project.document));
    for id in ["Spin", "Spin_2"] {
        let node = xml::template(models.get("Spin", false).unwrap(), &models, false);
        document.nodes.insert(id.into(), node.into());
        Arc::make_mut(&mut document.nodes["Sequence"]).children.push(Child::new(id));
    }
    let added = "\t\t\t<Spin/>\r\n\t\t\t<Spin/>\r\n\t\t</Sequence>";
    assert_eq!(open.take(document).saved()[0], MAIN.replace("\t\t</Sequence>", added));
}

#[test]
fn a_deleted_node_takes_only_its_own_lines_along() {
    let without = MAIN.replace("\r\n\r\n\t\t\t<SubTree ID=\"Dock\"/>", "");
    assert_eq!(Open::new().edit(Edit::Delete(vec!["Dock".into()])).saved(), [&without, DOCK]);
}

#[test]
fn renaming_a_tree_a_model_or_a_port_changes_each_use() {
    let port = Port { name: "pace".into(), direction: Direction::Both, ..Port::default() };
    let mut open = Open::new()
        .change(Change::RenameTree { top: "Timeout".into(), name: "Charge".into() })
        .change(Change::Port { model: "Drive".into(), name: "speed".into(), port: Some(port) })
        .change(Change::RenameModel { id: "Drive".into(), to: "Go".into() });
    let [main, dock] = open.saved();
    assert_eq!(dock, DOCK.replace("Dock", "Charge"));
    let expected = MAIN
        .replace("\"Dock\"", "\"Charge\"")
        .replace("input_port name=\"speed", "inout_port name=\"pace")
        .replace(" speed=", " pace=")
        .replace("Drive", "Go");
    assert_eq!(main, expected);
    let taken = xml::change(&open.project.document, Change::AddTree { name: "Spin".into(), beside: None });
    assert!(taken.unwrap_err().contains("already a tree or a node type `Spin`"));
}

#[test]
fn new_trees_and_models_are_laid_out_like_the_rest() {
    let mut open = Open::new()
        .change(Change::AddTree { name: "Rest".into(), beside: Some("Plug".into()) })
        .change(Change::Model { id: "IsFull".into(), category: Category::Condition });
    let [main, dock] = open.saved();
    assert_eq!(main, MAIN.replace("\t</TreeN", "\t\t<Condition ID=\"IsFull\"/>\r\n\t</TreeN"));
    assert_eq!(dock, DOCK.replace("</root>", "  <BehaviorTree ID=\"Rest\">\n  </BehaviorTree>\n</root>"));
}

#[test]
fn stub_settings_go_to_the_side_file_and_follow_their_node() {
    let table = Table::Settings("Plug".into());
    let mut open = Open::new().edit(Edit::SetEntry { table, key: "ticks".into(), value: Some(json!(3)) });
    assert_eq!(open.saved(), [MAIN, DOCK]);
    let side: serde_json::Value = serde_json::from_str(&open.folder.read("main.arbitree")).unwrap();
    assert_eq!(
        side,
        json!({ "version": 1, "nodes": { "Dock/Plug": { "ticks": 3, "near": "1 1 72be 0 0" } } })
    );
    open.folder.replace("main.xml", "<Sequence>", "<Sequence><Plug/>");
    let document = xml::open(&open.folder.path("main.xml"), &Lookup::default()).unwrap().project.document;
    let ticks = ["Plug", "Plug_2"].map(|id| document.nodes[id].settings.get("ticks").cloned());
    assert_eq!(ticks, [None, Some(json!(3))]);
}

#[test]
fn a_model_that_two_files_declare_changes_in_both() {
    let mut open = Open::new();
    open.folder.replace(
        "lib/dock.xml",
        "</root>",
        "<TreeNodesModel><Action ID=\"Spin\"/></TreeNodesModel></root>",
    );
    open.project = xml::open(&open.folder.path("main.xml"), &Lookup::default()).unwrap().project;
    let files = open.change(Change::RenameModel { id: "Spin".into(), to: "Turn".into() }).saved();
    assert!(files.iter().all(|text| text.contains("ID=\"Turn\"") && !text.contains("Spin")));
}

#[test]
fn a_name_that_the_declared_encoding_lacks_is_refused() {
    let mut open = Open::new();
    open.folder.write(
        "lib/dock.xml",
        format!("<?xml version=\"1.0\" encoding=\"US-ASCII\"?>{}", DOCK.replace("Plug", "Spin")),
    );
    open.project = xml::open(&open.folder.path("main.xml"), &Lookup::default()).unwrap().project;
    let open = open.change(Change::RenameModel { id: "Spin".into(), to: "Drehenö".into() });
    assert!(
        xml::save(&open.project).unwrap_err().to_string().contains("lacks a letter of the name `Drehenö`")
    );
}
