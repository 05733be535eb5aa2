//! Importing other tools' trees, and exporting XML and pictures.

mod forester;
mod nav2;
mod pictures;
mod readers;
mod xml;

use arbitree::exchange::Import;
use arbitree::graph::{Json, to_json};
use arbitree::sim::Run;

use crate::support::{Desk, prepare};

fn try_import(desk: &Desk, file: &str) -> Result<Import, String> {
    arbitree::exchange::import(&desk.path(file), &[], &arbitree_scripting::Rhai::default())
        .map_err(|refusal| refusal.to_string())
}

fn import_text(file: &str, text: &str) -> Result<Import, String> {
    let desk = Desk::new();
    desk.write(file, text);
    try_import(&desk, file)
}

/// A file of format 4 whose main tree has this content.
fn tree(content: &str) -> String {
    format!(
        "<root BTCPP_format=\"4\" main_tree_to_execute=\"Main\">\n<BehaviorTree ID=\"Main\">\n{content}\n</BehaviorTree>\n</root>"
    )
}

fn start(import: &Import) -> Run {
    Run::new(prepare(&import.project), 0, &[]).unwrap()
}

fn board(run: &Run) -> Json {
    run.agents()[0].board().into_iter().map(|entry| (entry.key.to_string(), to_json(&entry.value))).collect()
}

fn warnings(import: &Import) -> String {
    Vec::from_iter(import.warnings.iter().map(ToString::to_string)).join("\n")
}

/// Runs over a folder of other people's files, which `OTHER_TREES` names.
#[test]
#[ignore = "needs a folder of trees"]
fn other_peoples_trees_import_run_and_go_back() {
    let folder = arbitree::graph::Folder::on_disk(std::env::var("OTHER_TREES").unwrap());
    let (desk, mut imported) = (Desk::new(), 0);
    let mut waiting = vec![folder.disk.unwrap()];
    while let Some(path) = waiting.pop() {
        waiting.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "map") {
            let crowd = Desk::with_sample("crowd");
            let lines = crowd
                .run(&format!("sweep crowd.json --seeds 0..5 --json --scenario {}", path.display()))
                .lines();
            assert_eq!(lines[5]["report"]["groups"][0]["health"]["ok"], 5, "{}", path.display());
        }
        if !arbitree_formats::is_foreign(&path) {
            continue;
        }
        let mut import = match try_import(&desk, path.to_str().unwrap()) {
            Ok(import) => import,
            Err(cause) => {
                assert!(
                    cause.contains("has no `root`") || cause.contains("has no <BehaviorTree>"),
                    "{}: {cause}",
                    path.display()
                );
                continue;
            }
        };
        if path.extension().unwrap() == "xml" {
            let written = arbitree::exchange::xml(&import.project).unwrap().0;
            assert_eq!(
                xml::events(&written),
                xml::events(&std::fs::read_to_string(&path).unwrap()),
                "{}",
                path.display()
            );
        }
        std::sync::Arc::make_mut(&mut import.project.document).on_finish = arbitree::graph::OnFinish::Restart;
        let summary = start(&import).finish(100);
        assert!(summary.ticks == 100 && summary.health.ok(), "{}: {summary:?}", path.display());
        imported += 1;
    }
    assert!(imported > 0);
}
