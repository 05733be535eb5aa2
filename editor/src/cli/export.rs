//! `arbitree export`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_debugger::{Frame, History, Ticks};
use arbitree_exchange::{Options, RecordedRun};
use arbitree_graph::display::counted;
use arbitree_graph::{Id, Logic, Node, Project};
use arbitree_host::recording::{HostRecording, Recording};
use arbitree_run::{Registry, RunInputs};

use super::{Answer, CommandResult, Failure, load, say};
use crate::export::{ExportError, Target, export};

/// Turn a graph into code for a device, or into another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree export robot.json --to c --scripts -o firmware/graph")]
pub(super) struct Arguments {
    /// The graph to export
    file: PathBuf,
    /// What to make of it
    #[arg(long, value_name = "TARGET")]
    to: Target,
    /// The file to write; a folder for rust and c
    #[arg(short, long, value_name = "OUT")]
    pub(super) out: PathBuf,
    /// For rust and c: room for this many commands in a tick, rival proposals included [default: what the graph needs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    commands: Option<u16>,
    /// For c: room for this many bytes in each string that is kept beyond a tick
    #[arg(long, value_name = "N", default_value_t = Options::default().text_bytes as u16, value_parser = clap::value_parser!(u16).range(1..))]
    text_bytes: u16,
    /// For rust and c: compile the leaves' scripts too
    #[arg(long)]
    scripts: bool,
    /// With --scripts: the width of `int` and `float`
    #[arg(long, value_name = "N", default_value = "64", value_parser = ["32", "64"], requires = "scripts")]
    bits: String,
    /// With --scripts: room for this many items in an array without a bound
    #[arg(long, value_name = "N", default_value_t = Options::default().items as u16, value_parser = clap::value_parser!(u16).range(1..), requires = "scripts")]
    items: u16,
    /// With --scripts: also write a program that checks the export against this recording
    #[arg(long, value_name = "RECORDING", requires = "scripts")]
    check: Option<PathBuf>,
    /// For rust, c and bundle: export the root of this role
    #[arg(long)]
    role: Option<String>,
    /// For rust and c: export the roots of all roles together, with one set of types
    #[arg(long, conflicts_with_all = ["role", "check"])]
    all_roles: bool,
    /// For svg and png: run the graph, and show this tick
    #[arg(long, value_name = "N")]
    tick: Option<u64>,
    /// The seed of that run
    #[arg(long, value_name = "N", default_value_t = 0, requires = "tick")]
    seed: u64,
    /// Replace files that are no unedited export
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let (project, mut options) = (load::project_with(&arguments.file, &arguments.xml)?, Options::default());
    (options.commands, options.role) = (arguments.commands.map(usize::from), arguments.role.clone());
    options.all_roles = arguments.all_roles;
    if arguments.all_roles && !matches!(arguments.to, Target::Rust | Target::C) {
        return Err("only --to rust and --to c hold all roles".to_owned().into());
    }
    options.text_bytes = arguments.text_bytes.into();
    (options.scripts, options.items, options.is_32_bit) =
        (arguments.scripts, arguments.items.into(), arguments.bits == "32");
    if arguments.scripts && !matches!(arguments.to, Target::Rust | Target::C) {
        return Err("only --to rust and --to c compile scripts".to_owned().into());
    }
    options.recorded =
        arguments.check.as_deref().map(|path| recorded(path, &project, arguments, registry)).transpose()?;
    let frame = arguments.tick.map(|tick| frame_at(tick, &project, arguments, registry)).transpose()?;
    let exported = export(&project, registry, arguments.to, &options, frame.as_ref(), &arguments.out)
        .map_err(|error| match error {
            ExportError::Refused(refusal) => load::refuse(&arguments.file, refusal.0),
            ExportError::Unwritten(cause) => cause.into(),
        })?;
    exported.files.agreed(|_| arguments.force).commit()?;
    load::from_working_folder(exported.warnings, &arguments.file).iter().for_each(say);
    write!(out, "Wrote {}.\n{}", arguments.out.display(), exported.report)?;
    let has_script = |node: &Arc<Node>| matches!(node.logic, Logic::Script(_) | Logic::Expr(_));
    if matches!(arguments.to, Target::Rust | Target::C)
        && !arguments.scripts
        && project.document.nodes.values().any(has_script)
    {
        say("The graph's scripts are not in this export. With --scripts, they are compiled into it.");
    }
    Ok(Answer::Fine)
}

fn recorded(
    path: &Path,
    project: &Project,
    arguments: &Arguments,
    registry: &Registry,
) -> Result<Arc<RecordedRun>, Failure> {
    let unfit =
        |cause: &dyn std::fmt::Display| format!("{} cannot be checked against: {cause}", path.display());
    let (project, _) = crate::device::with_interface(project, registry)
        .map_err(|refusal| load::refuse(&arguments.file, refusal.0))?;
    let setup = load::prepare(&arguments.file, &project, registry)?;
    if let Some(recording) = HostRecording::at(path) {
        let run = arbitree_device::evidence_of_host(&recording, registry, &setup, arguments.role.as_deref());
        return Ok(run.map_err(|error| unfit(&error))?.into());
    }
    let recording = Recording::open(path, registry).map_err(Failure::of)?;
    let has_other_params =
        |(id, node): &(&Id, &Arc<Node>)| {
            recording.inputs.setup.document.node(id).is_some_and(|recorded| {
                (&recorded.params, &recorded.settings) != (&node.params, &node.settings)
            })
        };
    if let Some((id, _)) = project.document.nodes.iter().find(has_other_params) {
        say(format_args!(
            "warning: {} was recorded with other parameters of `{id}`, so the check may fail",
            path.display()
        ));
    }
    Ok(arbitree_device::evidence(&recording, &setup, arguments.role.as_deref())
        .map_err(|error| unfit(&error))?
        .into())
}

fn frame_at(
    tick: u64,
    project: &Project,
    arguments: &Arguments,
    registry: &Registry,
) -> Result<Frame, Failure> {
    if !matches!(arguments.to, Target::Svg | Target::Png) {
        return Err("only --to svg and --to png can show a tick".to_owned().into());
    }
    let inputs =
        RunInputs::new(load::prepare(&arguments.file, project, registry)?, arguments.seed, Vec::new());
    if inputs.setup.document.world.as_ref().is_some_and(|world| world.command.is_some()) {
        return Err("`export` never starts a world's program; export the tick's SVG from the window"
            .to_owned()
            .into());
    }
    let mut history = History::new(inputs, 0).map_err(|error| format!("the world cannot start: {error}"))?;
    while history.tick() < tick && history.forward() {}
    if history.has_ended() {
        return Err(format!(
            "the run has no tick {tick}: it ends after {}",
            counted(history.tick() as usize, "tick")
        )
        .into());
    }
    Ok(history.frame())
}
