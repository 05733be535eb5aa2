//! The list of what can be typed at the cursor.

use std::ops::Range;

use arbitree_agent::typing::Candidate;
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Area, Event, EventFilter, Id, Key, Modifiers, Order, Ui};

use super::caret;
use super::code::rect_of;
use crate::{icons, widgets};

const WIDTH: f32 = 320.0;
const MOST_SHOWN: usize = 8;

#[derive(Default)]
pub(super) struct Completion {
    candidates: Vec<Candidate>,
    current: usize,
    /// The bytes of the word that is being typed.
    word: Range<usize>,
    /// It was asked for, and so needs no typing to open.
    is_asked_for: bool,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Completion {
    /// Takes the keys that are meant for the list, before the text field sees them.
    pub(super) fn take_keys(&mut self, ui: &Ui, field: Id, text: &mut String) {
        let pressed = |modifiers, key| {
            ui.memory(|memory| memory.has_focus(field))
                && ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        self.is_asked_for = pressed(Modifiers::CTRL, Key::Space);
        // Text that was typed in this frame has outdated the list.
        if self.candidates.is_empty()
            || ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))))
        {
            return;
        }
        let [down, up, enter, tab, escape] =
            [Key::ArrowDown, Key::ArrowUp, Key::Enter, Key::Tab, Key::Escape]
                .map(|key| pressed(Modifiers::NONE, key));
        self.current = (self.current + self.candidates.len() + usize::from(down) - usize::from(up))
            % self.candidates.len();
        if enter || tab {
            self.accept(ui, field, text);
        } else if escape {
            self.candidates.clear();
        }
    }

    fn accept(&mut self, ui: &Ui, field: Id, text: &mut String) {
        let chosen = std::mem::take(&mut self.candidates).swap_remove(self.current);
        let (Some(before), Some(after)) = (text.get(..self.word.start), text.get(self.word.end..)) else {
            return;
        };
        let after = after.trim_start_matches(is_word);
        // The cursor goes behind a closing quote, and between the brackets of a call that takes arguments.
        let (ending, forward) = match chosen.arguments {
            _ if before.ends_with('"') => (if after.starts_with('"') { "" } else { "\"" }, 1),
            Some(count) if !after.starts_with('(') => ("()", if count == 0 { 2 } else { 1 }),
            _ => ("", 0),
        };
        let cursor = before.len() + chosen.name.len() + forward;
        *text = format!("{before}{}{ending}{after}", chosen.name);
        caret::select(ui, field, text, cursor..cursor);
        ui.memory_mut(|memory| memory.request_focus(field));
    }

    /// `complete` gives the candidates for a text and a cursor.
    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        field: Id,
        output: &TextEditOutput,
        text: &mut String,
        complete: impl FnOnce(&str, usize) -> Vec<Candidate>,
    ) {
        let cursor = caret::selection(ui, field, text).filter(Range::is_empty).map(|selection| selection.end);
        if let Some(cursor) = cursor.filter(|_| self.is_asked_for || output.response.changed()) {
            self.word = text[..cursor].trim_end_matches(is_word).len()..cursor;
            (self.candidates, self.current) = (complete(text, cursor), 0);
            // After a whole name, Enter starts a new line.
            if !self.is_asked_for
                && self.candidates.iter().any(|candidate| *candidate.name == text[self.word.clone()])
            {
                self.candidates.clear();
            }
        }
        if self.candidates.is_empty() {
            return;
        }
        let start = caret::characters(text, self.word.start);
        let area = Area::new(field.with("completion")).order(Order::Foreground).fade_in(false);
        let caret = rect_of(output, start..start);
        let height = 24.0 * self.candidates.len().min(MOST_SHOWN) as f32 + 64.0;
        let area = if caret.bottom() + height < ui.ctx().content_rect().bottom() {
            area.fixed_pos(caret.left_bottom() + egui::vec2(-30.0, 3.0))
        } else {
            area.pivot(egui::Align2::LEFT_BOTTOM).fixed_pos(caret.left_top() - egui::vec2(30.0, 3.0))
        };
        let shown =
            area.show(ui.ctx(), |ui| egui::Frame::popup(ui.style()).show(ui, |ui| self.list_ui(ui)).inner);
        if let Some(clicked) = shown.inner {
            self.current = clicked;
            self.accept(ui, field, text);
        } else if cursor != Some(self.word.end)
            || !(output.response.has_focus() || shown.response.contains_pointer())
        {
            self.candidates.clear();
        } else {
            // Escape closes the list, and leaves the focus in the text.
            let filter =
                EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(field, filter));
        }
    }

    fn list_ui(&self, ui: &mut Ui) -> Option<usize> {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut clicked = None;
        for (index, candidate) in self
            .candidates
            .iter()
            .enumerate()
            .skip((self.current + 1).saturating_sub(MOST_SHOWN))
            .take(MOST_SHOWN)
        {
            let icon = if candidate.arguments.is_some() { icons::ICON_FUNCTIONS } else { icons::ICON_LABEL };
            let kind = Some(candidate.description.split(": ").next().unwrap_or_default())
                .filter(|kind| kind.len() < 24 && *kind != "any");
            let item = widgets::list_item(
                ui,
                index == self.current,
                icon.rich_text().weak(),
                &candidate.name,
                kind.unwrap_or_default(),
            );
            clicked = clicked
                .or(item.accessible_name(format!("Complete {}", candidate.name)).clicked().then_some(index));
        }
        let description = &self.candidates[self.current].description;
        if description.len() >= 24 || description.contains(": ") {
            ui.separator();
            ui.weak(description);
        }
        clicked
    }
}
