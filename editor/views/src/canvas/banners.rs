//! The strips above the canvas: the breadcrumb, and what the user should know of the run.

use arbitree_agent::Status;
use arbitree_debugger::{Change, TickView};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command, FileAction, Pane};
use arbitree_model::state::Lock;
use arbitree_run::Ending;
use eframe::egui::{self, Color32, Ui};

use crate::icons::{self, Icon};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::widgets;

/// `closed` has the texts of the banners that were closed. One that ends and comes again is shown again.
pub(super) fn ui(ui: &mut Ui, editor: &Editor, closed: &mut Vec<String>, out: &mut Outbox) {
    ui.spacing_mut().item_spacing.y = 0.0;
    sessions(ui, editor, out);
    breadcrumb(ui, editor, out);
    banners(ui, editor, closed, out);
}

fn strip(ui: &mut Ui, color: Color32, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new()
        .fill(palette(ui).panel.lerp_to_gamma(color, 0.16))
        .inner_margin(egui::vec2(8.0, 3.0));
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_wrapped(contents)
    });
}

fn sessions(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(about) = editor.transitions().filter(|about| about.sessions.len() > 1) else { return };
    strip(ui, palette(ui).line, |ui| {
        ui.name_inputs("Session", |ui| {
            egui::ComboBox::from_id_salt("session").selected_text(&about.sessions[about.session]).show_ui(
                ui,
                |ui| {
                    for (index, title) in about.sessions.iter().enumerate() {
                        out.push_if(
                            ui.selectable_label(index == about.session, title).clicked(),
                            Change::SelectSession(index),
                        );
                    }
                },
            );
        });
    });
}

fn breadcrumb(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let tree = editor.shown_tree().filter(|_| editor.xml.trees.len() > 1);
    if editor.focus.subtree_path.is_empty() && tree.is_none() {
        return;
    }
    strip(ui, palette(ui).line, |ui| {
        if let Some(shown) = tree {
            let choices = |ui: &mut Ui| {
                for (index, tree) in editor.xml.trees.iter().enumerate() {
                    let entry = egui::Button::selectable(tree.top == shown.top, &tree.name)
                        .right_text(egui::RichText::new(&tree.file).weak().small());
                    out.push_if(ui.add(entry).clicked(), Action::ShowTree(index));
                }
            };
            let list = egui::ComboBox::from_id_salt("tree").selected_text(&shown.name).height(420.0);
            // In a row that wraps, a scope would not keep the room that it takes.
            ui.horizontal(|ui| ui.name_inputs("Tree", |ui| list.show_ui(ui, choices)));
            // A log's trees have no file, and an empty label would send this row back to its start.
            if !shown.file.is_empty() {
                ui.weak(&shown.file);
            }
            ui.add_space(12.0);
        }
        if !editor.focus.subtree_path.is_empty() {
            out.push_if(
                ui.link(if tree.is_some() { "Back" } else { &editor.workspace.name }).clicked(),
                Action::Leave(0),
            );
        }
        for (depth, entered) in (1..).zip(&editor.focus.subtree_path) {
            ui.label(icons::ICON_CHEVRON_RIGHT.rich_text());
            let name = entered.key.rsplit('/').next().unwrap_or_default();
            if depth == editor.focus.subtree_path.len() {
                ui.label(name);
            } else {
                out.push_if(ui.link(name).clicked(), Action::Leave(depth));
            }
        }
    });
}

fn banners(ui: &mut Ui, editor: &Editor, closed: &mut Vec<String>, out: &mut Outbox) {
    let were_closed = std::mem::take(closed);
    let (palette, state) = (palette(ui), &editor.state);
    let mut banner = |icon: Icon, color: Color32, text: &str, choices: Vec<(&str, Action)>| {
        if were_closed.iter().any(|other| other == text) {
            return closed.push(text.into());
        }
        strip(ui, color, |ui| {
            ui.label(icon.rich_text().color(color));
            ui.label(widgets::plain(text));
            for (label, action) in choices {
                out.push_if(ui.button(label).clicked(), action);
            }
            if widgets::icon_button(ui, icons::ICON_CLOSE, "Close this banner").clicked() {
                closed.push(text.into());
            }
        });
    };
    if editor.is_stuck {
        let text = "The run does not answer: a leaf or the world is still in one call. Your graph is safe.";
        banner(icons::ICON_ERROR, palette.rejected, text, vec![("Reset", Command::Reset.into())]);
    }
    if let Some([first, others @ ..]) = editor.frame().map(|frame| &frame.summary.causes[..]) {
        let mut choices = vec![("Show it", Action::RevealInstance(first.node.clone()))];
        let more = format!("{} more", others.len());
        if !others.is_empty() {
            choices.push((more.as_str(), Action::Show(Pane::Health)));
        }
        banner(icons::ICON_CLOSE, palette.rejected, &format!("Failure: {first}"), choices);
    }
    if let Some(decision) = editor.frame().map(TickView::decision).filter(|_| !state.moving) {
        for (rule, cause) in decision.broken_rules().take(3) {
            banner(
                icons::ICON_GAVEL,
                palette.rejected,
                &format!("The rule {rule} is broken: {cause}."),
                Vec::new(),
            );
        }
    }
    if let Some([first, others @ ..]) =
        editor.frame().filter(|_| state.capabilities.is_live).map(|frame| &frame.faults[..])
    {
        let more = if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
        let text = format!("The running program is forced: {} at {}{more}.", first.kind.name(), first.node);
        banner(
            icons::ICON_BUG_REPORT,
            palette.rejected,
            &text,
            vec![("Stop forcing", Command::ClearFaults.into())],
        );
    }
    if let Some(program) = &editor.untrusted {
        let text = format!("The world is the program {program}, which has not been started.");
        banner(icons::ICON_INFO, palette.wire, &text, vec![("Start it…", FileAction::AskForTrust.into())]);
    } else if let Some(frame) = editor.frame().filter(|frame| frame.ending() == Some(Ending::Invalid)) {
        let flag = frame.summary.health.worst();
        let text = format!(
            "INVALID: the run is frozen at its last good state. {}",
            // A simulator's error output is too long for a banner.
            flag.and_then(|flag| flag.cause.split(". Its last error output").next()).unwrap_or_default()
        );
        banner(icons::ICON_ERROR, palette.rejected, &text, vec![("Show health", Action::Show(Pane::Health))]);
    }
    let from_the_past = || {
        vec![
            ("Go to the latest tick", Command::LastTick.into()),
            ("Use the edited graph from here", Change::ReloadHere.into()),
        ]
    };
    if !state.older_files.is_empty() && !state.shows_older_graph {
        let text = format!("This tick ran before the edit of {}.", state.older_files.join(", "));
        banner(icons::ICON_HISTORY, palette.wire, &text, from_the_past());
    }
    match &editor.shown.lock {
        Some(Lock::Past) => banner(
            icons::ICON_HISTORY,
            palette.wire,
            "This is the graph as it was at this tick.",
            from_the_past(),
        ),
        Some(Lock::OtherFile(file)) => {
            let open = editor
                .workspace
                .folder
                .disk
                .as_ref()
                .map(|disk| ("Open it", FileAction::Open(disk.join(file)).into()));
            banner(
                icons::ICON_DESCRIPTION,
                palette.wire,
                &format!("This subtree is edited in {file}."),
                Vec::from_iter(open),
            );
        }
        Some(Lock::Remote) | None => {}
    }
    if let Some(key) = editor.transitions().and_then(|about| about.paused_at.as_ref()) {
        let text = format!("The robot's tree is paused before {key}. The robot itself may still be moving.");
        let choices = [
            ("Go on", None),
            ("Force success", Some(Status::Success)),
            ("Force failure", Some(Status::Failure)),
        ];
        let choices = choices.map(|(label, result)| (label, Change::Resume(result).into()));
        banner(icons::ICON_PAUSE_CIRCLE, palette.fallback, &text, choices.into());
    } else if let Some(connection) = &state.connection {
        let (color, text) = match &connection.trouble {
            Some(trouble) if !state.capabilities.is_live => {
                (palette.fallback, format!("The recording ends early: {trouble}."))
            }
            Some(trouble) => (palette.fallback, format!("Waiting for {}: {trouble}.", connection.source)),
            None if state.capabilities.has_transitions && !state.capabilities.is_live => {
                (palette.wire, format!("The log {}.", connection.source))
            }
            None if state.capabilities.has_transitions && !state.moving => (
                palette.selection,
                format!("The view stands still, and {} goes on. Play follows it again.", connection.source),
            ),
            None if !state.capabilities.is_live => {
                (palette.wire, "A recording of another program's run.".into())
            }
            None if connection.is_paused && !state.moving => {
                (palette.selection, format!("{} is paused until you play, step or leave.", connection.source))
            }
            None => (
                palette.wire,
                format!(
                    "Attached to {}{}.",
                    connection.source,
                    if connection.may_control {
                        if state.capabilities.takes_edits {
                            ". Edits act on the running program, not on its files"
                        } else {
                            ""
                        }
                    } else {
                        ", read-only"
                    }
                ),
            ),
        };
        banner(icons::ICON_CABLE, color, &text, Vec::new());
        connection
            .warning
            .iter()
            .for_each(|warning| banner(icons::ICON_WARNING, palette.fallback, warning, Vec::new()));
    }
    if editor.transitions().is_some_and(|about| about.overflows > 0) {
        let text = "The robot's publisher has lost transitions. The timeline marks the gaps.";
        banner(icons::ICON_WARNING, palette.fallback, text, Vec::new());
    }
    if let Some(trouble) = &editor.workspace.trouble_on_disk {
        banner(icons::ICON_WARNING, palette.fallback, trouble, Vec::new());
    }
    if state.problems.iter().take(1_000).any(|problem| problem.is_error()) && !editor.scene.cards.is_empty() {
        let text = if state.frame.is_some() {
            "There are errors, so the last good version runs."
        } else {
            "It runs once its errors are mended."
        };
        banner(
            icons::ICON_ERROR,
            palette.rejected,
            text,
            vec![("Show problems", Action::Show(Pane::Problems))],
        );
    } else if let Some(tick) =
        state.comparison.as_ref().and_then(|comparison| comparison.diverged_at).filter(|_| !state.moving)
    {
        let choices =
            vec![("Go there", Change::GoToDivergence.into()), ("Compare", Action::Show(Pane::Changes))];
        banner(
            icons::ICON_CALL_SPLIT,
            palette.selection,
            &format!("With your change, the run first differs at tick {tick}."),
            choices,
        );
    }
}
