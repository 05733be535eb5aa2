//! Prints, errors and interventions of the latest ticks.

use arbitree_debugger::Request;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{ScrollArea, Ui};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(crate) fn log(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let lines = &editor.state.log;
    if lines.is_empty() {
        return widgets::empty(ui, "What scripts print, and their errors, will be listed here.");
    }
    lists::rows(ui, ScrollArea::vertical().stick_to_bottom(true), lines.len(), |ui, index| {
        let line = &lines[index];
        let icon = if line.is_error {
            icons::ICON_ERROR.rich_text().color(palette(ui).rejected)
        } else {
            icons::ICON_CHEVRON_RIGHT.rich_text().weak()
        };
        let text = line
            .node
            .as_ref()
            .map_or_else(|| line.text.to_string(), |node| format!("{node}: {}", line.text))
            .replace('\n', " ");
        let is_now = editor.frame().is_some_and(|frame| frame.tick == line.tick);
        if widgets::list_item(ui, is_now, icon, &text, &format!("tick {}", line.tick))
            .on_hover_text(widgets::plain(&line.text))
            .clicked()
        {
            out.push(Request::GoTo(line.tick));
            out.actions.extend(line.node.clone().map(Action::RevealInstance));
        }
    });
}
