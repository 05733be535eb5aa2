//! `arbitree new`

use std::io::Write;
use std::path::PathBuf;

use arbitree_graph::choose_from;
use arbitree_graph::saving::{Replaces, Save};
use arbitree_samples::{SAMPLES, Sample};

use super::{Answer, CommandResult, Failure};

/// Start a project in a new folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree new my_agent --from pacman")]
pub(super) struct Arguments {
    /// The folder to create, or one that has none of the project's files yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The sample to copy
    #[arg(long, value_name = "SAMPLE", default_value = "room")]
    from: String,
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let Arguments { folder, from } = arguments;
    let names: Vec<&str> = SAMPLES.iter().map(|sample| sample.name).collect();
    let sample = Sample::find(from)
        .ok_or_else(|| format!("there is no sample `{from}`; {}", choose_from(from, &names)))?;
    let mut files = Save::default();
    sample.files.iter().for_each(|(name, text)| files.write(&folder.join(name), *text, Replaces::Nothing));
    if let Some(taken) =
        sample.files.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(format!("{} already exists; choose another folder", taken.display()).into());
    }
    files.commit().map_err(Failure::of)?;
    let graph = folder.join(sample.graph());
    writeln!(
        out,
        "Created {graph}\n  edit it:  arbitree {graph}\n  run it:   arbitree run {graph}\n  test it:  arbitree test {folder}",
        graph = graph.display(),
        folder = folder.display()
    )?;
    Ok(Answer::Fine)
}
