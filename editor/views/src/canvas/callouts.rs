//! Words that keep their size at any zoom: errors in full, and the path in control.

use arbitree_model::Editor;
use arbitree_picture::caption::{BADGES_WIDTH, DETAIL_LEFT, DETAIL_SIZE, NAME_SIZE};
use arbitree_picture::geometry::Footprint;
use arbitree_picture::scene::Card;
use arbitree_picture::text::width;
use eframe::egui::{Color32, Pos2, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::camera::Camera;
use super::card::LEGIBLE_ZOOM;
use crate::theme::palette;
use crate::widgets::{font, plain};

const MOST_ERRORS: usize = 3;

/// Paints `text` on a plate, whose corner `place` gives for its size.
fn plate(ui: &Ui, text: String, most_width: f32, color: Color32, place: impl Fn(Vec2) -> Pos2) -> Rect {
    let galley = ui.painter().layout(text, font(12.0), palette(ui).text, most_width);
    let size = galley.size() + vec2(14.0, 8.0);
    let rect = Rect::from_min_size(place(size), size);
    ui.painter().rect(rect, 4.0, palette(ui).panel, (1.0, color), StrokeKind::Inside);
    ui.painter().galley(rect.min + vec2(7.0, 4.0), galley, color);
    rect
}

/// An error that its card has no room for stands beside it, where it covers the least.
pub(super) fn paint_errors(ui: &Ui, camera: Camera, cards: &[(&Card, Footprint)], editor: &Editor) {
    if editor.shown.errors().next().is_none() {
        return;
    }
    let error_of = |card: &Card| Some(plain(editor.shown.report(&card.id)?.1.error.as_ref()?.message()));
    let is_cut = |card: &Card, text: &str| {
        let name = if card.host.is_some() { width(&card.caption.name, NAME_SIZE) } else { 0.0 };
        camera.zoom < LEGIBLE_ZOOM
            || name + DETAIL_LEFT + width(text, DETAIL_SIZE) + BADGES_WIDTH > card.rect.width()
    };
    let errors = cards
        .iter()
        .filter_map(|(card, at)| Some((at.rect, error_of(card).filter(|text| is_cut(card, text))?)));
    let mut taken = Vec::from_iter(cards.iter().map(|(_, at)| camera.screen_rect(at.rect)));
    for (card, text) in errors.take(MOST_ERRORS) {
        let card = camera.screen_rect(card);
        let covered = |rect: &Rect| {
            taken
                .iter()
                .map(|it| it.intersect(*rect).size().max(Vec2::ZERO))
                .map(|it| it.x * it.y)
                .sum::<f32>()
        };
        let place = |size: Vec2| {
            let beside = [card.right_top() + vec2(8.0, 0.0), card.left_top() - vec2(size.x + 12.0, 0.0)];
            let others = [
                card.left_bottom() + vec2(0.0, 3.0),
                card.right_bottom() + vec2(-size.x, 3.0),
                card.left_top() - vec2(0.0, size.y + 3.0),
            ];
            let places = beside.into_iter().chain(others).map(|corner| {
                Rect::from_min_size(corner.min(camera.view.max - size).max(camera.view.min), size)
            });
            places
                .min_by(|one, other| covered(one).total_cmp(&covered(other)))
                .map_or(card.min, |rect| rect.min)
        };
        let rect = plate(ui, text.chars().take(400).collect(), 240.0, palette(ui).rejected, place);
        taken.push(rect);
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
    let rect = plate(ui, text.clone(), room, palette(ui).control, |_| camera.view.min + vec2(6.0, 6.0));
    let label = ui.interact(rect, ui.scope_id().with("path in control"), Sense::hover());
    label.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("In control: {text}")));
}
