//! Painting a world's drawing, with the agent's proposals over it.

use std::sync::Arc;

use arbitree_agent::{NodeIndex, NodeReport};
use arbitree_debugger::Frame;
use arbitree_run::{Color, Drawing, Point, Shape as Plain};
use eframe::egui::emath::RectTransform;
use eframe::egui::{
    self, Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, Vec2, vec2,
};

use crate::theme::palette_on;
use crate::widgets::font;

fn color(Color([red, green, blue, alpha]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// The last few pictures are kept, so that one which stays is decoded once.
fn texture(ctx: &egui::Context, png: &Arc<[u8]>) -> Option<TextureHandle> {
    const MOST_KEPT: usize = 16;
    type Kept = Vec<(Arc<[u8]>, Option<TextureHandle>)>;
    let id = egui::Id::unique("pictures of worlds");
    let mut kept: Kept = ctx.data(|data| data.get_temp(id)).unwrap_or_default();
    if let Some((_, texture)) = kept.iter().find(|(known, _)| known == png) {
        return texture.clone();
    }
    let largest = ctx.input(|input| input.max_texture_side);
    let image = eframe::icon_data::from_png_bytes(png)
        .ok()
        .filter(|image| image.width.max(image.height) as usize <= largest);
    let texture = image
        .map(|image| ctx.load_texture("world", egui::ColorImage::from(&image), egui::TextureOptions::LINEAR));
    kept.insert(0, (png.clone(), texture.clone()));
    kept.truncate(MOST_KEPT);
    ctx.data_mut(|data| data.insert_temp(id, kept));
    texture
}

/// A drawing, fitted into a part of the screen.
pub(super) struct Picture {
    pub(super) painter: Painter,
    pub(super) to_screen: RectTransform,
    pub(super) background: Color32,
}

impl Picture {
    /// `None` if the world draws nothing.
    pub(super) fn paint(painter: &Painter, area: Rect, drawing: &Drawing) -> Option<Self> {
        let size = Some(Vec2::from(drawing.size))
            .filter(|size| size.is_finite() && size.min_elem() > 0.0 && area.is_positive())?;
        let frame = Rect::from_center_size(area.center(), size * (area.size() / size).min_elem());
        let to_screen = RectTransform::from_to(Rect::from_min_size(drawing.origin.into(), size), frame);
        let picture =
            Self { painter: painter.with_clip_rect(area), to_screen, background: color(drawing.background) };
        picture.painter.rect_filled(area, 5.0, picture.background);
        drawing.shapes.iter().for_each(|shape| picture.paint_shape(shape));
        Some(picture)
    }

    /// Dims the truth, paints what was observed over it, and rings what of that is not true.
    pub(super) fn paint_observed(&self, truth: &Drawing, observed: &Drawing) {
        const MOST_COMPARISONS: usize = 20_000_000;
        self.painter.rect_filled(self.painter.clip_rect(), 5.0, self.background.gamma_multiply(0.74));
        observed.shapes.iter().for_each(|shape| self.paint_shape(shape));
        let compared = observed.shapes.iter().take(MOST_COMPARISONS / truth.shapes.len().max(1));
        for shape in compared.filter(|shape| !truth.shapes.contains(shape)) {
            let bounds = match shape {
                Plain::Rect { corner, size, .. } => {
                    Rect::from_min_size(self.point(*corner), size.map(|side| self.length(side)).into())
                }
                Plain::Circle { centre: at, radius: size, .. } | Plain::Text { at, height: size, .. } => {
                    Rect::from_center_size(self.point(*at), Vec2::splat(2.0 * self.length(*size)))
                }
                Plain::Line { points, .. } | Plain::Polygon { points, .. } => {
                    Rect::from_points(&Vec::from_iter(points.iter().map(|&at| self.point(at))))
                }
                _ => continue,
            };
            self.painter.rect_stroke(
                bounds.expand(2.0),
                6.0,
                (1.5, palette_on(self.background).fallback),
                egui::StrokeKind::Outside,
            );
        }
    }

    /// What is not finite, or far out of view, is pulled in.
    pub(super) fn point(&self, point: Point) -> Pos2 {
        let point = self.to_screen * Pos2::from(point);
        if point.is_finite() {
            self.to_screen.to().expand(10_000.0).clamp(point)
        } else {
            self.to_screen.to().min
        }
    }

    pub(super) fn length(&self, length: f32) -> f32 {
        if length.is_finite() { (length * self.to_screen.scale().x).clamp(0.0, 10_000.0) } else { 0.0 }
    }

    fn paint_shape(&self, shape: &Plain) {
        let (painter, points) =
            (&self.painter, |points: &[Point]| Vec::from_iter(points.iter().map(|&point| self.point(point))));
        match shape {
            Plain::Rect { corner, size, rounding, color: fill } => {
                let rect = Rect::from_two_pos(
                    self.point(*corner),
                    self.point([corner[0] + size[0], corner[1] + size[1]]),
                );
                painter.rect_filled(rect, self.length(*rounding), color(*fill));
            }
            Plain::Circle { centre, radius, color: fill } => {
                painter.circle_filled(self.point(*centre), self.length(*radius), color(*fill));
            }
            Plain::Line { points: line, width, color: ink } => {
                painter.line(points(line), Stroke::new(self.length(*width), color(*ink)));
            }
            Plain::Polygon { points: corners, color: fill } => {
                let mut fan = Mesh::default();
                points(corners).into_iter().for_each(|corner| fan.colored_vertex(corner, color(*fill)));
                (2..corners.len() as u32).for_each(|corner| fan.add_triangle(0, corner - 1, corner));
                painter.add(fan);
            }
            Plain::Picture { corner, size, png } => {
                let rect = Rect::from_two_pos(
                    self.point(*corner),
                    self.point([corner[0] + size[0], corner[1] + size[1]]),
                );
                match texture(painter.ctx(), png) {
                    Some(texture) => drop(painter.image(
                        texture.id(),
                        rect,
                        Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)),
                        Color32::WHITE,
                    )),
                    None => drop(painter.text(
                        rect.center(),
                        Align2::CENTER_CENTER,
                        "The picture is no PNG, or too large.",
                        font(13.0),
                        palette_on(self.background).rejected,
                    )),
                }
            }
            Plain::Text { at, text, height, color: ink } => {
                painter.text(
                    self.point(*at),
                    Align2::CENTER_CENTER,
                    text,
                    font(self.length(*height)),
                    color(*ink),
                );
            }
        }
    }

    /// The winner's path, rejected ones beside it, and those of the `selected` node and below it.
    pub(super) fn paint_proposals(&self, frame: &Frame, reports: &[NodeReport], selected: Option<NodeIndex>) {
        let (palette, program) = (palette_on(self.background), frame.compiled.program());
        let mut layers = [Vec::new(), Vec::new(), Vec::new()];
        for proposal in
            frame.proposals.iter().filter(|proposal| !reports[proposal.node as usize].proposal.is_empty())
        {
            let above = || program.upwards(proposal.node);
            let has_lost = |node: NodeIndex| {
                program.node(node).option.is_some()
                    && reports[program.node(node).parent as usize]
                        .decision
                        .is_some_and(|(winner, _)| winner != Some(node))
            };
            let (layer, ink, aside) = if above()
                .any(|node| reports[node as usize].outcome.is_some_and(|outcome| outcome.is_rejection()))
            {
                (2, palette.rejected, 2.0)
            } else if !above().any(has_lost) {
                (1, palette.control, 0.0)
            } else if above().any(|node| Some(node) == selected) {
                (0, palette.selection, -3.0)
            } else {
                continue;
            };
            let mut points: Vec<Pos2> =
                proposal.path.iter().map(|&point| self.point(point) + Vec2::splat(aside)).collect();
            // The line starts beside the agent, so as not to hide it.
            if let [start, next, ..] = &mut points[..] {
                *start = start.lerp(*next, 0.45);
            }
            let stroke = Stroke::new(if selected == Some(proposal.node) { 3.5 } else { 2.5 }, ink);
            if let [.., before, end] = points[..] {
                let way = (end - before).normalized() * 5.0;
                layers[layer].extend(if layer == 2 {
                    Vec::from(
                        [vec2(4.0, 4.0), vec2(4.0, -4.0)]
                            .map(|arm| Shape::line_segment([end - arm, end + arm], stroke)),
                    )
                } else {
                    vec![Shape::convex_polygon(
                        vec![end + way, end - way * 0.6 - way.rot90(), end - way * 0.6 + way.rot90()],
                        ink,
                        Stroke::NONE,
                    )]
                });
            }
            layers[layer].push(Shape::line(points, stroke));
        }
        self.painter.extend(layers.into_iter().flatten());
    }
}
