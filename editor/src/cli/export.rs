//! `arbitree export`

use std::io::Write;
use std::path::PathBuf;

use arbitree_exchange::Options;
use arbitree_sim::Registry;

use super::{Answer, Outcome, load};
use crate::export::{ExportError, Target, export};

/// Turn a graph into code for a device, or into another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree export robot.json --to c -o firmware/graph")]
pub(super) struct Arguments {
    /// The graph to export
    file: PathBuf,
    /// What to make of it
    #[arg(long, value_name = "TARGET")]
    to: Target,
    /// The file to write; a folder for rust and c
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// For rust and c: room for this many commands in a tick, rival proposals included
    #[arg(long, value_name = "N", default_value_t = Options::default().commands as u16, value_parser = clap::value_parser!(u16).range(1..))]
    commands: u16,
    /// For rust, c and bundle: export the root of this role
    #[arg(long)]
    role: Option<String>,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> Outcome {
    let (project, mut options) = (load::project(&arguments.file)?, Options::default());
    (options.commands, options.role) = (arguments.commands.into(), arguments.role.clone());
    let report =
        export(&project, registry, arguments.to, &options, &arguments.out).map_err(|error| match error {
            ExportError::Refused(refusal) => load::refuse(&arguments.file, refusal.0),
            ExportError::Unwritten(cause) => cause.into(),
        })?;
    write!(out, "Wrote {}.\n{report}", arguments.out.display())?;
    Ok(Answer::Fine)
}
