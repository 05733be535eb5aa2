//! One piece of work on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_channel::{Receiver, TryRecvError, bounded};
use eframe::egui;

/// If it is dropped, so is its result.
pub(crate) struct Job<T> {
    result: Receiver<T>,
    cancel: Arc<AtomicBool>,
}

impl<T: Send + 'static> Job<T> {
    /// `None` if there is no thread to be had. `work` gets a flag that is set once its result is not wanted.
    pub(crate) fn start(
        ctx: &egui::Context,
        work: impl FnOnce(&Arc<AtomicBool>) -> T + Send + 'static,
    ) -> Option<Self> {
        let (ctx, (sender, result), cancel) = (ctx.clone(), bounded(1), Arc::new(AtomicBool::new(false)));
        let cancelled = cancel.clone();
        let thread = arbitree_agent::threads::with_large_stack("job").spawn(move || {
            let _ = sender.send(work(&cancelled));
            ctx.request_repaint();
        });
        thread.ok().map(|_| Self { result, cancel })
    }

    /// Empties `job` once it has ended.
    pub(crate) fn result(job: &mut Option<Self>) -> Option<T> {
        let result = job.as_ref()?.result.try_recv();
        job.take_if(|_| !matches!(result, Err(TryRecvError::Empty)));
        result.ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.store(true, Relaxed);
    }
}
