//! `arbitree interface`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use arbitree_run::Registry;
use arbitree_run::inference::infer;

use super::{Answer, CommandResult, Failure, load, say};

/// Infer the types of a graph's observations and commands from short runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree interface robot.json --write")]
pub(super) struct Arguments {
    /// The graph to run
    file: PathBuf,
    /// Save the interface in the graph. What it declares already is kept
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    trust: load::Trust,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let path = &arguments.file;
    let mut project = if arguments.write { load::graph(path)? } else { load::project(path)? };
    let registry = &arguments.trust.registry_for(&project, registry)?;
    let interface = infer(&load::prepare(path, &project, registry)?).map_err(Failure::of)?;
    if !arguments.write {
        writeln!(out, "{interface:#}")?;
    } else if project.document.interface.as_ref() == Some(&interface) {
        say(format_args!("{}: the interface has all that the runs showed", path.display()));
    } else {
        Arc::make_mut(&mut project.document).interface = Some(interface);
        load::save_graph(path, &project)?;
        say(format_args!(
            "{}: saved the interface; `arbitree check` now checks the scripts against it",
            path.display()
        ));
    }
    Ok(Answer::Fine)
}
