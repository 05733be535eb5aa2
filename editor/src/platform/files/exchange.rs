//! Importing and exporting.

use std::path::Path;

use arbitree_agent::threads::on_large_stack;
use arbitree_debugger::Frame;
use arbitree_exchange::Options;
use arbitree_graph::display::counted;
use arbitree_model::Editor;
use arbitree_model::requests::{Dialog, ExportFormat, FileAction, PathPurpose};
use arbitree_model::state::Workspace;
use eframe::egui::ColorImage;

use super::Files;
use crate::export::{ExportError, Exported, Target, export};

fn pictured_tick(editor: &Editor) -> Option<&Frame> {
    editor.frame().filter(|_| editor.pictures_show_tick && !editor.state.shows_older_graph)
}

fn target_of(format: ExportFormat) -> Target {
    match format {
        ExportFormat::Rust | ExportFormat::RustWithScripts => Target::Rust,
        ExportFormat::C | ExportFormat::CWithScripts => Target::C,
        ExportFormat::Bundle => Target::Bundle,
        ExportFormat::Xml => Target::Xml,
        ExportFormat::Svg => Target::Svg,
        ExportFormat::Png => Target::Png,
        ExportFormat::Dot => Target::Dot,
        ExportFormat::Mermaid => Target::Mermaid,
    }
}

impl Files {
    pub(super) fn copy_picture(&self, editor: &mut Editor) -> Result<(), String> {
        let pixels =
            crate::raster::pixels(&crate::export::svg(&editor.workspace.project(), pictured_tick(editor)))
                .map_err(|cause| format!("Nothing was copied: {cause}."))?;
        let size = [pixels.width(), pixels.height()].map(|side| side as usize);
        self.ctx.copy_image(ColorImage::from_rgba_premultiplied(size, pixels.data()));
        editor.tell(Ok("Copied the graph as a picture.".into()));
        Ok(())
    }

    pub(super) fn export(
        &mut self,
        editor: &mut Editor,
        format: ExportFormat,
        path: &Path,
    ) -> Result<(), String> {
        let (project, registry, frame) =
            (editor.workspace.project(), &editor.registry, pictured_tick(editor));
        let mut options = Options::default();
        options.all_roles = !project.document.roles.is_empty();
        options.scripts = matches!(format, ExportFormat::RustWithScripts | ExportFormat::CWithScripts);
        let exported =
            on_large_stack(|| export(&project, registry, target_of(format), &options, frame, path))?;
        let Exported { files, report, warnings } = match exported {
            Ok(exported) => exported,
            Err(ExportError::Refused(refusal)) => {
                return Err(format!("The graph cannot be exported.\n\n{refusal}"));
            }
            Err(ExportError::Unwritten(cause)) => return Err(cause),
        };
        let again = FileAction::Chosen(PathPurpose::Export(format), path.into());
        // The file dialog has asked about replacing a file, but not about a folder's content.
        if !self.commit(files.agreed(|file| file == path), again)? {
            return Ok(());
        }
        let report = String::from_iter(warnings.iter().take(200).map(|warning| format!("{warning}\n\n")))
            + report.as_str();
        let done = format!("Exported to {}", path.display());
        if report.is_empty() {
            editor.tell(Ok(done))
        } else {
            self.dialogs.push(Dialog::Report(done, report))
        }
        Ok(())
    }

    /// The graph is new work: saving it asks for a place, and never touches the source.
    pub(super) fn import(&mut self, editor: &mut Editor, path: &Path) -> Result<(), String> {
        // Deep trees need more stack than the window's thread may have.
        let read = || arbitree_formats::import(path, &[], &arbitree_scripting::Rhai::default());
        let import = on_large_stack(read)?
            .map_err(|refusal| format!("{} cannot be imported.\n\n{refusal}", path.display()))?;
        let stubs = format!(
            "{} succeed until you give them a result or a script in the inspector.",
            counted(import.stubs().len(), "stub")
        );
        let remarks = Vec::from_iter(
            (!import.stubs().is_empty())
                .then_some(stubs)
                .into_iter()
                .chain(import.warnings.iter().take(200).map(ToString::to_string)),
        );
        let mut workspace = Workspace::of(import.project);
        workspace.has_unsaved_files = true;
        self.switch_to(editor, workspace, None);
        let title = format!("Imported {}", path.file_name().unwrap_or_default().display());
        if !remarks.is_empty() {
            self.dialogs.push(Dialog::Report(title, remarks.join("\n\n")));
        }
        Ok(())
    }
}
