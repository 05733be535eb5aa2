//! `arbitree log`

use std::io::Write;
use std::path::PathBuf;

use arbitree_debugger::time;
use arbitree_graph::display::printable;
use arbitree_monitor::{Log, Transition};
use serde::Serialize;

use super::{Answer, CommandResult, Failure, say, write_json_line};

/// Print the transitions in a log of BehaviorTree.CPP
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree log today.btlog")]
pub(super) struct Arguments {
    /// A .btlog, .db3 or .btdb file
    file: PathBuf,
    /// Print a line of JSON for each transition
    #[arg(long)]
    json: bool,
    /// Print only the session with this number
    #[arg(long, value_name = "N")]
    session: Option<i64>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    transition: Transition<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<i64>,
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let (log, file) = (Log::read(&arguments.file, None).map_err(Failure::of)?, arguments.file.display());
    let numbers = Vec::from_iter(log.sessions.iter().map(|session| session.number));
    if let Some(number) = arguments.session.filter(|number| !numbers.contains(number)) {
        return Err(format!("{file} has no session {number}; its sessions are {numbers:?}").into());
    }
    for session in
        log.sessions.iter().filter(|session| arguments.session.is_none_or(|only| only == session.number))
    {
        let number = session.date.as_ref().map(|_| session.number);
        if number.is_some() && !arguments.json {
            writeln!(out, "{}", printable(&session.title()))?;
        }
        for transition @ Transition { micros, uid, node, status } in session.transitions() {
            if arguments.json {
                write_json_line(out, &Line { transition, session: number })?
            } else {
                writeln!(out, "{:>14}  {status:8} {} ({uid})", time(1_000 * micros), printable(node))?
            }
        }
    }
    if log.is_cut {
        say(format_args!("warning: {file} was cut short, and is read up to its last whole record"));
    }
    Ok(Answer::Fine)
}
