//! Tests of the warehouse robot, against its ticks.

use arbitree::graph::Project;
use arbitree::sim::{Run, Tracing};
use arbitree_testing::{Suite, TestFile};
use arbitree_testkit::support::{folder_with, prepare};
use serde_json::json;

use crate::measure::{compare_times, race};

pub(crate) fn run() {
    let (folder, registry) = (folder_with("warehouse"), arbitree::registry());
    let project = Project::open(folder.path("warehouse.json")).unwrap();
    let test = |number: u32| {
        let near = json!({ "observe": { "person": 1.0 + f64::from(number) / 1e3, "battery": 20.0 }, "expect": "active(\"yield\")" });
        let far = json!({ "observe": { "person": 9.0 }, "expect": "active(\"dock\")" });
        json!({ "name": format!("yields {number}"), "ticks": [near, far] })
    };
    let text = format!(
        "{:#}",
        json!({ "version": 1, "graph": "warehouse.json", "tests": Vec::from_iter((0..1_000).map(test)) })
    );
    let mut testing = || {
        let suite = Suite::new("", &text, TestFile::parse("", &text).unwrap(), &project, &registry).unwrap();
        let results = arbitree_testing::run(&[suite], Some(&registry), 1, &false.into());
        assert_eq!(results.in_words(), "1000 passed; 0 failed");
    };
    let setup = prepare(&project);
    let mut ticking = || {
        let mut left = 20_000;
        while left > 0 {
            let mut run = Run::new(setup.clone(), 0, &[]).unwrap();
            while left > 0 && run.ending().is_none() {
                run.step(Tracing::Off);
                left -= 1;
            }
        }
    };
    let [tests, ticks] = race([&mut testing, &mut ticking]);
    compare_times("1,000 tests with coverage on one thread, against 20,000 ticks", tests, ticks);
}
