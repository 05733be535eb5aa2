//! The panels around the canvas. Each reads the editor and emits actions.

mod agents;
mod blackboard;
mod breakpoints;
mod changes;
mod health;
mod highlight;
mod indentation;
mod inspector;
mod log;
mod outline;
mod palette;
mod picture;
mod problems;
mod script;
mod steps;
mod sweep;
mod timeline;
mod toolbar;
mod world;

pub(super) use blackboard::blackboard;
pub(super) use breakpoints::breakpoints;
pub(super) use changes::changes;
pub(super) use health::health;
pub(super) use inspector::inspector;
pub(super) use log::log;
pub(super) use outline::outline;
pub(super) use palette::palette;
pub(super) use problems::{problem_remark, problems};
pub(super) use script::ScriptView;
pub(super) use steps::steps;
pub(super) use sweep::SweepView;
pub(super) use timeline::Timeline;
pub(super) use toolbar::{status, toolbar};
pub(super) use world::world;

use eframe::egui::{ScrollArea, Ui};

const NO_RUN: &str = "Nothing is running. Give the graph a root, and mend its errors.";

fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, contents);
}

/// A long list of one-line rows, of which only those in view are drawn.
fn rows(ui: &mut Ui, area: ScrollArea, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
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
