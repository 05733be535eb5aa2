//! `arbitree fmt`

use std::path::{Path, PathBuf};

use super::{Answer, CommandResult, complain, load, say};

/// Rewrite graphs as the editor saves them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree fmt --check *.json")]
pub(super) struct Arguments {
    /// The graphs to rewrite
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, and exit with 1 if a file would change
    #[arg(long)]
    check: bool,
}

pub(super) fn execute(arguments: &Arguments) -> CommandResult {
    let answers = arguments
        .files
        .iter()
        .map(|path| format(path, arguments.check).unwrap_or_else(|failure| complain(&failure)));
    Ok(answers.max().unwrap_or(Answer::Fine))
}

fn format(path: &Path, only_check: bool) -> CommandResult {
    let project = load::graph(path)?;
    let text = project.document.to_text();
    // Other line ends, as in a checkout on Windows, are no reason to fail a check or to rewrite a file.
    if project.text().is_some_and(|old| **old == text) {
        return Ok(Answer::Fine);
    }
    if only_check {
        say(format_args!("{} is not formatted", path.display()));
        return Ok(Answer::Bad);
    }
    load::save_graph(path, &project)?;
    Ok(Answer::Fine)
}
