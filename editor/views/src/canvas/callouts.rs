//! Words that keep their size at any zoom: errors in full, and the path in control.

use arbitree_model::Editor;
use arbitree_picture::caption::{BADGES_WIDTH, DETAIL_LEFT, DETAIL_SIZE};
use arbitree_picture::geometry::Footprint;
use arbitree_picture::layout::READABLE_ZOOM;
use arbitree_picture::scene::Card;
use arbitree_picture::text::width;
use eframe::egui::{Color32, Pos2, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::camera::Camera;
use crate::theme::palette;
use crate::widgets::{font, plain};

const MOST_ERRORS: usize = 3;

/// Paints `text` on a plate at `corner`, or as near to that as is within `view`.
fn plate(ui: &Ui, view: Rect, corner: Pos2, text: String, most_width: f32, color: Color32) -> Rect {
    let galley = ui.painter().layout(text, font(12.0), palette(ui).text, most_width);
    let rect = Rect::from_min_size(corner, galley.size() + vec2(14.0, 8.0));
    let rect = rect.translate((view.max - rect.max).min(Vec2::ZERO));
    ui.painter().rect(rect, 4.0, palette(ui).panel, (1.0, color), StrokeKind::Inside);
    ui.painter().galley(rect.min + vec2(7.0, 4.0), galley, color);
    rect
}

/// An error that its card has no room for stands beside it.
pub(super) fn paint_errors(ui: &Ui, camera: Camera, cards: &[(&Card, Footprint)], editor: &Editor) {
    if editor.shown.errors().next().is_none() {
        return;
    }
    let errors = cards.iter().filter_map(|(card, at)| {
        Some((card, at.rect, plain(editor.shown.report(&card.id)?.1.error.as_ref()?.message())))
    });
    let is_cut = |(card, rect, text): &(&&Card, Rect, String)| {
        card.host.is_some()
            || camera.zoom < READABLE_ZOOM
            || DETAIL_LEFT + width(text, DETAIL_SIZE) + BADGES_WIDTH > rect.width()
    };
    let mut last = Rect::NOTHING;
    for (card, rect, text) in errors.filter(is_cut).take(MOST_ERRORS) {
        let rect = camera.screen_rect(rect);
        let is_free_beside =
            editor.scene.whole(card).node.children.is_empty() && camera.view.right() - rect.right() > 140.0;
        let mut corner = if is_free_beside {
            rect.right_top() + vec2(8.0, 0.0)
        } else {
            rect.left_bottom() + vec2(8.0, 3.0)
        };
        if last.expand(3.0).contains(corner) {
            corner.y = last.bottom() + 3.0;
        }
        let room = (camera.view.right() - corner.x - 20.0).clamp(120.0, 300.0);
        last = plate(
            ui,
            camera.view.shrink(4.0),
            corner,
            text.chars().take(400).collect(),
            room,
            palette(ui).rejected,
        );
    }
}

/// Names the path in control, if its cards are too small to read or not all in view.
pub(super) fn path_in_control(ui: &Ui, camera: Camera, editor: &Editor) {
    let Some((frame, leaf)) = editor.frame().zip(editor.shown.path().last()) else { return };
    let ids = Vec::from_iter(
        frame.compiled.program().upwards(leaf).map(|node| &frame.compiled.instances[node as usize].id),
    );
    let is_in_view = |card: &Card| camera.visible().contains_rect(card.head());
    if camera.zoom >= 0.6 && editor.scene.card(ids[0]).is_some_and(is_in_view) {
        return;
    }
    let (mut text, room) = (String::new(), camera.view.width() - 50.0);
    for id in ids {
        let name = editor.document().node(id).map_or(&**id, |node| node.title(id));
        if !text.is_empty() && width(name, 12.0) + width(&text, 12.0) + 30.0 > room {
            text.insert_str(0, "… › ");
            break;
        }
        text = if text.is_empty() { name.into() } else { format!("{name} › {text}") };
    }
    let rect =
        plate(ui, camera.view, camera.view.min + vec2(6.0, 6.0), text.clone(), room, palette(ui).control);
    let label = ui.interact(rect, ui.scope_id().with("path in control"), Sense::hover());
    label.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("In control: {text}")));
}
