//! The lines that ran in the tick on show, with their values, and stepping through them.

use std::collections::BTreeMap;

use arbitree_debugger::Heading;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_model::state::CallCursor;
use eframe::egui::{Label, RichText, Ui};
use indexmap::IndexMap;

use crate::outbox::Outbox;
use crate::{icons, widgets};

/// Each line of `file` that has run up to the step on show, with the latest of its values.
pub(super) fn lines_that_ran(editor: &Editor, file: &str) -> BTreeMap<usize, String> {
    let mut lines: BTreeMap<usize, IndexMap<&str, &str>> = BTreeMap::new();
    for ran in editor.calls_on_show().filter_map(|(_, call)| call.details.lines.as_ref()) {
        let steps = editor.cursor.call.and_then(|cursor| cursor.step).map_or(usize::MAX, |step| step + 1);
        let values = ran.steps.get(steps).map_or(usize::MAX, |next| next.values_before);
        for step in ran.steps.iter().take(steps).filter(|step| &*step.file == file) {
            lines.entry(step.line as usize).or_default();
        }
        for value in ran.values.iter().take(values).filter(|value| &*value.file == file) {
            lines.entry(value.line as usize).or_default().insert(&value.label, &value.value);
        }
    }
    let text = |mut values: IndexMap<&str, &str>| {
        let result =
            values.shift_remove("").filter(|result| *result != "()").map(|result| format!("→ {result}"));
        Vec::from_iter(values.iter().map(|(label, value)| format!("{label} = {value}")).chain(result))
            .join("  ")
    };
    lines.into_iter().map(|(line, values)| (line, text(values))).collect()
}

pub(super) fn bar(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    const MOST_OFFERED: usize = 6;
    const MOST_SHOWN: usize = 28;
    let ran = editor
        .state
        .calls
        .iter()
        .enumerate()
        .filter_map(|(index, call)| Some((index, call, call.details.lines.as_ref()?)));
    let (Some(frame), ran @ [_, ..]) = (editor.frame(), &Vec::from_iter(ran)[..]) else { return };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let back = widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_UP, "Previous line (Shift+F10)");
        out.push_if(back.clicked(), Action::StepInCall(Heading::Backward));
        let on = widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_DOWN, "Next line (F10)");
        out.push_if(on.clicked(), Action::StepInCall(Heading::Forward));
        let is_chosen = |index: usize| editor.cursor.call.is_some_and(|cursor| cursor.index == index);
        let first =
            ran.iter().position(|(index, ..)| is_chosen(*index)).unwrap_or(0) / MOST_OFFERED * MOST_OFFERED;
        for &(index, call, _) in ran.iter().skip(first).take(MOST_OFFERED) {
            let (subject, function) = (frame.subject_of(call), call.call.name());
            let title = if subject == call.node {
                function.into()
            } else {
                format!("{function} {}", frame.compiled.instances[subject as usize].id)
            };
            let cursor = (!is_chosen(index)).then_some(CallCursor { index, step: None });
            out.push_if(
                ui.selectable_label(is_chosen(index), &title)
                    .accessible_name(format!("Call of {title}"))
                    .clicked(),
                Action::ShowCall(cursor),
            );
        }
        let Some((.., lines)) = ran.iter().find(|(index, ..)| is_chosen(*index)) else { return };
        let count = format!(
            "{}{}",
            lines.steps.len(),
            if lines.is_cut { ", and more that are not kept" } else { "" }
        );
        let progress = editor
            .cursor
            .call
            .and_then(|cursor| cursor.step)
            .map_or(format!("Steps: {count}"), |step| format!("Step {} of {count}", step + 1));
        ui.add_space(6.0);
        ui.add(Label::new(RichText::new(progress).weak()).truncate());
    });
    if let Some(step) = editor.line_step() {
        // The latest variable comes first, and a large one leaves room for the others.
        let locals = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing = eframe::egui::vec2(18.0, 0.0);
            ui.spacing_mut().interact_size.y = 0.0;
            for (name, value) in step.locals.iter().rev() {
                let shown = value
                    .char_indices()
                    .nth(MOST_SHOWN)
                    .map_or(value.clone(), |(end, _)| format!("{}…", &value[..end]));
                ui.add(Label::new(RichText::new(format!("{name} = {shown}")).monospace()).extend())
                    .on_hover_text(value);
            }
            if step.locals.is_empty() {
                ui.weak("No variables yet.");
            }
        };
        // A fixed height keeps the lines in place from one step to the next.
        let area = eframe::egui::ScrollArea::vertical()
            .id_salt("locals")
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.max_height((ui.available_height() * 0.2).clamp(18.0, 64.0))
            .show(ui, |ui| ui.horizontal_wrapped(locals));
    }
}
