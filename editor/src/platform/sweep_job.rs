//! A sweep on threads of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arbitree_graph::Project;
use arbitree_sim::Registry;
use arbitree_sweep::{Results, Sweep, Variant};
use crossbeam_channel::{Receiver, TryRecvError, unbounded};
use eframe::egui;

use crate::model::sweep::{SweepForm, SweepProgress, SweepState};

/// Dropping it cancels it.
pub(crate) struct SweepJob {
    cancel: Arc<AtomicBool>,
    news: Receiver<Result<SweepProgress, String>>,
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
            let swept =
                form.sweep(&project, &registry).map_err(|error| error.to_string()).and_then(|sweep| {
                    run(&sweep, &cancelled, |progress| {
                        tell(Ok(progress));
                        ctx.request_repaint();
                    })
                });
            tell(swept);
            drop(sender);
            ctx.request_repaint();
        };
        std::thread::Builder::new()
            .stack_size(arbitree_scripting::STACK_BYTES)
            .spawn(work)
            .map_err(|error| error.to_string())?;
        Ok(Self { cancel, news })
    }

    pub(crate) fn cancel(&self) {
        self.cancel.store(true, Relaxed);
    }

    /// Brings `state` up to date.
    pub(crate) fn report_to(&self, state: &mut SweepState) {
        state.is_running = loop {
            match self.news.try_recv() {
                Ok(news) => state.progress = Some(news),
                Err(error) => break error == TryRecvError::Empty,
            }
        };
    }
}

fn run(sweep: &Sweep, cancel: &AtomicBool, tell: impl Fn(SweepProgress)) -> Result<SweepProgress, String> {
    let (variants, mut results, mut due): (Arc<[Variant]>, _, _) =
        (sweep.variants.clone().into(), Results::default(), Instant::now());
    let progress = |results: &Results| SweepProgress {
        variants: variants.clone(),
        runs: sweep.runs(),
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
