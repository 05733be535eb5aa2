//! The report's plots, as SVG.

use arbitree_graph::display::number;
use arbitree_sweep::{Row, Tuning};

use super::escaped;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 240.0;
/// The room for labels.
const LEFT: f64 = 90.0;
const BELOW: f64 = 44.0;
const GOOD: &str = "#0b7a5c";
const BAD: &str = "#b3261e";
const MOST_LABELS: usize = 10;

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>", escaped(words))
}

/// The middle of one of `count` columns.
fn column(place: usize, count: usize) -> f64 {
    LEFT + (WIDTH - LEFT) * (place as f64 + 0.5) / count as f64
}

fn frame(across: &str, labels: &[String], up: &str, content: String) -> String {
    let shown = labels.iter().enumerate().step_by(labels.len().div_ceil(MOST_LABELS).max(1));
    let labels = String::from_iter(
        shown.map(|(place, label)| text(column(place, labels.len()), HEIGHT + 16.0, "middle", label)),
    );
    let titles =
        text((LEFT + WIDTH) / 2.0, HEIGHT + 36.0, "middle", across) + text(0.0, -8.0, "start", up).as_str();
    let (height, axes) = (
        HEIGHT + BELOW + 24.0,
        format!("<path d=\"M{LEFT} 0V{HEIGHT}H{WIDTH}\" fill=\"none\" stroke=\"#aab2c0\"/>"),
    );
    format!(
        "<svg class=\"plot\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 -24 {WIDTH} {height}\">{axes}{labels}{titles}{content}</svg>\n"
    )
}

/// Each mark has its value, its interval, and whether it is bad.
fn marks(across: &str, labels: &[String], up: &str, marks: &[(f64, [f64; 2], bool)]) -> String {
    let (low, high) = marks
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), (_, ends, _)| (low.min(ends[0]), high.max(ends[1])));
    let y = |value: f64| {
        if high > low { HEIGHT - 10.0 - (HEIGHT - 20.0) * (value - low) / (high - low) } else { HEIGHT / 2.0 }
    };
    let scale =
        [low, (low + high) / 2.0, high].map(|value| text(LEFT - 8.0, y(value) + 4.0, "end", &number(value)));
    let mark = |(place, &(value, [from, to], is_bad)): (usize, &(f64, [f64; 2], bool))| {
        let (x, at, color) = (column(place, marks.len()), y(value), if is_bad { BAD } else { GOOD });
        let shape = match is_bad {
            true => format!(
                "<path d=\"M{x:.1} {at:.1}m-4 -4l8 8m0 -8l-8 8\" stroke=\"{color}\" stroke-width=\"2\"/>"
            ),
            false => format!("<circle cx=\"{x:.1}\" cy=\"{at:.1}\" r=\"3.5\" fill=\"{color}\"/>"),
        };
        format!("<path d=\"M{x:.1} {:.1}V{:.1}\" stroke=\"{color}\"/>{shape}", y(from), y(to))
    };
    let up = format!("{up}; a cross has a run that failed or lost its health");
    frame(across, labels, &up, scale.into_iter().chain(marks.iter().enumerate().map(mark)).collect())
}

pub(super) fn runs(rows: &[Row]) -> String {
    let all = Vec::from_iter(rows.iter().map(|row| (row.ticks as f64, [row.ticks as f64; 2], row.is_bad())));
    marks("seed", &Vec::from_iter(rows.iter().map(|row| row.seed.to_string())), "ticks", &all)
}

/// Nothing for more than two parameters.
pub(super) fn tuning(tuning: &Tuning) -> String {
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
                let place = |name: &str, values: &[&arbitree_graph::Json]| values.iter().position(|value| Some(*value) == point.params.get(name));
                let (x, y) = (column(place(across, columns)?, columns.len()), middle(place(up, rows)?));
                let (color, opacity, cross) = if point.bad_runs > 0 { (BAD, 0.2, " ✕") } else { (GOOD, 0.05 + 0.55 * tuning.merit(point.mean), "") };
                let label = (width > 48.0 && height > 14.0).then(|| text(x, y + 4.0, "middle", &(number(point.mean) + cross)));
                let (left, top) = (x - width / 2.0, y - height / 2.0);
                Some(format!("<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{color}\" fill-opacity=\"{opacity:.2}\"/>{}", label.unwrap_or_default()))
            });
            let scale = labels(rows)
                .into_iter()
                .enumerate()
                .map(|(row, label)| text(LEFT - 8.0, middle(row) + 4.0, "end", &label));
            let title = format!(
                "{up}; each cell has {}, darker is better, and a cross has bad runs",
                tuning.goal.metric
            );
            frame(
                across,
                &labels(columns),
                &title,
                cells.chain(scale.step_by(rows.len().div_ceil(MOST_LABELS))).collect(),
            )
        }
        _ => String::new(),
    }
}
