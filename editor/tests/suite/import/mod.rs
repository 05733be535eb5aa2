//! Importing other tools' trees, and exporting XML and pictures.

mod forester;
mod pictures;
mod xml;

use arbitree_testkit::import::{start, try_import};
use arbitree_testkit::support::TestFolder;

use crate::program::RunProgram;

/// Runs over a folder of other people's files, which `OTHER_TREES` names.
#[test]
#[ignore = "needs a folder of trees"]
fn other_peoples_trees_import_run_and_go_back() {
    let folder = arbitree::graph::Folder::on_disk(std::env::var("OTHER_TREES").unwrap());
    let (root, mut imported) = (TestFolder::empty(), 0);
    let mut waiting = vec![folder.disk.unwrap()];
    while let Some(path) = waiting.pop() {
        waiting.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "map") {
            let crowd = TestFolder::with_sample("crowd");
            let lines = crowd
                .run(&format!("sweep crowd.json --seeds 0..5 --json --scenario {}", path.display()))
                .lines();
            assert_eq!(lines[5]["report"]["groups"][0]["health"]["ok"], 5, "{}", path.display());
        }
        if !arbitree_formats::is_foreign(&path) {
            continue;
        }
        let mut import = match try_import(&root, path.to_str().unwrap()) {
            Ok(import) => import,
            Err(cause) => {
                let refusals = ["has no `root`", "has no <BehaviorTree>"];
                assert!(
                    refusals.iter().any(|refusal| cause.contains(refusal)),
                    "{}: {cause}",
                    path.display()
                );
                continue;
            }
        };
        if path.extension().unwrap() == "xml" {
            let written = arbitree_formats::xml(&import.project).unwrap().0;
            assert!(written == std::fs::read_to_string(&path).unwrap(), "{}", path.display());
        }
        std::sync::Arc::make_mut(&mut import.project.document).on_finish = arbitree::graph::OnFinish::Restart;
        let summary = start(&import).finish(100);
        assert!(summary.ticks == 100 && summary.health.ok(), "{}: {summary:?}", path.display());
        imported += 1;
    }
    assert!(imported > 0);
}
