//! What the tests of import share.

use arbitree_formats::Import;
use arbitree_graph::{Json, to_json};
use arbitree_run::Run;

use crate::support::{TestFolder, prepare};

pub fn try_import(root: &TestFolder, file: &str) -> Result<Import, String> {
    arbitree_formats::import(&root.path(file), &[], &arbitree_scripting::Rhai::default())
        .map_err(|refusal| refusal.to_string())
}

pub fn import_text(file: &str, text: &str) -> Result<Import, String> {
    let root = TestFolder::empty();
    root.write(file, text);
    try_import(&root, file)
}

/// A file of format 4 whose main tree has this content.
pub fn tree(content: &str) -> String {
    format!(
        "<root BTCPP_format=\"4\" main_tree_to_execute=\"Main\">\n<BehaviorTree ID=\"Main\">\n{content}\n</BehaviorTree>\n</root>"
    )
}

pub fn start(import: &Import) -> Run {
    Run::new(prepare(&import.project), 0, &[]).unwrap()
}

pub fn board(run: &Run) -> Json {
    run.agents()[0].board().into_iter().map(|entry| (entry.key.to_string(), to_json(&entry.value))).collect()
}

pub fn warnings(import: &Import) -> String {
    Vec::from_iter(import.warnings.iter().map(ToString::to_string)).join("\n")
}
