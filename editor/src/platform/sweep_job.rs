//! A sweep on threads of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arbitree_graph::Project;
use arbitree_model::state::{Plan, SweepForm, SweepProgress, SweepState};
use arbitree_run::Registry;
use arbitree_sweep::{Confirmation, Goal, Results};
use crossbeam_channel::{Receiver, TryRecvError, unbounded};
use eframe::egui;

use super::job::Job;

/// Dropping it cancels it.
pub(crate) struct SweepJob {
    cancel: Arc<AtomicBool>,
    news: Receiver<Result<SweepProgress, String>>,
    confirmation: Option<Job<(Goal, Result<Confirmation, String>)>>,
}

impl SweepJob {
    pub(crate) fn start(
        form: SweepForm,
        project: Project,
        registry: Registry,
        ctx: egui::Context,
    ) -> Result<Self, String> {
        let (cancel, (sender, news)) = (Arc::new(AtomicBool::new(false)), unbounded());
        let (cancelled, unread) = (cancel.clone(), news.clone());
        let work = move || {
            let tell = |news| {
                // A panel that is hidden needs only the latest.
                unread.try_iter().for_each(drop);
                let _ = sender.send(news);
            };
            let swept = form.sweep(&project, &registry).map_err(|error| error.to_string()).and_then(|plan| {
                run(&Arc::new(plan), &cancelled, |progress| {
                    tell(Ok(progress));
                    ctx.request_repaint();
                })
            });
            tell(swept);
            drop(sender);
            ctx.request_repaint();
        };
        arbitree_agent::threads::with_large_stack("sweep").spawn(work).map_err(|error| error.to_string())?;
        Ok(Self { cancel, news, confirmation: None })
    }

    pub(crate) fn confirm(&mut self, ctx: &egui::Context, state: &SweepState, goal: Goal) {
        let Some(Ok(progress)) = &state.progress else { return };
        let (plan, tuning) = (progress.plan.clone(), progress.results.tuning(&goal));
        self.confirmation = Job::start(ctx, move |cancel| {
            (goal, tuning.and_then(|it| it.confirm(&plan.sweep, plan.current.clone(), cancel)))
        });
    }

    pub(crate) fn cancel(&self) {
        self.cancel.store(true, Relaxed);
    }

    /// Brings `state` up to date.
    pub(crate) fn report_to(&mut self, state: &mut SweepState) {
        state.confirmation = Job::result(&mut self.confirmation).or(state.confirmation.take());
        state.is_confirming = self.confirmation.is_some();
        state.is_running = loop {
            match self.news.try_recv() {
                Ok(news) => state.progress = Some(news),
                Err(error) => break error == TryRecvError::Empty,
            }
        };
    }
}

fn run(plan: &Arc<Plan>, cancel: &AtomicBool, tell: impl Fn(SweepProgress)) -> Result<SweepProgress, String> {
    let (sweep, mut results, mut due) = (&plan.sweep, Results::default(), Instant::now());
    let progress = |results: &Results| SweepProgress {
        plan: plan.clone(),
        report: results.report(),
        results: results.clone(),
    };
    let swept = sweep.run(cancel, |line| {
        results.add(&line);
        let now = Instant::now();
        if now >= due {
            tell(progress(&results));
            // Reports grow with the sweep, and must stay a small part of its work.
            due = now + (20 * now.elapsed()).max(Duration::from_millis(200));
        }
        ControlFlow::Continue(())
    });
    swept.map(|()| progress(&results)).map_err(|error| error.to_string())
}

impl Drop for SweepJob {
    fn drop(&mut self) {
        self.cancel();
    }
}
