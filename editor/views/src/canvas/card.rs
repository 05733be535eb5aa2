//! Painting one card, with as much as the zoom has room for.

use arbitree_model::Editor;
use arbitree_picture::card::{Badge, Look, Symbol, Tone};
use arbitree_picture::geometry::Footprint;
use arbitree_picture::paint::{self, Painted, Surface};
use arbitree_picture::scene::Card;
use arbitree_picture::text::{clipped, width};
use eframe::egui::{Color32, Rect, StrokeKind, vec2};

use super::look;
use super::surface::Screen;
use crate::theme::Palette;

/// Below this zoom, cards are plain boxes with a name and one badge.
pub(super) const LEGIBLE_ZOOM: f32 = 0.5;
/// Below this one, a name has no room either.
const NAMED_ZOOM: f32 = 0.2;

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
    let gap = if card.host.is_some() { 0.0 } else { 2.0 };
    for (shown, gap, color) in [
        (editor.focus.selection.contains(&card.id), gap, palette.selection),
        (is_stepped, gap + 3.0, palette.text),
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
        paint_name(screen, card, footprint.rect, &look, palette);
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

/// The name fills the card, so that it stays legible for longer.
fn paint_name(screen: &mut Screen<'_>, card: &Card, rect: Rect, look: &Look, palette: &Palette) {
    let height = rect.height().min(card.caption.head_height());
    let (badge, name) = (main_badge(look), &card.caption.name);
    let (badge_size, middle) = ((11.0 / screen.camera.zoom).min(height * 0.8), rect.top() + height / 2.0);
    let room = rect.width() - 14.0 - if badge.is_some() { badge_size } else { 0.0 };
    let most = (10.5 / screen.camera.zoom).min(height * 0.75);
    let size = (0.99 * room / width(name, 1.0)).min(most).max((6.5 / screen.camera.zoom).min(most));
    screen.text(
        (rect.left() + 8.0, middle).into(),
        &clipped(name, size, room),
        size,
        palette.color_of(look.tone),
    );
    if let Some(badge) = badge {
        paint::badge(
            screen,
            (rect.right() - 4.0 - badge_size / 2.0, middle).into(),
            badge,
            badge_size,
            palette,
        );
    }
}

/// Only the fill is left to tell the status by.
fn paint_block(screen: &Screen<'_>, card: &Card, rect: Rect, editor: &Editor, palette: &Palette) {
    let look = look::status(editor, card);
    let color = match (look.tone, look.badges[0].map(|badge| badge.symbol)) {
        _ if editor.focus.selection.contains(&card.id) => palette.selection,
        (Tone::Neutral, Some(Symbol::Failed)) => palette.text,
        (Tone::Neutral, Some(Symbol::Succeeded)) => palette.line.lerp_to_gamma(palette.control, 0.4),
        (Tone::Neutral, _) => palette.wire,
        (Tone::Dim, _) => palette.line,
        (tone, _) => palette.color_of(tone),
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
