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

/// Makes `text` what the next Undo goes back to. egui itself only ends a step after a pause in typing.
pub(super) fn end_undo_step(ui: &Ui, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    let mut undoer = state.undoer();
    undoer.add_undo(&(state.cursor.char_range().unwrap_or_default(), text.to_owned()));
    state.set_undoer(undoer);
    state.store(ui.ctx(), field);
}
