//! `arbitree run`

use std::io::{self, Write};
use std::path::PathBuf;

use arbitree_graph::display::{counted, one_line};
use arbitree_graph::saving::SaveError;
use arbitree_host::recording::{self, Recorder};
use arbitree_run::output::trace_lines;
use arbitree_run::profile::{Profile, Profiler, shown};
use arbitree_run::{
    DEFAULT_TICKS, Ending, Fault, Registry, Run, RunInputs, Severity, Summary, Tracing, params,
};
use serde_json::json;

use super::{Answer, CommandResult, Failure, load, say, write_json_line};

/// Run a graph in its world, without a window
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree run pacman.json --seed 3 --fault avoid_ghost=throw")]
pub(super) struct Arguments {
    /// The graph to run, or BehaviorTree.CPP's XML
    file: PathBuf,
    /// Decides all that is random in the run
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this many ticks
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    ticks: u64,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Print a line of JSON for each tick and agent, then the summary
    #[arg(long)]
    trace: bool,
    /// Add what the agent observed to each of those lines
    #[arg(long, requires = "trace")]
    observations: bool,
    /// Say where the time of a tick goes, by leaf
    #[arg(long)]
    profile: bool,
    /// Save the run, for `replay` or for the editor
    #[arg(long, value_name = "OUT")]
    pub(super) record: Option<PathBuf>,
    /// Replace OUT even if it is no recording
    #[arg(long, requires = "record")]
    force: bool,
    /// Set a parameter of a node, as NODE.NAME, or of the world
    #[arg(long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// Break a node; KIND is throw, reject, inapplicable, success or failure. For world.FIELD it is stale, stuck,
    /// noisy, missing or nan. With @10..20 behind it, it holds only in those ticks
    #[arg(long = "fault", value_name = "NODE=KIND")]
    faults: Vec<Fault>,
    #[command(flatten)]
    trust: load::Trust,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let mut project = load::project_with(&arguments.file, &arguments.xml)?;
    for param in &arguments.params {
        let (name, value) = param
            .split_once('=')
            .ok_or_else(|| format!("`{param}` is not NAME=VALUE, such as dock.low=30"))?;
        let value = params::value_of(value);
        let warning = params::warning_for(&project, name, &value);
        params::set(&mut project, name, value)?;
        warning.inspect(|warning| say(format_args!("warning: {warning}")));
    }
    let registry = arguments.trust.registry_for(&project, registry)?;
    let registry = if arguments.profile { registry.timing_leaves() } else { registry };
    let setup = load::prepare_and_warn(&arguments.file, &project, &registry)?;
    let is_given =
        |name: &&String| arguments.params.iter().any(|param| param.split('=').next() == Some(name));
    if let Some(name) = setup.unread_params().iter().find(is_given) {
        return Err(format!("the world has no parameter `{name}`{}", params::hint_for(&project, name)).into());
    }
    arguments
        .faults
        .iter()
        .try_for_each(|fault| arbitree_run::fault::check(fault, &setup))
        .map_err(Failure::of)?;
    let inputs = RunInputs::new(setup, arguments.seed, arguments.faults.clone());
    // Only a recording needs a simulator's answers kept.
    let run = if arguments.record.is_some() {
        inputs.start()
    } else {
        Run::new(inputs.setup.clone(), inputs.seed, &inputs.faults)
    };
    let mut run = run.map_err(|error| format!("the world cannot start: {error}"))?;
    let unrecorded = |cause| SaveError::unwritable(&arguments.record.clone().unwrap_or_default(), cause);
    let file =
        arguments.record.as_deref().map(|path| recording::create(path, arguments.force)).transpose()?;
    let mut recorder = file.map(|file| Recorder::start(file, &inputs)).transpose().map_err(unrecorded)?;
    if let Some(note) = inputs.note_on_outside_files().filter(|_| recorder.is_some()) {
        say(format_args!("warning: {note}"));
    }

    let mut profiler = if arguments.profile { Profiler::start(&mut run) } else { Profiler::off() };
    while run.ending().is_none() && run.tick() < arguments.ticks {
        // Tracing asks more questions, and the debugger will need a simulator's answers to their queries.
        let notes_queries = recorder.is_some() && run.process().is_some() && !run.setup().queries.is_empty();
        profiler.decide(&mut run, if arguments.trace || notes_queries { Tracing::All } else { Tracing::Off });
        if run.ending().is_some() {
            break;
        }
        recorder.iter_mut().try_for_each(|recorder| recorder.tick(&run)).map_err(unrecorded)?;
        if arguments.trace {
            trace_lines(&run)
                .map(|line| if arguments.observations { line.with_observation(&run) } else { line })
                .try_for_each(|line| write_json_line(out, &line))?;
        }
        profiler.apply(&mut run);
    }
    let (summary, profile) = (run.summary(), arguments.profile.then(|| profiler.finish(run.setup())));
    recorder.map(|recorder| recorder.finish(&run)).transpose().map_err(unrecorded)?;
    if let Some(flag) = summary.health.flags().iter().find(|flag| flag.severity == Severity::Invalid) {
        say(format_args!("error: the run is INVALID, and frozen before tick {}: {}", flag.tick, flag.cause));
    }
    if arguments.json || arguments.trace {
        let mut line = json!({ "summary": summary });
        profile.into_iter().for_each(|profile| line["profile"] = json!(profile));
        write_json_line(out, &line)?;
    } else {
        describe(&summary, out)?;
        profile.map(|profile| describe_times(&profile, out)).transpose()?;
    }
    Ok(Answer::fine_if(summary.is_fine()))
}

fn describe(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    const MOST_FLAGS: usize = 12;
    let ending = match summary.outcome {
        Ending::Success => "Success",
        Ending::Failure => "Failure",
        Ending::TickLimit => "Stopped at the tick limit",
        Ending::Invalid => "INVALID: frozen at its last good state",
    };
    writeln!(out, "{ending} after {}.", counted(summary.ticks as usize, "tick"))?;
    let has_agents = summary.causes.iter().any(|cause| cause.agent > 0);
    for cause in &summary.causes {
        let agent = if has_agents { format!("Agent {}: ", cause.agent) } else { String::new() };
        writeln!(out, "  {agent}{cause}")?;
    }
    let width = summary.metrics.keys().map(|name| one_line(name).chars().count()).max().unwrap_or(0);
    for (name, value) in &summary.metrics {
        writeln!(out, "  {:width$}  {}", one_line(name), value.brief(80))?;
    }
    writeln!(out, "Health: {}.", summary.health.severity().name())?;
    let mut flags: Vec<_> = summary.health.flags().iter().collect();
    flags.sort_by_key(|flag| std::cmp::Reverse(flag.severity));
    for flag in flags.iter().take(MOST_FLAGS) {
        let node = flag.node.as_ref().map(|node| format!(" at `{node}`")).unwrap_or_default();
        let times = counted(flag.count as usize, "time");
        writeln!(
            out,
            "  {} {}{node}, {times} from tick {}: {}",
            flag.severity.name(),
            flag.flag.name(),
            flag.tick,
            flag.cause
        )?;
        if flag.severity > Severity::Notice {
            writeln!(out, "    fix: {}", flag.fix)?;
        }
    }
    if flags.len() > MOST_FLAGS {
        writeln!(out, "  … and {} more; --json lists all", flags.len() - MOST_FLAGS)?;
    }
    Ok(())
}

fn describe_times(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    const MOST_LEAVES: usize = 20;
    let part = |seconds: f64| format!("  {:>9} {:3.0}%", shown(seconds), 100.0 * profile.share(seconds));
    writeln!(out, "A tick takes {}.", shown(profile.seconds))?;
    let remark = |why: Option<&str>| why.map(|why| format!(". {}.", one_line(why))).unwrap_or_default();
    for (name, seconds, why) in profile.other_parts() {
        writeln!(out, "{}  {name}{}", part(seconds), remark(why))?;
    }
    for leaf in profile.leaves.iter().take(MOST_LEAVES) {
        let (name, calls) = (one_line(&leaf.node), profile.calls_per_tick(leaf));
        let remark = remark(leaf.slow_path.as_deref());
        writeln!(out, "{}  `{name}`, {calls:.2} calls a tick{remark}", part(leaf.seconds))?;
    }
    if profile.leaves.len() > MOST_LEAVES {
        writeln!(out, "  … and {} more; --json lists all", profile.leaves.len() - MOST_LEAVES)?;
    }
    Ok(())
}
