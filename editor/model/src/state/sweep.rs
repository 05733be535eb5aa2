//! A sweep as the user has asked for it, and how far it has come.

use std::sync::Arc;

use arbitree_graph::Project;
use arbitree_run::Registry;
use arbitree_sweep::{Axes, Confirmation, Goal, Report, Results, Sweep, Variant, parse_seeds};

#[derive(Default)]
pub struct SweepState {
    pub is_running: bool,
    pub progress: Option<Result<SweepProgress, String>>,
    pub is_confirming: bool,
    /// With the goal that it is for.
    pub confirmation: Option<(Goal, Result<Confirmation, String>)>,
}

/// What the user has typed.
#[derive(Clone)]
pub struct SweepForm {
    pub seeds: String,
    pub ticks: String,
    pub params: String,
    pub graphs: String,
    pub scenarios: String,
    pub faults: bool,
    pub observation_faults: bool,
    pub pairs: bool,
    pub during: String,
}

impl Default for SweepForm {
    fn default() -> Self {
        let (seeds, ticks) = ("0..100".into(), arbitree_run::DEFAULT_TICKS.to_string());
        Self {
            seeds,
            ticks,
            params: String::new(),
            graphs: String::new(),
            scenarios: String::new(),
            faults: false,
            observation_faults: false,
            pairs: false,
            during: String::new(),
        }
    }
}

impl SweepForm {
    /// Paths count from the graph's folder.
    pub fn sweep(&self, project: &Project, registry: &Registry) -> Result<Plan, Box<dyn std::error::Error>> {
        let names = |list: &str| {
            Vec::from_iter(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from))
        };
        let (seeds, mut axes) = (parse_seeds(&self.seeds)?, Axes::default());
        axes.params = self.params.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let folder = project.folder.disk.clone().unwrap_or_default();
        axes.scenarios =
            names(&self.scenarios).into_iter().map(|name| folder.join(name).display().to_string()).collect();
        axes.faults = self.faults;
        axes.observation_faults = self.observation_faults;
        axes.pairs = self.pairs;
        axes.during = Some(self.during.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose()?;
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
        let current = if axes.params.is_empty() {
            Vec::new()
        } else {
            axes.as_it_is().variants(&project.name, project, registry)?
        };
        Ok(Plan { sweep, current })
    }
}

pub struct Plan {
    pub sweep: Sweep,
    /// The graph with its own parameters, if others are tried.
    pub current: Vec<Variant>,
}

/// How far a sweep has come.
pub struct SweepProgress {
    pub plan: Arc<Plan>,
    pub results: Results,
    pub report: Report,
}
