//! The ratings of `best_of` nodes, painted on their items in the world.

use arbitree_agent::best_of::ranked;
use arbitree_agent::{NodeIndex, NodeReport, Value};
use arbitree_debugger::Frame;
use arbitree_graph::display::number;
use arbitree_run::Point;
use eframe::egui::{Align2, vec2};

use super::picture::Picture;
use crate::theme::palette_on;
use crate::widgets::font;

const MOST_ITEMS: usize = 64;

fn as_point(value: &Value) -> Option<Point> {
    let (x, y) = match value.as_list() {
        Some([x, y]) => (x, y),
        _ => value.get("x").zip(value.get("y"))?,
    };
    Some([x.as_float()? as _, y.as_float()? as _])
}

/// The item itself, if it is a point, or else a field of it that is one.
fn place_of(item: &Value) -> Option<Point> {
    let named = ["at", "position", "pos"].into_iter().filter_map(|name| item.get(name));
    let fields = item.as_map().into_iter().flat_map(|fields| fields.values());
    [item].into_iter().chain(named).chain(fields).find_map(as_point)
}

impl Picture {
    /// Those of the `selected` node if it has any, and else those of all.
    pub(super) fn paint_ratings(&self, frame: &Frame, reports: &[NodeReport], selected: Option<NodeIndex>) {
        let (palette, only) =
            (palette_on(self.background), selected.filter(|&node| !reports[node as usize].items.is_empty()));
        for (node, report) in (0..).zip(reports).filter(|(node, _)| only.is_none_or(|only| only == *node)) {
            let Some(ranking) = frame.compiled.program().node(node).kind.item_ranking() else { continue };
            // The best is painted last, over the others.
            for (rank, rated) in ranked(&report.items, ranking).into_iter().take(MOST_ITEMS).enumerate().rev()
            {
                let Some(at) = place_of(&rated.item).map(|place| self.point(place)) else { continue };
                let (text, ink) = match rated.cost {
                    Some(cost) if report.pick == Some(rated.position) => {
                        (format!("#1 · {}", number(cost)), palette.control)
                    }
                    Some(cost) => (format!("#{} · {}", rank + 1, number(cost)), palette.text),
                    None => ("left out".into(), palette.weak),
                };
                let galley = self.painter.layout_no_wrap(text, font(11.0), ink);
                let plate =
                    Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 9.0), galley.size() + vec2(8.0, 2.0));
                self.painter.circle_stroke(at, 7.0, (1.5, ink));
                self.painter.rect_filled(plate, 3.0, palette.panel.gamma_multiply(0.9));
                self.painter.galley(plate.min + vec2(4.0, 1.0), galley, ink);
            }
        }
    }
}
