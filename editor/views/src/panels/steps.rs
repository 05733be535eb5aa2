//! The tick on show, step by step.

use arbitree_agent::Step;
use arbitree_core::{Event, Verdict};
use arbitree_debugger::{describe_step, is_stop};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{Label, RichText, ScrollArea, Ui};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(crate) fn steps(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame() else { return widgets::empty(ui, lists::NO_RUN) };
    let stops: Vec<usize> =
        (0..frame.trace.len()).filter(|&index| is_stop(&frame.trace[index].step)).collect();
    if stops.is_empty() {
        return widgets::empty(ui, "Nothing was ticked here: the graph has finished.");
    }
    let current =
        editor.cursor.step.map(|step| stops.partition_point(|&index| index + 1 < step).min(stops.len() - 1));
    ui.horizontal(|ui| {
        out.push_if(
            widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_UP, "Step back").clicked(),
            Command::StepBack,
        );
        out.push_if(
            widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_DOWN, "Step on").clicked(),
            Command::StepForward,
        );
        match current {
            Some(current) => {
                ui.label(format!("Step {} of {} in tick {}", current + 1, stops.len(), frame.tick));
                out.push_if(ui.button("Show the whole tick").clicked(), Action::ShowStep(None));
            }
            None => {
                let hint = format!(
                    "Tick {} has {} steps. Click one to see the graph and the script at that step.",
                    frame.tick,
                    stops.len()
                );
                ui.add(Label::new(RichText::new(hint).weak()).truncate());
            }
        }
    });
    let (id, mut area) = (ui.scope_id().with("scrolled to"), ScrollArea::vertical());
    if let Some(current) = current.filter(|current| ui.data(|data| data.get_temp(id)) != Some(*current)) {
        area = area.vertical_scroll_offset(
            (ui.spacing().interact_size.y * current as f32 - ui.available_height() / 2.0).max(0.0),
        );
        ui.data_mut(|data| data.insert_temp(id, current));
    }
    lists::rows(ui, area, stops.len(), |ui, row| {
        let (index, palette) = (stops[row], palette(ui));
        let (icon, color) = match &frame.trace[index].step {
            Step::Error { .. } => (icons::ICON_ERROR, palette.rejected),
            Step::Event(Event::Verified { verdict, .. }) if *verdict != Verdict::Passed => {
                (icons::ICON_GPP_BAD, palette.rejected)
            }
            Step::Event(Event::FallbackTaken) => (icons::ICON_SUBDIRECTORY_ARROW_RIGHT, palette.fallback),
            Step::Event(Event::Decided { winner: Some(_), .. }) => (icons::ICON_CHECK, palette.control),
            _ => (icons::ICON_CHEVRON_RIGHT, palette.weak),
        };
        let call = frame.call_at(&editor.state.calls, index).map(|call| &editor.state.calls[call]);
        let aside = call.map(|call| format!("{}()", call.call.name())).unwrap_or_default();
        let text = format!("{} {}", frame.compiled.key(frame.trace[index].node), describe_step(frame, index))
            .replace('\n', " ");
        out.push_if(
            widgets::list_item(ui, current == Some(row), icon.rich_text().color(color), &text, &aside)
                .clicked(),
            Action::ShowStep(Some(index + 1)),
        );
    });
}
