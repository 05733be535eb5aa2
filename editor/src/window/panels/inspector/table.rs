//! A table of named values that the user makes up.

use std::collections::BTreeSet;

use arbitree_graph::JsonMap;
use arbitree_graph::edit::{Edit, Table};
use eframe::egui::Ui;

use crate::window::action::Outbox;
use crate::window::editor::Editor;
use crate::window::fields::{self, Allowed, Lines};
use crate::window::{icons, widgets};

const MOST_ROWS: usize = 200;

/// The keys that are declared, or that the run has written.
pub(super) fn board_keys(editor: &Editor) -> Vec<String> {
    let written = editor
        .frame()
        .into_iter()
        .flat_map(|frame| &frame.board)
        .filter_map(|entry| entry.key.rsplit('/').next());
    let keys: BTreeSet<&str> =
        editor.document().blackboard.keys().map(String::as_str).chain(written).take(MOST_ROWS).collect();
    keys.into_iter().map(Into::into).collect()
}

/// With `keys`, a value may be read from the blackboard.
pub(super) fn ui(
    ui: &mut Ui,
    title: &str,
    table: &Table,
    entries: &JsonMap,
    keys: Option<&[String]>,
    out: &mut Outbox,
) {
    let set = |key: &str, value| Edit::SetEntry { table: table.clone(), key: key.into(), value };
    widgets::section(ui, title);
    for (key, value) in entries.iter().take(MOST_ROWS) {
        ui.push_id((title, key), |ui| {
            ui.horizontal(|ui| {
                let rename = |to: String| Edit::RenameEntry {
                    table: table.clone(),
                    key: key.clone(),
                    to: to.trim().into(),
                };
                widgets::label_column(ui, |ui| {
                    drop(
                        fields::text(ui, out, Lines::One, key, "", rename)
                            .accessible_name(format!("Name of {key}")),
                    )
                });
                widgets::from_right(ui, |ui| {
                    out.push_if(
                        widgets::icon_button(ui, icons::ICON_CLOSE, &format!("Remove {key}")).clicked(),
                        set(key, None),
                    );
                    ui.name_inputs(format!("Value of {key}"), |ui| {
                        fields::value(ui, out, value, Allowed { keys, number: None }, |value| {
                            set(key, Some(value))
                        })
                    });
                });
            });
        });
    }
    if widgets::icon_button(ui, icons::ICON_ADD, &format!("Add to {}", title.to_lowercase())).clicked() {
        let free = (1..)
            .map(|number| format!("key_{number}"))
            .find(|key| !entries.contains_key(key))
            .unwrap_or_default();
        out.push(set(&free, Some(0.into())));
    }
}
