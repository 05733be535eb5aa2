//! What the selected node did in the tick on show, and why.

use arbitree_agent::inspection::InspectedCall;
use arbitree_agent::{NodeIndex, Step};
use arbitree_debugger::{Frame, why};
use arbitree_graph::display::counted;
use arbitree_graph::display::glance;
use arbitree_graph::{Id, Node};
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_model::state::CallCursor;
use arbitree_picture::card::Tone;
use eframe::egui::{self, Label, RichText, Ui};

use crate::outbox::Outbox;
use crate::panels::problems::problem_remark;
use crate::theme::palette;
use crate::{canvas, icons, widgets};

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    ui.horizontal(|ui| {
        ui.label(icons::of_kind(node.kind).rich_text().size(18.0));
        ui.add(Label::new(RichText::new(node.title(id)).size(16.0)).truncate());
    });
    for problem in editor.shown.problems_of(id).take(10) {
        problem_remark(ui, problem);
        if problem.is_in_script() {
            out.push_if(
                ui.link(problem.place()).clicked(),
                Action::OpenScript { path: problem.file.clone(), line: problem.line },
            );
        }
    }
    let Some((frame, (index, report))) = editor.frame().zip(editor.shown.report(id)) else {
        let is_draft = editor.scene.card(id).is_some_and(|card| card.is_draft);
        ui.weak(if is_draft {
            "A draft: it does not run until the root leads to it."
        } else {
            node.kind.spec().help
        });
        return;
    };
    let (palette, tone) =
        (palette(ui), editor.scene.card(id).map_or(Tone::Neutral, |card| canvas::tone(editor, card)));
    let edge = if report.undone_write.or(report.dropped_command).is_some() {
        palette.fallback
    } else if matches!(tone, Tone::Neutral | Tone::Dim) {
        palette.line
    } else {
        palette.color_of(tone)
    };
    egui::Frame::new().fill(palette.card).stroke((1.0, edge)).corner_radius(5).inner_margin(8).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width());
            ui.add(
                Label::new(widgets::plain(&why(
                    &frame.compiled,
                    editor.shown.reports(),
                    editor.completeness(),
                    index,
                )))
                .selectable(true),
            );
            if let Some(place) = report
                .error
                .as_ref()
                .and_then(|error| error.place())
                .filter(|place| place.file.ends_with(".rhai"))
            {
                out.push_if(
                    ui.link(place.to_string()).clicked(),
                    Action::OpenScript {
                        path: place.file.to_string(),
                        line: place.line.map(|line| line as usize),
                    },
                );
            }
            if let Some((_, by)) = editor.shown.replacement(id) {
                ui.label(widgets::plain(&format!(
                    "In this use, {by} runs in its place. Double-click the card to see it."
                )));
            }
            if !report.items.is_empty() {
                super::ranking::ui(ui, &frame.compiled, index, report);
            }
            calls(ui, frame, index, editor, out);
            facts(ui, frame, index, editor);
        },
    );
    if let Some(tally) = editor.state.totals.get(frame.compiled.identity(index)) {
        let counts = [
            ("applicable", tally.applicable),
            ("asked", tally.asked),
            ("ran", tally.ran),
            (if node.kind.takes_children() { "did not pass" } else { "rejected" }, tally.rejected),
            ("errors", tally.errors),
            ("succeeded", tally.succeeded),
            ("failed", tally.failed),
            ("fell back", tally.fallbacks),
        ];
        let counts = Vec::from_iter(
            counts
                .iter()
                .filter(|(name, count)| *count > 0 || *name == "ran")
                .map(|(name, count)| format!("{name} {count}")),
        );
        if !node.kind.is_helper() {
            ui.label(
                RichText::new(format!(
                    "In {}: {}",
                    counted(editor.state.totals.ticks as usize, "tick"),
                    counts.join(", ")
                ))
                .small()
                .weak(),
            );
        }
    }
}

/// Each call of a script that has to do with the node: what decided it, and a link to its lines.
fn calls(ui: &mut Ui, frame: &Frame, node: NodeIndex, editor: &Editor, out: &mut Outbox) {
    const MOST_CALLS: usize = 8;
    let is_shown = |call: &InspectedCall| {
        editor.cursor.step.is_none_or(|step| call.position < step) && frame.concerns(call, node)
    };
    let mut shown = Vec::from_iter(
        editor.state.calls.iter().enumerate().filter(|(_, call)| is_shown(call)).take(10 * MOST_CALLS),
    );
    // The engine may ask a question twice.
    shown.dedup_by_key(|(_, call)| (call.node, call.call, frame.subject_of(call), &call.details.reason));
    for (index, call) in shown.into_iter().take(MOST_CALLS) {
        let (function, subject) = (call.call.name(), frame.subject_of(call));
        let title = if call.node != node {
            format!("{}: {function}", frame.compiled.instances[call.node as usize].id)
        } else if subject != node {
            format!("{function} of {}", frame.compiled.instances[subject as usize].id)
        } else {
            function.into()
        };
        let reason = call.details.reason.as_ref();
        let place = reason
            .filter(|reason| reason.file.ends_with(".rhai"))
            .map(|reason| format!("{}:{}", reason.file, reason.line));
        ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                let link = ui
                    .link(RichText::new(place.as_deref().unwrap_or("lines")).small())
                    .accessible_name(format!("Lines of {title}"));
                out.push_if(
                    link.on_hover_text("Show the lines that ran, with their values.").clicked(),
                    Action::ShowCall(Some(CallCursor { index, step: None })),
                );
                widgets::the_rest(ui, |ui| {
                    drop(ui.add(Label::new(RichText::new(&title).small().weak()).truncate()))
                });
            });
        });
        if let Some(reason) = reason {
            ui.add_space(-6.0);
            ui.add(Label::new(RichText::new(&reason.text).monospace()).wrap().selectable(true));
        }
    }
}

fn facts(ui: &mut Ui, frame: &Frame, index: NodeIndex, editor: &Editor) {
    let (steps, weak) = (editor.cursor.step.unwrap_or(usize::MAX), palette(ui).weak);
    let key = frame.compiled.key(index);
    if key != &frame.compiled.instances[index as usize].id {
        widgets::remark(ui, icons::ICON_ACCOUNT_TREE, weak, key);
    }
    for command in editor.shown.reports()[index as usize].proposal.iter().take(8) {
        widgets::remark(ui, icons::ICON_ARROW_FORWARD, weak, &format!("Proposes {}", glance(command, 70)));
    }
    let remarks = frame.trace.iter().take(steps).filter(|entry| entry.node == index).filter_map(|entry| {
        match &entry.step {
            Step::Note(text) => Some((icons::ICON_STICKY_NOTE_2, text)),
            Step::Print(text) => Some((icons::ICON_TERMINAL, text)),
            _ => None,
        }
    });
    remarks.take(12).for_each(|(icon, text)| widgets::remark(ui, icon, weak, text));
    let memory = frame.memory_at(steps, index);
    let source = editor.document().node(&frame.compiled.instances[index as usize].id);
    let is_users =
        source.is_none_or(|node| !node.is_stub() && !arbitree_formats::xml::has_library_rule(node));
    if is_users && !memory.is_unit() && memory.as_map().is_none_or(|map| !map.is_empty()) {
        widgets::remark(ui, icons::ICON_MEMORY, weak, &format!("this = {}", glance(memory, 400)));
    }
}
