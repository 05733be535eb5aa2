//! The graph's tests, and what they leave uncovered.

use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use arbitree_testing::{Coverage, Outcome};
use eframe::egui::{Label, RichText, Sense, Ui};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

const MOST_LISTED: usize = 200;

pub(crate) fn tests(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let state = &editor.tests;
    out.push_if(state.last.is_none() && !state.is_running && !state.is_due, Action::RunTests);
    ui.horizontal(|ui| {
        out.push_if(
            widgets::icon_button(ui, icons::ICON_PLAY_ARROW, "Run the tests").clicked(),
            Action::RunTests,
        );
        let save = ui.add_enabled_ui(Command::SaveTest.is_available(editor), |ui| {
            widgets::icon_button(ui, icons::ICON_ADD, Command::SaveTest.label())
        });
        out.push_if(save.inner.clicked(), Command::SaveTest);
        widgets::from_right(ui, |ui| {
            let switch = ui.checkbox(&mut state.shows_coverage.clone(), "Coverage on the canvas");
            out.push_if(switch.changed(), Action::ToggleCoverage);
            let words = state.last.as_ref().filter(|_| !state.is_running).map(|run| run.results.in_words());
            widgets::the_rest(ui, |ui| {
                drop(ui.add(Label::new(words.unwrap_or("Running…".into())).truncate()))
            });
        });
    });
    let Some(run) = &state.last else { return };
    if run.files.is_empty() {
        return widgets::empty(
            ui,
            "The graph has no tests. Go to a tick in which it does right, and press + to save that as a test.",
        );
    }
    lists::scrolling(ui, |ui| {
        for problem in run.problems.iter().take(MOST_LISTED) {
            ui.weak(problem.place());
            super::problem_remark(ui, problem);
        }
        let mut outcomes = Vec::from_iter(run.results.outcomes.iter().enumerate());
        outcomes.sort_by_key(|(_, outcome)| outcome.failure.is_none());
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, outcome) in outcomes.into_iter().take(MOST_LISTED) {
                test(ui, index, outcome, out);
            }
        });
        run.results.coverage.iter().for_each(|found| coverage(ui, found, out));
    });
}

fn test(ui: &mut Ui, place: usize, outcome: &Outcome, out: &mut Outbox) {
    let icon = match outcome.failure {
        Some(_) => icons::ICON_CLOSE.rich_text().color(palette(ui).rejected),
        None => icons::ICON_CHECK.rich_text().color(palette(ui).control),
    };
    let item =
        widgets::list_item(ui, false, icon, &outcome.name, &format!("{}:{}", outcome.file, outcome.line));
    let Some(failure) = &outcome.failure else { return };
    out.push_if(item.on_hover_text("Click to debug it.").clicked(), Action::OpenFailure(place));
    ui.indent(place, |ui| {
        let message = Label::new(widgets::plain(&format!("At {}: {}", failure.place(), failure.message)));
        out.push_if(ui.add(message.wrap().sense(Sense::CLICK)).clicked(), Action::OpenFailure(place));
        for line in &failure.details {
            ui.add(Label::new(RichText::new(widgets::plain(line)).weak()).wrap().selectable(true));
        }
        ui.add_space(4.0);
    });
}

fn coverage(ui: &mut Ui, coverage: &Coverage, out: &mut Outbox) {
    widgets::section(ui, "Coverage");
    if coverage.findings().is_empty() {
        ui.weak("The tests leave nothing out.");
    }
    let mut links = |heading: &str, all: Vec<(String, Action)>| {
        if !all.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.weak(format!("{heading}:"));
                all.into_iter().for_each(|(text, action)| out.push_if(ui.link(text).clicked(), action));
            });
        }
    };
    for (gap, keys) in &coverage.gaps {
        let link = |key: &arbitree_agent::Text| (key.to_string(), Action::RevealInstance(key.clone()));
        links(gap.heading(), keys.iter().take(MOST_LISTED).map(link).collect());
    }
    let lines = coverage.lines_never_run.iter().take(MOST_LISTED).map(|(file, line)| {
        (format!("{file}:{line}"), Action::OpenScript { path: file.to_string(), line: Some(*line as usize) })
    });
    links("script lines never run", lines.collect());
}
