//! Asking the user for a path.

use std::path::{Path, PathBuf};

use arbitree_model::browser::Browser;
use arbitree_model::dialog::Dialog;
use arbitree_model::editor::Editor;
use arbitree_model::file_action::{FileAction, PathPurpose};

use super::Files;

/// Elsewhere the desktop may have no dialog, and a missing one answers just as Cancel does.
const DESKTOP_HAS_DIALOG: bool = cfg!(any(windows, target_os = "macos"));

/// The folder and name to offer.
fn suggestion(editor: &Editor, purpose: PathPurpose) -> (PathBuf, String) {
    let workspace = &editor.workspace;
    let folder = workspace.folder.disk.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let name = if purpose.reads() {
        PathBuf::new()
    } else if purpose == PathPurpose::SaveAs && workspace.xml.is_some() {
        Path::new(&workspace.name).with_extension("xml")
    } else {
        // What is watched live is named by its address.
        let name = if editor.state.capabilities.is_live { "robot" } else { &workspace.name };
        Path::new(name).with_extension(purpose.extensions().first().unwrap_or(&""))
    };
    (folder, name.to_string_lossy().into_owned())
}

impl Files {
    pub(super) fn ask_for_path(&mut self, editor: &mut Editor, purpose: PathPurpose) {
        if self.system_dialogs && DESKTOP_HAS_DIALOG {
            self.ask_desktop(editor, purpose)
        } else {
            self.browse(editor, purpose)
        }
    }

    fn browse(&mut self, editor: &Editor, purpose: PathPurpose) {
        let (folder, name) = suggestion(editor, purpose);
        self.dialogs.push(Dialog::Browser(Browser::new(purpose, folder, name, self.system_dialogs)));
    }

    pub(super) fn ask_desktop(&mut self, editor: &mut Editor, purpose: PathPurpose) {
        let (folder, name) = suggestion(editor, purpose);
        let dialog = rfd::FileDialog::new()
            .set_title(purpose.title())
            .set_directory(folder)
            .add_filter("Arbitree", purpose.extensions());
        let chosen = match purpose {
            _ if purpose.extensions().is_empty() => dialog.pick_folder(),
            _ if purpose.reads() => dialog.pick_file(),
            _ => dialog.set_file_name(name).save_file(),
        };
        match chosen {
            // The desktop has asked about replacing this very name, and no other.
            Some(path)
                if purpose.complete(path.clone()) == path || !purpose.complete(path.clone()).exists() =>
            {
                self.perform(editor, FileAction::Chosen(purpose, purpose.complete(path)));
            }
            None if DESKTOP_HAS_DIALOG => self.after_save = None,
            _ => self.browse(editor, purpose),
        }
    }
}
