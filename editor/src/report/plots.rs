//! The report's plots, as SVG.

use arbitree_graph::display::number;
use arbitree_sweep::{Row, Tuning};
use maud::{Markup, html};

use super::visible;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 240.0;
/// The room for labels.
const LEFT: f64 = 90.0;
const BELOW: f64 = 44.0;
const GOOD: &str = "#0b7a5c";
const BAD: &str = "#b3261e";
const MOST_LABELS: usize = 10;

fn short(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> Markup {
    html! { text x=(short(x)) y=(short(y)) text-anchor=(anchor) { (visible(words)) } }
}

/// The middle of one of `count` columns.
fn column(index: usize, count: usize) -> f64 {
    LEFT + (WIDTH - LEFT) * (index as f64 + 0.5) / count as f64
}

fn frame(across: &str, labels: &[String], up: &str, content: Markup) -> Markup {
    let shown = labels.iter().enumerate().step_by(labels.len().div_ceil(MOST_LABELS).max(1));
    let height = HEIGHT + BELOW + 24.0;
    html! {
        svg.plot width=(WIDTH) height=(height) viewBox=(format!("0 -24 {WIDTH} {height}")) {
            path d=(format!("M{LEFT} 0V{HEIGHT}H{WIDTH}")) fill="none" stroke="#aab2c0" {}
            @for (index, label) in shown { (text(column(index, labels.len()), HEIGHT + 16.0, "middle", label)) }
            (text((LEFT + WIDTH) / 2.0, HEIGHT + 36.0, "middle", across))
            (text(0.0, -8.0, "start", up))
            (content)
        }
    }
}

/// Each mark has its value, its interval, and whether it is bad.
fn marks(across: &str, labels: &[String], up: &str, marks: &[(f64, [f64; 2], bool)]) -> Markup {
    let (low, high) = marks
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), (_, ends, _)| (low.min(ends[0]), high.max(ends[1])));
    let y = |value: f64| {
        if high > low { HEIGHT - 10.0 - (HEIGHT - 20.0) * (value - low) / (high - low) } else { HEIGHT / 2.0 }
    };
    let content = html! {
        @for value in [low, (low + high) / 2.0, high] { (text(LEFT - 8.0, y(value) + 4.0, "end", &number(value))) }
        @for (index, &(value, [from, to], is_bad)) in marks.iter().enumerate() {
            @let (x, at) = (short(column(index, marks.len())), short(y(value)));
            path d=(format!("M{x} {:.1}V{:.1}", y(from), y(to))) stroke=(if is_bad { BAD } else { GOOD }) {}
            @if is_bad {
                path d=(format!("M{x} {at}m-4 -4l8 8m0 -8l-8 8")) stroke=(BAD) stroke-width="2" {}
            } @else {
                circle cx=(x) cy=(at) r="3.5" fill=(GOOD) {}
            }
        }
    };
    frame(across, labels, &format!("{up}; a cross has a run that failed or lost its health"), content)
}

pub(super) fn runs(rows: &[Row]) -> Markup {
    let all = Vec::from_iter(rows.iter().map(|row| (row.ticks as f64, [row.ticks as f64; 2], row.is_bad())));
    marks("seed", &Vec::from_iter(rows.iter().map(|row| row.seed.to_string())), "ticks", &all)
}

/// Nothing for more than two parameters.
pub(super) fn tuning(tuning: &Tuning) -> Markup {
    let labels = |values: &[&arbitree_graph::Json]| Vec::from_iter(values.iter().map(ToString::to_string));
    match &tuning.axes()[..] {
        [(name, values)] => {
            let all = Vec::from_iter(
                tuning.points.iter().map(|point| (point.mean, point.interval, point.bad_runs > 0)),
            );
            marks(name, &labels(values), &format!("{}, with its 95% interval", tuning.goal.metric), &all)
        }
        [(across, columns), (up, rows)] => {
            let (width, height) = ((WIDTH - LEFT) / columns.len() as f64, HEIGHT / rows.len() as f64);
            let middle = |row: usize| HEIGHT - height * (row as f64 + 0.5);
            let cells = tuning.points.iter().filter_map(|point| {
                let index = |name: &str, values: &[&arbitree_graph::Json]| {
                    values.iter().position(|value| Some(*value) == point.params.get(name))
                };
                let (x, y) = (column(index(across, columns)?, columns.len()), middle(index(up, rows)?));
                let (color, opacity, cross) =
                    if point.bad_runs > 0 { (BAD, 0.2, " ✕") } else { (GOOD, 0.05 + 0.55 * tuning.merit(point.mean), "") };
                Some(html! {
                    rect x=(short(x - width / 2.0)) y=(short(y - height / 2.0)) width=(short(width))
                        height=(short(height)) fill=(color) fill-opacity=(format!("{opacity:.2}")) {}
                    @if width > 48.0 && height > 14.0 { (text(x, y + 4.0, "middle", &(number(point.mean) + cross))) }
                })
            });
            let scale = labels(rows).into_iter().enumerate().step_by(rows.len().div_ceil(MOST_LABELS));
            let content = html! {
                @for cell in cells { (cell) }
                @for (row, label) in scale { (text(LEFT - 8.0, middle(row) + 4.0, "end", &label)) }
            };
            let title = format!(
                "{up}; each cell has {}, darker is better, and a cross has bad runs",
                tuning.goal.metric
            );
            frame(across, &labels(columns), &title, content)
        }
        _ => Markup::default(),
    }
}
