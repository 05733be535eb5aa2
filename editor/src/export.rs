//! Exporting to a path, for the command line and the window alike.

use std::path::Path;

use arbitree_debugger::Frame;
use arbitree_exchange::{Options, Refusal};
use arbitree_graph::saving::{Replaces, Save};
use arbitree_graph::seal::Seal;
use arbitree_graph::{Problem, Project};
use arbitree_run::Registry;
use arbitree_scripting::Rhai;
use arbitree_stored::bundle::{Bundle, BundleError};

const NO_EXPORT: &str = "would be replaced, and is no earlier export of this kind, or has been edited";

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
    /// That picture in pixels
    Png,
    /// For Graphviz
    Dot,
    /// For Markdown
    Mermaid,
}

pub(crate) enum ExportError {
    Refused(Refusal),
    Unwritten(String),
}

/// An export that is ready to be written, and what to tell the user of it.
pub(crate) struct Exported {
    pub(crate) files: Save,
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
    arbitree_picture::svg(&project.document, frame.map(|frame| (&*frame.compiled, &*frame.reports)))
}

/// A picture shows the tick of `frame`.
pub(crate) fn export(
    project: &Project,
    registry: &Registry,
    target: Target,
    options: &Options,
    frame: Option<&Frame>,
    out: &Path,
) -> Result<Exported, ExportError> {
    let exported = |files, report, own: Vec<Problem>| {
        let warnings = registry.prepare(project).problems.into_iter().filter(|problem| !problem.is_error());
        Exported { files, report, warnings: warnings.chain(own).collect() }
    };
    let language = Rhai::default();
    let picture =
        |text: String, seal: Seal| ((seal.on(&text).into_bytes(), seal.replaces(NO_EXPORT)), String::new());
    let ((bytes, replaces), report) = match target {
        Target::Rust | Target::C => {
            let generate =
                if target == Target::Rust { arbitree_exchange::rust } else { arbitree_exchange::c };
            let (project, inferred) = if options.scripts {
                crate::device::with_interface(project, registry)?
            } else {
                (project.clone(), None)
            };
            let export = generate(&project, &language, options)?;
            let files = export.files_in(out).map_err(ExportError::Unwritten)?;
            let warnings = inferred.into_iter().chain(export.warnings).collect();
            return Ok(exported(files, export.report, warnings));
        }
        Target::Xml => arbitree_formats::xml(project)
            .map(|(text, report)| (arbitree_formats::xml::exported_file(&project.document, &text), report))?,
        Target::Svg => picture(svg(project, frame), Seal::of_markup("SVG")),
        Target::Png => {
            let png = crate::raster::png(&svg(project, frame)).map_err(ExportError::Unwritten)?;
            ((png, Replaces::output(NO_EXPORT, crate::raster::is_unedited_png)), String::new())
        }
        Target::Dot => {
            picture(arbitree_picture::dot(&project.document), Seal { kind: "DOT", comment: ["//", ""] })
        }
        Target::Mermaid => picture(
            arbitree_picture::mermaid(&project.document),
            Seal { kind: "Mermaid", comment: ["%%", ""] },
        ),
        Target::Bundle => {
            let queries = registry.queries_of(&project.document);
            let (bytes, report) = arbitree_exchange::bundle(project, &language, queries, options)?;
            ((bytes, Replaces::output(NO_EXPORT, is_bundle)), report)
        }
    };
    let mut files = Save::default();
    files.write(out, bytes, replaces);
    Ok(exported(files, report, Vec::new()))
}

/// A bundle has a checksum, so one that can be read is unedited.
fn is_bundle(path: &Path) -> bool {
    let is_readable =
        |old: Vec<u8>| matches!(Bundle::from_bytes(&old), Ok(_) | Err(BundleError::Newer(2..256)));
    path.metadata().is_ok_and(|old| old.len() < 1 << 30) && std::fs::read(path).is_ok_and(is_readable)
}
