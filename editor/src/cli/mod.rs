//! The command line.

mod attach;
mod check;
mod diff;
mod export;
mod fmt;
mod import;
mod interface;
mod load;
mod log;
mod merge;
mod merge_file;
mod new;
mod prove;
mod replay;
mod report;
mod run;
mod sweep;
mod terminal;
mod test;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use arbitree_agent::threads::on_large_stack;
use arbitree_formats::xml::Lookup;
use arbitree_graph::display::escape_controls;
use arbitree_graph::saving::SaveError;
use arbitree_run::Registry;
use clap::{CommandFactory, Parser, Subcommand};

use crate::attachment::Attachment;

/// A visual editor and debugger for arbitration graphs and behavior trees.
#[derive(Parser)]
#[command(name = "arbitree", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Examples:\n  arbitree                  Watch the Pac-Man sample play\n  arbitree robot.json       Edit a graph\n\n\
Exit status: 0 fine; 1 it ran and the answer is bad; 2 it could not run."
)]
struct Arguments {
    /// What to open in the editor: a graph, a recording, a log, an .xml, .btproj or .tree file, or a folder of trees
    /// [default: the last one, or the Pac-Man sample]
    file: Option<PathBuf>,
    #[command(flatten)]
    xml: load::XmlFlags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Check(check::Arguments),
    Interface(interface::Arguments),
    Fmt(fmt::Arguments),
    Diff(diff::Arguments),
    MergeFile(merge_file::Arguments),
    /// Have git merge graphs and trees by their nodes, in this clone
    #[command(after_help = "Example:\n  arbitree git-setup")]
    GitSetup,
    Run(run::Arguments),
    Replay(replay::Arguments),
    Test(test::Arguments),
    Prove(prove::Arguments),
    Sweep(sweep::Arguments),
    Report(report::Arguments),
    Merge(merge::Arguments),
    Export(export::Arguments),
    Import(import::Arguments),
    Attach(attach::Arguments),
    Log(log::Arguments),
    /// Print a script that completes commands in a shell
    #[command(
        after_help = "Example:\n  arbitree completions bash > ~/.local/share/bash-completion/completions/arbitree"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The exit status of a command that did run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Fine = 0,
    Bad = 1,
    /// Some of the files could not be dealt with, and that has been said.
    Incomplete = 2,
}

impl Answer {
    fn fine_if(fine: bool) -> Self {
        if fine { Self::Fine } else { Self::Bad }
    }
}

/// Why a command could not run.
#[derive(Debug)]
enum Failure {
    Message(String),
    Output(io::Error),
}

impl Failure {
    fn of(cause: impl std::error::Error) -> Self {
        Self::Message(cause.to_string())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

/// For commands that have `--force`.
impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Conflicts(_) => Self::Message(format!("{error}; choose another name, or use --force")),
            SaveError::Unwritable { .. } => Self::of(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

type CommandResult = Result<Answer, Failure>;

pub(crate) fn main(registry: Registry) -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        Some(Command::Attach(arguments)) if !arguments.no_window => match arguments.attachment() {
            Ok(None) => open_window(
                None,
                Some((arguments.address, arguments.token)),
                None,
                Lookup::default(),
                registry,
            ),
            Ok(attachment) => open_window(arguments.graph, None, attachment, Lookup::default(), registry),
            Err(cause) => Err(cause.into()),
        },
        Some(command) => {
            on_large_stack(|| execute(command, &registry)).unwrap_or_else(|cause| Err(cause.into()))
        }
        None => arguments
            .xml
            .lookup()
            .and_then(|lookup| open_window(arguments.file, None, None, lookup, registry)),
    };
    ExitCode::from(match outcome {
        Ok(answer) => answer as u8,
        // The reader has all that it wants, as with `| head`.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(failure) => complain(&failure) as u8,
    })
}

fn execute(command: Command, registry: &Registry) -> CommandResult {
    let written_file = match &command {
        Command::Export(arguments) => Some(&arguments.out),
        Command::Import(arguments) => Some(&arguments.out),
        Command::Report(arguments) => Some(&arguments.out),
        Command::Run(arguments) => arguments.record.as_ref(),
        Command::Test(arguments) => arguments.junit.as_ref(),
        _ => None,
    };
    // A file that goes to the standard output has that to itself.
    let stream: Box<dyn Write> =
        if written_file.is_some_and(|path| arbitree_graph::saving::is_standard_output(path)) {
            Box::new(io::stderr())
        } else {
            Box::new(io::stdout().lock())
        };
    let mut out = io::BufWriter::new(terminal::Escaping::new(stream));
    let answer = match command {
        Command::New(arguments) => new::execute(&arguments, &mut out),
        Command::Check(arguments) => check::execute(&arguments, registry, &mut out),
        Command::Export(arguments) => export::execute(&arguments, registry, &mut out),
        Command::Attach(arguments) => match (arguments.attachment()?, &arguments.graph) {
            (Some(Attachment::Robot(address, record)), _) => {
                attach::print_transitions(address, record, &mut out)
            }
            (Some(Attachment::Device(port)), Some(graph)) => {
                attach::print_ticks(port, graph, registry, &mut out)
            }
            _ => Err("--no-window needs --graph, or an address that starts with btcpp://".to_owned().into()),
        },
        Command::Log(arguments) => log::execute(&arguments, &mut out),
        Command::Sweep(arguments) => sweep::execute(&arguments, registry, &mut out),
        Command::Test(arguments) => test::execute(&arguments, registry, &mut out),
        Command::Prove(arguments) => prove::execute(&arguments, registry, &mut out),
        Command::Report(arguments) => report::execute(&arguments, registry, &mut out),
        Command::Merge(arguments) => merge::execute(&arguments, &mut out),
        Command::Import(arguments) => import::execute(&arguments, &mut out),
        Command::Completions { shell } => complete(shell, &mut out),
        Command::Interface(arguments) => interface::execute(&arguments, registry, &mut out),
        Command::Fmt(arguments) => fmt::execute(&arguments),
        Command::Diff(arguments) => diff::execute(&arguments, &mut out),
        Command::MergeFile(arguments) => merge_file::execute(&arguments),
        Command::GitSetup => merge_file::set_up_git(&mut out),
        Command::Replay(arguments) => replay::execute(&arguments, registry, &mut out),
        Command::Run(arguments) => run::execute(&arguments, registry, &mut out),
    };
    out.flush()?;
    answer
}

fn complete(shell: clap_complete::Shell, out: &mut impl Write) -> CommandResult {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "arbitree", &mut script);
    Ok(out.write_all(&script).map(|()| Answer::Fine)?)
}

#[cfg(feature = "window")]
fn open_window(
    file: Option<PathBuf>,
    host: Option<(String, Option<String>)>,
    attachment: Option<Attachment>,
    lookup: Lookup,
    registry: Registry,
) -> CommandResult {
    if let Some((path, Err(error))) = file.as_ref().map(|path| (path, path.metadata())) {
        return Err(format!("{}: {error}; `arbitree new DIR` starts a project", path.display()).into());
    }
    crate::window::open(file, host, attachment, lookup, registry)?;
    Ok(Answer::Fine)
}

#[cfg(not(feature = "window"))]
fn open_window(
    _: Option<PathBuf>,
    _: Option<(String, Option<String>)>,
    _: Option<Attachment>,
    _: Lookup,
    _: Registry,
) -> CommandResult {
    Err("this build has no window; see `arbitree --help` for its commands".to_owned().into())
}

/// Writes a line for a person to standard error. If that is closed, there is nobody to tell.
fn say(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", escape_controls(&message.to_string(), &terminal::LAYOUT));
}

fn complain(failure: &Failure) -> Answer {
    match failure {
        Failure::Message(message) => say(format_args!("error: {message}")),
        Failure::Output(error) => say(format_args!("error: cannot write the output: {error}")),
    }
    Answer::Incomplete
}

fn write_json_line(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
