//! Exporting to a path, for the command line and the window alike.

use std::path::Path;

use arbitree_exchange::{Options, Refusal};
use arbitree_graph::{Project, write_atomically};
use arbitree_scripting::Rhai;
use arbitree_sim::Registry;
use arbitree_sim::debug::Frame;

const SOURCES: [&str; 7] = ["json", "rhai", "xml", "tree", "txt", "map", "rec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    /// A no_std crate without a heap
    Rust,
    /// A C99 header and source without malloc
    C,
    /// One file with the scripts as bytecode
    Bundle,
    /// For BehaviorTree.CPP and Groot
    Xml,
    /// A picture like the canvas
    Svg,
    /// For Graphviz
    Dot,
    /// For Markdown
    Mermaid,
}

#[cfg(feature = "window")]
impl Target {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Rust => "Rust crate",
            Self::C => "C header and source",
            Self::Bundle => "Bundle with bytecode",
            Self::Xml => "BehaviorTree.CPP XML",
            Self::Svg => "SVG picture of this tick",
            Self::Dot => "Graphviz DOT",
            Self::Mermaid => "Mermaid",
        }
    }

    /// None for a folder.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust | Self::C => &[],
            Self::Bundle => &["bundle"],
            Self::Xml => &["xml"],
            Self::Svg => &["svg"],
            Self::Dot => &["dot"],
            Self::Mermaid => &["mmd"],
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

/// Returns what to tell the user. An SVG shows the tick of `frame`.
pub(crate) fn export(
    project: &Project,
    registry: &Registry,
    target: Target,
    options: &Options,
    frame: Option<&Frame>,
    out: &Path,
    force: bool,
) -> Result<String, ExportError> {
    let (language, picture) = (Rhai::default(), |text: String| (text.into_bytes(), String::new()));
    let (bytes, report) = match target {
        Target::Rust | Target::C => {
            let generate =
                if target == Target::Rust { arbitree_exchange::rust } else { arbitree_exchange::c };
            let export = generate(project, &language, options)?;
            return export.write(out).map(|()| export.report).map_err(ExportError::Unwritten);
        }
        Target::Xml => arbitree_exchange::xml(project).map(|(text, report)| (text.into_bytes(), report))?,
        Target::Svg => picture(arbitree_exchange::svg(
            &project.document,
            frame.map(|frame| (&*frame.compiled, &*frame.reports)),
        )),
        Target::Dot => picture(arbitree_exchange::dot(&project.document)),
        Target::Mermaid => picture(arbitree_exchange::mermaid(&project.document)),
        Target::Bundle => {
            let queries = registry.world_of(&project.document).map_or(&[][..], |world| world.queries);
            arbitree_exchange::bundle(project, &language, queries, options)?
        }
    };
    // A slip of the shell's completion must not cost a file that somebody wrote by hand.
    let is_source =
        out.extension().is_some_and(|extension| SOURCES.iter().any(|source| extension == *source));
    if is_source && !force && std::fs::read(out).is_ok_and(|old| !old.is_empty() && old != bytes) {
        return Err(ExportError::Unwritten(format!(
            "{} would be replaced; choose another name, or use `arbitree export --force`",
            out.display()
        )));
    }
    write_atomically(out, &bytes)
        .map_err(|error| ExportError::Unwritten(format!("cannot write {}: {error}", out.display())))?;
    Ok(report)
}
