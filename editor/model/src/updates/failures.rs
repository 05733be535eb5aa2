//! Showing the run of a failed test, or of a counterexample.

use arbitree_debugger::{Change, Request};
use arbitree_testing::Failure;

use crate::Editor;
use crate::requests::{Pane, ViewChange};

/// Shows the run of the failed test at this index, at the tick of its failure.
pub(crate) fn open_failure(editor: &mut Editor, index: usize) {
    let outcome = editor.tests.last.as_ref().and_then(|run| run.results.outcomes.get(index));
    let Some((name, failure)) = outcome.and_then(|it| Some((it.name.clone(), it.failure.clone()?))) else {
        return;
    };
    show_run(editor, failure, &format!("the run of the test `{name}`"));
}

fn show_run(editor: &mut Editor, failure: Failure, what: &str) {
    editor.send(Request::SelectAgent(failure.agent));
    editor.send(Change::Repeat(Box::new(failure.inputs)));
    editor.send(Request::GoTo(failure.tick));
    editor.change_view(ViewChange::Show(Pane::Graph));
    editor.tell(Ok(format!("This is {what}. Reset leaves it.")));
}

pub(crate) fn open_counterexample(editor: &mut Editor, claim: &str) {
    if let Some(found) = editor.proofs.of(claim).and_then(|proof| proof.counterexample.clone()) {
        show_run(editor, found.failure, &format!("a run that breaks `{claim}`"));
    }
}
