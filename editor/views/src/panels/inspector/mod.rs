//! The selected node, or else the graph as a whole: what it did, and every setting.

mod element;
mod graph;
mod interface;
mod keys;
mod node;
mod params;
mod ranking;
mod rules;
mod state;
mod stub;
mod table;
mod team;
mod transitions;
mod variants;
mod watched;

use arbitree_model::Editor;
use eframe::egui::{Ui, vec2};

use crate::outbox::Outbox;
use crate::panels::lists;
use crate::{menus, widgets};

pub(crate) fn inspector(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    if editor.state.capabilities.has_transitions {
        return editor
            .transitions()
            .zip(editor.frame())
            .into_iter()
            .for_each(|(about, frame)| watched::ui(ui, about, frame, editor, out));
    }
    let may_edit = editor.shown.lock.is_none();
    // Each node has its own widgets, so that typing in one cannot spill into the next. They go by the node's
    // place, so that they keep the focus when it is renamed.
    ui.push_id(editor.selected().and_then(|(id, _)| editor.document().nodes.get_index_of(id)), |ui| {
        if let Some((id, selected)) = editor.selected() {
            // Its height is fixed, so that the fields below stay in place as the explanation grows.
            let height = (ui.available_height() * 0.36).min(176.0);
            ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
                ui.push_id("state", |ui| {
                    lists::scrolling(ui, |ui| {
                        ui.set_max_width(ui.available_width() - 8.0);
                        state::ui(ui, id, selected, editor, out);
                    })
                })
            });
            ui.separator();
        }
        lists::scrolling(ui, |ui| {
            ui.set_max_width(ui.available_width() - 8.0);
            match editor.selected() {
                Some((id, selected)) => {
                    ui.add_enabled_ui(may_edit, |ui| match &editor.xml.element {
                        Some((_, Some(element))) => element::ui(ui, id, selected, element, editor, out),
                        _ => node::ui(ui, id, selected, editor, out),
                    });
                }
                None if let Some(key) =
                    editor.focus.key.as_ref().filter(|_| editor.focus.selection.is_empty()) =>
                {
                    keys::one(ui, key, editor, out)
                }
                None if editor.focus.selection.is_empty() => {
                    drop(ui.add_enabled_ui(may_edit, |ui| graph::ui(ui, editor, out)))
                }
                None => {
                    widgets::section(ui, &format!("{} nodes", editor.focus.selection.len()));
                    ui.vertical_centered_justified(|ui| menus::of_selection(ui, editor, out));
                }
            }
        });
    });
}
