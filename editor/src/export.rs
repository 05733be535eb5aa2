//! Exporting to a path, for the command line and the window alike.

use std::path::Path;

use arbitree_agent::bundle::BundleError;
use arbitree_agent::internal::bundle::Bundle;
use arbitree_debugger::Frame;
use arbitree_exchange::{Options, Refusal};
use arbitree_graph::internal::{text, write_atomically};
use arbitree_graph::{Problem, Project};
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
    /// For BehaviorTree.CPP and Groot
    Xml,
    /// A picture like the canvas
    Svg,
    /// The same in pixels
    Png,
    /// For Graphviz
    Dot,
    /// For Markdown
    Mermaid,
    /// The window has these two, for what `--scripts` does.
    #[cfg(feature = "window")]
    #[value(skip)]
    RustWithScripts,
    #[cfg(feature = "window")]
    #[value(skip)]
    CWithScripts,
}

#[cfg(feature = "window")]
impl Target {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::RustWithScripts => "Rust with scripts",
            Self::CWithScripts => "C with scripts",
            Self::Rust => "Rust crate",
            Self::C => "C header and source",
            Self::Bundle => "Bundle with bytecode",
            Self::Xml => "BehaviorTree.CPP XML",
            Self::Svg => "SVG picture",
            Self::Png => "PNG picture",
            Self::Dot => "Graphviz DOT",
            Self::Mermaid => "Mermaid",
        }
    }

    /// None for a folder.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust | Self::C | Self::RustWithScripts | Self::CWithScripts => &[],
            Self::Bundle => &["bundle"],
            Self::Xml => &["xml"],
            Self::Svg => &["svg"],
            Self::Png => &["png"],
            Self::Dot => &["dot"],
            Self::Mermaid => &["mmd"],
        }
    }
}

pub(crate) enum ExportError {
    Refused(Refusal),
    Unwritten(String),
    /// It would do harm, which this describes, and was not forced.
    NeedsForce(String),
}

/// What to tell the user of an export.
pub(crate) struct Exported {
    pub(crate) report: String,
    /// Those of `check`, and those of compiling scripts.
    pub(crate) warnings: Vec<Problem>,
}

impl From<Refusal> for ExportError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(crate) fn svg(project: &Project, frame: Option<&Frame>) -> String {
    arbitree_exchange::svg(&project.document, frame.map(|frame| (&*frame.compiled, &*frame.reports)))
}

/// A picture shows the tick of `frame`.
pub(crate) fn export(
    project: &Project,
    registry: &Registry,
    target: Target,
    options: &Options,
    frame: Option<&Frame>,
    out: &Path,
    force: bool,
) -> Result<Exported, ExportError> {
    let exported = |report, own: Vec<Problem>| {
        let warnings = registry.prepare(project).problems.into_iter().filter(|problem| !problem.is_error());
        Exported { report, warnings: warnings.chain(own).collect() }
    };
    let (language, picture) = (Rhai::default(), |text: String| (text.into_bytes(), String::new()));
    let (bytes, report) = match target {
        #[cfg(feature = "window")]
        Target::RustWithScripts | Target::CWithScripts => {
            let (target, mut options) =
                (if target == Target::CWithScripts { Target::C } else { Target::Rust }, options.clone());
            options.scripts = true;
            let work = || export(project, registry, target, &options, None, out, force);
            return crate::large_stack::on_large_stack(work).map_err(ExportError::Unwritten)?;
        }
        Target::Rust | Target::C => {
            let generate =
                if target == Target::Rust { arbitree_exchange::rust } else { arbitree_exchange::c };
            let (project, inferred) = if options.scripts {
                crate::device::with_interface(project, registry)?
            } else {
                (project.clone(), None)
            };
            let export = generate(&project, &language, options)?;
            if let Some(changes) = export.changed_arguments(out).filter(|_| !force) {
                return Err(ExportError::NeedsForce(changes));
            }
            export.write_changing_arguments(out).map_err(ExportError::Unwritten)?;
            return Ok(exported(export.report, inferred.into_iter().chain(export.warnings).collect()));
        }
        Target::Xml => arbitree_exchange::xml(project)
            .map(|(text, report)| (arbitree_formats::xml::encoded(&project.document, &text), report))?,
        Target::Svg => picture(svg(project, frame)),
        Target::Png => {
            (crate::raster::png(&svg(project, frame)).map_err(ExportError::Unwritten)?, String::new())
        }
        Target::Dot => picture(arbitree_exchange::dot(&project.document)),
        Target::Mermaid => picture(arbitree_exchange::mermaid(&project.document)),
        Target::Bundle => {
            let queries = registry.world_of(&project.document).map_or(&[][..], |world| world.queries);
            arbitree_exchange::bundle(project, &language, queries, options)?
        }
    };
    if !force && !may_replace(project, target, &bytes, out) {
        return Err(ExportError::NeedsForce(format!(
            "{} would be replaced, and is no earlier export of this kind. Choose another name",
            out.display()
        )));
    }
    write_atomically(out, &bytes)
        .map_err(|error| ExportError::Unwritten(format!("cannot write {}: {error}", out.display())))?;
    Ok(exported(report, Vec::new()))
}

/// A slip of the shell's completion must not cost a file that somebody else wrote.
fn may_replace(project: &Project, target: Target, new: &[u8], out: &Path) -> bool {
    if !out.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
        return true;
    }
    let new = String::from_utf8_lossy(new).replace('\0', "");
    match target {
        Target::Bundle => {
            let is_readable =
                |old: Vec<u8>| matches!(Bundle::from_bytes(&old), Ok(_) | Err(BundleError::Newer(2..256)));
            out.metadata().is_ok_and(|old| old.len() < 1 << 30) && std::fs::read(out).is_ok_and(is_readable)
        }
        Target::Xml => arbitree_formats::is_xml_of(&project.document, &new, out, &Rhai::default()),
        Target::Png => crate::raster::is_our_png(out),
        Target::Svg | Target::Dot | Target::Mermaid => {
            text::read(out).is_ok_and(|old| arbitree_picture::is_same_kind_of_picture(&old, &new))
        }
        _ => false,
    }
}
