//! Painting a chart, for the window and for pictures alike.

use arbitree_agent::{Compiled, NodeIndex, NodeReport};
use arbitree_graph::Kind;
use arbitree_graph::display::number;
use arbitree_graph::settings::HISTORY;
use ecolor::Color32;
use emath::{Rect, pos2, vec2};

use super::{Arrow, Chart, Part, Shape};
use crate::caption::{DETAIL_LEFT, DETAIL_SIZE, NAME_LEFT, NAME_SIZE};
use crate::card::{self, Tone};
use crate::geometry::Path;
use crate::icons;
use crate::paint::{Surface, badge};
use crate::palette::Palette;
use crate::text::clipped;

/// The tick that a chart shows.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub compiled: &'a Compiled,
    pub reports: &'a [NodeReport],
    /// The node of the program that stands for an id.
    pub instance: &'a dyn Fn(&str) -> Option<NodeIndex>,
}

impl Live<'_> {
    fn report(&self, id: &str) -> Option<&NodeReport> {
        self.reports.get((self.instance)(id)? as usize)
    }

    /// For how long its machine has been in the state, if it is there.
    fn seconds_in(&self, shape: &Shape) -> Option<f64> {
        let (state, seconds) = self.report(&shape.machine.as_ref()?.0)?.state?;
        ((self.instance)(&shape.id)? == state).then_some(seconds)
    }

    /// The machine and the transition's index, in the program.
    pub fn transition(&self, machine: &str, number: usize) -> Option<(NodeIndex, u32)> {
        let machine = (self.instance)(machine)?;
        let (first, all) = self.compiled.program().transitions_of(machine);
        (number < all.len()).then_some((machine, first + number as u32))
    }

    fn has_fired(&self, arrow: &Arrow) -> bool {
        let found = arrow.transition.and_then(|(_, number)| self.transition(&arrow.machine, number));
        found.is_some_and(|(machine, index)| self.reports[machine as usize].has_fired(index))
    }
}

/// Paints what is within `visible`.
pub fn paint(
    surface: &mut impl Surface,
    chart: &Chart,
    visible: Rect,
    live: Option<Live<'_>>,
    palette: &Palette,
) {
    for shape in chart.shapes.iter().filter(|shape| shape.rect.intersects(visible)) {
        match shape.part {
            Part::Row => row(surface, shape, live, palette),
            _ => state(surface, shape, live, palette),
        }
    }
    let shown =
        chart.arrows.iter().filter(|arrow| arrow.path.bounds().union(arrow.label_rect).intersects(visible));
    let mut arrows =
        Vec::from_iter(shown.map(|arrow| (arrow, live.is_some_and(|live| live.has_fired(arrow)))));
    arrows.sort_by_key(|&(_, has_fired)| has_fired);
    for &(arrow, has_fired) in &arrows {
        let stroke = if has_fired { (3.0, palette.control) } else { (1.4, palette.wire) };
        surface.line(&arrow.path, stroke, false);
        if let [.., before, tip] = arrow.path.0[..] {
            let back = if tip.y > before.y { -7.0 } else { 7.0 };
            surface.line(&Path(vec![tip + vec2(-4.5, back), tip, tip + vec2(4.5, back)]), stroke, false);
        }
    }
    for (arrow, has_fired) in arrows {
        let rect = arrow.label_rect;
        if arrow.transition.is_none() {
            surface.circle(rect.center(), 5.0, palette.weak, (0.0, Color32::TRANSPARENT));
            continue;
        }
        let (edge, ink) =
            if has_fired { (palette.control, palette.control) } else { (palette.line, palette.text) };
        surface.rect(rect, 4.0, palette.canvas, (1.0, edge));
        surface.text(pos2(rect.left() + 7.0, rect.center().y), &arrow.label, DETAIL_SIZE, ink);
    }
}

fn state(surface: &mut impl Surface, shape: &Shape, live: Option<Live<'_>>, palette: &Palette) {
    let (rect, node) = (shape.rect, &shape.node);
    let report = live.as_ref().and_then(|live| live.report(&shape.id));
    let seconds = live.and_then(|live| live.seconds_in(shape));
    let is_suspended = report.is_none_or(|report| report.status.is_none() && !report.is_entered);
    let is_large = rect.height() > 1.5 * crate::caption::HEAD_HEIGHT;
    let ground = if is_large { palette.card.lerp_to_gamma(palette.canvas, 0.55) } else { palette.card };
    let (fill, edge) = match seconds {
        Some(_) if is_suspended => (ground, (2.0, palette.fallback)),
        Some(_) => (
            ground.lerp_to_gamma(palette.control, if is_large { 0.05 } else { 0.16 }),
            (2.0, palette.control),
        ),
        None if shape.part == Part::Machine || node.disabled => (ground, (1.0, palette.line)),
        None => (ground, (1.0, palette.wire)),
    };
    surface.rect(rect, 11.0, fill, edge);
    if shape.part == (Part::State { is_final: true }) {
        surface.rect(rect.shrink(4.0), 8.0, Color32::TRANSPARENT, (1.0, edge.1));
    }
    let ink = if node.disabled { palette.weak } else { palette.text };
    surface.icon(rect.min + vec2(NAME_LEFT - 10.0, 14.0), icons::of_kind(node.kind), 15.0, ink);
    surface.text(rect.min + vec2(NAME_LEFT, 14.0), &shape.name, NAME_SIZE, ink);
    let error = report.and_then(|report| report.error.as_ref());
    let (detail, tone) = match (error, seconds) {
        (Some(error), _) => (error.message().into(), Tone::Rejected),
        (None, Some(seconds)) if is_suspended => {
            (format!("suspended, {} s", number(seconds)), Tone::Fallback)
        }
        (None, Some(seconds)) => (format!("for {} s", number(seconds)), Tone::Control),
        _ if node.disabled => ("disabled".into(), Tone::Dim),
        _ if node.kind == Kind::StateMachine && node.get(HISTORY) => ("with history".into(), Tone::Dim),
        _ => (node.kind.name().replace('_', " "), Tone::Dim),
    };
    let detail = clipped(&detail, DETAIL_SIZE, rect.width() - 2.0 * DETAIL_LEFT);
    surface.text(rect.min + vec2(DETAIL_LEFT, 30.0), &detail, DETAIL_SIZE, palette.color_of(tone));
}

fn row(surface: &mut impl Surface, shape: &Shape, live: Option<Live<'_>>, palette: &Palette) {
    let (rect, middle) = (shape.rect, shape.rect.center().y);
    let report = live.as_ref().and_then(|live| live.report(&shape.id));
    let is_dim = report.is_some_and(|report| card::tone(report, false) == Tone::Dim);
    let ink = if is_dim { palette.weak } else { palette.text };
    surface.rect(rect, 5.0, palette.raised, (0.0, Color32::TRANSPARENT));
    surface.icon(pos2(rect.left() + 11.0, middle), icons::of_kind(shape.node.kind), 13.0, ink);
    surface.text(pos2(rect.left() + 22.0, middle), &shape.name, NAME_SIZE - 1.0, ink);
    if let Some(found) =
        report.and_then(|report| card::badges(report, report.active).into_iter().flatten().last())
    {
        badge(surface, pos2(rect.right() - 12.0, middle), found, 14.0, palette);
    }
}
