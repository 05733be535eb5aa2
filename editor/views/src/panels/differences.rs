//! How the graph differs from another version of it.

use arbitree_graph::display::counted;
use arbitree_graph::versions::Change;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{Button, RichText, ScrollArea, Ui, vec2};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(crate) fn differences(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(baseline) = &editor.baseline else { return };
    ui.horizontal(|ui| {
        ui.weak(format!("{} from {}", counted(baseline.differences.len(), "difference"), baseline.title));
        widgets::from_right(ui, |ui| {
            out.push_if(ui.button("Stop comparing").clicked(), Action::StopComparing)
        });
    });
    lists::rows(ui, ScrollArea::vertical(), baseline.differences.len(), |ui, index| {
        let it = &baseline.differences[index];
        let icon = match it.change {
            Change::Added => icons::ICON_ADD,
            Change::Removed => icons::ICON_REMOVE,
            Change::Moved | Change::Layout => icons::ICON_OPEN_WITH,
            Change::Renamed | Change::Changed => icons::ICON_EDIT,
        };
        let is_selected = it.node.as_ref().is_some_and(|id| editor.focus.selection.contains(id));
        let words =
            (icon.rich_text().color(palette(ui).code[0]), &*it.subject, RichText::new(&it.details).weak());
        let line = Button::selectable(is_selected, words)
            .truncate()
            .right_text("")
            .min_size(vec2(ui.available_width(), 0.0));
        let said = format!("{} {}: {}", it.change.name(), it.subject, it.details);
        if ui.add(line).accessible_name(&said).on_hover_text(&said).clicked() {
            out.actions.extend(it.node.clone().map(|id| Action::Reveal(None, id)));
        }
    });
}
