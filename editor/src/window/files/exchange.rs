//! Importing and exporting.

use std::path::Path;

use arbitree_exchange::Options;

use super::Workspace;
use super::dialog::Dialog;
use crate::cli::counted;
use crate::export::{ExportError, Target, export};
use crate::window::app::App;

impl App {
    pub(super) fn export(&mut self, target: Target, path: &Path) -> Result<(), String> {
        let editor = &self.editor;
        let report = export(
            &editor.workspace.project(),
            &editor.registry,
            target,
            &Options::default(),
            editor.frame().filter(|_| !editor.state.shows_older_graph),
            path,
            // The file dialog has asked already.
            path.extension().is_some_and(|found| target.extensions().iter().any(|own| found == *own)),
        );
        let report = report.map_err(|error| match error {
            ExportError::Refused(refusal) => format!("The graph cannot be exported.\n\n{refusal}"),
            ExportError::Unwritten(cause) => cause,
        })?;
        let done = format!("Exported to {}", path.display());
        if report.is_empty() {
            self.editor.tell(Ok(done))
        } else {
            self.files.dialogs.push(Dialog::Report(done, report))
        }
        Ok(())
    }

    /// The graph is new work: saving it asks for a place, and never touches the source.
    pub(super) fn import(&mut self, path: &Path) -> Result<(), String> {
        // Deep trees need more stack than the window's thread may have.
        let read = || arbitree_exchange::import(path, &[], &arbitree_scripting::Rhai::default());
        let import = crate::on_large_stack(read)?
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
        self.switch_to(workspace, None);
        let title = format!("Imported {}", path.file_name().unwrap_or_default().display());
        self.files.dialogs.extend((!remarks.is_empty()).then(|| Dialog::Report(title, remarks.join("\n\n"))));
        Ok(())
    }
}
