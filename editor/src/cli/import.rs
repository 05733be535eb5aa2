//! `arbitree import`

use std::io::Write;
use std::path::PathBuf;

use arbitree_graph::internal::display::counted;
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
    out: PathBuf,
    /// A file with a <TreeNodesModel>, which tells conditions from actions
    #[arg(long = "model", value_name = "NODES.xml")]
    models: Vec<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let models = Vec::from_iter(arguments.models.iter().map(PathBuf::as_path));
    let import = arbitree_exchange::import(&arguments.file, &models, &Rhai::default())
        .map_err(|refusal| load::refuse(&arguments.file, refusal.0))?;
    import.write(&arguments.out, arguments.force)?;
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
