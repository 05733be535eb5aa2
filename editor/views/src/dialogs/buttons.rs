//! The row of buttons that ends a dialog.

use arbitree_model::requests::FileAction;
use eframe::egui::{self, Ui};

use crate::widgets;

/// How a dialog has ended: with an action, or with none.
pub(super) type Answer = Option<Option<FileAction>>;

/// The first is the one that Enter presses.
pub(super) fn buttons<const N: usize>(ui: &mut Ui, choices: [(&str, Option<FileAction>); N]) -> Answer {
    let mut answer = None;
    ui.add_space(12.0);
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            for (index, (label, action)) in choices.into_iter().enumerate() {
                let button = ui.add(egui::Button::new(label).min_size(egui::vec2(84.0, 26.0)));
                if index == 0 && ui.memory(|memory| memory.focused().is_none()) {
                    button.request_focus();
                }
                if button.clicked() {
                    answer = Some(action);
                }
            }
        });
    });
    answer
}
