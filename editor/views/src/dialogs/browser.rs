//! The built-in file dialog.

use std::path::PathBuf;

use arbitree_model::requests::{Browser, FileAction, PathPurpose};
use eframe::egui::{self, Key, TextEdit, Ui};

use super::buttons::{Answer, buttons};
use crate::theme::palette;
use crate::{icons, widgets};

pub(super) fn ui(browser: &mut Browser, ui: &mut Ui) -> Answer {
    let (mut asks_desktop, mut entered) = (false, None);
    ui.horizontal(|ui| {
        ui.heading(browser.purpose.title());
        widgets::from_right(ui, |ui| {
            asks_desktop = browser.offers_desktop
                && widgets::field_button(ui, icons::ICON_OPEN_IN_NEW, "Use the desktop's dialog").clicked()
        });
    });
    if asks_desktop {
        return Some(Some(FileAction::AskDesktop(browser.purpose)));
    }
    ui.horizontal(|ui| {
        if widgets::icon_button(ui, icons::ICON_ARROW_UPWARD, "Parent folder").clicked() {
            entered = Some(browser.folder.join(".."));
        }
        ui.add(egui::Label::new(browser.folder.display().to_string()).truncate());
    });
    let mut accepted = entries_ui(browser, ui, &mut entered);
    let (id, hint) = (ui.scope_id().with("name"), "File name, or a whole path");
    // A field without the focus forgets its selection.
    if ui.memory(|memory| memory.has_focus(id)) && std::mem::take(&mut browser.wants_focus) {
        widgets::select_all(ui, id, &browser.name);
    }
    let field = ui
        .add(TextEdit::singleline(&mut browser.name).id(id).hint_text(hint).desired_width(f32::INFINITY))
        .accessible_name(hint);
    accepted |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if browser.wants_focus || ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let is_warned = browser.has_warned();
    if is_warned {
        widgets::remark(ui, icons::ICON_WARNING, palette(ui).fallback, "This file exists. Replace it?");
    }
    let verb = if browser.purpose.reads() {
        "Open"
    } else if is_warned {
        "Replace"
    } else if matches!(browser.purpose, PathPurpose::Export(_)) {
        "Export"
    } else {
        "Save"
    };
    let accept = FileAction::Accept(Box::new(browser.clone()));
    match (buttons(ui, [(verb, Some(accept.clone())), ("Cancel", None)]), entered) {
        (Some(None), _) => Some(None),
        (_, Some(folder)) => Some(Some(FileAction::Browse(Box::new(Browser { folder, ..browser.clone() })))),
        (None, None) if !accepted => None,
        _ => Some(Some(accept)),
    }
}

/// Returns whether a file was double-clicked. `entered` gets a folder that was clicked.
fn entries_ui(browser: &mut Browser, ui: &mut Ui, entered: &mut Option<PathBuf>) -> bool {
    let mut accepted = false;
    egui::Frame::new().fill(palette(ui).field).corner_radius(4).inner_margin(4).show(ui, |ui| {
        let list = egui::ScrollArea::vertical()
            .id_salt(&browser.folder)
            .auto_shrink(false)
            .min_scrolled_height(260.0)
            .max_height(260.0);
        let entries = browser.entries.as_deref().unwrap_or_default();
        list.show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
            for (is_file, name) in &entries[rows] {
                let icon = if *is_file { icons::ICON_DESCRIPTION } else { icons::ICON_FOLDER };
                let item = widgets::list_item(ui, *name == browser.name, icon.rich_text(), name, "");
                if item.clicked() && *is_file {
                    browser.name.clone_from(name);
                    accepted = item.double_clicked();
                } else if item.clicked() {
                    *entered = Some(browser.folder.join(name));
                }
            }
            if entries.is_empty() {
                widgets::empty(
                    ui,
                    browser
                        .entries
                        .as_ref()
                        .err()
                        .map_or("This folder has no folders, and no files of this kind.", String::as_str),
                );
            }
        });
    });
    accepted
}
