//! Asking the user for a path.

use std::path::{Path, PathBuf};

use arbitree_model::Editor;
use arbitree_model::requests::{Browser, Dialog, FileAction, PathPurpose};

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

/// The folders, and then the files with one of these extensions. Each says whether it is a file.
fn entries(folder: &Path, extensions: &[&str]) -> Result<Vec<(bool, String)>, String> {
    let all = folder.read_dir().map_err(|error| format!("This folder cannot be read: {error}"))?;
    let fits = |path: &PathBuf| {
        path.is_dir()
            || path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
    };
    let paths = all.flatten().take(20_000).map(|entry| entry.path()).filter(fits);
    let named = paths.filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_owned())));
    let mut found = Vec::from_iter(named.filter(|(_, name)| !name.starts_with('.')));
    found.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    Ok(found)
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
        self.show_folder(Browser {
            purpose,
            offers_desktop: self.system_dialogs,
            folder,
            name,
            entries: Ok([].into()),
            to_replace: None,
            wants_focus: true,
        });
    }

    pub(super) fn show_folder(&mut self, browser: Browser) {
        let folder = browser.folder.canonicalize().unwrap_or(browser.folder);
        let entries = entries(&folder, browser.purpose.extensions()).map(Into::into);
        self.dialogs.push(Dialog::Browser(Browser { folder, entries, wants_focus: true, ..browser }));
    }

    pub(super) fn accept(&mut self, editor: &mut Editor, browser: Browser) {
        let (purpose, typed) = (browser.purpose, browser.typed());
        let (path, wants_file) = (purpose.complete(typed.clone()), !purpose.extensions().is_empty());
        if wants_file && typed.is_dir() {
            self.show_folder(Browser { folder: typed, name: String::new(), ..browser });
        } else if wants_file && !purpose.reads() && path.exists() && !browser.has_warned() {
            self.dialogs.push(Dialog::Browser(Browser { to_replace: Some(path), ..browser }));
        } else {
            self.perform(editor, FileAction::Chosen(purpose, path));
        }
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
