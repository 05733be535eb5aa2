//! `arbitree diff`

use std::io::Write;
use std::path::{Path, PathBuf};

use arbitree_formats::xml;
use arbitree_graph::Project;
use arbitree_graph::display::one_line;
use arbitree_graph::versions::{Change, differences};

use super::{Answer, CommandResult, Failure, load, write_json_line};

/// Say what has changed between two versions of a graph, and exit with 1 if more than the layout has
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  arbitree diff old.json robot.json\n  git difftool -y -x 'arbitree diff' -- robot.json"
)]
pub(super) struct Arguments {
    /// A graph, or XML
    old: PathBuf,
    /// Its other version
    new: PathBuf,
    /// Print a line of JSON for each difference
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let (old, new) = (&arguments.old, &arguments.new);
    let found = match (load::is_xml(old), load::is_xml(new)) {
        (false, false) => differences(&load::graph(old)?.document, &load::graph(new)?.document),
        (true, true) => {
            // Trees with errors can be compared all the same.
            let open = |path: &Path, other: &Path| -> Result<Project, Failure> {
                // A version that git has copied elsewhere finds its includes and trees beside the other.
                let mut lookup = arguments.xml.lookup()?;
                lookup.paths.extend(
                    std::path::absolute(other).ok().as_deref().and_then(Path::parent).map(PathBuf::from),
                );
                xml::open(path, &lookup)
                    .map(|opened| opened.project)
                    .map_err(|refusal| load::refuse(path, refusal.0))
            };
            xml::differences(&open(old, new)?.document, &open(new, old)?.document)
        }
        _ => {
            return Err("one file is a graph, and the other is XML; compare two of a kind".to_owned().into());
        }
    };
    for it in &found {
        if arguments.json {
            write_json_line(
                out,
                &serde_json::json!({ "change": it.change.name(), "subject": it.subject, "details": it.details }),
            )?;
        } else {
            writeln!(out, "{}", one_line(&it.to_string()))?;
        }
    }
    Ok(Answer::fine_if(found.iter().all(|it| it.change == Change::Layout)))
}
