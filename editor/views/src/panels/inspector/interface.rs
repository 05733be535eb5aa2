//! The graph's interface: the types of its observations, commands and queries.

use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::interface::{BUILT_IN_TYPES, read};
use arbitree_graph::{Json, JsonMap};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{CollapsingHeader, Ui};
use serde_json::json;

use super::table::Rows;
use crate::fields::{self, Lines};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

const SYNTAX: &str = "Such as float, Point?, Point[4], or in full: float in 0..100 (%) -- Charge left.";
const MOST_TYPES: usize = 100;

pub(super) fn ui(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let written = editor.document().interface.as_ref();
    widgets::section(ui, "Interface");
    ui.horizontal(|ui| {
        ui.add_enabled_ui(!editor.is_inferring && Command::InferInterface.is_available(editor), |ui| {
            let infer = widgets::button(
                ui,
                icons::ICON_AUTO_FIX_HIGH,
                if editor.is_inferring { "Running…" } else { "Infer from runs" },
            );
            out.push_if(
                infer
                    .on_hover_text(
                        "Adds the fields and commands that short runs show. What is declared stays.",
                    )
                    .clicked(),
                Command::InferInterface,
            );
        });
        match written {
            Some(_) => out.push_if(
                ui.button("Remove").accessible_name("Remove the interface").clicked(),
                Edit::SetInterface(None),
            ),
            None => out.push_if(
                ui.button("Write by hand").clicked(),
                Edit::SetInterface(Some(json!({ "observation": {} }))),
            ),
        }
    });
    let Some(written) = written else {
        let is_supplied =
            editor.state.setup.as_ref().is_some_and(|setup| setup.interface().of_world.is_some());
        ui.weak(if is_supplied {
            "The world's own is in use. Infer copies it here."
        } else {
            "With types, scripts are checked and completed as you write."
        });
        return;
    };
    if let Err(error) = read(written) {
        widgets::remark(ui, icons::ICON_ERROR, palette(ui).rejected, &error.to_string());
    }
    for (key, title) in [
        ("observation", "Observation"),
        ("command", "Command"),
        ("queries", "Queries"),
        ("events", "Events"),
        ("blackboard", "Types of keys"),
    ] {
        CollapsingHeader::new(titled(title, written.get(key)))
            .id_salt(key)
            .show_unindented(ui, |ui| part(ui, &[], key, written.get(key), editor, out));
    }
    let types = written.get("types").and_then(Json::as_object).cloned().unwrap_or_default();
    let table = Table::Interface(vec!["types".into()]);
    for (index, (name, json)) in types.iter().enumerate().take(MOST_TYPES) {
        CollapsingHeader::new(titled(&format!("Type {name}"), Some(json))).id_salt(index).show_unindented(
            ui,
            |ui| {
                widgets::row(ui, "type's name", "", |ui| {
                    fields::text(ui, out, Lines::One, name, "", |to| Edit::RenameEntry {
                        table: table.clone(),
                        key: name.clone(),
                        to: to.trim().into(),
                    });
                });
                part(ui, &["types"], name, Some(json), editor, out);
            },
        );
    }
    ui.horizontal(|ui| {
        let free = (1..)
            .map(|number| format!("Type{number}"))
            .find(|name| !types.contains_key(name))
            .unwrap_or_default();
        for (label, first) in [("New record", json!({})), ("New choice", json!(["first"]))] {
            out.push_if(
                widgets::button(ui, icons::ICON_ADD, label).clicked(),
                Edit::SetEntry { table: table.clone(), key: free.clone(), value: Some(first) },
            );
        }
    });
}

/// A title with a glimpse of what is under it.
fn titled(title: &str, json: Option<&Json>) -> String {
    let words: Vec<&str> = match json {
        Some(Json::Object(fields)) => fields.keys().filter_map(|key| key.split('(').next()).collect(),
        Some(Json::Array(values)) => values.iter().filter_map(Json::as_str).collect(),
        Some(Json::String(line)) => line.split("--").take(1).map(str::trim).collect(),
        _ => Vec::new(),
    };
    let whole = if words.is_empty() { title.into() } else { format!("{title}: {}", words.join(", ")) };
    if whole.chars().count() > 44 { String::from_iter(whole.chars().take(42)) + "…" } else { whole }
}

/// The entry `key` of the object that `path` leads to.
fn part(ui: &mut Ui, path: &[&str], key: &str, json: Option<&Json>, editor: &Editor, out: &mut Outbox) {
    let table =
        |last: Option<&str>| Table::Interface(path.iter().copied().chain(last).map(Into::into).collect());
    let set = |value| Edit::SetEntry { table: table(None), key: key.into(), value };
    let no_fields = JsonMap::new();
    match json {
        None if !["queries", "events", "blackboard"].contains(&key) => drop(ui.horizontal(|ui| {
            for (label, first) in
                [("Fields", json!({})), ("Choice", json!(["wait"])), ("One type", json!("float"))]
            {
                out.push_if(ui.button(label).clicked(), set(Some(first)));
            }
        })),
        None | Some(Json::Object(_)) => {
            let entries = json.and_then(Json::as_object).unwrap_or(&no_fields);
            let first_name = match key {
                "queries" => "query_#()",
                "events" => "event_#",
                "blackboard" => "key_#",
                _ => "field_#",
            };
            let rows = Rows {
                title: key,
                table: &table(Some(key)),
                entries,
                first: (first_name, if key == "events" { "none" } else { "float" }.into()),
                hidden: &[],
            };
            declarations(ui, &rows, editor, out);
        }
        Some(other) => ui.name_inputs(format!("Type of {key}"), |ui| {
            declaration(ui, out, other, &type_names(editor), &|value| set(Some(value)))
        }),
    }
    if json.is_some() {
        out.push_if(ui.small_button(format!("Remove {key}")).clicked(), set(None));
    }
}

fn type_names(editor: &Editor) -> Vec<String> {
    BUILT_IN_TYPES
        .map(String::from)
        .into_iter()
        .chain(editor.interface().types.iter().map(|named| named.name.to_string()))
        .collect()
}

/// Rows of names, each with its type.
pub(super) fn declarations(ui: &mut Ui, rows: &Rows<'_>, editor: &Editor, out: &mut Outbox) {
    let names = type_names(editor);
    rows.ui(ui, out, |ui, out, json, set| declaration(ui, out, json, &names, set));
}

fn declaration(ui: &mut Ui, out: &mut Outbox, json: &Json, names: &[String], set: &dyn Fn(Json) -> Edit) {
    match json {
        Json::String(line) => ui
            .scope(|ui| fields::choice_or_text(ui, out, line, names, |line| set(line.into())))
            .response
            .on_hover_text(SYNTAX),
        Json::Array(values) => {
            let listed = Vec::from_iter(values.iter().filter_map(Json::as_str)).join(", ");
            let commit = |text: String| -> Action {
                set(text.split(',').map(str::trim).filter(|value| !value.is_empty()).collect()).into()
            };
            fields::text(ui, out, Lines::One, &listed, "left, right", commit)
                .on_hover_text("The strings to choose from, with commas between them.")
        }
        _ => {
            ui.scope(|ui| fields::value_as_it_is(ui, out, json, fields::Allowed::ANY_CONSTANT, set)).response
        }
    };
}
