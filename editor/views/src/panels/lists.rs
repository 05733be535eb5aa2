//! Lists that scroll, and what a panel says without a run.

use eframe::egui::{ScrollArea, Ui};

pub(super) const NO_RUN: &str = "Nothing is running. Give the graph a root, and mend its errors.";

pub(super) const NOT_STARTED: &str = "The simulator has not been started.";

pub(super) fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, contents);
}

/// A long list of one-line rows, of which only those in view are drawn.
pub(super) fn rows(ui: &mut Ui, area: ScrollArea, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    area.auto_shrink(false).min_scrolled_height(0.0).show_rows(
        ui,
        ui.spacing().interact_size.y,
        count,
        |ui, range| {
            range.for_each(|index| drop(ui.push_id(index, |ui| ui.horizontal(|ui| row(ui, index)))));
        },
    );
}
