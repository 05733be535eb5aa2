//! The state of the built-in file dialog.

use std::path::PathBuf;

use super::file_action::PathPurpose;

pub struct Browser {
    pub purpose: PathPurpose,
    /// Whether it has a button for the desktop's own dialog.
    pub offers_desktop: bool,
    pub folder: PathBuf,
    pub name: String,
    /// Whether each is a file, and its name.
    pub entries: Result<Vec<(bool, String)>, String>,
    /// The file that the user has been warned of.
    pub to_replace: Option<PathBuf>,
    pub wants_focus: bool,
}

impl Browser {
    pub fn new(purpose: PathPurpose, folder: PathBuf, name: String, offers_desktop: bool) -> Self {
        let mut browser = Self {
            purpose,
            offers_desktop,
            folder: PathBuf::new(),
            name,
            entries: Ok(Vec::new()),
            to_replace: None,
            wants_focus: true,
        };
        browser.go_to(folder);
        browser
    }

    pub fn go_to(&mut self, folder: PathBuf) {
        self.entries = folder.read_dir().map_err(|error| format!("This folder cannot be read: {error}")).map(
            |entries| {
                let fits = |path: &PathBuf| {
                    path.is_dir()
                        || path.extension().is_some_and(|found| {
                            self.purpose.extensions().iter().any(|wanted| found == *wanted)
                        })
                };
                let paths = entries.flatten().take(20_000).map(|entry| entry.path()).filter(fits);
                let mut found: Vec<_> = paths
                    .filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_owned())))
                    .filter(|(_, name)| !name.starts_with('.'))
                    .collect();
                found.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
                found
            },
        );
        (self.folder, self.wants_focus) = (folder.canonicalize().unwrap_or(folder), true);
    }
}
