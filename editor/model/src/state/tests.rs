//! The tests of the open graph, and how they have come out.

use arbitree_agent::Text;
use arbitree_graph::Problem;
use arbitree_testing::{Gap, Results};

#[derive(Default)]
pub struct TestState {
    /// They are to be run, or run again.
    pub is_due: bool,
    pub is_running: bool,
    pub last: Option<TestRun>,
    pub shows_coverage: bool,
}

pub struct TestRun {
    pub files: Vec<String>,
    pub results: Results,
    pub problems: Vec<Problem>,
}

impl TestState {
    /// How many tests have failed, and files could not be run.
    pub fn failures(&self) -> usize {
        self.last.as_ref().map_or(0, |run| {
            let failed = run.results.outcomes.iter().filter(|outcome| outcome.failure.is_some());
            failed.count() + run.problems.iter().filter(|problem| problem.is_error()).count()
        })
    }

    /// What the canvas marks at the node with this key.
    pub fn gap_at(&self, key: &Text) -> Option<Gap> {
        let coverage = self.last.as_ref().filter(|_| self.shows_coverage)?.results.coverage.first()?;
        coverage.gaps.iter().find(|(_, keys)| keys.contains(key)).map(|(gap, _)| *gap)
    }
}
