//! What the glyphs in a picture mean.

use std::collections::BTreeSet;

use emath::{Pos2, Rect, vec2};

use crate::caption::DETAIL_SIZE;
use crate::card::{Badge, LEGEND, Look, Tone};
use crate::icons::{self, Icon};
use crate::paint::{self, Surface};
use crate::palette::Palette;
use crate::scene::Scene;
use crate::text::width;

enum Glyph {
    PathInControl,
    Badge(Badge),
    Icon(Icon),
}

/// The glyphs that the scene uses, with their meanings.
fn entries(scene: &Scene, looks: &[Look]) -> Vec<(Glyph, String)> {
    let path =
        looks.iter().any(|look| look.tone == Tone::Control).then_some((Glyph::PathInControl, "in control"));
    let used = Vec::from_iter(looks.iter().flat_map(|look| look.badges).flatten().map(|badge| badge.symbol));
    let symbols = LEGEND.iter().flat_map(|(_, symbols)| *symbols).filter(|symbol| used.contains(symbol));
    let badges = symbols.map(|symbol| (Glyph::Badge(symbol.badge(false)), symbol.meaning()));
    let options = Vec::from_iter(scene.cards.iter().filter_map(|card| Some(scene.option(card)?.0)));
    let flags = [
        (icons::LOCK, "not interruptible", options.iter().any(|option| option.uninterruptible)),
        (icons::ANCHOR, "last resort", options.iter().any(|option| option.last_resort)),
    ];
    let flags =
        flags.into_iter().filter(|flag| flag.2).map(|(icon, meaning, _)| (Glyph::Icon(icon), meaning));
    let kinds = BTreeSet::from_iter(scene.cards.iter().map(|card| card.node.kind));
    let kinds = kinds.into_iter().map(|kind| (Glyph::Icon(icons::of_kind(kind)), kind.name()));
    path.into_iter()
        .chain(badges)
        .chain(flags)
        .chain(kinds)
        .map(|(glyph, meaning)| (glyph, meaning.replace('_', " ")))
        .collect()
}

/// Paints the legend below `graph`, and returns the area that it takes.
pub(crate) fn paint(
    surface: &mut impl Surface,
    scene: &Scene,
    looks: &[Look],
    graph: Rect,
    palette: &Palette,
) -> Rect {
    let (mut next, mut area) = (graph.left_bottom() + vec2(0.0, 24.0), Rect::NOTHING);
    for (glyph, meaning) in entries(scene, looks) {
        let size = vec2(36.0 + width(&meaning, DETAIL_SIZE), 20.0);
        if next.x + size.x > graph.left() + graph.width().max(400.0) {
            next = Pos2::new(graph.left(), next.y + size.y);
        }
        let centre = next + vec2(8.0, 10.0);
        match glyph {
            Glyph::PathInControl => surface.rect(
                Rect::from_center_size(centre, vec2(16.0, 4.0)),
                2.0,
                palette.control,
                (0.0, palette.control),
            ),
            Glyph::Badge(badge) => paint::badge(surface, centre, badge, 14.0, palette),
            Glyph::Icon(icon) => surface.icon(centre, icon, 14.0, palette.text),
        }
        surface.text(centre + vec2(12.0, 0.0), &meaning, DETAIL_SIZE, palette.weak);
        area |= Rect::from_min_size(next, size);
        next.x += size.x;
    }
    area
}
