//! Painting one card, with as much as the zoom has room for.

use arbitree_model::Editor;
use arbitree_picture::caption::HEAD_HEIGHT;
use arbitree_picture::card::{Badge, Look, Tone};
use arbitree_picture::geometry::Footprint;
use arbitree_picture::paint::{self, Painted, Surface};
use arbitree_picture::scene::{BESIDE_FAR_NAME, Card};
use arbitree_picture::text::width;
use eframe::egui::{Color32, Rect, StrokeKind, vec2};

use super::look;
use super::surface::Screen;
use crate::theme::Palette;

/// Below this zoom, cards are plain boxes with a name and one badge.
pub(super) const LEGIBLE_ZOOM: f32 = 0.5;
/// Below this one, a name has no room either.
const NAMED_ZOOM: f32 = 0.24;

pub(super) fn paint(
    screen: &mut Screen<'_>,
    card: &Card,
    footprint: Footprint,
    editor: &Editor,
    palette: &Palette,
) {
    let zoom = screen.camera.zoom;
    if zoom < NAMED_ZOOM {
        paint_block(screen, card, footprint.rect, editor, palette);
        return paint_marks(screen, card, footprint.rect, editor, palette);
    }
    let (look, tags) = if zoom < LEGIBLE_ZOOM {
        (look::status(editor, card), Vec::new())
    } else {
        (look::of(editor, card), look::tags(editor, card, palette))
    };
    // Outlines come first, as tags lie across them.
    let is_stepped = editor.shown.stepped().is_some_and(|node| editor.shown.instance(&card.id) == Some(node));
    let mark = look::reasons_to_mark(editor, card, palette).first().map(|tag| tag.color);
    let gap = if card.host.is_some() { 0.0 } else { 2.0 };
    for (shown, gap, color) in [
        (editor.focus.selection.contains(&card.id), gap, palette.selection),
        (is_stepped, gap + 3.0, palette.text),
        (
            mark.is_some() && !editor.focus.selection.contains(&card.id),
            gap / 2.0,
            mark.unwrap_or(palette.text),
        ),
    ] {
        if shown {
            let rect = screen.camera.screen_rect(footprint.rect).expand(gap);
            screen.painter.rect_stroke(
                rect,
                paint::rounding(card) * zoom + gap,
                (2.0, color),
                StrokeKind::Outside,
            );
        }
    }
    let painted = Painted { scene: &editor.scene, card, footprint, look: &look, tags: &tags, palette };
    if zoom < LEGIBLE_ZOOM {
        painted.body(screen);
        paint_name(screen, &painted);
        paint_marks(screen, card, footprint.rect, editor, palette);
    } else {
        painted.paint(screen);
        painted.rank(screen);
    }
}

/// The badge that says most: the last with a colour, or else the first.
fn main_badge(look: &Look) -> Option<Badge> {
    let mut badges = look.badges.into_iter().flatten();
    badges.clone().rfind(|badge| !matches!(badge.tone, Tone::Dim | Tone::Neutral)).or(badges.next())
}

/// All names have one size, at which each is whole in one or two lines.
fn paint_name(screen: &mut Screen<'_>, painted: &Painted<'_>) {
    let Painted { card, look, palette, footprint: Footprint { rect, .. }, .. } = *painted;
    let height = rect.height().min(card.caption.head_height());
    let (size, middle) = (painted.scene.far_name_size, rect.top() + height.min(HEAD_HEIGHT) / 2.0);
    let band = Rect::from_x_y_ranges(
        rect.left() + 2.0..=rect.left() + 7.0,
        rect.top() + 5.0..=rect.top() + height - 5.0,
    );
    screen.rect(band, 2.0, painted.tint(), (0.0, Color32::TRANSPARENT));
    let is_one_line =
        card.host.is_some() || width(&card.caption.name, size) <= rect.width() - BESIDE_FAR_NAME;
    let [first, second] = card.caption.name_in_halves();
    let lines: &[(&str, f32)] =
        if is_one_line { &[(&card.caption.name, 0.0)] } else { &[(first, -0.5), (second, 0.5)] };
    for (text, offset) in lines {
        screen.text(
            (rect.left() + 11.0, middle + offset * size).into(),
            text,
            size,
            palette.color_of(look.tone),
        );
    }
    if let Some(badge) = main_badge(look) {
        paint::badge(screen, (rect.right() - 14.0, middle).into(), badge, height.min(23.0), palette);
    }
}

/// Only the fill is left to tell the status by.
fn paint_block(screen: &Screen<'_>, card: &Card, rect: Rect, editor: &Editor, palette: &Palette) {
    let look = look::status(editor, card);
    let color = match look.body_tone() {
        _ if editor.focus.selection.contains(&card.id) => palette.selection,
        Tone::Succeeded => palette.line.lerp_to_gamma(palette.control, 0.4),
        Tone::Neutral => palette.wire,
        Tone::Dim => palette.line,
        tone => palette.color_of(tone),
    };
    let rect = screen.camera.screen_rect(rect);
    screen.painter.rect_filled(Rect::from_min_size(rect.min, rect.size().max(vec2(2.0, 1.0))), 0.0, color);
}

/// Faults and breakpoints keep their size on the screen, so that none is overlooked.
fn paint_marks(screen: &mut Screen<'_>, card: &Card, rect: Rect, editor: &Editor, palette: &Palette) {
    let size = 13.0 / screen.camera.zoom;
    for (footprint, mark) in look::marks(editor, card, palette).enumerate() {
        let centre = rect.min + vec2(size * (footprint as f32 + 0.2), 0.0);
        screen.circle(centre, size * 0.6, palette.canvas, (0.0, Color32::TRANSPARENT));
        mark.icon.into_iter().for_each(|icon| screen.icon(centre, icon, size, mark.color));
    }
}
