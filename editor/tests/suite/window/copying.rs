//! Copied nodes take along all that they need.

use arbitree_testkit::support::{TestFolder, folder_with, graph};
use eframe::egui::{Event, Key, OutputCommand};
use serde_json::json;

use super::Window;
use crate::program::RunProgram;

/// Copies or cuts a node's branch, and returns the clipboard.
fn take_branch(window: &mut Window, id: &str, event: Event) -> String {
    window.select(id);
    window.key(Key::B);
    take_selection(window, event)
}

fn take_selection(window: &mut Window, event: Event) -> String {
    window.0.event(event);
    window.0.step();
    let Some(OutputCommand::CopyText(text)) = window.0.output().platform_output.commands.first().cloned()
    else {
        panic!("nothing was copied")
    };
    window.settle();
    text
}

fn paste(window: &mut Window, text: &str) {
    window.0.event(Event::Paste(text.into()));
    window.settle();
}

#[test]
fn a_branch_runs_in_a_new_file_with_its_helpers_subtrees_and_modules() {
    let (source, target) = (folder_with("guard"), TestFolder::empty());
    let text = take_branch(&mut Window::open(&source, Some("guard.json")), "utility", Event::Copy);
    let mut window = Window::open(&target, None);
    paste(&mut window, &text);
    window.expect("The pasted nodes read the world world.rhai");
    window.save_as(&target, "new/new.json");
    target.run("check new/new.json").expect(0, "0 errors");
    let pasted = window.saved(&target, "new/new.json");
    assert_eq!(
        (&pasted["root"], &pasted["nodes"]["utility"]["children"][0]["estimator"]),
        (&json!("utility"), &json!("chase_score"))
    );
    assert_eq!(pasted["nodes"]["go_to_post"]["children"], json!(["walk_to", "wait"]));
    assert_eq!(target.read("new/nav.rhai"), source.read("nav.rhai"));
}

#[test]
fn subtree_files_and_keys_come_along_and_a_namesake_is_not_mistaken_for_a_helper() {
    let (source, target) = (TestFolder::empty(), TestFolder::empty());
    let mut nodes = graph(json!({
        "checked": { "type": "verify", "verifier": "safe", "children": ["use"] },
        "use": { "type": "subtree", "file": "parts/part.json" },
        "safe": { "type": "verifier", "expr": "command < ctx.get(\"limit\")" },
    }));
    nodes["blackboard"] = json!({ "limit": 3, "unrelated": 0 });
    source.write("g.json", nodes.to_string());
    source.write(
        "parts/part.json",
        graph(json!({ "go": { "type": "behavior", "script": "go.rhai" } })).to_string(),
    );
    source.write("parts/go.rhai", "fn command(ctx) { 1 }");
    target.write(
        "g.json",
        graph(json!({ "top": { "type": "success" }, "safe": { "type": "verifier" } })).to_string(),
    );
    let text = take_branch(&mut Window::open(&source, Some("g.json")), "checked", Event::Copy);
    let mut window = Window::open(&target, Some("g.json"));
    paste(&mut window, &text);
    let pasted = window.saved(&target, "g.json");
    assert_eq!(
        (&pasted["blackboard"], &pasted["nodes"]["checked"]["verifier"]),
        (&json!({ "limit": 3 }), &json!("safe_2"))
    );
    assert_eq!(target.read("parts/go.rhai"), source.read("parts/go.rhai"));
}

#[test]
fn an_option_keeps_its_when_through_cut_and_paste() {
    let folder = folder_with("guard");
    let mut window = Window::open(&folder, Some("guard.json"));
    let before = window.saved(&folder, "guard.json");
    let text = take_branch(&mut window, "cooldown", Event::Cut);
    paste(&mut window, &text);
    assert_eq!(window.saved(&folder, "guard.json")["nodes"], before["nodes"]);

    window.key(Key::F);
    window.select("cooldown");
    let text = take_selection(&mut window, Event::Cut);
    paste(&mut window, &text);
    assert_eq!(window.saved(&folder, "guard.json"), before, "cut without its child");

    window.key(Key::F);
    let text = take_branch(&mut window, "cooldown", Event::Cut);
    window.select("utility");
    paste(&mut window, &text);
    let option = json!({ "node": "cooldown", "interruptible": false, "start_when": "in_reach" });
    assert_eq!(window.saved(&folder, "guard.json")["nodes"]["utility"]["children"][3], option);
}
