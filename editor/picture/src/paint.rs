//! Painting cards, wires and frames, for the canvas and for pictures alike.

use arbitree_graph::kinds::Group;
use arbitree_graph::settings::CASES;
use arbitree_graph::{Document, Json, Kind, Node, board_key};
use ecolor::Color32;
use emath::{Pos2, Rect, Vec2, pos2, vec2};

use crate::caption::{
    BADGES_WIDTH, DETAIL_LEFT, DETAIL_SIZE, LINE_HEIGHT, MARGIN, NAME_LEFT, NAME_SIZE, ROW_HEIGHT,
};
use crate::card::{Badge, Look, Tone};
use crate::geometry::{FRAME_TITLE_HEIGHT, Footprint, Path};
use crate::icons::{self, Icon};
use crate::palette::Palette;
use crate::scene::{Card, Scene, Wire};
use crate::text::{clipped, width};

/// A width and a colour.
pub type Stroke = (f32, Color32);

const NO_STROKE: Stroke = (0.0, Color32::TRANSPARENT);
/// The middle of a card's first and second line.
const LINES: [f32; 2] = [13.0, 31.0];

/// What is painted on, in graph coordinates.
pub trait Surface {
    /// The edge is inside `rect`.
    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, edge: Stroke);
    fn line(&mut self, path: &Path, stroke: Stroke, is_dashed: bool);
    /// `start` is the middle of the text's left edge.
    fn text(&mut self, start: Pos2, text: &str, size: f32, color: Color32);
    fn icon(&mut self, centre: Pos2, icon: Icon, size: f32, color: Color32);

    fn circle(&mut self, centre: Pos2, radius: f32, fill: Color32, edge: Stroke) {
        self.rect(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)), radius, fill, edge);
    }
}

/// A small label on a card's top edge.
pub struct Tag {
    pub icon: Option<Icon>,
    pub text: String,
    pub color: Color32,
}

/// When a node picks its child at this position, if that goes by a value or a condition.
fn label_of_wire(parent: &Node, position: usize) -> Option<String> {
    let of_library = || parent.params.contains_key("variable").then(|| parent.params.get("case_1")).flatten();
    let case = match parent.kind {
        Kind::IfThenElse => return ["if", "then", "else"].get(position).map(|word| (*word).into()),
        Kind::WhileDoElse => return ["while", "do", "else"].get(position).map(|word| (*word).into()),
        Kind::Switch => parent.settings.get(CASES.spec.name)?.get(position),
        _ => of_library().map(|_| parent.params.get(&format!("case_{}", position + 1)))?,
    };
    Some(match (case.and_then(board_key), case) {
        (Some(key), _) => format!("case {{{key}}}"),
        (_, Some(Json::String(text))) => format!("case {text}"),
        (_, Some(value)) => format!("case {value}"),
        (_, None) => "otherwise".into(),
    })
}

/// The tags that follow from the graph alone. The first stands where the wire arrives, and labels it.
pub fn tags_of(document: &Document, scene: &Scene, card: &Card, palette: &Palette) -> Vec<Tag> {
    let label = card.parent.and_then(|(parent, position)| label_of_wire(&scene.cards[parent].node, position));
    let roles = document.roles.iter().filter(|(_, root)| **root == card.id).map(|(role, _)| role.clone());
    let root = (document.root.as_ref() == Some(&card.id)).then(|| "root".into());
    let draft = (card.is_draft && card.parent.is_none() && card.host.is_none()).then(|| "draft".into());
    let hidden = (card.hides > 0).then(|| format!("+{} hidden", card.hides));
    let texts = root
        .into_iter()
        .chain((card.is_subtree && card.anchor.is_none()).then(|| "subtree".into()))
        .chain(roles)
        .chain(draft)
        .chain(hidden);
    let note = (card.node.note.is_some() && card.host.is_some())
        .then_some((Some(icons::STICKY_NOTE_2), String::new()));
    let others = texts.map(|text| (None, text)).chain(note).map(|(icon, text)| Tag {
        icon,
        text,
        color: palette.weak,
    });
    label.map(|text| Tag { icon: None, text, color: palette.text }).into_iter().chain(others).collect()
}

/// Where an option's lock and anchor are shown.
pub fn flag_rects(card: Rect) -> [Rect; 2] {
    [31.0, 14.0]
        .map(|x| Rect::from_center_size(pos2(card.right() - x, card.top() + LINES[0]), vec2(17.0, 18.0)))
}

/// Kinds differ in shape: arbitrators are square, leaves round, helpers pills.
pub fn rounding(card: &Card) -> f32 {
    let kind = card.node.kind;
    match kind.spec().group {
        _ if card.host.is_some() => 10.0,
        _ if kind.is_helper() => 18.0,
        _ if kind.is_arbitrator() => 1.0,
        Group::Flow | Group::Decorator => 5.0,
        _ => 11.0,
    }
}

/// A wire looks as the card that it leads to.
pub fn wire_stroke(wire: &Wire, tone: Tone, palette: &Palette) -> Stroke {
    match tone {
        _ if !wire.is_branch => (1.2, palette.wire),
        Tone::Control => (4.0, palette.control),
        Tone::Rejected => (2.0, palette.rejected),
        Tone::Dim => (1.5, palette.line.lerp_to_gamma(palette.wire, 0.35)),
        _ => (1.5, palette.wire),
    }
}

pub fn frame(surface: &mut impl Surface, rect: Rect, title: &str, palette: &Palette) {
    surface.rect(rect, 8.0, palette.canvas.lerp_to_gamma(palette.wire, 0.12), (1.0, palette.line));
    let title = clipped(title, NAME_SIZE, rect.width() - 20.0);
    surface.text(rect.min + vec2(11.0, FRAME_TITLE_HEIGHT / 2.0 + 1.0), &title, NAME_SIZE, palette.text);
}

pub fn badge(surface: &mut impl Surface, centre: Pos2, badge: Badge, size: f32, palette: &Palette) {
    let (icon, color) = (icons::of_symbol(badge.symbol), palette.color_of(badge.tone));
    if badge.symbol == crate::card::Symbol::FallbackTaken {
        surface.circle(centre, size * 0.54, color, NO_STROKE);
        surface.icon(centre, icon, size * 0.85, palette.canvas);
    } else {
        surface.icon(centre, icon, size, color);
    }
}

/// A card in one tick.
pub struct Painted<'a> {
    pub scene: &'a Scene,
    pub card: &'a Card,
    pub footprint: Footprint,
    pub look: &'a Look,
    pub tags: &'a [Tag],
    pub palette: &'a Palette,
}

impl Painted<'_> {
    fn at(&self, x: f32, y: f32) -> Pos2 {
        self.footprint.rect.min + vec2(x, y)
    }

    fn ink(&self) -> Color32 {
        if self.look.tone == Tone::Dim { self.palette.weak } else { self.palette.text }
    }

    pub fn paint(&self, surface: &mut impl Surface) {
        self.body(surface);
        if self.card.host.is_some() {
            return self.row(surface);
        }
        let (caption, palette, card_width) = (&self.card.caption, self.palette, self.footprint.rect.width());
        let centre = self.at(NAME_LEFT - 11.5, LINES[0]);
        let plate = self.fill().lerp_to_gamma(self.tint(), 0.22);
        surface.rect(Rect::from_center_size(centre, Vec2::splat(17.0)), 4.0, plate, NO_STROKE);
        surface.icon(centre, icons::of_kind(self.card.node.kind), 14.0, self.tint());
        surface.text(self.at(NAME_LEFT, LINES[0]), &caption.name, NAME_SIZE, self.ink());
        let room = card_width - DETAIL_LEFT - self.badges(surface);
        let end = self.detail(surface, self.at(DETAIL_LEFT, LINES[1]), room);
        if let Some(share) = self.look.cost_share.filter(|_| room - end > 30.0) {
            let left = DETAIL_LEFT + (end + 6.0).max(62.0);
            let track = Rect::from_min_max(
                self.at(left, LINES[1] - 2.0),
                self.at(card_width - BADGES_WIDTH - 4.0, LINES[1] + 3.0),
            );
            let color = if self.look.tone == Tone::Control { palette.control } else { palette.weak };
            surface.rect(track, 2.0, palette.line, NO_STROKE);
            surface.rect(track.with_max_x(track.left() + track.width() * share), 2.0, color, NO_STROKE);
        }
        if let Some(line) = &caption.third_line {
            surface.text(self.at(DETAIL_LEFT, LINES[1] + LINE_HEIGHT), line, DETAIL_SIZE, palette.weak);
        }
        self.lines(surface, caption.head_height() - 2.0);
        self.note(surface);
        self.flags(surface);
        self.tags(surface, self.at(DETAIL_LEFT, -2.5));
    }

    pub fn tint(&self) -> Color32 {
        let tint = self.palette.tint_of(self.card.node.kind);
        if self.look.tone == Tone::Dim { tint.lerp_to_gamma(self.palette.canvas, 0.3) } else { tint }
    }

    fn fill(&self) -> Color32 {
        self.colors().0
    }

    fn lines(&self, surface: &mut impl Surface, top: f32) {
        let (caption, palette) = (&self.card.caption, self.palette);
        for (index, line) in caption.lines.iter().enumerate() {
            let start = self.at(DETAIL_LEFT, top + LINE_HEIGHT * (index as f32 + 0.5));
            let ink = if line.direction.contains("out") { palette.code[2] } else { palette.code[1] };
            surface.text(start, line.direction, DETAIL_SIZE, ink);
            surface.text(start + vec2(caption.columns[0], 0.0), &line.name, DETAIL_SIZE, palette.weak);
            surface.text(start + vec2(caption.columns[1], 0.0), &line.value, DETAIL_SIZE, self.ink());
        }
    }

    /// Its fill and its edge.
    fn colors(&self) -> (Color32, Stroke) {
        let (palette, is_row) = (self.palette, self.card.host.is_some());
        match self.look.body_tone() {
            tone @ Tone::Succeeded => (
                palette.card.lerp_to_gamma(palette.control, 0.025),
                (1.0, palette.wire.lerp_to_gamma(palette.color_of(tone), 0.45)),
            ),
            tone @ Tone::Failed => (
                palette.card.lerp_to_gamma(palette.canvas, 0.3),
                (1.0, palette.wire.lerp_to_gamma(palette.color_of(tone), 0.45)),
            ),
            Tone::Dim => (palette.card.lerp_to_gamma(palette.canvas, 0.6), (1.0, palette.line)),
            Tone::Neutral if is_row => (palette.raised, (1.0, palette.line)),
            Tone::Neutral => (palette.card, (1.0, palette.wire)),
            tone => {
                let color = palette.color_of(tone);
                (palette.card.lerp_to_gamma(color, 0.13), (if is_row { 1.0 } else { 2.0 }, color))
            }
        }
    }

    pub fn body(&self, surface: &mut impl Surface) {
        let (rect, rounding, (fill, edge)) = (self.footprint.rect, rounding(self.card), self.colors());
        surface.rect(rect, rounding, fill, edge);
        if self.card.node.kind.is_arbitrator() {
            surface.rect(rect.with_max_x(rect.left() + 4.0), 0.0, edge.1, NO_STROKE);
        } else if self.card.node.kind == Kind::Subtree {
            surface.rect(rect.shrink(3.0), rounding * 0.75, Color32::TRANSPARENT, (1.0, edge.1));
        }
    }

    fn row(&self, surface: &mut impl Surface) {
        let (rect, name) = (self.footprint.rect, &self.card.caption.name);
        let (middle, size) = (ROW_HEIGHT / 2.0 - 1.0, NAME_SIZE - 1.0);
        self.lines(surface, ROW_HEIGHT - 2.0);
        let is_for_start = matches!(self.card.host, Some((_, (_, arbitree_graph::Link::StartWhen(_)))));
        let icon = if is_for_start { icons::START } else { icons::of_kind(self.card.node.kind) };
        surface.icon(self.at(14.0, middle), icon, 13.0, self.tint());
        surface.text(self.at(25.0, middle), name, size, self.ink());
        let start = self.tags(surface, self.at(31.0 + width(name, size), middle));
        self.detail(surface, start, rect.right() - 21.0 - start.x);
        if let Some(found) = self.look.badges.into_iter().flatten().last() {
            badge(surface, self.at(rect.width() - 12.0, middle), found, 14.0, self.palette);
        }
    }

    /// Returns the width of the text.
    fn detail(&self, surface: &mut impl Surface, start: Pos2, room: f32) -> f32 {
        let (text, tone) = self
            .look
            .detail
            .as_ref()
            .map_or((&self.card.caption.detail, Tone::Dim), |(text, tone)| (text, *tone));
        let text = if room < 16.0 { String::new() } else { clipped(text, DETAIL_SIZE, room) };
        surface.text(start, &text, DETAIL_SIZE, self.palette.color_of(tone));
        width(&text, DETAIL_SIZE)
    }

    /// Returns the width that they take.
    fn badges(&self, surface: &mut impl Surface) -> f32 {
        let badges: &[(usize, f32)] = match self.card.node.kind {
            Kind::Verifier | Kind::Estimator => &[(1, 20.0)],
            _ => &[(0, 43.0), (1, 28.0), (2, 13.0)],
        };
        for &(index, from_right) in badges {
            let centre = self.at(self.footprint.rect.width() - from_right, LINES[1]);
            match self.look.badges[index] {
                Some(found) => badge(surface, centre, found, 14.0, self.palette),
                None => surface.circle(
                    centre,
                    1.3,
                    self.palette.line.lerp_to_gamma(self.palette.wire, 0.4),
                    NO_STROKE,
                ),
            }
        }
        badges[0].1 + BADGES_WIDTH - 43.0
    }

    fn note(&self, surface: &mut impl Surface) {
        let (caption, top) = (&self.card.caption, self.card.caption.note_top());
        if !caption.note.is_empty() {
            let rule =
                Rect::from_min_max(self.at(DETAIL_LEFT, top - 1.0), self.at(caption.width - MARGIN, top));
            surface.rect(rule, 0.0, self.palette.line, NO_STROKE);
        }
        for (line, text) in caption.note.iter().enumerate() {
            surface.text(
                self.at(DETAIL_LEFT, top + 1.0 + LINE_HEIGHT * (line as f32 + 0.5)),
                text,
                DETAIL_SIZE,
                self.ink(),
            );
        }
    }

    fn flags(&self, surface: &mut impl Surface) {
        let Some((option, _)) = self.scene.option(self.card) else { return };
        let [lock, anchor] = flag_rects(self.footprint.rect).map(|rect| rect.center());
        if option.uninterruptible {
            surface.icon(lock, icons::LOCK, 15.0, self.palette.fallback);
        }
        // An anchor that is not set is only a place to click.
        surface.icon(
            anchor,
            icons::ANCHOR,
            13.0,
            if option.last_resort { self.ink() } else { self.palette.line },
        );
    }

    /// Returns where they end.
    fn tags(&self, surface: &mut impl Surface, mut start: Pos2) -> Pos2 {
        for Tag { icon, text, color } in self.tags {
            let text = clipped(text, 10.5, 160.0);
            let left = if icon.is_some() { 15.0 } else { 5.0 };
            let length = left + if text.is_empty() { 1.0 } else { width(&text, 10.5) + 5.0 };
            let rect = Rect::from_min_size(start - vec2(0.0, 6.5), vec2(length, 13.0));
            surface.rect(
                rect,
                6.5,
                self.palette.canvas,
                (1.0, self.palette.canvas.lerp_to_gamma(*color, 0.6)),
            );
            icon.iter().for_each(|&icon| surface.icon(start + vec2(8.0, 0.0), icon, 11.0, *color));
            surface.text(start + vec2(left, 0.0), &text, 10.5, *color);
            start.x += length + 3.0;
        }
        start
    }

    /// A child's number, where its wire arrives. The child of a decorator has none.
    pub fn rank(&self, surface: &mut impl Surface) {
        let has_siblings =
            |(parent, _): &(usize, usize)| self.scene.cards[*parent].node.kind.spec().most_children > 1;
        let Some((_, index)) = self.card.parent.filter(has_siblings) else { return };
        let palette = self.palette;
        let (fill, edge, ink) = match self.look.tone {
            tone @ (Tone::Control | Tone::Rejected) => {
                (palette.color_of(tone), palette.color_of(tone), palette.canvas)
            }
            tone => (palette.raised, palette.wire, palette.color_of(tone)),
        };
        let (centre, number) = (self.footprint.inlet(), (index + 1).to_string());
        let size = if number.len() < 3 { 12.0 } else { 8.0 };
        surface.circle(centre, 8.5, fill, (1.0, edge));
        surface.text(centre - vec2(width(&number, size) / 2.0, 0.0), &number, size, ink);
    }
}
