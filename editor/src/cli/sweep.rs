//! `arbitree sweep`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use arbitree_graph::Project;
use arbitree_run::fault::Period;
use arbitree_run::{DEFAULT_TICKS, Fault, Registry};
use arbitree_sweep::{
    Axes, Confirmation, CsvWriter, Goal, Line, Param, Report, Results, Sweep, Tuning, Variant, parse_seeds,
};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Answer, CommandResult, Failure, load, say, write_json_line};

/// Run graphs over many seeds, on all cores, and report on them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree sweep old.json new.json --seeds 0..200 --param ghosts=2,4")]
pub(super) struct Arguments {
    /// The graphs; the others are compared with the first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// From A up to B, which is left out
    #[arg(long, value_name = "A..B", value_parser = parse_seeds, allow_hyphen_values = true)]
    seeds: Range<u64>,
    #[command(flatten)]
    plan: Plan,
    /// Run only every N-th seed, starting at the I-th; `merge` joins the output
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u64, u64)>,
    /// Exit with 1 if a variant without a fault succeeds in a smaller share of its runs
    #[arg(long, value_name = "RATE")]
    success_rate: Option<f64>,
    #[command(flatten)]
    trust: load::Trust,
    #[command(flatten)]
    format: Format,
}

/// What a sweep varies besides the seed.
#[derive(clap::Args)]
pub(super) struct Plan {
    /// Stop each run after this many ticks
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    ticks: u64,
    /// How many runs at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Try these values of a node's parameter, as NODE.NAME, or of the world's: 1,2,4 or 1..5 or 0.5..=2:0.25
    #[arg(long = "param", value_name = "NAME=VALUES")]
    params: Vec<Param>,
    /// Name the parameters with the highest mean of this metric, or of success, and try them on fresh seeds
    #[arg(long, value_name = "METRIC", requires = "params")]
    maximize: Option<String>,
    /// The same for the lowest mean, such as of ticks
    #[arg(long, value_name = "METRIC", requires = "params", conflicts_with = "maximize")]
    minimize: Option<String>,
    /// Try each of these: a map or maze, or a JSON object of world parameters
    #[arg(long = "scenario", value_name = "FILE", num_args = 1..)]
    scenarios: Vec<String>,
    /// Also break each leaf in turn, in each way
    #[arg(long)]
    faults: bool,
    /// Also make each field of the observation stale, stuck, noisy, missing and NaN
    #[arg(long)]
    observation_faults: bool,
    /// Also try this fault, written as for `run`
    #[arg(long = "fault", value_name = "NODE=KIND")]
    named_faults: Vec<Fault>,
    /// Also try each two of the faults together
    #[arg(long)]
    pairs: bool,
    /// The ticks in which the faults hold: 10..20, 10.., or 10..20/50 for again every 50
    #[arg(long, value_name = "TICKS")]
    during: Option<Period>,
}

impl Plan {
    pub(super) fn axes(&self) -> Axes {
        Axes {
            params: self.params.clone(),
            scenarios: self.scenarios.clone(),
            named_faults: self.named_faults.clone(),
            faults: self.faults,
            observation_faults: self.observation_faults,
            pairs: self.pairs,
            during: self.during,
        }
    }

    pub(super) fn goal(&self) -> Option<Goal> {
        let metric = self.maximize.clone().or(self.minimize.clone())?;
        Some(Goal { metric, highest: self.maximize.is_some() })
    }

    pub(super) fn sweep(&self, variants: Vec<Variant>, seeds: Range<u64>) -> Sweep {
        let mut sweep = Sweep::new(variants, seeds);
        (sweep.ticks, sweep.threads) = (self.ticks, self.jobs.map_or(sweep.threads, usize::from));
        sweep
    }
}

/// Runs it behind a progress bar.
pub(super) fn run(sweep: &Sweep, take: &mut dyn FnMut(Line) -> io::Result<()>) -> io::Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let (progress, mut printed) = (ProgressBar::new(sweep.runs()).with_style(style), Ok(()));
    let swept = sweep.run(&false.into(), |line| {
        printed = progress.suspend(|| take(line));
        progress.inc(1);
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    progress.finish_and_clear();
    printed.and(swept)
}

#[derive(clap::Args)]
pub(super) struct Format {
    /// Print a line of JSON for each run, then the report
    #[arg(long)]
    json: bool,
    /// Print a row of CSV for each run
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn shard(text: &str) -> Result<(u64, u64), String> {
    let numbers = text.split_once('/').and_then(|(one, of)| one.parse().ok().zip(of.parse().ok()));
    numbers
        .filter(|&(one, of)| (1..=of).contains(&one))
        .ok_or_else(|| "write it as I/N with I from 1 to N, such as 2/8".into())
}

/// Prints lines as they come, so that an interrupted sweep keeps them.
pub(super) fn print<W: Write>(
    format: &Format,
    shard: Option<((u64, u64), &Range<u64>)>,
    is_whole: bool,
    out: &mut W,
    produce: impl FnOnce(&mut dyn FnMut(Line) -> io::Result<()>) -> io::Result<()>,
    tune: impl FnOnce(&Results) -> Result<Option<(Tuning, Confirmation)>, String>,
) -> Result<Report, Failure> {
    let mut results = Results::default();
    if format.csv {
        let mut table = CsvWriter::new(&mut *out);
        produce(&mut |line| table.write(&line).map(|()| results.add(&line)))?;
    } else {
        produce(&mut |line| {
            results.add(&line);
            if format.json { write_json_line(out, &line).and_then(|()| out.flush()) } else { Ok(()) }
        })?;
    }
    let mut report = results.report();
    report.ok &= is_whole;
    let tuned = tune(&results)?;
    if format.json {
        let mut last = json!({ "report": report });
        if let Some((shard, seeds)) = shard {
            (last["shard"], last["seeds"]) = (json!(shard), json!([seeds.start, seeds.end]));
        }
        tuned.iter().for_each(|(tuning, fresh)| {
            (last["tuning"], last["confirmation"]) = (json!(tuning), json!(fresh))
        });
        write_json_line(out, &last)?;
    } else if !format.csv {
        write!(out, "{report}")?;
        tuned.iter().try_for_each(|(tuning, fresh)| writeln!(out, "{tuning}{fresh}"))?;
    }
    Ok(report)
}

fn warn_of_params(project: &Project, variants: &[Variant]) {
    let given = variants.iter().flat_map(|variant| &variant.label.params);
    let warnings = given.filter_map(|(key, value)| arbitree_run::params::warning_for(project, key, value));
    BTreeSet::from_iter(warnings).iter().for_each(|warning| say(format_args!("warning: {warning}")));
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let (axes, goal, mut variants, mut current) =
        (arguments.plan.axes(), arguments.plan.goal(), Vec::new(), Vec::new());
    for path in &arguments.files {
        let project = load::project(path)?;
        let registry = &arguments.trust.registry_for(&project, registry)?;
        let of_graph = axes.variants(&path.display().to_string(), &project, registry).map_err(Failure::of)?;
        let prepared = registry.prepare(&project);
        load::warn(path, &project, prepared.problems);
        prepared.setup.into_iter().for_each(|setup| load::note_stand_ins(path, &setup));
        warn_of_params(&project, &of_graph);
        if variants.is_empty() && goal.is_some() {
            current = axes
                .as_it_is()
                .variants(&path.display().to_string(), &project, registry)
                .map_err(Failure::of)?;
        }
        variants.extend(of_graph);
    }
    let unread = variants
        .iter()
        .flat_map(|variant| variant.unread_params().iter().map(|key| (&variant.label.graph, key)));
    for (graph, key) in BTreeSet::from_iter(unread) {
        say(format_args!("warning: {graph}: the world does not read its parameter `{key}`"));
    }
    let mut sweep = arguments.plan.sweep(variants, arguments.seeds.clone());
    sweep.shard = arguments.shard.unwrap_or(sweep.shard);
    let tune = |results: &Results| {
        let Some(tuning) = goal.map(|goal| results.tuning(&goal)).transpose()? else { return Ok(None) };
        tuning.confirm(&sweep, current, &false.into()).map(|confirmation| Some((tuning, confirmation)))
    };
    let shard = arguments.shard.map(|shard| (shard, &arguments.seeds));
    let report = print(&arguments.format, shard, true, out, |take| run(&sweep, take), tune)?;
    let mut rates =
        report.groups.iter().filter(|group| group.label.fault.is_none()).map(|group| group.success_rate);
    if arguments.success_rate.is_none()
        && report.ok
        && report.runs > 0
        && rates.clone().all(|rate| rate == 0.0)
    {
        say("warning: no run has succeeded; --success-rate makes that an exit status of 1");
    }
    Ok(Answer::fine_if(report.ok && rates.all(|rate| rate >= arguments.success_rate.unwrap_or(0.0))))
}
