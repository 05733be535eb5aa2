//! A node's parameters. Those that its script or subtree declares get a widget that fits their type.

use arbitree_agent::types::{ExtraFields, Field, Type};
use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::{Id, Json, Kind, Logic, Node, board_key, to_json, to_value};
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{ComboBox, Ui};

use super::interface;
use super::table::Rows;
use crate::fields::{self, Allowed};
use crate::outbox::{Outbox, TableField};
use crate::{icons, widgets};

pub(super) fn given(ui: &mut Ui, id: &Id, node: &Node, keys: &[String], editor: &Editor, out: &mut Outbox) {
    let (table, declared) = (Table::Params(id.clone()), editor.declared_params(node));
    widgets::section(ui, "Parameters");
    for field in &declared {
        let set = |value| Edit::SetEntry { table: table.clone(), key: field.name.to_string(), value };
        widgets::row(ui, &field.name, &field.description(), |ui| {
            declared_ui(ui, field, node.params.get(&*field.name), keys, &set, out)
        });
    }
    let cost = (node.kind == Kind::Estimator && node.logic == Logic::Stub).then_some("cost");
    let hidden = Vec::from_iter(declared.iter().map(|field| &*field.name).chain(cost));
    Rows {
        title: "Parameters",
        table: &table,
        entries: &node.params,
        first: ("key_#", 0.into()),
        hidden: &hidden,
    }
    .values(ui, Some(keys), out);

    // The script would silently get `()` for these.
    let Logic::Script(path) = &node.logic else { return };
    let read = editor
        .workspace
        .inventory
        .script(&editor.path_of(path))
        .into_iter()
        .flat_map(|script| &script.params);
    for key in read.filter(|key| !node.params.contains_key(*key) && !hidden.contains(&key.as_str())) {
        if ui.button(format!("Set {key}")).on_hover_text("The script reads this parameter.").clicked() {
            out.push(Edit::SetEntry { table: table.clone(), key: key.clone(), value: Some(0.into()) });
            out.focus_in_table =
                Some(TableField { table: table.clone(), row: node.params.len(), is_value: true });
        }
    }
}

fn declared_ui(
    ui: &mut Ui,
    field: &Field,
    given: Option<&Json>,
    keys: &[String],
    set: &dyn Fn(Option<Json>) -> Edit,
    out: &mut Outbox,
) {
    let (default, example) = (field.default.as_ref().map(to_json), to_json(&field.holds.example()));
    let Some(current) = given.or(default.as_ref()) else {
        return out.push_if(
            ui.button("not set").on_hover_text("Click to set a value.").clicked(),
            set(Some(example)),
        );
    };
    let commit = |value: Json| match field
        .holds
        .mismatch(&to_value(&value), ExtraFields::Refused)
        .filter(|_| board_key(&value).is_none())
    {
        Some(mismatch) => Action::Refuse(format!(
            "Nothing was changed: `{}{}` {}.",
            field.name, mismatch.path, mismatch.cause
        )),
        None => set(Some(value)).into(),
    };
    widgets::from_right(ui, |ui| {
        eframe::egui::Popup::menu(&widgets::field_button(
            ui,
            icons::ICON_MORE_HORIZ,
            &format!("More for {}", field.name),
        ))
        .show(|ui| {
            let reference = arbitree_graph::board_reference(keys.first().map_or("key", String::as_str));
            let reset = default
                .as_ref()
                .map_or("Leave it out".into(), |default| format!("Back to the default, {default}"));
            let other = match board_key(current) {
                Some(_) => ("A fixed value", default.clone().unwrap_or(example.clone())),
                None => ("Blackboard key", reference),
            };
            out.push_if(ui.button(other.0).clicked(), set(Some(other.1)));
            out.push_if(ui.button(reset).clicked(), set(None));
            fields::key_choices(ui, out, keys, |key| set(Some(key)));
        });
        widgets::the_rest(ui, |ui| match (field.holds.without_unit(), current) {
            (Type::Choice(choice), Json::String(chosen)) => {
                drop(ComboBox::from_id_salt("choice").selected_text(chosen).truncate().show_ui(ui, |ui| {
                    for value in &choice.values {
                        out.push_if(
                            ui.selectable_label(**value == **chosen, &**value).clicked(),
                            commit((**value).into()),
                        );
                    }
                }))
            }
            (holds @ (Type::Int(bounds) | Type::Float(bounds)), Json::Number(number)) => {
                let is_whole = matches!(holds, Type::Int(_));
                let commit = |number: serde_json::Number| {
                    commit(if is_whole { number.into() } else { number.as_f64().into() })
                };
                fields::number(ui, out, number, is_whole, bounds.map_or(f64::MIN, |[low, _]| low), commit);
                if !field.unit.is_empty() {
                    ui.weak(&*field.unit);
                }
                if let Some(bounds) = bounds.filter(|bounds| bounds.iter().all(|bound| bound.is_finite())) {
                    ui.name_inputs(format!("Slider of {}", field.name), |ui| {
                        fields::slider(ui, out, number, is_whole, bounds, commit)
                    });
                }
            }
            _ => fields::value_as_it_is(ui, out, current, Allowed { keys: Some(keys), number: None }, commit),
        });
    });
}

/// On the root of a subtree, or of a graph that may be used as one: the parameters that its uses give.
pub(super) fn declared_by_root(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let is_part = editor.document().root.as_ref() == Some(id)
        && editor.document().world.is_none()
        && !node.children.is_empty();
    if is_part || editor.scene.subtree_roots.contains(id) || !node.declared_params.is_empty() {
        let (title, table) = ("Parameters as a subtree", Table::DeclaredParams(id.clone()));
        widgets::section(ui, title);
        let rows = Rows {
            title,
            table: &table,
            entries: &node.declared_params,
            first: ("param_#", "int = 0".into()),
            hidden: &[],
        };
        interface::declarations(ui, &rows, editor, out);
    }
}
