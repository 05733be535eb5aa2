//! `arbitree replay`

use std::io::Write;
use std::path::PathBuf;

use arbitree_graph::Json;
use arbitree_graph::display::counted;
use arbitree_host::recording::{HostRecording, Recording};
use arbitree_run::Registry;
use serde_json::json;

use super::{Answer, CommandResult, Failure, load, say, write_json_line};

/// Run a recording again, and find the first tick whose commands differ
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree replay good.rec --against pacman.json")]
pub(super) struct Arguments {
    /// A file from `run --record`, a host, or the editor
    recording: PathBuf,
    /// Run this graph in place of the recorded one
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Print the commands of each tick as they were recorded, and how the run ended, without running anything.
    #[arg(long, conflicts_with = "against")]
    recorded: bool,
}

fn list(recording: &Recording, out: &mut impl Write) -> CommandResult {
    for tick in 0..recording.ticks() {
        write_json_line(out, &json!({ "tick": tick, "commands": recording.commands_at(tick) }))?;
    }
    write_json_line(out, &json!({ "summary": recording.summary }))?;
    Ok(Answer::fine_if(true))
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let has_earlier_rules;
    let (ticks, divergence, cut_short) = match HostRecording::at(&arguments.recording) {
        Some(host_recording) if arguments.recorded => {
            let line = |tick, agent, commands| {
                write_json_line(out, &json!({ "tick": tick, "agent": agent, "commands": commands }))
            };
            if host_recording
                .commands(line)
                .map_err(|cause| format!("{}: {cause}", arguments.recording.display()))?
            {
                say(format_args!("warning: {}: the recording was cut short", arguments.recording.display()));
            }
            return Ok(Answer::Fine);
        }
        Some(host_recording) => {
            has_earlier_rules = host_recording.has_earlier_rules();
            let against = arguments.against.as_deref().map(load::project).transpose()?;
            host_recording
                .replay(registry, against.as_ref())
                .map_err(|cause| format!("{}: {cause}", arguments.recording.display()))?
        }
        None => {
            let recording = Recording::open(&arguments.recording, registry).map_err(Failure::of)?;
            if arguments.recorded {
                return list(&recording, out);
            }
            has_earlier_rules = recording.has_earlier_rules;
            let against = arguments.against.as_deref().map(|path| load::setup(path, registry)).transpose()?;
            let divergence =
                recording.replay(against).map_err(|error| format!("the world cannot start: {error}"))?;
            if divergence.is_none() && !recording.has_commands() {
                say(
                    "warning: the recording has no commands, so only its length is compared; a test can say which nodes must run",
                );
            }
            (recording.ticks(), divergence, recording.cut_short)
        }
    };
    if cut_short {
        say(format_args!(
            "warning: {}: the recording was cut short; it has {ticks} whole ticks",
            arguments.recording.display()
        ));
    }
    if let Some(divergence) = divergence.as_ref().filter(|_| has_earlier_rules && arguments.against.is_none())
    {
        say(format_args!(
            "warning: it was recorded before some rules were corrected, which may be why tick {} differs; see the changelog",
            divergence.tick
        ));
    }
    match &divergence {
        None if arguments.json => write_json_line(out, &json!({ "diverged_at": null }))?,
        None => writeln!(out, "The same commands in all {}.", counted(ticks as usize, "tick"))?,
        Some(divergence) if arguments.json => write_json_line(out, divergence)?,
        Some(divergence) => {
            let commands = |commands: &Json| {
                if commands.is_null() { "the run had ended".into() } else { commands.to_string() }
            };
            let node = divergence.node.as_ref().map(|node| format!(" from `{node}`")).unwrap_or_default();
            writeln!(out, "Diverged at tick {}, for agent {}.", divergence.tick, divergence.agent)?;
            writeln!(
                out,
                "  recorded: {}\n  replayed: {}{node}",
                commands(&divergence.recorded),
                commands(&divergence.replayed)
            )?;
            if let Some(node) = &divergence.unanswered {
                writeln!(
                    out,
                    "  `{node}` asks what it did not ask then, so the recording cannot say how this goes on."
                )?;
            }
        }
    }
    Ok(Answer::fine_if(divergence.is_none()))
}
