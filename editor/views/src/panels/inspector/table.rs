//! A table of named values that the user makes up.

use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::{Json, JsonMap, board_key};
use eframe::egui::{Key, Ui};

use crate::fields::{self, Allowed, Lines};
use crate::outbox::{Outbox, TableField};
use crate::{icons, widgets};

const MOST_ROWS: usize = 200;

/// With `keys`, a value may be read from the blackboard.
pub(super) fn ui(
    ui: &mut Ui,
    title: &str,
    table: &Table,
    entries: &JsonMap,
    keys: Option<&[String]>,
    out: &mut Outbox,
) {
    widgets::section(ui, title);
    Rows { title, table, entries, first: ("key_#", 0.into()), hidden: &[] }.values(ui, keys, out);
}

pub(super) struct Rows<'a> {
    pub(super) title: &'a str,
    pub(super) table: &'a Table,
    pub(super) entries: &'a JsonMap,
    /// A new row's name, with `#` for its number, and its value.
    pub(super) first: (&'a str, Json),
    /// The names of the entries that are edited elsewhere.
    pub(super) hidden: &'a [&'a str],
}

impl Rows<'_> {
    pub(super) fn values(&self, ui: &mut Ui, keys: Option<&[String]>, out: &mut Outbox) {
        self.ui(ui, out, |ui, out, value, set| {
            fields::value(ui, out, value, Allowed { keys, number: None }, set)
        });
    }

    /// `value_ui` gets a row's value, and a way to make the edit that sets it.
    pub(super) fn ui(
        &self,
        ui: &mut Ui,
        out: &mut Outbox,
        value_ui: impl Fn(&mut Ui, &mut Outbox, &Json, &dyn Fn(Json) -> Edit),
    ) {
        let Self { title, table, entries, first: (stem, ref first), hidden } = *self;
        let set = |key: &str, value| Edit::SetEntry { table: table.clone(), key: key.into(), value };
        let wanted = out.focus_in_table.take_if(|field| field.table == *table);
        let field = |row, is_value| Some(TableField { table: table.clone(), row, is_value });
        for (row, (key, value)) in
            entries.iter().take(MOST_ROWS).enumerate().filter(|(_, (key, _))| !hidden.contains(&key.as_str()))
        {
            let is_long = (value.is_array() || value.is_object())
                && board_key(value).is_none()
                && value.to_string().len() > 20;
            let value_field = |ui: &mut Ui, out: &mut Outbox| {
                out.focus_next_field = wanted == field(row, true);
                ui.name_inputs(format!("Value of {key}"), |ui| {
                    value_ui(ui, out, value, &|value| set(key, Some(value)))
                });
                out.focus_next_field = false;
            };
            // By its index, so that a row's fields keep the focus when it is renamed.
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
                        if !is_long {
                            value_field(ui, out);
                        }
                    });
                });
                if is_long {
                    ui.horizontal(|ui| value_field(ui, out));
                }
            });
        }
        if widgets::icon_button(ui, icons::ICON_ADD, &format!("Add to {}", title.to_lowercase())).clicked() {
            let free = (1..)
                .map(|number: u32| stem.replace('#', &number.to_string()))
                .find(|key| !entries.contains_key(key))
                .unwrap_or_default();
            out.push(set(&free, Some(first.clone())));
            out.focus_in_table = field(entries.len(), false);
        }
    }
}
