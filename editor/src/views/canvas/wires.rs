//! Painting wires and pins.

use arbitree_graph::internal::edit::Port;
use arbitree_picture::card::Tone;
use eframe::egui::{Align2, Color32, Painter, Pos2, Shape, Stroke, vec2};

use super::camera::Camera;
use super::card::LEGIBLE_ZOOM;
use super::look;
use crate::model::editor::Editor;
use crate::model::geometry::{Curve, is_structural};
use crate::model::scene::Wire;
use crate::views::theme::Palette;
use crate::views::widgets::font;

/// A subtree's wire to its root is long and seldom wanted, so it shows only on a selection.
pub(super) fn is_shown(editor: &Editor, wire: &Wire) -> bool {
    wire.port != Port::SubtreeRoot
        || [wire.from, wire.to].iter().any(|&end| editor.selection.contains(&editor.scene.cards[end].id))
}

pub(super) fn stroke_of(editor: &Editor, wire: &Wire, palette: &Palette) -> (Stroke, bool) {
    match look::tone(editor, &editor.scene.cards[wire.to]) {
        _ if wire.port != Port::Children => (Stroke::new(1.2, palette.wire), false),
        Tone::Control => (Stroke::new(4.0, palette.control), true),
        Tone::Rejected => (Stroke::new(2.0, palette.rejected), false),
        Tone::Dim => (Stroke::new(1.5, palette.line.lerp_to_gamma(palette.wire, 0.35)), false),
        _ => (Stroke::new(1.5, palette.wire), false),
    }
}

pub(super) fn shape(camera: &Camera, curve: Curve, port: Port, stroke: Stroke) -> Shape {
    let stroke = Stroke::new((stroke.width * camera.zoom).max(1.0), stroke.color);
    let curve = Curve(curve.0.map(|point| camera.screen(point)));
    if camera.zoom < LEGIBLE_ZOOM {
        return Shape::line_segment([curve.0[0], curve.0[3]], stroke);
    }
    let points: Vec<Pos2> = curve.points().collect();
    // A very long wire would be thousands of dashes.
    if port == Port::Children || curve.bounds().size().length() > 4_000.0 {
        Shape::line(points, stroke)
    } else {
        Shape::Vec(Shape::dashed_line(&points, stroke, 5.0, 4.0))
    }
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

/// A child's number, which is also the pin that its wire arrives at.
pub(super) fn paint_rank(
    painter: &Painter,
    centre: Pos2,
    rank: usize,
    zoom: f32,
    palette: &Palette,
    tone: Tone,
) {
    let (fill, ink) = match tone {
        Tone::Control | Tone::Rejected => (palette.color_of(tone), palette.canvas),
        _ => (palette.raised, palette.color_of(tone)),
    };
    painter.circle(centre, 9.0 * zoom, fill, (1.0, if fill == palette.raised { palette.wire } else { fill }));
    let size = if rank < 100 { 11.5 } else { 8.0 };
    painter.text(centre, Align2::CENTER_CENTER, rank, font(size * zoom), ink);
}
