//! A table of named values that the user makes up.

use std::collections::BTreeSet;

use arbitree_graph::JsonMap;
use arbitree_graph::internal::edit::{Edit, Table};
use eframe::egui::{Key, Ui};

use crate::model::editor::Editor;
use crate::views::fields::{self, Allowed, Lines};
use crate::views::outbox::{Outbox, TableField};
use crate::views::{icons, widgets};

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
    let wanted = out.focus_in_table.take_if(|field| field.table == *table);
    let field = |row, is_value| Some(TableField { table: table.clone(), row, is_value });
    for (row, (key, value)) in entries.iter().take(MOST_ROWS).enumerate() {
        // By its place, so that a row's fields keep the focus when it is renamed.
        ui.push_id((title, row), |ui| {
            ui.horizontal(|ui| {
                let rename = |to: String| Edit::RenameEntry {
                    table: table.clone(),
                    key: key.clone(),
                    to: to.trim().into(),
                };
                widgets::label_column(ui, |ui| {
                    out.focus_next_field = wanted == field(row, false);
                    let name = fields::text(ui, out, Lines::One, key, "", rename)
                        .accessible_name(format!("Name of {key}"));
                    if name.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                        out.focus_in_table = field(row, true);
                    }
                });
                widgets::from_right(ui, |ui| {
                    out.push_if(
                        widgets::field_button(ui, icons::ICON_CLOSE, &format!("Remove {key}")).clicked(),
                        set(key, None),
                    );
                    out.focus_next_field = wanted == field(row, true);
                    ui.name_inputs(format!("Value of {key}"), |ui| {
                        fields::value(ui, out, value, Allowed { keys, number: None }, |value| {
                            set(key, Some(value))
                        })
                    });
                    out.focus_next_field = false;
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
        out.focus_in_table = field(entries.len(), false);
    }
}
