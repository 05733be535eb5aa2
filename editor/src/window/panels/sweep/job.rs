//! A sweep on threads of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use arbitree_graph::Project;
use arbitree_sim::Registry;
use arbitree_sim::sweep::{Axes, Report, Results, Sweep, Variant, parse_seeds};
use crossbeam_channel::{Receiver, unbounded};
use eframe::egui;

/// What the user has typed.
#[derive(Clone)]
pub(super) struct Form {
    pub(super) seeds: String,
    pub(super) ticks: String,
    pub(super) params: String,
    pub(super) graphs: String,
    pub(super) scenarios: String,
    pub(super) faults: bool,
}

impl Default for Form {
    fn default() -> Self {
        let (seeds, ticks) = ("0..100".into(), arbitree_sim::DEFAULT_TICKS.to_string());
        Self {
            seeds,
            ticks,
            params: String::new(),
            graphs: String::new(),
            scenarios: String::new(),
            faults: false,
        }
    }
}

impl Form {
    /// Paths count from the graph's folder.
    fn sweep(&self, project: &Project, registry: &Registry) -> Result<Sweep, String> {
        let names = |list: &str| {
            Vec::from_iter(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from))
        };
        let (seeds, mut axes) = (parse_seeds(&self.seeds)?, Axes::default());
        axes.params = self.params.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let folder = project.folder.disk.clone().unwrap_or_default();
        axes.scenarios =
            names(&self.scenarios).into_iter().map(|name| folder.join(name).display().to_string()).collect();
        axes.faults = self.faults;
        let mut variants = axes.variants(&project.name, project, registry)?;
        for name in names(&self.graphs) {
            let other = Project::open_in(project.folder.clone(), &name).map_err(|error| error.to_string())?;
            // The open graph may differ from its file, which is then a graph to compare with.
            let label = if name == project.name { format!("{name} as saved") } else { name };
            variants.extend(axes.variants(&label, &other, registry)?);
        }
        let mut sweep = Sweep::new(variants, seeds);
        sweep.ticks =
            self.ticks.trim().parse().map_err(|_| format!("`{}` is no number of ticks", self.ticks))?;
        Ok(sweep)
    }
}

/// How far a sweep has come.
pub(super) struct Progress {
    pub(super) variants: Arc<[Variant]>,
    pub(super) runs: u64,
    pub(super) results: Results,
    pub(super) report: Report,
}

/// Dropping it cancels it.
pub(super) struct Job {
    pub(super) cancel: Arc<AtomicBool>,
    pub(super) news: Receiver<Result<Progress, String>>,
}

impl Job {
    pub(super) fn start(
        form: Form,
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
            let swept = form.sweep(&project, &registry).and_then(|sweep| {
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
}

fn run(sweep: &Sweep, cancel: &AtomicBool, tell: impl Fn(Progress)) -> Result<Progress, String> {
    let (variants, mut results, mut due): (Arc<[Variant]>, _, _) =
        (sweep.variants.clone().into(), Results::default(), Instant::now());
    let progress = |results: &Results| Progress {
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

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.store(true, Relaxed);
    }
}
