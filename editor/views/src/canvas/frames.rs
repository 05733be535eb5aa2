//! Frames around cards. The title is the handle: it selects the cards, and drags them.

use arbitree_graph::edit::Edit;
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Purpose};
use arbitree_picture::geometry::{FRAME_TITLE_HEIGHT, around_frame};
use arbitree_picture::paint;
use eframe::egui::{PointerButton, Rect, Role, Ui, Vec2};

use super::Canvas;
use super::gesture::Gesture;
use super::interaction::widget;
use super::surface::Screen;
use crate::outbox::Outbox;
use crate::theme::palette;

impl Canvas {
    pub(super) fn frames_ui(
        &mut self,
        ui: &Ui,
        editor: &Editor,
        offset: impl Fn(usize) -> Vec2,
        out: &mut Outbox,
    ) {
        for frame in &editor.scene.frames {
            let cards = frame.cards.iter().map(|&card| editor.scene.cards[card].rect.translate(offset(card)));
            let rect = around_frame(cards.fold(Rect::NOTHING, Rect::union));
            if !rect.intersects(self.camera.visible()) {
                continue;
            }
            paint::frame(
                &mut Screen { painter: ui.painter(), camera: self.camera },
                rect,
                &frame.title,
                palette(ui),
            );
            let handle = self.camera.screen_rect(rect.with_max_y(rect.top() + FRAME_TITLE_HEIGHT));
            let handle = widget(ui, handle, ("frame", &frame.title), Role::Button, || {
                format!("Frame {}", frame.title)
            });
            self.navigate(&handle);
            let ids = || Vec::from_iter(frame.cards.iter().map(|&card| editor.scene.cards[card].id.clone()));
            let starts_move = handle.drag_started_by(PointerButton::Primary) && self.gesture.is_none();
            if handle.clicked() || starts_move {
                out.push(Action::Select(ids()));
            }
            if starts_move {
                self.gesture = self.press_origin(&handle).map(|from| Gesture::Move { from });
            }
            let rename = || Action::Pick(Purpose::RenameFrame(frame.title.clone()));
            out.push_if(handle.double_clicked(), rename());
            handle.context_menu(|ui| {
                out.push_if(ui.button("Rename frame…").clicked(), rename());
                let ids = editor.document().frames.get(&frame.title).cloned().unwrap_or_default();
                out.push_if(ui.button("Remove frame").clicked(), Edit::Frame { ids, title: None });
            });
        }
    }
}
