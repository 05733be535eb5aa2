//! A mark for each run. A click opens it.

use arbitree_graph::display::number;
use arbitree_sim::sweep::Row;
use arbitree_sim::{Ending, Severity};
use eframe::egui::{Align2, Pos2, Rect, Role, Sense, Ui, WidgetInfo, pos2, remap, vec2};

use crate::window::icons;
use crate::window::theme::palette;
use crate::window::widgets::{font, paint_icon};

const MOST_MARKS: usize = 5_000;
const REACH: f32 = 12.0;

fn is_bad(row: &Row) -> bool {
    row.outcome == Ending::Failure || row.severity > Severity::Ok
}

fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [low, high] =
        values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
    if low < high { [low, high] } else { [low - 1.0, low + 1.0] }
}

/// Returns the run that was clicked.
pub(super) fn ui<'a>(
    ui: &mut Ui,
    height: f32,
    axis: &str,
    mut marks: Vec<([f64; 2], &'a Row)>,
) -> Option<&'a Row> {
    let (palette, (area, response)) =
        (palette(ui), ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK));
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Runs"));
    let (painter, inner) =
        (ui.painter_at(area), Rect::from_min_max(area.min + vec2(56.0, 14.0), area.max - vec2(22.0, 28.0)));
    painter.rect_filled(area, 5.0, palette.field);
    if marks.is_empty() {
        return None;
    }
    let [xs, ys] = [0, 1].map(|axis| extent(marks.iter().map(|(at, _)| at[axis])));
    let place = |[x, y]: [f64; 2]| {
        pos2(
            inner.left() + inner.width() * remap(x, xs[0]..=xs[1], 0.0..=1.0) as f32,
            inner.bottom() - inner.height() * remap(y, ys[0]..=ys[1], 0.0..=1.0) as f32,
        )
    };
    let label =
        |at: Pos2, anchor: Align2, text: String| painter.text(at, anchor, text, font(11.5), palette.weak);
    for y in [ys[0], ys[0].midpoint(ys[1]), ys[1]] {
        painter.hline(inner.x_range(), place([xs[0], y]).y, (1.0, palette.line));
        label(place([xs[0], y]) - vec2(10.0, 0.0), Align2::RIGHT_CENTER, number(y));
    }
    for (x, text) in [(xs[0], number(xs[0])), (xs[0].midpoint(xs[1]), axis.into()), (xs[1], number(xs[1]))] {
        label(place([x, ys[0]]) + vec2(0.0, 9.0), Align2::CENTER_TOP, text);
    }
    // Bad runs are painted last, and are the last to be left out.
    marks.sort_by_key(|(_, row)| is_bad(row));
    let marks = &marks[marks.len().saturating_sub(MOST_MARKS)..];
    for &(at, row) in marks {
        match (row.outcome, row.severity) {
            (Ending::Invalid, _) => {
                paint_icon(&painter, place(at), icons::ICON_ERROR, 13.0, palette.rejected)
            }
            (Ending::Failure, _) => {
                paint_icon(&painter, place(at), icons::ICON_CLOSE, 14.0, palette.rejected)
            }
            (_, Severity::Degraded) => {
                paint_icon(&painter, place(at), icons::ICON_WARNING, 11.0, palette.fallback)
            }
            (outcome, _) => {
                painter.circle_filled(
                    place(at),
                    2.8,
                    if outcome == Ending::Success { palette.control } else { palette.weak },
                );
            }
        }
    }
    let gap = |at: [f64; 2]| response.hover_pos().map_or(f32::MAX, |pointer| place(at).distance(pointer));
    let &(at, row) = marks
        .iter()
        .rev()
        .min_by(|one, other| gap(one.0).total_cmp(&gap(other.0)))
        .filter(|(at, _)| gap(*at) < REACH)?;
    painter.circle_stroke(place(at), 8.0, (1.5, palette.selection));
    let text = format!(
        "Seed {}: {}, health {}.\nClick to debug it.",
        row.seed,
        crate::window::panels::world::ending_in_words(row.outcome, row.ticks),
        row.severity.name()
    );
    response.on_hover_text_at_pointer(text).clicked().then_some(row)
}
