//! The graph's events, as buttons that send them.

use arbitree_agent::types::{Field, Type};
use arbitree_agent::{AgentEvent, Step, Value};
use arbitree_debugger::{Breakpoint, Change};
use arbitree_graph::to_value;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{self, Button, Key, Modifiers, RichText, TextEdit, Ui};

use crate::outbox::Outbox;
use crate::theme::palette;

const MOST_BUTTONS: usize = 40;
const KEYS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

pub(crate) fn events_bar(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame().filter(|frame| !frame.compiled.events.is_empty()) else { return };
    let may_send = editor.state.capabilities.reruns;
    egui::Frame::new().inner_margin(6).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.weak(if may_send { "Send" } else { "Events" });
            for (index, event) in frame.compiled.events.iter().enumerate().take(MOST_BUTTONS) {
                let arrivals = frame.trace.iter().filter_map(|entry| match &entry.step {
                    Step::Arrived { name, is_taken, .. } if *name == event.name => Some(*is_taken),
                    _ => None,
                });
                let (color, news) = match arrivals.min() {
                    Some(true) => (palette(ui).control, " (taken)"),
                    Some(false) => (palette(ui).fallback, " (not taken)"),
                    None => (palette(ui).text, ""),
                };
                let key = KEYS.get(index).filter(|_| may_send);
                let text = RichText::new(format!("{}{news}", event.name)).color(color);
                let button = ui
                    .add(Button::new(text).shortcut_text(key.map_or("", |key| key.name())))
                    .accessible_name(format!("Send {}", event.name))
                    .on_hover_text("Send it in the tick on show. Right-click to break on it.");
                button.context_menu(|ui| {
                    let breakpoint = Breakpoint::Event(event.name.clone());
                    let mut is_set = editor.probes.breakpoints.contains(&breakpoint);
                    out.push_if(
                        ui.checkbox(&mut is_set, "Break when it comes").changed(),
                        Action::ToggleBreakpoint(breakpoint),
                    );
                });
                let is_pressed = !ui.ctx().egui_wants_keyboard_input()
                    && key.is_some_and(|&key| {
                        ui.input_mut(|input| {
                            input.modifiers.is_none() && input.consume_key(Modifiers::NONE, key)
                        })
                    });
                let data = if may_send { data_ui(ui, event) } else { Value::Unit };
                let send = Change::Send(AgentEvent::new(event.name.clone(), data));
                out.push_if(may_send && (button.clicked() || is_pressed), send);
            }
        });
    });
}

/// What is no JSON is text.
fn data_ui(ui: &mut Ui, event: &Field) -> Value {
    if event.holds == Type::Unit {
        return Value::Unit;
    }
    let id = egui::Id::unique(("data of an event", &event.name));
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.add(TextEdit::singleline(&mut text).hint_text("data").desired_width(70.0))
        .accessible_name(format!("Data of {}", event.name))
        .on_hover_text(format!("Its data, as JSON: {}", event.holds));
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    match serde_json::from_str(&text) {
        Ok(json) => to_value(&json),
        Err(_) if text.trim().is_empty() => Value::Unit,
        Err(_) => text.trim().into(),
    }
}
