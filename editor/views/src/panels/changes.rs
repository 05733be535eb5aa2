//! The run before an edit and the run after it, side by side.

use arbitree_debugger::{Change, Frame, Origin, Side};
use arbitree_graph::display::glance;
use arbitree_model::Editor;
use eframe::egui::{Label, RichText, Sense, Ui, vec2};

use super::lists;
use super::picture::Picture;
use crate::outbox::Outbox;
use crate::widgets;

pub(crate) fn changes(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(comparison) = &editor.state.comparison else {
        return widgets::empty(
            ui,
            "Edit a script or the graph during a run, and this shows where the run goes differently.",
        );
    };
    ui.horizontal_wrapped(|ui| {
        match comparison.diverged_at {
            Some(tick) => out
                .push_if(ui.link(format!("First differs at tick {tick}")).clicked(), Change::GoToDivergence),
            None if comparison.finished => {
                drop(ui.label(format!(
                    "The same commands from tick {} to {}",
                    comparison.from, comparison.reached
                )))
            }
            None => drop(ui.label(format!("No difference up to tick {}…", comparison.reached))),
        }
        ui.weak("Rerun from");
        for (origin, name) in [(Origin::Cursor, "the edit"), (Origin::Start, "the start")] {
            out.push_if(
                ui.selectable_label(comparison.origin == origin, name).clicked(),
                Change::CompareFrom(origin),
            );
        }
    });
    ui.columns(2, |columns| {
        for ((ui, side), title) in columns.iter_mut().zip(&comparison.sides).zip(["Before", "After"]) {
            ui.push_id(title, |ui| side_ui(ui, title, side));
        }
    });
}

fn side_ui(ui: &mut Ui, title: &str, side: &Side) {
    let outcome = side
        .summary
        .as_ref()
        .map_or("running…".into(), |summary| super::world::ending_in_words(summary.outcome, summary.ticks));
    ui.add(Label::new(RichText::new(format!("{title}: {outcome}")).strong()).truncate());
    let height = ui.available_height().max(0.0);
    ui.horizontal_top(|ui| {
        if let Some(frame) = side.frame.as_ref().filter(|frame| !frame.drawing.shapes.is_empty()) {
            let (area, _) = ui.allocate_exact_size(
                vec2((ui.available_width() * 0.52).min(height * 1.3), height),
                Sense::hover(),
            );
            Picture::paint(ui.painter(), area, &frame.drawing)
                .into_iter()
                .for_each(|picture| picture.paint_proposals(frame, &frame.reports, None));
        }
        ui.vertical(|ui| {
            lists::scrolling(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                if let Some(frame) = &side.frame {
                    ui.label(widgets::section_title(&format!("At tick {}", frame.tick)));
                    decision(frame).into_iter().for_each(|line| drop(ui.add(Label::new(line).truncate())));
                }
                if side.summary.as_ref().is_some_and(|summary| !summary.metrics.is_empty()) {
                    widgets::section(ui, "At the end");
                }
                for (name, value) in side.summary.iter().flat_map(|summary| &summary.metrics).take(12) {
                    ui.add(
                        Label::new(
                            RichText::new(format!("{name} {}", super::blackboard::short(value)))
                                .weak()
                                .small(),
                        )
                        .truncate(),
                    );
                }
            });
        });
    });
}

/// Who commanded, and what.
fn decision(frame: &Frame) -> Vec<String> {
    let commands =
        Vec::from_iter(frame.commands.iter().take(4).map(|command| glance(command, 32))).join(", ");
    match &frame.commander {
        _ if frame.ending().is_some() => vec!["The run has ended.".into()],
        Some(node) => vec![format!("In control: {node}"), format!("Command: {commands}")],
        None => vec!["No command.".into()],
    }
}
