//! `arbitree import`

use std::io::Write;
use std::path::PathBuf;

use arbitree_graph::display::counted;
use arbitree_scripting::Rhai;

use super::{Answer, CommandResult, load, say};

/// Make a graph from BehaviorTree.CPP's XML or Forester's .tree
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  arbitree import navigate.xml -o navigate.json --model nav2_tree_nodes.xml"
)]
pub(super) struct Arguments {
    /// The .xml or .tree file
    file: PathBuf,
    /// The graph to write; the scripts that it needs go beside it
    #[arg(short, long, value_name = "OUT.json")]
    pub(super) out: PathBuf,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let import = arbitree_formats::import_with(&arguments.file, &arguments.xml.lookup()?, &Rhai::default())
        .map_err(|refusal| load::refuse(&arguments.file, refusal.0))?;
    import.files_at(&arguments.out).agreed(|_| arguments.force).commit()?;
    load::from_working_folder(import.warnings.clone(), &arguments.file).iter().for_each(say);
    writeln!(
        out,
        "Wrote {} with {}.",
        arguments.out.display(),
        counted(import.project.document.nodes.len(), "node")
    )?;
    if let stubs @ [_, ..] = &import.stubs()[..] {
        writeln!(
            out,
            "These are stubs, which succeed until you give them a result or a script: {}.",
            stubs.join(", ")
        )?;
    }
    Ok(Answer::Fine)
}
