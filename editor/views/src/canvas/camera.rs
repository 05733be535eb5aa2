//! Between graph coordinates and the screen.

use eframe::egui::{Pos2, Rect, Ui, Vec2};

use super::card::LEGIBLE_ZOOM;

const ZOOMS: std::ops::RangeInclusive<f32> = 0.001..=2.5;

#[derive(Clone, Copy)]
pub(super) struct Camera {
    /// The point of the graph in the middle of the view.
    pub(super) centre: Pos2,
    pub(super) zoom: f32,
    /// The canvas on the screen.
    pub(super) view: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Pos2::ZERO, zoom: 1.0, view: Rect::ZERO }
    }
}

impl Camera {
    pub(super) fn screen(&self, point: Pos2) -> Pos2 {
        self.view.center() + (point - self.centre) * self.zoom
    }

    pub(super) fn screen_rect(&self, rect: Rect) -> Rect {
        Rect::from_min_max(self.screen(rect.min), self.screen(rect.max))
    }

    pub(super) fn graph(&self, point: Pos2) -> Pos2 {
        self.centre + (point - self.view.center()) / self.zoom
    }

    pub(super) fn visible(&self) -> Rect {
        Rect::from_center_size(self.centre, self.view.size() / self.zoom)
    }

    pub(super) fn pan(&mut self, on_screen: Vec2) {
        self.centre -= on_screen / self.zoom;
    }

    pub(super) fn zoom_about(&mut self, pointer: Pos2, factor: f32) {
        let held = self.graph(pointer);
        self.zoom = (self.zoom * factor).clamp(*ZOOMS.start(), *ZOOMS.end());
        self.centre += held - self.graph(pointer);
    }

    /// Returns whether the wheel or a pinch has moved it.
    pub(super) fn follow_wheel(&mut self, ui: &Ui, pointer: Pos2) -> bool {
        let (scroll, pinch, pans) =
            ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta(), input.modifiers.shift));
        self.zoom_about(pointer, pinch * if pans { 1.0 } else { (scroll.y * 0.003).exp() });
        self.pan(if pans { scroll } else { Vec2::new(scroll.x, 0.0) });
        scroll != Vec2::ZERO || pinch != 1.0
    }

    pub(super) fn fit(&mut self, bounds: Rect) {
        let room = (self.view.size() - Vec2::new(36.0, 36.0)).max(Vec2::splat(1.0));
        (self.centre, self.zoom) =
            (bounds.center(), (room / bounds.size()).min_elem().clamp(*ZOOMS.start(), 1.1));
    }

    /// Has `rect` in view and legible. One that is far off comes to the middle, clear of the minimap.
    pub(super) fn reveal(&mut self, rect: Rect) {
        if self.zoom < LEGIBLE_ZOOM {
            (self.centre, self.zoom) = (rect.center(), 0.9);
        } else if !self.visible().intersects(rect) {
            self.centre = rect.center();
        }
        let (visible, wanted) = (self.visible(), rect.expand(24.0 / self.zoom));
        self.centre +=
            (wanted.max - visible.max).max(Vec2::ZERO) + (wanted.min - visible.min).min(Vec2::ZERO);
    }
}
