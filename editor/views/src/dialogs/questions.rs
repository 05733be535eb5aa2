//! The dialog on show, and those that only ask a question.

use std::path::Path;
use std::sync::Arc;

use arbitree_graph::saving::Conflict;
use arbitree_model::Editor;
use arbitree_model::requests::{Dialog, FileAction};
use arbitree_model::state::UnsavedWork;
use eframe::egui::{self, Modal, Ui};

use super::buttons::{Answer, buttons};
use super::{browser, start_page};
use crate::outbox::Outbox;
use crate::widgets;

/// Shows the last of `dialogs`, and removes it once it is answered.
pub(crate) fn dialog(ctx: &egui::Context, dialogs: &mut Vec<Dialog>, editor: &Editor, out: &mut Outbox) {
    let Some(dialog) = dialogs.last_mut() else { return };
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(18);
    let modal = Modal::new(egui::Id::unique(("dialog", std::mem::discriminant(dialog)))).frame(frame).show(
        ctx,
        |ui| {
            ui.set_width(if matches!(dialog, Dialog::StartPage | Dialog::Browser(_) | Dialog::Report(..)) {
                620.0
            } else {
                460.0
            });
            contents(ui, dialog, editor, out)
        },
    );
    let dismissed = modal.should_close().then_some(None);
    if let Some(action) = modal.inner.or(dismissed) {
        dialogs.pop();
        out.push(action.unwrap_or(FileAction::Cancel));
        ctx.request_repaint();
    }
}

fn contents(ui: &mut Ui, dialog: &mut Dialog, editor: &Editor, out: &mut Outbox) -> Answer {
    let name = &editor.workspace.name;
    match dialog {
        Dialog::StartPage => start_page::ui(ui, editor),
        Dialog::Browser(state) => browser::ui(state, ui),
        Dialog::Device(address, baud) => super::device::ui(ui, name, address, baud),
        Dialog::Robot(address) => super::robot::ui(ui, address),
        Dialog::Unsaved(next) => {
            let then = |wrap: fn(Box<FileAction>) -> FileAction| Some(wrap(Box::new(next.clone())));
            let choices = [
                ("Save", then(FileAction::SaveThen)),
                ("Don't save", then(FileAction::DiscardThen)),
                ("Cancel", None),
            ];
            question(ui, &format!("Save the changes to {name}?"), "They are lost otherwise.", choices)
        }
        Dialog::Trust(program) => question(
            ui,
            "Start this graph's simulator?",
            &format!(
                "Its world is this program, in {}:\n\n{program}\n\nA program can do all that you can. If you start it, Arbitree remembers that for this folder and command.",
                program.folder.display()
            ),
            [("Don't start", None), ("Start it", Some(FileAction::Trust(program.clone())))],
        ),
        Dialog::Conflict { changed, both } => conflict_ui(ui, changed, both),
        Dialog::Overwrite(conflicts, replace) => {
            overwrite_ui(ui, conflicts, replace, editor.workspace.folder.disk.as_deref())
        }
        Dialog::Error(cause) => question(ui, "That did not work", cause, [("Close", None)]),
        Dialog::Note(note) => question(ui, "Please note", note, [("Close", None)]),
        Dialog::Report(title, text) => question(ui, title, text, [("Close", None)]),
        Dialog::UnsavedWork(unsaved) => unsaved_work_ui(ui, unsaved, out),
    }
}

fn conflict_ui(ui: &mut Ui, changed: &[String], both: &[String]) -> Answer {
    let (title, load) = match changed {
        [only] => (format!("{only} has changed on disk"), "Load the file"),
        _ => (format!("{} have changed on disk", changed.join(", ")), "Load the files"),
    };
    let only_there = Vec::from_iter(changed.iter().filter(|file| !both.contains(file)).map(String::as_str));
    let mut text = String::new();
    if !both.is_empty() {
        text +=
            &format!("You have edits here too. If you keep them, saving replaces {}.\n\n", both.join(", "));
    }
    if !only_there.is_empty() {
        text += &format!(
            "You have no edits in {}. If you keep your other edits, that stays as it is on disk, and is loaded once you save.\n\n",
            only_there.join(", ")
        );
    }
    text += "If you load now, Undo brings your edits back.";
    question(
        ui,
        &title,
        &text,
        [("Keep my edits", Some(FileAction::KeepEdits)), (load, Some(FileAction::Reload))],
    )
}

fn overwrite_ui(ui: &mut Ui, conflicts: &[Conflict], replace: &FileAction, folder: Option<&Path>) -> Answer {
    let name = |conflict: &Conflict| {
        folder
            .and_then(|folder| conflict.path.strip_prefix(folder).ok())
            .unwrap_or(&conflict.path)
            .display()
            .to_string()
    };
    let (title, label) = match conflicts {
        [only] => {
            (format!("Replace {}?", only.path.file_name().unwrap_or_default().display()), "Replace the file")
        }
        _ => (format!("Replace {} files?", conflicts.len()), "Replace the files"),
    };
    let mut text = String::from_iter(conflicts.iter().map(|it| format!("{} {}.\n", name(it), it.cause)));
    text += "\nWhat is on disk would be lost. If you cancel, nothing is written.";
    if conflicts.iter().any(|it| it.path.extension().is_some_and(|extension| extension == "rhai")) {
        text += " Revert in the Script tab loads a script from disk.";
    }
    question(ui, &title, &text, [("Cancel", None), (label, Some(replace.clone()))])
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
                None => egui::Label::new(widgets::plain(line)).wrap(),
            };
            ui.add(label.selectable(true));
        }
    });
    buttons(ui, choices)
}

fn unsaved_work_ui(ui: &mut Ui, all: &mut Vec<Arc<UnsavedWork>>, out: &mut Outbox) -> Answer {
    let mut answer = None;
    ui.heading("Unsaved work was found");
    ui.label("Arbitree was stopped before this was saved.");
    ui.add_space(6.0);
    all.retain(|unsaved| {
        let mut kept = true;
        ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                if ui.button("Discard").clicked() {
                    out.push(FileAction::DiscardUnsaved(unsaved.clone()));
                    kept = false;
                }
                if ui.button("Restore").clicked() {
                    answer = Some(Some(FileAction::Recover(unsaved.clone())));
                }
                widgets::the_rest(ui, |ui| drop(ui.add(egui::Label::new(unsaved.title()).truncate())));
            });
        });
        kept
    });
    let later = buttons(ui, [("Later", None)]);
    answer.or(later).or(all.is_empty().then_some(None))
}
