//! Exporting to a path, for the command line and the window alike.

use std::path::Path;

use arbitree_exchange::{Options, Refusal};
use arbitree_graph::{Project, write_atomically};
use arbitree_scripting::Rhai;
use arbitree_sim::Registry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    /// A no_std crate without a heap
    Rust,
    /// A C99 header and source without malloc
    C,
    /// One file with the scripts as bytecode
    Bundle,
}

#[cfg(feature = "window")]
impl Target {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Rust => "Rust crate",
            Self::C => "C header and source",
            Self::Bundle => "Bundle with bytecode",
        }
    }

    /// None for a folder.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust | Self::C => &[],
            Self::Bundle => &["bundle"],
        }
    }
}

pub(crate) enum ExportError {
    Refused(Refusal),
    Unwritten(String),
}

impl From<Refusal> for ExportError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Returns what to tell the user.
pub(crate) fn export(
    project: &Project,
    registry: &Registry,
    target: Target,
    options: &Options,
    out: &Path,
) -> Result<String, ExportError> {
    let language = Rhai::default();
    let (bytes, report) = match target {
        Target::Rust | Target::C => {
            let generate =
                if target == Target::Rust { arbitree_exchange::rust } else { arbitree_exchange::c };
            let export = generate(project, &language, options)?;
            return export.write(out).map(|()| export.report).map_err(ExportError::Unwritten);
        }
        Target::Bundle => {
            let queries = registry.world_of(&project.document).map_or(&[][..], |world| world.queries);
            arbitree_exchange::bundle(project, &language, queries, options)?
        }
    };
    // A slip of the shell's completion must not cost a graph or a script.
    if out.exists() && out.extension().is_some_and(|extension| extension == "json" || extension == "rhai") {
        return Err(ExportError::Unwritten(format!(
            "{} would be replaced; choose another name",
            out.display()
        )));
    }
    write_atomically(out, &bytes)
        .map_err(|error| ExportError::Unwritten(format!("cannot write {}: {error}", out.display())))?;
    Ok(report)
}
