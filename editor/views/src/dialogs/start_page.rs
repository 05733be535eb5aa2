//! The start page: samples, recent files, and a blank canvas.

use arbitree_model::Editor;
use arbitree_model::requests::{FileAction, PathPurpose};
use arbitree_samples::SAMPLES;
use eframe::egui::{Button, RichText, Ui, vec2};

use super::buttons::Answer;
use crate::{icons, widgets};

pub(super) fn ui(ui: &mut Ui, editor: &Editor) -> Answer {
    let mut chosen = Vec::new();
    ui.label(RichText::new("Arbitree").size(26.0));
    ui.weak("Draw a decision graph, watch it run, and ask why.");
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        if widgets::button(ui, icons::ICON_ADD, "New graph").clicked() {
            chosen.push(FileAction::New);
        }
        if widgets::button(ui, icons::ICON_FOLDER_OPEN, "Open…").clicked() {
            chosen.push(FileAction::Ask(PathPurpose::Open));
        }
    });
    widgets::section(ui, "Samples");
    for sample in SAMPLES {
        let mut text = eframe::egui::text::LayoutJob::default();
        for part in [
            RichText::new(format!("{}\n", sample.title)).size(15.0).color(ui.visuals().text_color()),
            RichText::new(sample.help).weak(),
        ] {
            part.append_to(&mut text, ui.style(), Default::default(), Default::default());
        }
        let button = Button::new((icons::ICON_PLAY_CIRCLE.rich_text().size(22.0), text))
            .right_text("")
            .gap(10.0)
            .min_size(vec2(ui.available_width(), 46.0));
        if ui.add(button).accessible_name(sample.title).clicked() {
            chosen.push(FileAction::OpenSample(sample));
        }
    }
    if !editor.recent.is_empty() {
        widgets::section(ui, "Recent");
    }
    for path in editor.recent.iter().take(5) {
        let item = widgets::list_item(
            ui,
            false,
            icons::ICON_DESCRIPTION.rich_text(),
            &path.display().to_string(),
            "",
        );
        if item.clicked() {
            chosen.push(FileAction::Open(path.clone()));
        }
    }
    chosen.pop().map(Some)
}
