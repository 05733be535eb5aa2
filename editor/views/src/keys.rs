//! Shortcuts: reading them, and showing them.

use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command};
use eframe::egui::{self, Event};

use super::outbox::Outbox;

/// Takes the shortcuts out of this frame's input.
pub(crate) fn read_keys(ctx: &egui::Context, editor: &Editor, typing: bool, out: &mut Outbox) {
    ctx.input_mut(|input| {
        let mut took_key = false;
        input.events.retain(|event| {
            let command = match event {
                Event::Key { key, modifiers, pressed: true, .. } => Command::of_keys(*modifiers, *key),
                Event::Copy => Some(Command::Copy),
                Event::Cut => Some(Command::Cut),
                Event::Paste(text) if !typing => {
                    out.push(Action::Paste(text.clone()));
                    return false;
                }
                Event::Text(_) => return !took_key,
                _ => None,
            };
            let command = command
                .filter(|command| (!typing || command.works_while_typing()) && command.is_available(editor));
            took_key |= command.is_some();
            command.map(|command| out.push(command)).is_none()
        });
    });
}

pub(crate) fn shortcut_text(command: Command, ctx: &egui::Context) -> String {
    command.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
}
