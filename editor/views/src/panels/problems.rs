//! What is wrong with the graph.

use arbitree_graph::Problem;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{AtomExt as _, Button, Color32, RichText, Ui, vec2};

use super::lists;
use crate::icons::{self, Icon};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::widgets;

const MOST_LISTED: usize = 100;

fn sign(ui: &Ui, problem: &Problem) -> (Icon, Color32) {
    if problem.is_error() {
        (icons::ICON_ERROR, palette(ui).rejected)
    } else {
        (icons::ICON_WARNING, palette(ui).fallback)
    }
}

pub(crate) fn problem_remark(ui: &mut Ui, problem: &Problem) {
    let (icon, color) = sign(ui, problem);
    widgets::remark(ui, icon, color, &format!("{}. Fix: {}", problem.message, problem.fix));
}

pub(crate) fn problems(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let all = &editor.state.problems;
    if all.is_empty() {
        return widgets::empty(ui, "The graph has no problems.");
    }
    let errors_first = all
        .iter()
        .filter(|problem| problem.is_error())
        .chain(all.iter().filter(|problem| !problem.is_error()));
    lists::scrolling(ui, |ui| {
        for problem in errors_first.take(MOST_LISTED) {
            let (icon, color) = sign(ui, problem);
            let in_script = problem.is_in_script();
            let place =
                problem.node.as_deref().filter(|_| !in_script).map_or_else(|| problem.place(), Into::into);
            let text = widgets::plain(&format!("{place}: {}. Fix: {}", problem.message, problem.fix));
            let item = Button::selectable(
                false,
                (icon.rich_text().color(color), RichText::new(&text).atom_shrink(true)),
            )
            .right_text("")
            .wrap();
            if ui.add(item.min_size(vec2(ui.available_width(), 0.0))).accessible_name(text).clicked() {
                out.push(
                    problem.node.clone().map_or(Action::Select(Vec::new()), |id| {
                        Action::Reveal(Some(problem.file.clone()), id)
                    }),
                );
                out.push_if(in_script, Action::OpenScript { path: problem.file.clone(), line: problem.line });
            }
        }
        if all.len() > MOST_LISTED {
            ui.weak(format!("… and {} more. “arbitree check” lists them all.", all.len() - MOST_LISTED));
        }
    });
}
