//! `arbitree merge-file` and `arbitree git-setup`

use std::io::Write;
use std::path::{Path, PathBuf};

use arbitree_graph::saving::{Replaces, digest, save};
use arbitree_graph::versions::{Merged, Merger, merge};
use arbitree_graph::{Folder, Project, text};

use super::{Answer, CommandResult, say};
use crate::git;

const ATTRIBUTES: [&str; 3] = ["*.json merge=arbitree", "*.xml merge=arbitree", "*.btproj merge=arbitree"];

/// Merge two versions of a graph or of XML by their nodes, and exit with 1 on a conflict
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree merge-file robot.json base.json theirs.json\n\n\
`arbitree git-setup` has git call it. Any other kind of file is merged by git, line by line.")]
pub(super) struct Arguments {
    /// Our version, which gets the result
    ours: PathBuf,
    /// The version that both have started from
    base: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// What to call the file in messages
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
}

fn merge_graphs(versions: [&[u8]; 3]) -> Option<(Merged, Vec<u8>)> {
    let [ours, base, theirs] =
        versions.map(|bytes| Project::parse("", text::decode(bytes).ok()?.into(), Folder::default()).ok());
    let merged = merge([&ours?.document, &base?.document, &theirs?.document]);
    let newline = if versions[0].windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let bytes = merged.text.replace('\n', newline).into_bytes();
    Some((merged, bytes))
}

pub(super) fn execute(arguments: &Arguments) -> CommandResult {
    let paths = [&arguments.ours, &arguments.base, &arguments.theirs];
    let [ours, base, theirs] =
        paths.map(|path| text::read_bytes(path).map_err(|cause| format!("{}: {cause}", path.display())));
    let (ours, base, theirs) = (ours?, base?, theirs?);
    let (versions, name) =
        ([&*ours, &base, &theirs], arguments.name.clone().unwrap_or(arguments.ours.display().to_string()));
    let write = |bytes: &[u8]| {
        save(&arguments.ours, bytes, Replaces::Digest(digest(&ours))).map_err(super::Failure::of)
    };
    if let Some(kept) = Merger::plain(versions) {
        return write(kept).map(|()| Answer::Fine);
    }
    let Some((merged, bytes)) = merge_graphs(versions).or_else(|| arbitree_formats::xml::merge(versions))
    else {
        let paths = paths.map(|path| path.to_string_lossy());
        let labels =
            ["merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--", &paths[0], &paths[1], &paths[2]];
        let output = git::run(Path::new("."), &labels)
            .map_err(|cause| format!("{name}: not all three versions are graphs or trees, and {cause}"))?;
        // Its status is the number of conflicts.
        return match output.status.code() {
            Some(0) => Ok(Answer::Fine),
            Some(1..=127) => {
                say(format_args!(
                    "{name}: conflict: it was merged by lines, as not all three versions are graphs or trees"
                ));
                Ok(Answer::Bad)
            }
            _ => Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr).trim()).into()),
        };
    };
    write(&bytes)?;
    merged.notes.iter().for_each(|note| say(format_args!("{name}: note: {note}")));
    merged.conflicts.iter().for_each(|conflict| say(format_args!("{name}: conflict: {conflict}")));
    Ok(Answer::fine_if(merged.conflicts.is_empty()))
}

/// Both settings stay in this clone, so a teammate without Arbitree merges as before.
pub(super) fn set_up_git(out: &mut impl Write) -> CommandResult {
    let here = Path::new(".");
    let path = PathBuf::from(git::ask_for_line(here, &["rev-parse", "--git-path", "info/attributes"])?);
    let (old, replaces) = match text::read(&path) {
        Ok(old) => (old.clone(), Replaces::Text(old.into())),
        Err(text::ReadError::Missing) => (String::new(), Replaces::Nothing),
        Err(cause) => return Err(format!("{}: {cause}", path.display()).into()),
    };
    git::ask(
        here,
        &["config", "--local", "merge.arbitree.driver", "arbitree merge-file %A %O %B --name %P"],
    )?;
    let missing = ATTRIBUTES.into_iter().filter(|line| !old.lines().any(|known| known == *line));
    // Later lines win, so the user's own stay in force.
    save(&path, String::from_iter(missing.chain(old.lines()).flat_map(|line| [line, "\n"])), replaces)?;
    writeln!(
        out,
        "In this clone, git now merges graphs and trees by their nodes. It needs `arbitree` on the path."
    )?;
    Ok(Answer::Fine)
}
