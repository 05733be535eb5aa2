//! The breakpoints and faults that are set.

use arbitree_debugger::{Breakpoint, Change, Transitions};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{Button, Label, Ui};

use super::lists;
use crate::fields::{self, Lines};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

pub(crate) fn breakpoints(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    ui.horizontal(|ui| {
        out.push_if(
            widgets::button(ui, icons::ICON_FAST_REWIND, "Previous").clicked(),
            Command::PreviousBreakpoint,
        );
        out.push_if(widgets::button(ui, icons::ICON_FAST_FORWARD, "Next").clicked(), Command::NextBreakpoint);
    });
    let add = |text: String| {
        if text.trim().is_empty() {
            Action::Refuse("Type an expression, such as ctx.tick == 100.".into())
        } else {
            Action::ToggleBreakpoint(Breakpoint::Expression(text))
        }
    };
    if editor.transitions().is_none() {
        fields::text(ui, out, Lines::One, "", "Break when, say, ctx.world.lives < 3", add)
            .accessible_name("Break on an expression");
    }
    lists::scrolling(ui, |ui| {
        for breakpoint in &editor.probes.breakpoints {
            ui.horizontal(|ui| {
                let name = format!("Enable {breakpoint}");
                let switch = ui
                    .checkbox(&mut !editor.probes.disabled_breakpoints.contains(breakpoint), ())
                    .accessible_name(name)
                    .on_hover_text("Enabled");
                out.push_if(switch.changed(), Action::SwitchBreakpoint(breakpoint.clone()));
                out.push_if(
                    removable(ui, &breakpoint.to_string()),
                    Action::ToggleBreakpoint(breakpoint.clone()),
                );
            });
            for (_, cause) in editor.state.breakpoint_errors.iter().filter(|(broken, _)| broken == breakpoint)
            {
                widgets::remark(ui, icons::ICON_ERROR, palette(ui).rejected, cause);
            }
        }
        if let Some(about) = editor.transitions() {
            return of_robot(ui, about, editor, out);
        }
        if editor.probes.breakpoints.is_empty() {
            ui.weak("Right-click a node to break on it. Or click a line's number in a script, or the button before a blackboard key.");
        }
        widgets::section(ui, "Faults");
        let faults = editor.frame().map_or(&[][..], |frame| &frame.faults);
        for fault in faults {
            out.push_if(removable(ui, &fault.to_string()), Action::ToggleFault(fault.clone()));
        }
        if faults.is_empty() {
            ui.weak("Right-click a node to break it on purpose. Faults are never saved in the graph.");
        }
    });
}

/// The button beside a key, a rule or a transition.
pub(super) fn breakpoint_toggle(
    ui: &mut Ui,
    breakpoint: Breakpoint,
    help: String,
    editor: &Editor,
    out: &mut Outbox,
) {
    let is_set = editor.probes.breakpoints.contains(&breakpoint);
    let color = if is_set { palette(ui).selection } else { palette(ui).wire };
    let toggle = ui.add(Button::new(icons::ICON_PAUSE_CIRCLE.rich_text().color(color)).frame(false));
    out.push_if(
        toggle.accessible_name(&help).on_hover_text(help).clicked(),
        Action::ToggleBreakpoint(breakpoint),
    );
}

fn of_robot(ui: &mut Ui, about: &Transitions, editor: &Editor, out: &mut Outbox) {
    if editor.probes.breakpoints.is_empty() {
        ui.weak("Right-click a node to stop the view there.");
    }
    if !editor.state.capabilities.is_live {
        return;
    }
    widgets::section(ui, "On the robot");
    let mut may_control = editor.state.capabilities.injects_faults;
    let switch = ui.checkbox(&mut may_control, "Allow pausing it and forcing results");
    out.push_if(switch.changed(), Change::AllowControl(may_control));
    let warning = "A paused tree does not stop a moving robot. Actions that have begun go on, and nothing watches them.";
    widgets::remark(ui, icons::ICON_WARNING, palette(ui).fallback, warning);
    for key in &about.pauses {
        out.push_if(removable(ui, &format!("pause before {key}")), Action::TogglePause(key.clone()));
    }
    for fault in editor.frame().into_iter().flat_map(|frame| frame.faults.iter()) {
        out.push_if(removable(ui, &fault.to_string()), Action::ToggleFault(fault.clone()));
    }
    if may_control {
        ui.weak("Right-click a node to pause the robot before it, or to force its result.");
    }
}

fn removable(ui: &mut Ui, text: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let removed = widgets::icon_button(ui, icons::ICON_CLOSE, &format!("Remove {text}")).clicked();
        ui.add(Label::new(text).truncate());
        removed
    });
    row.inner
}
