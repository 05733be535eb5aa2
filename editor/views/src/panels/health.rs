//! The flags that the run has raised up to the tick on show.

use arbitree_debugger::Request;
use arbitree_graph::display::counted;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_run::Severity;
use eframe::egui::Ui;

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(crate) fn health(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame() else { return widgets::empty(ui, lists::NO_RUN) };
    if editor.untrusted.is_some() {
        return widgets::empty(ui, lists::NOT_STARTED);
    }
    let mut flags = Vec::from_iter(frame.summary.health.flags());
    if flags.is_empty() && frame.summary.causes.is_empty() {
        return widgets::empty(ui, "The run has raised no flag up to this tick.");
    }
    flags.sort_by_key(|flag| std::cmp::Reverse(flag.severity));
    lists::scrolling(ui, |ui| {
        for cause in &frame.summary.causes {
            ui.horizontal_wrapped(|ui| {
                ui.label(icons::ICON_CLOSE.rich_text().color(palette(ui).rejected));
                if ui.link(&*cause.node).clicked() {
                    out.push(Request::SelectAgent(cause.agent));
                    out.push(Action::RevealInstance(cause.node.clone()));
                }
                let note = cause.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
                ui.label(widgets::plain(&format!("{}{note}", cause.what)));
            });
        }
        for flag in flags.into_iter().take(100) {
            let (icon, color) = match flag.severity {
                Severity::Invalid => (icons::ICON_ERROR, palette(ui).rejected),
                Severity::Degraded => (icons::ICON_WARNING, palette(ui).fallback),
                _ => (icons::ICON_INFO, palette(ui).weak),
            };
            ui.horizontal_wrapped(|ui| {
                ui.label(icon.rich_text().color(color));
                ui.strong(flag.flag.name());
                ui.weak(format!("{}, {}", flag.severity.name(), counted(flag.count as usize, "time")));
                if ui.link(format!("from tick {}", flag.tick)).clicked() {
                    out.actions.extend(flag.agent.map(|agent| Request::SelectAgent(agent).into()));
                    out.push(Request::GoTo(flag.tick));
                    out.actions.extend(flag.node.clone().map(Action::RevealInstance));
                }
            });
            ui.label(widgets::plain(&flag.cause));
            ui.weak(widgets::plain(&format!("Fix: {}", flag.fix)));
            ui.add_space(6.0);
        }
    });
}
