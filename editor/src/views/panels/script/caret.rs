//! The cursor of a text field, in bytes. egui counts characters.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Id, TextEdit, Ui};

pub(super) fn characters(text: &str, bytes: usize) -> usize {
    text[..text.floor_char_boundary(bytes)].chars().count()
}

pub(super) fn selection(ui: &Ui, field: Id, text: &str) -> Option<Range<usize>> {
    let byte =
        |cursor: CCursor| text.char_indices().nth(cursor.index.into()).map_or(text.len(), |(at, _)| at);
    let [start, end] = TextEdit::load_state(ui.ctx(), field)?.cursor.char_range()?.sorted_cursors().map(byte);
    Some(start..end)
}

pub(super) fn select(ui: &Ui, field: Id, text: &str, bytes: Range<usize>) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    let [start, end] = [bytes.start, bytes.end].map(|at| CCursor::new(characters(text, at)));
    state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
    state.store(ui.ctx(), field);
}
