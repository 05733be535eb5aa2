//! The canvas as a surface to paint graph coordinates on.

use arbitree_picture::geometry::Path;
use arbitree_picture::icons::Icon;
use arbitree_picture::paint::{Stroke, Surface};
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, StrokeKind};

use super::camera::Camera;
use crate::icons;
use crate::widgets::paint_icon;

pub(super) struct Screen<'a> {
    pub(super) painter: &'a Painter,
    pub(super) camera: Camera,
}

impl Screen<'_> {
    fn stroke(&self, (width, color): Stroke) -> Stroke {
        (if width > 0.0 { (width * self.camera.zoom).max(1.0) } else { 0.0 }, color)
    }
}

impl Surface for Screen<'_> {
    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, edge: Stroke) {
        let (rect, radius) = (self.camera.screen_rect(rect), radius * self.camera.zoom);
        self.painter.rect(rect, radius, fill, self.stroke(edge), StrokeKind::Inside);
    }

    fn circle(&mut self, centre: Pos2, radius: f32, fill: Color32, edge: Stroke) {
        self.painter.circle(
            self.camera.screen(centre),
            (radius - edge.0) * self.camera.zoom,
            fill,
            self.stroke(edge),
        );
    }

    fn line(&mut self, path: &Path, stroke: Stroke, is_dashed: bool) {
        let points = Vec::from_iter(path.0.iter().map(|&point| self.camera.screen(point)));
        // A very long wire would be thousands of dashes.
        if is_dashed && Rect::from_points(&points).size().length() < 4_000.0 {
            self.painter.extend(Shape::dashed_line(&points, self.stroke(stroke), 5.0, 4.0));
        } else {
            self.painter.line(points, self.stroke(stroke));
        }
    }

    fn text(&mut self, start: Pos2, text: &str, size: f32, color: Color32) {
        // Sizes come in steps, as each takes its own room in the font atlas. Rounded down, the text still fits.
        let font = FontId::proportional(((size * self.camera.zoom * 4.0).floor() / 4.0).max(1.0));
        self.painter.text(self.camera.screen(start), Align2::LEFT_CENTER, text, font, color);
    }

    fn icon(&mut self, centre: Pos2, icon: Icon, size: f32, color: Color32) {
        paint_icon(
            self.painter,
            self.camera.screen(centre),
            icons::Icon::new(icon.0),
            size * self.camera.zoom,
            color,
        );
    }
}
