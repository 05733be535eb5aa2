//! The blackboard in the tick on show. Values can be changed while the run is paused.

use arbitree_agent::Value;
use arbitree_debugger::{Breakpoint, Change, time};
use arbitree_graph::display::glance;
use arbitree_graph::display::number;
use arbitree_graph::{to_json, to_value};
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{self, Label, ScrollArea, Ui};

use super::breakpoints::breakpoint_toggle;
use super::lists;
use crate::fields::{self, Allowed};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

/// A value for a glance.
pub(super) fn short(value: &Value) -> String {
    if let Value::Float(value) = value { number(*value) } else { glance(value, 40) }
}

pub(crate) fn blackboard(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame() else { return widgets::empty(ui, lists::NO_RUN) };
    let rows = frame.board_at(editor.cursor.step.unwrap_or(usize::MAX), editor.shown.reports());
    match editor.transitions().map(|about| &about.board_read_at) {
        Some(Some(Ok(at))) => drop(ui.weak(format!(
            "Unchanged since it was read at {}. The robot is asked twice a second.",
            time(*at)
        ))),
        Some(Some(Err(cause))) => {
            return widgets::empty(ui, &format!("The blackboard cannot be read: {cause}."));
        }
        Some(None) => return widgets::empty(ui, "The blackboard had not been read yet."),
        None => {}
    }
    if rows.is_empty() && editor.transitions().is_none() {
        return widgets::empty(ui, "The blackboard is empty. Scripts write to it with ctx.set(key, value).");
    }
    let room = ui.available_width() - 40.0;
    let cell = |ui: &mut Ui, width: f32, contents: &mut dyn FnMut(&mut Ui)| {
        ui.allocate_ui_with_layout(
            egui::vec2(width, 21.0),
            egui::Layout::left_to_right(egui::Align::Center),
            |ui| {
                ui.set_width(width);
                contents(ui);
            },
        );
    };
    lists::rows(ui, ScrollArea::vertical(), rows.len(), |ui, index| {
        let row = &rows[index];
        if editor.transitions().is_some() {
            cell(ui, room * 0.4, &mut |ui| drop(ui.add(Label::new(&*row.key).truncate())));
            let value = if row.value.is_unit() {
                "not set, or of a type without JSON".into()
            } else {
                row.value.brief(2_000)
            };
            return drop(ui.add_enabled(!row.value.is_unit(), Label::new(value).truncate()));
        }
        let help = format!("Break when {} changes", row.key);
        breakpoint_toggle(ui, Breakpoint::Key(row.key.clone()), help, editor, out);
        cell(ui, room * 0.36, &mut |ui| {
            if frame.document.team.keys.contains_key(&row.key) {
                ui.label(icons::ICON_GROUP.rich_text().weak()).on_hover_text("The team shares this key.");
            }
            let name = ui.add(Label::new(&*row.key).truncate().sense(egui::Sense::click()));
            out.push_if(
                name.on_hover_text("Click to see who reads and writes it.").clicked(),
                Action::ShowKey(row.key.to_string()),
            );
        });
        cell(ui, room * 0.2, &mut |ui| {
            if editor.state.moving || !editor.state.capabilities.reruns || row.value.bytes() > 20_000 {
                ui.add(Label::new(glance(&row.value, 80)).truncate());
            } else {
                let set = |value| Change::SetKey(row.key.clone(), to_value(&value));
                ui.name_inputs(format!("Value of {}", row.key), |ui| {
                    fields::value_as_it_is(ui, out, &to_json(&row.value), Allowed::ANY_CONSTANT, set)
                });
            }
        });
        let writer = row.writer.map(|writer| format!("by {}", frame.compiled.key(writer)));
        let before = row
            .before
            .as_ref()
            .map(|before| if before.is_unit() { "new".into() } else { format!("was {}", short(before)) });
        if let Some(undone) = row.undone.as_ref().filter(|_| writer.is_none()) {
            let text = format!(
                "undone: {} by {}, as {}",
                short(&undone.value),
                frame.compiled.key(undone.writer),
                undone.undoing.reason(&frame.compiled)
            );
            ui.label(icons::ICON_UNDO.rich_text().color(palette(ui).fallback));
            return drop(ui.add(
                Label::new(egui::RichText::new(widgets::plain(&text)).color(palette(ui).fallback)).truncate(),
            ));
        }
        if before.is_some() {
            ui.label(icons::ICON_EDIT.rich_text().color(palette(ui).selection));
        }
        ui.add(
            Label::new(
                egui::RichText::new(Vec::from_iter(before.into_iter().chain(writer)).join(", ")).weak(),
            )
            .truncate(),
        );
    });
}
