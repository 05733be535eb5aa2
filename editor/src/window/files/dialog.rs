//! Questions and messages that need an answer before work goes on.

use std::sync::Arc;

use eframe::egui::{self, Modal, Ui};

use super::browser::Browser;
use super::recovery::Rescued;
use super::{FileAction, Files, start_page};
use crate::window::action::Outbox;
use crate::window::editor::Editor;
use crate::window::widgets;

pub(super) enum Dialog {
    StartPage,
    Browser(Browser),
    /// The action would lose unsaved work.
    Unsaved(FileAction),
    /// The file has changed on disk, and so has the graph here.
    Conflict,
    /// These files have changed on disk, and the action would replace them.
    Overwrite(Vec<String>, FileAction),
    /// What an export would change, and the action that goes ahead.
    ChangedArguments(String, FileAction),
    Rescued(Vec<Arc<Rescued>>),
    Error(String),
    Note(String),
    /// A title, and lines that may be long.
    Report(String, String),
}

/// How a dialog has ended: with an action, or with none.
pub(super) type Answer = Option<Option<FileAction>>;

impl Files {
    pub(in crate::window) fn dialog_ui(&mut self, ctx: &egui::Context, editor: &Editor, out: &mut Outbox) {
        let Some(dialog) = self.dialogs.last_mut() else { return };
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(18);
        let modal = Modal::new(egui::Id::unique(("dialog", std::mem::discriminant(dialog))))
            .frame(frame)
            .show(ctx, |ui| {
                ui.set_width(
                    if matches!(dialog, Dialog::StartPage | Dialog::Browser(_) | Dialog::Report(..)) {
                        620.0
                    } else {
                        460.0
                    },
                );
                dialog.ui(ui, editor)
            });
        let dismissed =
            modal.should_close().then(|| matches!(dialog, Dialog::Conflict).then_some(FileAction::KeepEdits));
        if let Some(action) = modal.inner.or(dismissed) {
            self.dialogs.pop();
            match action {
                Some(action) => out.push(action),
                None => self.after_save = None,
            }
            ctx.request_repaint();
        }
    }
}

impl Dialog {
    fn ui(&mut self, ui: &mut Ui, editor: &Editor) -> Answer {
        let name = &editor.workspace.name;
        match self {
            Self::StartPage => start_page::ui(ui, editor),
            Self::Browser(browser) => browser.ui(ui),
            Self::Unsaved(next) => {
                let then = |wrap: fn(Box<FileAction>) -> FileAction| Some(wrap(Box::new(next.clone())));
                let choices = [
                    ("Save", then(FileAction::SaveThen)),
                    ("Don't save", then(FileAction::DiscardThen)),
                    ("Cancel", None),
                ];
                question(ui, &format!("Save the changes to {name}?"), "They are lost otherwise.", choices)
            }
            Self::Conflict => question(
                ui,
                &format!("{name} has changed on disk"),
                "You have edits here too. If you load the file, Undo brings them back.",
                [("Keep my edits", Some(FileAction::KeepEdits)), ("Load the file", Some(FileAction::Reload))],
            ),
            Self::Overwrite(files, replace) => {
                let (verb, label) = if files.len() == 1 {
                    ("has", "Replace the file")
                } else {
                    ("have", "Replace the files")
                };
                question(
                    ui,
                    &format!("{} {verb} changed on disk", files.join(", ")),
                    "Saving replaces those changes with what you have here. If you cancel, nothing is lost, and Revert in the Script tab loads a script from disk.",
                    [("Cancel", None), (label, Some(replace.clone()))],
                )
            }
            Self::ChangedArguments(changes, export) => question(
                ui,
                "This export changes what arguments mean",
                &format!("The {changes}."),
                [("Cancel", None), ("Export anyway", Some(export.clone()))],
            ),
            Self::Error(cause) => question(ui, "That did not work", cause, [("Close", None)]),
            Self::Note(note) => question(ui, "Please note", note, [("Close", None)]),
            Self::Report(title, text) => question(ui, title, text, [("Close", None)]),
            Self::Rescued(rescued) => rescued_ui(ui, rescued),
        }
    }
}

fn question<const N: usize>(
    ui: &mut Ui,
    title: &str,
    text: &str,
    choices: [(&str, Option<FileAction>); N],
) -> Answer {
    ui.heading(title);
    ui.add_space(6.0);
    let width = ui.available_width();
    egui::ScrollArea::both().max_height(300.0).auto_shrink([false, true]).show(ui, |ui| {
        ui.set_max_width(width);
        ui.spacing_mut().item_spacing.y = 2.0;
        for line in text.lines() {
            // Indented lines are code, which wrapping would scramble.
            let label = match line.strip_prefix("  ").filter(|code| code.contains('(')) {
                Some(code) => egui::Label::new(egui::RichText::new(code).monospace()).extend(),
                None => egui::Label::new(line).wrap(),
            };
            ui.add(label.selectable(true));
        }
    });
    buttons(ui, choices)
}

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

fn rescued_ui(ui: &mut Ui, all: &mut Vec<Arc<Rescued>>) -> Answer {
    let mut answer = None;
    ui.heading("Unsaved work was found");
    ui.label("Arbitree was stopped before this was saved.");
    ui.add_space(6.0);
    all.retain(|rescued| {
        let mut kept = true;
        ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                if ui.button("Discard").clicked() {
                    rescued.discard();
                    kept = false;
                }
                if ui.button("Restore").clicked() {
                    answer = Some(Some(FileAction::Recover(rescued.clone())));
                }
                widgets::the_rest(ui, |ui| drop(ui.add(egui::Label::new(rescued.title()).truncate())));
            });
        });
        kept
    });
    let later = buttons(ui, [("Later", None)]);
    answer.or(later).or(all.is_empty().then_some(None))
}
