//! What has been proved of the open graph.

use arbitree_proof::{Finding, Generated, Proof};

use super::editor::Editor;
use super::tests;

#[derive(Default)]
pub struct ProofState {
    /// Those of the graph as it is now. The others are still being worked out.
    pub proofs: Vec<Proof>,
    pub findings: Vec<Finding>,
    pub is_running: bool,
    pub lacks_solver: bool,
    /// Whether the claims include that each leaf never throws.
    pub includes_leaves: bool,
    pub wants_tests: bool,
    pub is_writing_tests: bool,
}

impl ProofState {
    pub fn of(&self, claim: &str) -> Option<&Proof> {
        self.proofs.iter().find(|proof| proof.claim == claim)
    }
}

pub(crate) fn open_counterexample(editor: &mut Editor, claim: &str) {
    if let Some(found) = editor.proofs.of(claim).and_then(|proof| proof.counterexample.clone()) {
        tests::show_run(editor, found.failure, &format!("a run that breaks `{claim}`"));
    }
}

pub(crate) fn save_counterexample(editor: &mut Editor, claim: &str) {
    if let Some(found) = editor.proofs.of(claim).and_then(|proof| proof.counterexample.clone()) {
        let outcome = tests::add(editor, vec![found.test]);
        editor.tell(outcome);
    }
}

/// Adds the tests whose names the graph's tests do not have yet.
pub fn add_generated(
    editor: &mut Editor,
    Generated { mut tests, missing }: Generated,
) -> Result<String, String> {
    let known = tests::names(editor);
    tests.retain(|test| !known.contains(&test.name));
    let missing = String::from_iter(
        missing.iter().take(3).map(|(name, cause)| format!(" No test that {name}: {cause}.")),
    );
    let added =
        if tests.is_empty() { "There is no new test to add.".into() } else { tests::add(editor, tests)? };
    Ok(added + missing.as_str())
}
