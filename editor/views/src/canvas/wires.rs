//! Painting wires and pins.

use arbitree_graph::edit::Port;
use arbitree_model::Editor;
use arbitree_picture::card::Tone;
use arbitree_picture::geometry::{Path, is_structural};
use arbitree_picture::paint::{Surface, wire_stroke};
use arbitree_picture::scene::Wire;
use eframe::egui::{Color32, Painter, Pos2, Shape, Vec2, vec2};

use super::look;
use super::surface::Screen;
use crate::theme::Palette;

/// Below this zoom, wires are straight.
const CURVED_ZOOM: f32 = 0.2;

/// A subtree's wire to its root is long and seldom wanted, so it shows only on a selection.
pub(super) fn is_shown(editor: &Editor, wire: &Wire) -> bool {
    wire.port != Port::SubtreeRoot
        || wire.is_branch
        || [wire.from, wire.to]
            .iter()
            .any(|&end| editor.focus.selection.contains(&editor.scene.cards[end].id))
}

/// Paints the wires in view that are above the cards, or those that are not.
///
/// `marked` are the wires that a gesture is about, and `offset` is how far it has dragged each card.
pub(super) fn paint(
    screen: &mut Screen<'_>,
    editor: &Editor,
    are_above: bool,
    marked: &[usize],
    offset: impl Fn(usize) -> Vec2,
    palette: &Palette,
) {
    let (scene, visible, mut on_top) = (&editor.scene, screen.camera.visible(), Vec::new());
    for (index, wire) in scene.wires.iter().enumerate() {
        let is_dragged = offset(wire.from) != Vec2::ZERO || offset(wire.to) != Vec2::ZERO;
        let is_above = wire.is_above_cards() || (is_dragged && !is_structural(wire.port));
        if is_above != are_above
            || !(is_dragged || wire.bounds.intersects(visible))
            || !is_shown(editor, wire)
        {
            continue;
        }
        let [from, to] =
            [wire.from, wire.to].map(|end| scene.footprint(&scene.cards[end]).moved(offset(end)));
        let is_curved = screen.camera.zoom >= CURVED_ZOOM;
        let path = match &wire.route {
            Some(route) if !is_dragged => route.clone(),
            _ if is_curved => from.wire_to(wire.port, to),
            _ => Path(vec![from.pin(wire.port), to.inlet()]),
        };
        let (tone, is_dashed) = (look::tone(editor, &scene.cards[wire.to]), !wire.is_branch && is_curved);
        match (marked.binary_search(&index).is_ok(), wire_stroke(wire, tone, palette)) {
            (true, _) => on_top.push((path, (4.0, palette.selection), is_dashed)),
            (false, stroke) if tone == Tone::Control => on_top.push((path, stroke, is_dashed)),
            (false, stroke) => screen.line(&path, stroke, is_dashed),
        }
    }
    on_top.into_iter().for_each(|(path, stroke, is_dashed)| screen.line(&path, stroke, is_dashed));
}

pub(super) fn paint_pin(
    painter: &Painter,
    centre: Pos2,
    port: Port,
    radius: f32,
    fill: Color32,
    edge: Color32,
) {
    if is_structural(port) {
        painter.circle(centre, radius, fill, (1.5, edge));
    } else {
        let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
        painter.add(Shape::convex_polygon(
            corners.map(|corner| centre + corner * radius).into(),
            fill,
            (1.2, edge),
        ));
    }
}
