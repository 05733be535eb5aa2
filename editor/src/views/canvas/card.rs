//! Painting one card.

use arbitree_debugger::Breakpoint;
use arbitree_graph::Kind;
use arbitree_graph::internal::kinds::Group;
use arbitree_picture::card::{Badge, Tone, badges};
use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, StrokeKind, pos2, vec2};

use super::look;
use crate::model::editor::Editor;
use crate::model::scene::Card;
use crate::views::icons::{self, Icon};
use crate::views::theme::Palette;
use crate::views::widgets::{font, paint_icon, paint_line};

/// Below this zoom, cards are plain boxes with a name and one badge.
pub(super) const LEGIBLE_ZOOM: f32 = 0.45;
/// Below this one, a name has no room either.
const NAMED_ZOOM: f32 = 0.2;

pub(super) const FLAG_ICONS: [[Icon; 2]; 2] =
    [[icons::ICON_LOCK, icons::ICON_LOCK_OPEN_RIGHT], [icons::ICON_ANCHOR; 2]];

/// A card on the screen.
pub(super) struct Placed<'a> {
    pub(super) card: &'a Card,
    pub(super) rect: Rect,
    pub(super) zoom: f32,
}

impl Placed<'_> {
    /// A point by its distance from the top left corner or, for a negative `x`, the top right.
    fn at(&self, x: f32, y: f32) -> Pos2 {
        pos2(
            if x < 0.0 { self.rect.right() } else { self.rect.left() } + x * self.zoom,
            self.rect.top() + y * self.zoom,
        )
    }

    fn rows(&self) -> [f32; 2] {
        if self.card.node.kind.is_helper() { [15.0, 32.0] } else { [16.0, 36.0] }
    }

    /// Where `interruptible` and `last_resort` are toggled.
    pub(super) fn flag_rects(&self) -> [Rect; 2] {
        [-35.0, -16.0]
            .map(|x| Rect::from_center_size(self.at(x, self.rows()[1]), vec2(18.0, 18.0) * self.zoom))
    }

    /// Kinds differ in shape: arbitrators are square, leaves round, helpers pills.
    fn rounding(&self) -> f32 {
        let kind = self.card.node.kind;
        self.zoom
            * match kind.spec().group {
                _ if kind.is_helper() => 23.0,
                _ if kind.is_arbitrator() => 1.0,
                Group::Flow | Group::Decorator => 5.0,
                _ => 12.0,
            }
    }

    pub(super) fn paint_plain(&self, painter: &Painter, editor: &Editor, palette: &Palette) {
        let tone = look::tone(editor, self.card);
        if self.zoom >= NAMED_ZOOM {
            self.paint_body(painter, editor, palette, tone);
            let name = self.card.node.name.as_deref().unwrap_or(&self.card.id);
            let (mut area, size) = (self.rect.shrink2(vec2(10.0 * self.zoom, 0.0)), 7.0 + 9.0 * self.zoom);
            // There is room for one badge: the last that has a colour.
            let is_coloured = |badge: &Badge| !matches!(badge.tone, Tone::Dim | Tone::Neutral);
            if let Some(badge) = self.badges(editor).into_iter().flatten().rfind(is_coloured) {
                paint_icon(
                    painter,
                    area.right_center() - vec2(size / 2.0, 0.0),
                    look::icon(badge.symbol),
                    size,
                    palette.color_of(badge.tone),
                );
                area.max.x -= size;
            }
            return paint_line(painter, area, name, size, palette.color_of(tone));
        }
        let color = match tone {
            _ if editor.selection.contains(&self.card.id) => palette.selection,
            Tone::Neutral => palette.wire,
            Tone::Dim => palette.line,
            tone => palette.color_of(tone),
        };
        painter.rect_filled(
            Rect::from_min_size(self.rect.min, self.rect.size().max(vec2(2.0, 1.0))),
            0.0,
            color,
        );
    }

    pub(super) fn paint(&self, painter: &Painter, editor: &Editor, palette: &Palette) {
        let (card, zoom, [top, bottom]) = (self.card, self.zoom, self.rows());
        let tone = look::tone(editor, card);
        self.paint_body(painter, editor, palette, tone);
        let ink = if tone == Tone::Dim { palette.weak } else { palette.text };
        let inset = if card.node.kind.is_helper() { 6.0 } else { 0.0 };
        paint_icon(
            painter,
            self.at(24.0 + inset / 2.0, top),
            icons::of_kind(card.node.kind),
            17.0 * zoom,
            ink,
        );
        let line = |left: f32, right: f32, y: f32| Rect::from_two_pos(self.at(left, y), self.at(right, y));
        let badges_width = if card.node.kind.is_helper() { 34.0 } else { 60.0 };
        paint_line(
            painter,
            line(37.0 + inset / 2.0, -badges_width, top),
            card.node.name.as_deref().unwrap_or(&card.id),
            14.0 * zoom,
            ink,
        );
        self.paint_badges(painter, editor, palette);

        let option = editor.scene.option(card).map(|(option, _)| option);
        let (detail, detail_tone) = look::detail(editor, card);
        let right = if option.is_some() { -46.0 } else { -10.0 - inset };
        paint_line(
            painter,
            line(16.0 + inset, right, bottom),
            &detail,
            12.0 * zoom,
            palette.color_of(detail_tone),
        );
        if let Some(option) = option {
            for ((rect, set), icons) in
                self.flag_rects().into_iter().zip([option.interruptible, option.last_resort]).zip(FLAG_ICONS)
            {
                // Both locks say something; an anchor that is not set is only a place to click.
                let color = if set {
                    ink
                } else if icons[0].codepoint == icons[1].codepoint {
                    palette.wire.gamma_multiply(0.6)
                } else {
                    palette.weak
                };
                paint_icon(painter, rect.center(), icons[usize::from(set)], 14.0 * zoom, color);
            }
        }
        if let Some(share) = look::cost_share(editor, card) {
            let track = Rect::from_two_pos(self.at(88.0, bottom - 2.5), self.at(-50.0, bottom + 2.5));
            painter.rect_filled(track, 2.0, palette.line);
            painter.rect_filled(
                track.with_max_x(track.left() + track.width() * share),
                2.0,
                if tone == Tone::Control { palette.control } else { palette.weak },
            );
        }
        self.paint_tags(painter, editor, palette);
    }

    fn paint_body(&self, painter: &Painter, editor: &Editor, palette: &Palette, tone: Tone) {
        let (rect, rounding) = (self.rect, self.rounding());
        let tinted = |color: Color32| {
            (palette.card.lerp_to_gamma(color, 0.13), Stroke::new(2.0 * self.zoom.max(0.7), color))
        };
        let (fill, edge) = match tone {
            Tone::Dim => (palette.card.lerp_to_gamma(palette.canvas, 0.6), Stroke::new(1.0, palette.line)),
            Tone::Neutral => (palette.card, Stroke::new(1.0, palette.wire)),
            tone => tinted(palette.color_of(tone)),
        };
        painter.rect(rect, rounding, fill, edge, StrokeKind::Inside);
        if self.card.node.kind.is_arbitrator() {
            painter.rect_filled(rect.with_max_x(rect.left() + 5.0 * self.zoom), 0.0, edge.color);
        } else if self.card.node.kind == Kind::Subtree {
            painter.rect_stroke(
                rect.shrink(3.5 * self.zoom),
                rounding * 0.75,
                (1.0, edge.color),
                StrokeKind::Inside,
            );
        }
        let is_stepped =
            editor.shown.stepped().is_some_and(|node| editor.shown.instance(&self.card.id) == Some(node));
        for (shown, gap, color) in [
            (editor.selection.contains(&self.card.id), 2.0, palette.selection),
            (is_stepped, 5.0, palette.text),
        ] {
            if shown {
                painter.rect_stroke(rect.expand(gap), rounding + gap, (2.0, color), StrokeKind::Outside);
            }
        }
    }

    fn badges(&self, editor: &Editor) -> [Option<Badge>; 3] {
        let report = editor.shown.report(&self.card.id);
        report.map_or([None; 3], |(index, report)| badges(report, editor.shown.is_on_path(index)))
    }

    fn paint_badges(&self, painter: &Painter, editor: &Editor, palette: &Palette) {
        let badges = self.badges(editor);
        let places: &[(usize, f32)] = match self.card.node.kind {
            Kind::Estimator if badges[1].is_none() => &[],
            Kind::Verifier | Kind::Estimator => &[(1, -24.0)],
            _ => &[(0, -50.0), (1, -33.0), (2, -16.0)],
        };
        for &(place, x) in places {
            let centre = self.at(x, self.rows()[0]);
            match badges[place] {
                Some(badge) if place == 2 => {
                    painter.circle_filled(centre, 8.5 * self.zoom, palette.fallback);
                    paint_icon(painter, centre, look::icon(badge.symbol), 13.0 * self.zoom, palette.canvas);
                }
                Some(badge) => paint_icon(
                    painter,
                    centre,
                    look::icon(badge.symbol),
                    15.0 * self.zoom,
                    palette.color_of(badge.tone),
                ),
                None => {
                    painter.circle_filled(centre, 1.5 * self.zoom, palette.wire.gamma_multiply(0.6));
                }
            }
        }
    }

    /// Small labels on the top edge.
    fn paint_tags(&self, painter: &Painter, editor: &Editor, palette: &Palette) {
        let (card, document) = (self.card, editor.document());
        let mut tags: Vec<(Option<Icon>, String, Color32)> = Vec::new();
        let mut tag = |icon, text: &str, color| tags.push((icon, text.into(), color));
        let roles =
            document.roles.iter().filter(|(_, root)| **root == card.id).map(|(role, _)| role.as_str());
        for name in (document.root.as_ref() == Some(&card.id)).then_some("root").into_iter().chain(roles) {
            tag(None, name, palette.weak);
        }
        if card.is_draft && card.parent.is_none() {
            tag(None, "draft", palette.weak);
        }
        match editor.shown.problems_of(&card.id).map(|problem| problem.is_error()).max() {
            Some(true) => tag(Some(icons::ICON_ERROR), "", palette.rejected),
            Some(false) => tag(Some(icons::ICON_WARNING), "", palette.fallback),
            None => {}
        }
        let key = editor
            .frame()
            .zip(editor.shown.instance(&card.id))
            .map(|(frame, index)| frame.compiled.key(index));
        for fault in editor
            .frame()
            .iter()
            .flat_map(|frame| frame.faults.iter())
            .filter(|fault| fault.node == card.id || Some(&fault.node) == key)
        {
            tag(Some(icons::ICON_BUG_REPORT), fault.kind.name(), palette.rejected);
        }
        if editor
            .breakpoints
            .iter()
            .any(|breakpoint| matches!(breakpoint, Breakpoint::Node(id, _) if *id == card.id))
        {
            tag(Some(icons::ICON_PAUSE_CIRCLE), "", palette.selection);
        }
        if card.node.note.is_some() {
            tag(Some(icons::ICON_STICKY_NOTE_2), "", palette.weak);
        }
        if card.hides > 0 {
            tag(None, &format!("+{} hidden", card.hides), palette.text);
        }
        let mut left = self.at(14.0, -1.0);
        for (icon, text, color) in tags {
            let galley = painter.layout_no_wrap(text, font(10.5 * self.zoom), color);
            let width = galley.size().x
                + self.zoom * if icon.is_some() { 18.0 + 4.0 * f32::from(!galley.is_empty()) } else { 10.0 };
            let rect = Align2::LEFT_CENTER.anchor_size(left, vec2(width, 14.0 * self.zoom));
            painter.rect(
                rect,
                7.0 * self.zoom,
                palette.canvas,
                (1.0, color.gamma_multiply(0.6)),
                StrokeKind::Inside,
            );
            if let Some(icon) = icon {
                paint_icon(painter, left + vec2(9.0 * self.zoom, 0.0), icon, 11.0 * self.zoom, color);
            }
            painter.galley(
                rect.right_center() - galley.size() * vec2(1.0, 0.5) - vec2(5.0 * self.zoom, 0.0),
                galley,
                color,
            );
            left.x += width + 3.0 * self.zoom;
        }
    }
}
