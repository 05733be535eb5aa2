//! Proving the graph's claims again after each edit, in the background.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use arbitree_model::Editor;
use arbitree_proof::{Finding, Generated, Options, Proof, findings, generate_tests, prove};
use arbitree_run::Setup;
use crossbeam_channel::{Receiver, unbounded};
use eframe::egui;

use super::files::tests;
use super::job::Job;

/// Edits often come in a row, and each would start the solver anew.
const PAUSE_AFTER_AN_EDIT: Duration = Duration::from_millis(500);

enum News {
    LacksSolver(bool),
    Proof(Box<Proof>),
}

#[derive(Default)]
pub(crate) struct Proving {
    /// The graph that was last taken up, and whether with the claims of its leaves.
    subject: Option<(Arc<Setup>, bool)>,
    starts_at: Option<Instant>,
    job: Option<Job<Vec<Finding>>>,
    news: Option<Receiver<News>>,
    tests: Option<Job<Generated>>,
}

fn options(claims_no_throws: bool, cancel: &Arc<AtomicBool>) -> Options {
    Options { time: Duration::from_secs(10), claims_no_throws, cancel: cancel.clone(), ..Options::default() }
}

impl Proving {
    pub(crate) fn is_idle(&self) -> bool {
        self.tests.is_none()
    }

    pub(crate) fn poll(&mut self, ctx: &egui::Context, editor: &mut Editor) {
        // With errors, the run goes on with the last good graph, and a proof of that would mislead.
        let is_current = editor.state.connection.is_none()
            && !editor.state.problems.iter().any(|problem| problem.is_error());
        let subject = editor
            .state
            .setup
            .clone()
            .filter(|_| is_current)
            .map(|setup| (setup, editor.proofs.includes_leaves));
        let is_same = match (&subject, &self.subject) {
            (Some(new), Some(old)) => {
                new.1 == old.1 && (Arc::ptr_eq(&new.0, &old.0) || new.0.runs_like(&old.0))
            }
            (new, old) => new.is_none() && old.is_none(),
        };
        self.subject = subject;
        if !is_same {
            (editor.proofs.proofs, editor.proofs.findings, self.job, self.news) = Default::default();
            self.starts_at = self.subject.as_ref().map(|_| Instant::now() + PAUSE_AFTER_AN_EDIT);
        }
        if self.starts_at.take_if(|time| *time <= Instant::now()).is_some() {
            self.start(ctx, editor);
        } else if self.starts_at.is_some() {
            ctx.request_repaint_after(PAUSE_AFTER_AN_EDIT);
        }
        let findings = Job::result(&mut self.job);
        for news in self.news.iter().flat_map(Receiver::try_iter) {
            match news {
                News::LacksSolver(lacks) => editor.proofs.lacks_solver = lacks,
                News::Proof(proof) => editor.proofs.proofs.push(*proof),
            }
        }
        editor.proofs.findings.extend(findings.into_iter().flatten());
        if std::mem::take(&mut editor.proofs.wants_tests)
            && let Some((setup, _)) = self.subject.clone()
        {
            let registry = editor.registry.clone();
            self.tests =
                Job::start(ctx, move |cancel| generate_tests(&setup, &registry, &options(false, cancel)));
        }
        if let Some(generated) = Job::result(&mut self.tests) {
            let outcome = tests::add_generated(editor, generated);
            editor.tell(outcome);
        }
        (editor.proofs.is_running, editor.proofs.is_writing_tests) =
            (self.job.is_some() || self.starts_at.is_some(), self.tests.is_some());
    }

    fn start(&mut self, ctx: &egui::Context, editor: &Editor) {
        let Some((setup, includes_leaves)) = self.subject.clone() else { return };
        let (registry, window, (sender, news)) = (editor.registry.clone(), ctx.clone(), unbounded());
        self.news = Some(news);
        self.job = Job::start(ctx, move |cancel| {
            let options = options(includes_leaves, cancel);
            let tell = |news| {
                // Nobody listens after the next edit.
                let _ = sender.send(news);
                window.request_repaint();
            };
            tell(News::LacksSolver(!options.uses_solver));
            prove(&setup, &registry, &options, &mut |proof| tell(News::Proof(proof.into())));
            findings(&setup, &registry, &options)
        });
    }
}
