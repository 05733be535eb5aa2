//! The graph's keys, and who reads and writes each.

use arbitree_graph::display::glance;
use arbitree_graph::edit::KeyRename;
use arbitree_model::Editor;
use arbitree_model::queries::keys::Access;
use arbitree_model::requests::{Action, FolderAction, Purpose};
use eframe::egui::Ui;

use crate::fields::{self, Lines};
use crate::outbox::Outbox;
use crate::{icons, widgets};

const MOST_KEYS: usize = 10;
const MOST_USES: usize = 100;

pub(super) fn all(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    if editor.keys().names().next().is_none() {
        return;
    }
    widgets::section(ui, "Keys in use");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = eframe::egui::vec2(4.0, 4.0);
        for key in editor.keys().names().take(MOST_KEYS) {
            let button = ui.small_button(key).accessible_name(format!("Key {key}"));
            out.push_if(
                button.on_hover_text("See who reads and writes it, or rename it.").clicked(),
                Action::ShowKey(key.into()),
            );
        }
        if editor.keys().names().nth(MOST_KEYS).is_some() {
            let more = ui.small_button(format!("{} more…", editor.keys().names().count() - MOST_KEYS));
            out.push_if(more.clicked(), Action::Pick(Purpose::Keys));
        }
    });
}

pub(super) fn one(ui: &mut Ui, key: &str, editor: &Editor, out: &mut Outbox) {
    let back = widgets::button(ui, icons::ICON_CHEVRON_LEFT, "The graph");
    out.push_if(back.clicked(), Action::Select(Vec::new()));
    widgets::row(ui, "key", "A new name goes into every port, script, rule and test.", |ui| {
        let rename = |new: String| match new.trim() {
            new if new == key => Action::ShowKey(key.into()),
            new => FolderAction::RenameKey(KeyRename { old: key.into(), new: new.into() }).into(),
        };
        fields::text(ui, out, Lines::One, key, "", rename);
    });
    let entries = editor.frame().into_iter().flat_map(|frame| &frame.board);
    for entry in entries.filter(|entry| entry.key.rsplit('/').next() == Some(key)).take(8) {
        let scope = entry.key.rsplit_once('/').map_or("holds".into(), |(scope, _)| format!("in {scope}"));
        widgets::row(ui, &scope, "", |ui| {
            drop(ui.add(eframe::egui::Label::new(glance(&entry.value, 200)).wrap()))
        });
    }
    let trees = editor.trees_of_nodes();
    for (access, title) in [
        (Access::Writes, "Written by"),
        (Access::Reads, "Read by"),
        (Access::Passes, "Handed to a subtree by"),
    ] {
        let uses =
            Vec::from_iter(editor.keys().uses_of(key).filter(|it| it.access == access).take(MOST_USES));
        if access != Access::Passes || !uses.is_empty() {
            widgets::section(ui, title);
        }
        if access != Access::Passes && uses.is_empty() {
            ui.weak("No node of the graph.");
        }
        for it in uses {
            let node = editor.document().node(&it.id).filter(|_| it.file.is_none());
            let icon = node.map_or(icons::ICON_DESCRIPTION, |node| icons::of_kind(node.kind));
            let place = it.file.as_deref().or(trees.get(&it.id).copied()).unwrap_or_default();
            let line = widgets::list_item(
                ui,
                false,
                icon.rich_text(),
                node.map_or(&it.id, |node| node.title(&it.id)),
                place,
            );
            out.push_if(line.clicked(), Action::Reveal(it.file.clone(), it.id.clone()));
        }
    }
    let rules = Vec::from_iter(editor.keys().rules_with(key).map(String::as_str));
    if !rules.is_empty() {
        widgets::section(ui, "In rules");
        ui.label(rules.join(", "));
    }
}
