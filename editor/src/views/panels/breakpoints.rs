//! The breakpoints and faults that are set.

use arbitree_debugger::Breakpoint;
use eframe::egui::{Label, Ui};

use super::lists;
use crate::model::action::Action;
use crate::model::command::Command;
use crate::model::editor::Editor;
use crate::views::fields::{self, Lines};
use crate::views::outbox::Outbox;
use crate::views::theme::palette;
use crate::views::{icons, widgets};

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
    fields::text(ui, out, Lines::One, "", "Break when, say, ctx.world.lives < 3", add)
        .accessible_name("Break on an expression");
    lists::scrolling(ui, |ui| {
        for breakpoint in &editor.breakpoints {
            ui.horizontal(|ui| {
                let name = format!("Enable {breakpoint}");
                let switch = ui
                    .checkbox(&mut !editor.disabled_breakpoints.contains(breakpoint), ())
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
        if editor.breakpoints.is_empty() {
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

fn removable(ui: &mut Ui, text: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let removed = widgets::icon_button(ui, icons::ICON_CLOSE, &format!("Remove {text}")).clicked();
        ui.add(Label::new(text).truncate());
        removed
    });
    row.inner
}
