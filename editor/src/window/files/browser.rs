//! Choosing a path: with the desktop's dialog where there is one, and else with our own.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, TextEdit, Ui};

use super::FileAction;
use super::dialog::{Answer, Dialog};
use crate::export::Target;
use crate::window::app::App;
use crate::window::theme::palette;
use crate::window::{icons, widgets};

/// The desktop's dialog answers as for Cancel when it is missing, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::window) enum PathPurpose {
    Open,
    SaveAs,
    SaveRecording,
    Export(Target),
}

impl PathPurpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a graph or a recording, or import a tree",
            Self::SaveAs => "Save the graph",
            Self::SaveRecording => "Save the run as a recording",
            Self::Export(target) if target.extensions().is_empty() => "Name the folder to export to",
            Self::Export(_) => "Export the graph",
        }
    }

    /// The first is added to a name without one.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["json", "rec", "xml", "tree"],
            Self::SaveAs => &["json"],
            Self::SaveRecording => &["rec"],
            Self::Export(target) => target.extensions(),
        }
    }

    fn complete(self, path: PathBuf) -> PathBuf {
        match self.extensions().first() {
            Some(extension) if self != Self::Open && path.extension().is_none() => {
                path.with_extension(extension)
            }
            _ => path,
        }
    }
}

impl App {
    pub(super) fn ask_for_path(&mut self, purpose: PathPurpose) {
        let workspace = &self.editor.workspace;
        let folder =
            workspace.folder.disk.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = if purpose == PathPurpose::Open {
            PathBuf::new()
        } else {
            purpose.complete(Path::new(&workspace.name).with_extension(""))
        };
        let name = name.to_string_lossy().into_owned();
        if self.files.system_dialogs {
            let dialog = rfd::FileDialog::new()
                .set_title(purpose.title())
                .set_directory(&folder)
                .add_filter("Arbitree", purpose.extensions());
            let asked = Instant::now();
            let chosen = match purpose {
                PathPurpose::Open => dialog.pick_file(),
                _ if purpose.extensions().is_empty() => dialog.pick_folder(),
                _ => dialog.set_file_name(&name).save_file(),
            };
            match chosen {
                // The desktop has asked about replacing this very name, and no other.
                Some(path)
                    if purpose.complete(path.clone()) == path || !purpose.complete(path.clone()).exists() =>
                {
                    return self.file_action(FileAction::Chosen(purpose, purpose.complete(path)));
                }
                Some(_) => {}
                None if asked.elapsed() > QUICKEST_CANCEL => return self.files.after_save = None,
                None => self.files.system_dialogs = false,
            }
        }
        let mut browser = Browser {
            purpose,
            folder: PathBuf::new(),
            name,
            entries: Ok(Vec::new()),
            to_replace: None,
            wants_focus: true,
        };
        browser.go_to(folder);
        self.files.dialogs.push(Dialog::Browser(browser));
    }
}

pub(super) struct Browser {
    purpose: PathPurpose,
    folder: PathBuf,
    name: String,
    /// Whether each is a file, and its name.
    entries: Result<Vec<(bool, String)>, String>,
    /// The file that the user has been warned of.
    to_replace: Option<PathBuf>,
    wants_focus: bool,
}

impl Browser {
    fn go_to(&mut self, folder: PathBuf) {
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

    pub(super) fn ui(&mut self, ui: &mut Ui) -> Answer {
        ui.heading(self.purpose.title());
        ui.horizontal(|ui| {
            if widgets::icon_button(ui, icons::ICON_ARROW_UPWARD, "Parent folder").clicked() {
                self.go_to(self.folder.join(".."));
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let mut accepted = self.entries_ui(ui);
        let (id, hint) = (ui.scope_id().with("name"), "File name, or a whole path");
        // A field without the focus forgets its selection.
        if ui.memory(|memory| memory.has_focus(id)) && std::mem::take(&mut self.wants_focus) {
            widgets::select_all(ui, id, &self.name);
        }
        let field = ui
            .add(TextEdit::singleline(&mut self.name).id(id).hint_text(hint).desired_width(f32::INFINITY))
            .accessible_name(hint);
        accepted |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if self.wants_focus || ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let typed = match self.name.trim().strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(self.name.trim()),
        };
        let path = self.purpose.complete(typed.clone());
        let is_warned = self.to_replace.as_ref() == Some(&path);
        if is_warned {
            widgets::remark(ui, icons::ICON_WARNING, palette(ui).fallback, "This file exists. Replace it?");
        }
        let verb = if self.purpose == PathPurpose::Open {
            "Open"
        } else if is_warned {
            "Replace"
        } else if matches!(self.purpose, PathPurpose::Export(_)) {
            "Export"
        } else {
            "Save"
        };
        let choice = FileAction::Chosen(self.purpose, path.clone());
        match super::dialog::buttons(ui, [(verb, Some(choice.clone())), ("Cancel", None)]) {
            Some(None) => return Some(None),
            None if !accepted => {}
            _ if self.purpose.extensions().is_empty() => return Some(Some(choice)),
            _ if typed.is_dir() => {
                self.name.clear();
                self.go_to(typed);
            }
            _ if self.purpose != PathPurpose::Open && path.exists() && !is_warned => {
                self.to_replace = Some(path)
            }
            _ => return Some(Some(choice)),
        }
        None
    }

    /// Returns whether a file was double-clicked.
    fn entries_ui(&mut self, ui: &mut Ui) -> bool {
        let (mut entered, mut accepted) = (None, false);
        egui::Frame::new().fill(palette(ui).field).corner_radius(4).inner_margin(4).show(ui, |ui| {
            let list = egui::ScrollArea::vertical()
                .id_salt(&self.folder)
                .auto_shrink(false)
                .min_scrolled_height(260.0)
                .max_height(260.0);
            let entries = self.entries.as_deref().unwrap_or_default();
            list.show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
                for (is_file, name) in &entries[rows] {
                    let icon = if *is_file { icons::ICON_DESCRIPTION } else { icons::ICON_FOLDER };
                    let item = widgets::list_item(ui, *name == self.name, icon.rich_text(), name, "");
                    if item.clicked() && *is_file {
                        self.name.clone_from(name);
                        accepted = item.double_clicked();
                    } else if item.clicked() {
                        entered = Some(self.folder.join(name));
                    }
                }
                if entries.is_empty() {
                    widgets::empty(
                        ui,
                        self.entries.as_ref().err().map_or("Nothing here fits.", String::as_str),
                    );
                }
            });
        });
        entered.into_iter().for_each(|folder| self.go_to(folder));
        accepted
    }
}
