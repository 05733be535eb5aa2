//! `arbitree report`

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use arbitree_graph::saving::save;
use arbitree_graph::seal::Seal;
use arbitree_run::Registry;
use arbitree_sweep::{Results, parse_seeds};

use super::{Answer, CommandResult, Failure, load, sweep, test};
use crate::report::Report;
use crate::report::stepping::ShownRun;

const SEAL: Seal = Seal::of_markup("a report");

/// Prove and test a graph, break it in every way, and write it all up as one HTML file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree report robot.json -o robot.html --seeds 0..50\n\n\
Without a flag that names faults, it runs with --faults and --observation-faults.")]
pub(super) struct Arguments {
    /// The graph
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    pub(super) out: PathBuf,
    /// From A up to B, which is left out
    #[arg(long, value_name = "A..B", value_parser = parse_seeds, default_value = "0..10")]
    seeds: Range<u64>,
    /// Test files or folders [default: those of the graph, in and below its folder]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    tests: Vec<PathBuf>,
    /// Replace OUT even if it is no unedited report
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    plan: sweep::Plan,
    #[command(flatten)]
    trust: load::Trust,
    #[command(flatten)]
    shown: ShownRun,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let Arguments { file, plan, trust, .. } = arguments;
    let replaces = SEAL
        .replaces("would be replaced, and is no earlier report, or has been edited")
        .or_anything(arguments.force);
    replaces.check(&arguments.out)?;
    let project = load::project_with(file, &arguments.xml)?;
    let (trusted, folder) =
        (&trust.registry_for(&project, registry)?, project.folder.disk.clone().unwrap_or_default());
    let (setup, mut suites, mut files) =
        (load::prepare_and_warn(file, &project, trusted)?, Vec::new(), Vec::new());
    files.extend(load::files_of(file, &arguments.xml)?);
    files.extend(setup.files.keys().map(|path| folder.join(path)));
    for path in if arguments.tests.is_empty() { std::slice::from_ref(&folder) } else { &arguments.tests }
        .iter()
        .flat_map(|path| test::files_in(path))
    {
        let read = test::read(&path)?;
        if read.2.canonicalize().ok() == file.canonicalize().ok() {
            suites.push(test::suite(&path, read, &project, registry, trust)?);
            files.push(path);
        }
    }
    let (mut campaign, mut tuned, name) = (plan.axes(), plan.axes().as_it_is(), project.name.as_str());
    std::mem::swap(&mut tuned.params, &mut campaign.params);
    if !campaign.faults && !campaign.observation_faults && campaign.named_faults.is_empty() {
        (campaign.faults, campaign.observation_faults) = (true, true);
    }
    files.extend(campaign.scenarios.iter().map(PathBuf::from));
    let variants = |axes: &arbitree_sweep::Axes| axes.variants(name, &project, trusted).map_err(Failure::of);
    let swept = |axes| -> Result<_, Failure> {
        let (sweep, mut results) = (plan.sweep(variants(axes)?, arguments.seeds.clone()), Results::default());
        sweep::run(&sweep, &mut |line| {
            results.add(&line);
            Ok(())
        })?;
        Ok((sweep, results))
    };
    let (sweep, campaign) = swept(&campaign)?;
    let run = arguments.shown.to_html(&setup, arguments.seeds.start, sweep.ticks)?;
    let mut tuning = None;
    if !tuned.params.is_empty() {
        let (sweep, results) = swept(&tuned)?;
        let found = results.tuning(&plan.goal().unwrap_or_default())?;
        tuning = Some((found.confirm(&sweep, variants(&tuned.as_it_is())?, &false.into())?, found));
    }
    let tests = arbitree_testing::run(&suites, Some(registry), sweep.threads, &false.into());
    let (options, mut proofs) = (arbitree_proof::Options::default(), Vec::new());
    arbitree_proof::prove(&setup, registry, &options, &mut |proof| proofs.push(proof));
    let findings = arbitree_proof::findings(&setup, registry, &options);
    let report = Report {
        project,
        setup,
        tests,
        proofs,
        findings,
        campaign,
        tuning,
        sweep,
        run,
        files,
        command: std::env::args().skip(1).collect(),
    };
    save(&arguments.out, SEAL.on(&report.to_html()), replaces)?;
    writeln!(out, "Wrote {}.", arguments.out.display())?;
    report.unsettled().iter().try_for_each(|text| writeln!(out, "{text}"))?;
    report.verdicts().iter().try_for_each(|(_, verdict)| writeln!(out, "{verdict}"))?;
    Ok(Answer::fine_if(report.verdicts().iter().all(|(is_fine, _)| *is_fine != Some(false))))
}
