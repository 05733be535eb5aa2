//! A sweep as the user has asked for it, and how far it has come.

use std::sync::Arc;

use arbitree_graph::Project;
use arbitree_sim::Registry;
use arbitree_sweep::{Axes, Report, Results, Sweep, Variant, parse_seeds};

#[derive(Default)]
pub(crate) struct SweepState {
    pub(crate) is_running: bool,
    pub(crate) progress: Option<Result<SweepProgress, String>>,
}

/// What the user has typed.
#[derive(Clone)]
pub(crate) struct SweepForm {
    pub(crate) seeds: String,
    pub(crate) ticks: String,
    pub(crate) params: String,
    pub(crate) graphs: String,
    pub(crate) scenarios: String,
    pub(crate) faults: bool,
}

impl Default for SweepForm {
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

impl SweepForm {
    /// Paths count from the graph's folder.
    pub(crate) fn sweep(
        &self,
        project: &Project,
        registry: &Registry,
    ) -> Result<Sweep, Box<dyn std::error::Error>> {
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
            let other = Project::open_in(project.folder.clone(), &name)?;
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
pub(crate) struct SweepProgress {
    pub(crate) variants: Arc<[Variant]>,
    pub(crate) runs: u64,
    pub(crate) results: Results,
    pub(crate) report: Report,
}
