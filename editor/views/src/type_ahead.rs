//! Holding back keys until the field that they are meant for has the focus.
//!
//! A click or a shortcut gives a field the focus a frame or two later. Keys that are typed sooner, as on a
//! slow machine, would be lost or would act as shortcuts on the canvas.

use std::collections::VecDeque;

use arbitree_model::requests::Command;
use eframe::egui::{Context, Event, Key, Plugin, RawInput};

const FRAMES_TO_MOVE_FOCUS: u8 = 2;

#[derive(Default)]
pub(crate) struct TypeAhead {
    /// From the first key that must wait, with all events behind it, so that their order stays.
    waiting: VecDeque<Event>,
    frames_left: u8,
}

impl Plugin for TypeAhead {
    fn debug_name(&self) -> &'static str {
        "type ahead"
    }

    fn input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        self.waiting.extend(input.events.drain(..));
        let (mut focus_moves, is_typing) = (self.frames_left > 0, ctx.egui_wants_keyboard_input());
        self.frames_left = self.frames_left.saturating_sub(1);
        // Tab acts on the selection and the focus as a frame finds them, so earlier keys need a frame first.
        let must_wait = |event: &Event, earlier: &[Event], focus_moves: bool| {
            let is_tab = matches!(event, Event::Key { key: Key::Tab, .. });
            is_keystroke(event) && (focus_moves || (is_tab && earlier.iter().any(is_keystroke)))
        };
        while let Some(event) =
            self.waiting.pop_front_if(|event| !must_wait(event, &input.events, focus_moves))
        {
            let moves_focus = moves_focus(&event, is_typing);
            // The text of a shortcut's key comes right behind it, and belongs to it.
            let is_shortcut = moves_focus
                && matches!(event, Event::Key { key, modifiers, .. } if key.name().len() == 1 && !modifiers.command);
            input.events.push(event);
            input
                .events
                .extend(self.waiting.pop_front_if(|next| is_shortcut && matches!(next, Event::Text(_))));
            if moves_focus {
                (focus_moves, self.frames_left) = (true, FRAMES_TO_MOVE_FOCUS);
            }
        }
        if focus_moves || !self.waiting.is_empty() {
            ctx.request_repaint();
        }
    }
}

fn is_keystroke(event: &Event) -> bool {
    match event {
        Event::Key { key, pressed, .. } => *pressed && *key != Key::Escape,
        event => matches!(event, Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut),
    }
}

fn moves_focus(event: &Event, is_typing: bool) -> bool {
    match *event {
        Event::PointerButton { .. }
        | Event::Key { key: Key::Enter | Key::Tab | Key::Escape, pressed: true, .. } => true,
        Event::Key { key, modifiers, pressed: true, .. } => Command::of_keys(modifiers, key)
            .is_some_and(|command| command.opens_field() && (!is_typing || command.works_while_typing())),
        _ => false,
    }
}
