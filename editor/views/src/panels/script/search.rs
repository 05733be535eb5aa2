//! Finding and replacing text in a script.

use std::ops::Range;

use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{Align, Id, Key, TextEdit, Ui};

use super::caret;
use super::code::rect_of;
use crate::theme::palette;
use crate::{icons, widgets};

const MOST_PAINTED: usize = 500;

#[derive(Default)]
pub(super) struct Search {
    is_open: bool,
    wants_focus: bool,
    query: String,
    replacement: String,
    /// The current match is the first that starts at this byte or later.
    from: usize,
    wants_scroll: bool,
    pub(super) has_focus: bool,
}

impl Search {
    pub(super) fn open(&mut self) {
        (self.is_open, self.wants_focus) = (true, true);
    }

    /// The bytes of each match, and which is the current one.
    fn matches(&self, text: &str) -> (Vec<Range<usize>>, usize) {
        let found = text.match_indices(&self.query).take_while(|_| self.is_open && !self.query.is_empty());
        let all = Vec::from_iter(found.map(|(start, found)| start..start + found.len()));
        let current = all.iter().position(|found| found.start >= self.from).unwrap_or(0);
        (all, current)
    }

    pub(super) fn bar(&mut self, ui: &mut Ui, field: Id, text: &mut String, is_editable: bool) {
        self.has_focus = false;
        if !self.is_open {
            return;
        }
        let id = ui.scope_id().with("find");
        if std::mem::take(&mut self.wants_focus) {
            let selection = caret::selection(ui, field, text).unwrap_or_default();
            if !selection.is_empty() && !text[selection.clone()].contains('\n') {
                self.query = text[selection.clone()].into();
            }
            self.from = selection.start;
            widgets::select_all(ui, id, &self.query);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let width = ((ui.available_width() - 270.0) / 2.0).clamp(50.0, 220.0);
            let query = ui
                .add(TextEdit::singleline(&mut self.query).id(id).hint_text("Find").desired_width(width))
                .accessible_name("Find in the script");
            let with = ui
                .add(
                    TextEdit::singleline(&mut self.replacement)
                        .hint_text("Replace with")
                        .desired_width(width),
                )
                .accessible_name("Replace with");
            let ended_by = |key| {
                [&query, &with].map(|field| field.lost_focus() && ui.input(|input| input.key_pressed(key)))
            };
            let ([finds, replaces], escapes, is_backward) =
                (ended_by(Key::Enter), ended_by(Key::Escape), ui.input(|input| input.modifiers.shift));
            let (all, current) = self.matches(text);
            let previous = widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_UP, "Previous match")
                .clicked()
                || (finds && is_backward);
            let next =
                widgets::icon_button(ui, icons::ICON_KEYBOARD_ARROW_DOWN, "Next match").clicked() || finds;
            self.has_focus = query.has_focus() || with.has_focus() || finds || replaces;
            ui.add_enabled_ui(is_editable && !all.is_empty(), |ui| {
                let (one, every) = (
                    ui.button("Replace").clicked(),
                    ui.button("All").accessible_name("Replace all").clicked(),
                );
                if one || every || replaces {
                    caret::end_undo_step(ui, field, text);
                }
                // Without the focus, Ctrl+Z and Ctrl+S would act on the graph.
                if one || every {
                    ui.memory_mut(|memory| memory.request_focus(field));
                }
                if (one || replaces)
                    && let Some(found) = all.get(current).filter(|_| is_editable)
                {
                    text.replace_range(found.clone(), &self.replacement);
                    (self.from, self.wants_scroll) = (found.start + self.replacement.len(), true);
                }
                if every {
                    *text = text.replace(&self.query, &self.replacement);
                }
            });
            if (previous || next) && !all.is_empty() {
                self.from = all[(current + if previous { all.len() - 1 } else { 1 }) % all.len()].start;
            }
            self.wants_scroll |= previous || next || query.changed();
            [(finds, &query), (replaces, &with)]
                .into_iter()
                .filter(|(stays, _)| *stays)
                .for_each(|(_, field)| field.request_focus());
            if widgets::icon_button(ui, icons::ICON_CLOSE, "Close the search").clicked()
                || escapes.contains(&true)
            {
                all.get(current).into_iter().for_each(|found| caret::select(ui, field, text, found.clone()));
                ui.memory_mut(|memory| memory.request_focus(field));
                self.is_open = false;
            }
            if !self.query.is_empty() {
                ui.weak(if all.is_empty() {
                    "No match".into()
                } else {
                    format!("{} of {}", current + 1, all.len())
                });
            }
        });
    }

    pub(super) fn paint(&mut self, ui: &Ui, output: &TextEditOutput) {
        let text = output.galley.text();
        let (all, current) = self.matches(text);
        for (index, found) in
            all.iter().enumerate().skip(current.saturating_sub(MOST_PAINTED / 2)).take(MOST_PAINTED)
        {
            let rect =
                rect_of(output, caret::characters(text, found.start)..caret::characters(text, found.end));
            ui.painter().rect_filled(
                rect,
                2.0,
                palette(ui).text.gamma_multiply(if index == current { 0.3 } else { 0.12 }),
            );
            if index == current && std::mem::take(&mut self.wants_scroll) {
                ui.scroll_to_rect(rect, Some(Align::Center));
            }
        }
    }
}
