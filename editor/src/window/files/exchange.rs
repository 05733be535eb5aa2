//! Exporting the graph.

use std::path::Path;

use arbitree_exchange::Options;

use super::dialog::Dialog;
use crate::export::{ExportError, Target, export};
use crate::window::app::App;

impl App {
    pub(super) fn export(&mut self, target: Target, path: &Path) -> Result<(), String> {
        let editor = &self.editor;
        let report = export(&editor.workspace.project(), &editor.registry, target, &Options::default(), path);
        let report = report.map_err(|error| match error {
            ExportError::Refused(refusal) => format!("The graph cannot be exported.\n\n{refusal}"),
            ExportError::Unwritten(cause) => cause,
        })?;
        self.files.dialogs.push(Dialog::Report(format!("Exported to {}", path.display()), report));
        Ok(())
    }
}
