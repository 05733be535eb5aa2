//! The transport on top, and the status line at the bottom.

use arbitree_debugger::{Change, Request, Speed};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command, Pane};
use arbitree_run::Severity;
use eframe::egui::{self, Button, ComboBox, Label, RichText, Ui};

use crate::icons::{self, Icon};
use crate::keys::shortcut_text;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{fields, widgets};

fn command_button(ui: &mut Ui, icon: Icon, command: Command, editor: &Editor, out: &mut Outbox) {
    let is_main = command == Command::PlayPause;
    let button = Button::new(icon.rich_text().size(19.0))
        .sense(egui::Sense::CLICK)
        .min_size(egui::vec2(if is_main { 48.0 } else { 28.0 }, 26.0));
    let button =
        if is_main { button.fill(palette(ui).raised) } else { button.selected(command.is_on(editor)) };
    let response =
        ui.add_enabled(command.is_available(editor), button).accessible_name(command.label_in(editor));
    out.push_if(
        response
            .on_hover_text(format!("{}   {}", command.label_in(editor), shortcut_text(command, ui.ctx())))
            .clicked(),
        command,
    );
}

pub(crate) fn toolbar(ui: &mut Ui, editor: &Editor, is_palette_away: bool, out: &mut Outbox) {
    if is_palette_away {
        let show = widgets::icon_button(ui, icons::ICON_LEFT_PANEL_OPEN, "Show the palette");
        out.push_if(show.clicked(), Action::Show(Pane::Palette));
    }
    let mut buttons = |ui: &mut Ui, list: &[(Icon, Command)]| {
        list.iter().for_each(|&(icon, command)| command_button(ui, icon, command, editor, out))
    };
    ui.add_space(((ui.available_width() - 900.0) / 2.0).max(4.0));
    buttons(
        ui,
        &[
            (icons::ICON_RESTART_ALT, Command::Reset),
            (icons::ICON_SKIP_PREVIOUS, Command::TickBack),
            (
                if editor.state.moving { icons::ICON_PAUSE } else { icons::ICON_PLAY_ARROW },
                Command::PlayPause,
            ),
            (icons::ICON_SKIP_NEXT, Command::TickForward),
            (icons::ICON_STEP_INTO, Command::StepForward),
        ],
    );
    ui.add_space(6.0);
    ui.scope(|ui| {
        ui.reset_style();
        run_settings(ui, editor, out);
    });
    widgets::from_right(ui, |ui| {
        let list = [
            (icons::ICON_HOME, Command::StartPage),
            (icons::ICON_CONTRAST, Command::ToggleTheme),
            (icons::ICON_HELP, Command::ToggleLegend),
            (icons::ICON_FIT_SCREEN, Command::Fit),
            (icons::ICON_MY_LOCATION, Command::FollowRun),
            (icons::ICON_REDO, Command::Redo),
            (icons::ICON_UNDO, Command::Undo),
        ];
        let room = (ui.available_width() / 36.0) as usize;
        list.into_iter()
            .take(room)
            .for_each(|(icon, command)| command_button(ui, icon, command, editor, out));
    });
}

fn run_settings(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let (tick, can) = (editor.frame().map_or(0, |frame| frame.tick), editor.state.capabilities);
    if can.has_transitions {
        ui.weak("Seconds");
        let now = editor
            .transitions()
            .filter(|_| can.is_live && editor.state.moving)
            .map_or(tick, |about| about.now);
        let seconds = serde_json::Number::from_f64((now / 1_000_000) as f64 / 1e3).unwrap_or(0.into());
        ui.name_inputs("Seconds", |ui| {
            fields::number(ui, out, &seconds, false, 0.0, |to| {
                Request::GoTo((to.as_f64().unwrap_or_default() * 1e9) as u64)
            });
        });
    } else {
        ui.weak("Tick");
        ui.name_inputs("Tick", |ui| {
            fields::number(ui, out, &tick.into(), true, 0.0, |tick| {
                Request::GoTo(tick.as_u64().unwrap_or_default())
            });
        });
        // A host's ticks differ in length, so their numbers do not tell the time.
        if let Some(frame) = editor.frame().filter(|frame| can.is_of_host && frame.dt > 0.0) {
            let help = format!("The agent's own time, {:.4} s after its last tick.", frame.dt);
            ui.label(RichText::new(format!("{:7.2} s", frame.clock.seconds)).monospace()).on_hover_text(help);
        }
    }
    if can.has_transitions && can.is_live {
        return;
    }
    ui.weak("Speed");
    let name =
        |speed: Speed| if let Speed::Times(times) = speed { format!("{times}×") } else { "Full".into() };
    ui.name_inputs("Speed", |ui| {
        ComboBox::from_id_salt("speed").width(58.0).selected_text(name(editor.speed)).show_ui(ui, |ui| {
            for speed in
                [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0].map(Speed::Times).into_iter().chain([Speed::Full])
            {
                out.push_if(
                    ui.selectable_label(speed == editor.speed, name(speed)).clicked(),
                    Action::SetSpeed(speed),
                );
            }
        });
    });
    if can.has_transitions {
        return;
    }
    ui.weak("Seed");
    ui.name_inputs("Seed", |ui| {
        if editor.state.connection.is_some() {
            ui.disable();
        }
        fields::number(ui, out, &editor.state.seed.into(), true, 0.0, |seed| Change::Restart {
            seed: seed.as_u64().unwrap_or_default(),
        })
    });
}

pub(crate) fn status(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let palette = palette(ui);
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            let severity = editor
                .frame()
                .filter(|_| editor.transitions().is_none() && editor.untrusted.is_none())
                .map(|frame| frame.summary.health.severity());
            if let Some(severity) = severity.or(editor.is_stuck.then_some(Severity::Invalid)) {
                let (icon, color, text) = match severity {
                    _ if editor.is_stuck => (icons::ICON_ERROR, palette.rejected, "RUN STUCK"),
                    Severity::Invalid => (icons::ICON_ERROR, palette.rejected, "INVALID RUN"),
                    Severity::Degraded => (icons::ICON_WARNING, palette.fallback, "Run degraded"),
                    _ => (icons::ICON_CHECK, palette.weak, "Run healthy"),
                };
                let button = Button::new((icon.rich_text().color(color), RichText::new(text).color(color)))
                    .frame_when_inactive(false);
                out.push_if(ui.add(button).accessible_name(text).clicked(), Action::Show(Pane::Health));
            }
            widgets::the_rest(ui, |ui| {
                let (icon, color, text) = match (&editor.notice, &editor.state.message) {
                    (Some(notice), _) if notice.is_error => {
                        (icons::ICON_ERROR, palette.rejected, notice.text.as_str())
                    }
                    (Some(notice), _) => (icons::ICON_CHECK, palette.text, notice.text.as_str()),
                    (_, Some(message)) => (icons::ICON_INFO, palette.selection, message.as_str()),
                    _ => (icons::ICON_MOUSE, palette.weak, hint(editor)),
                };
                ui.label(icon.rich_text().color(color));
                ui.add(Label::new(RichText::new(widgets::plain(text)).color(color)).truncate());
            });
        });
    });
}

fn hint(editor: &Editor) -> &'static str {
    if editor.state.capabilities.has_transitions {
        "Click a node to see how it has done, and right-click it for breakpoints. The keys , and . step by transition."
    } else if editor.focus.selection.is_empty() {
        "Click a node to see why it ran. Double-click to add one. The wheel zooms, the right button pans, and with Ctrl it cuts wires."
    } else {
        "A adds a child, F2 renames, Alt+Up and Alt+Down reorder. Right-click for breakpoints and faults."
    }
}
