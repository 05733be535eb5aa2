//! The whole graph in a corner, while part of it is out of view.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::camera::Camera;
use crate::theme::palette;
use arbitree_picture::scene::Scene;

const SIZE: Vec2 = vec2(150.0, 100.0);

/// Returns whether it has moved the camera.
pub(super) fn ui(ui: &Ui, scene: &Scene, camera: &mut Camera) -> bool {
    let id = ui.scope_id().with("minimap");
    let Some(bounds) = scene
        .bounds
        .filter(|bounds| !camera.visible().contains_rect(*bounds) || ui.ctx().is_being_dragged(id))
    else {
        return false;
    };
    let (palette, frame) =
        (palette(ui), Align2::RIGHT_BOTTOM.align_size_within_rect(SIZE, camera.view.shrink(10.0)));
    let room = SIZE - Vec2::splat(12.0);
    // A very tall or wide graph is stretched, or it would be a line.
    let size = (bounds.size() * (room / bounds.size()).min_elem()).max(room * 0.4);
    let to_map = RectTransform::from_to(bounds, Rect::from_center_size(frame.center(), size));
    let painter = ui.painter_at(frame);
    painter.rect(frame, 5.0, palette.panel, (1.0, palette.line), StrokeKind::Inside);
    for rect in &scene.sketch {
        painter.rect_filled(to_map.transform_rect(*rect), 0.0, palette.wire);
    }
    let seen = to_map.transform_rect(camera.visible()).expand(1.0).intersect(frame.shrink(2.0));
    painter.rect(
        seen,
        2.0,
        palette.selection.gamma_multiply(0.12),
        (1.0, palette.selection),
        StrokeKind::Inside,
    );
    let response = ui.interact(frame, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Minimap"));
    response
        .interact_pointer_pos()
        .map(|pointer| camera.centre = bounds.clamp(to_map.inverse() * pointer))
        .is_some()
}
