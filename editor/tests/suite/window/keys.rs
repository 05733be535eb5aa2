//! Finding a key, and renaming it everywhere.

use arbitree_testkit::support::TestFolder;
use eframe::egui::Key;

use super::{CTRL, Window};
use crate::program::RunProgram;

fn rename(window: &mut Window, old: &str, new: &str) {
    window.chord(CTRL, Key::F);
    window.enter(&format!("{{{old}}}"));
    window.fill("key", new);
    window.key(Key::Enter);
}

#[test]
fn a_rename_reaches_scripts_subtrees_rules_and_tests_and_can_be_undone() {
    let folder = TestFolder::empty();
    let files = [
        (
            "g.json",
            r#"{ "version": 2, "root": "top", "on_finish": "restart", "blackboard": { "spot": 0, "other": 0 }, "team": { "keys": { "spot": "max" } },
            "rules": { "grows": { "always": "ctx.get(\"spot\") > 0" } },
            "nodes": { "top": { "type": "sequence", "children": ["count", "use"] }, "count": { "type": "action", "script": "count.rhai" },
              "use": { "type": "subtree", "file": "part.json", "params": { "spot": { "$board": "spot" } } } } }"#,
        ),
        (
            "part.json",
            r#"{ "version": 2, "root": "say", "nodes": { "say": { "type": "action", "expr": "ctx.emit(ctx.get(\"spot\")); Status::Success" } } }"#,
        ),
        (
            "count.rhai",
            "import \"lib\" as lib;\nfn tick(ctx) { ctx.set(\"@spot\", lib::next(ctx)); ctx.note(\"spot\"); Status::Success }\n",
        ),
        ("lib.rhai", "fn next(ctx) { ctx.get(\"spot\") + 1 }\n"),
        (
            "g.test.json",
            r#"{ "version": 1, "graph": "g.json", "tests": [{ "name": "spot", "ticks": [{ "blackboard": { "spot": 4 }, "expect": "commands == [5] && ctx.get(\"spot\") == 5" }] }] }"#,
        ),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    let mut window = Window::open(&folder, Some("g.json"));
    rename(&mut window, "spot", "other");
    window.expect("there is already a key “other”");
    for text in ["WRITTEN BY", "count", "say", "grows"] {
        window.expect(text);
    }
    rename(&mut window, "spot", "place");
    window.expect("also in 4 files, which Save writes. Check the string \"spot\" at count.rhai:2");
    window.key(Key::Period);
    window.expect("Run healthy");
    assert_eq!(folder.read("lib.rhai"), files[3].1);
    window.chord(CTRL, Key::Z);
    window.expect("Undid renaming the key spot to place");
    window.chord(CTRL, Key::S);
    assert!(files[1..].iter().all(|(name, text)| folder.read(name) == *text));
    window.chord(CTRL.plus(eframe::egui::Modifiers::SHIFT), Key::Z);
    window.chord(CTRL, Key::S);
    assert_eq!(files.map(|(name, _)| folder.read(name).matches("spot").count()), [0, 0, 1, 0, 1]);
    folder.run("test g.test.json").expect(0, "1 passed");
}

#[test]
fn a_rename_in_xml_changes_only_the_places_that_name_the_key() {
    let text = |key: &str, same: &str| {
        format!(
            r#"<root BTCPP_format="4" main_tree_to_execute="M">
  <BehaviorTree ID="M">
    <Sequence>
      <Find at="{{{key}}}" label="spot"/>
      <Script code="{key} := 'spot'; spots := {key}" _skipIf="@{key} == 1"/>
      <SetBlackboard output_key="{key}" value="1"/>
      <Go spot="{same}"/>
      <SubTree ID="S" {key}="{{=}}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="S"><Go to="{{{key}}}"/></BehaviorTree>
  <TreeNodesModel><SubTree ID="S"><input_port name="{key}"/></SubTree></TreeNodesModel>
</root>
"#
        )
    };
    let folder = TestFolder::empty();
    folder.write("t.xml", text("spot", "{=}"));
    let mut window = Window::open(&folder, Some("t.xml"));
    rename(&mut window, "spot", "place");
    window.chord(CTRL, Key::S);
    assert_eq!(folder.read("t.xml"), text("place", "{place}"));
}
