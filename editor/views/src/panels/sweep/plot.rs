//! A mark for each run. A click opens it.

use arbitree_run::{Ending, Severity};
use arbitree_sweep::Row;
use eframe::egui::{RichText, Role, Sense, Ui, WidgetInfo, vec2};
use egui_plot::{MarkerShape, PlotResponse, Points, uniform_grid_spacer};

use crate::theme::palette;
use crate::widgets;

const MOST_MARKS: usize = 5_000;
const REACH: f32 = 12.0;

/// Returns the run that was clicked.
pub(super) fn ui<'a>(
    ui: &mut Ui,
    height: f32,
    axis: &str,
    mut marks: Vec<([f64; 2], &'a Row)>,
) -> Option<&'a Row> {
    // Bad runs are the last to be left out.
    marks.sort_by_key(|(_, row)| row.is_bad());
    let (palette, marks) = (palette(ui), &marks[marks.len().saturating_sub(MOST_MARKS)..]);
    let sign = |row: &Row| match (row.outcome, row.severity) {
        (Ending::Invalid, _) => 4,
        (Ending::Failure, _) => 3,
        (_, Severity::Degraded) => 2,
        (outcome, _) => usize::from(outcome == Ending::Success),
    };
    // Bad runs are painted last.
    let signs = [
        (MarkerShape::Circle, 2.8, palette.weak),
        (MarkerShape::Circle, 2.8, palette.control),
        (MarkerShape::Up, 5.0, palette.fallback),
        (MarkerShape::Cross, 5.5, palette.rejected),
        (MarkerShape::Diamond, 5.5, palette.rejected),
    ];
    // The base step is 8 points long, and labels need more.
    let grid = |times: f64, least: f64| {
        uniform_grid_spacer(move |input| [widgets::axis_step((input.base_step_size * times).max(least)); 3])
    };
    let PlotResponse { response, transform, .. } = widgets::fixed_plot("runs")
        .height(height)
        .x_axis_label(RichText::new(axis).small().weak())
        .y_axis_min_width(40.0)
        .grid_color(palette.line)
        .grid_fade(0.0)
        .x_grid_spacer(grid(10.0, if axis == "seed" { 1.0 } else { 0.0 }))
        .y_grid_spacer(grid(4.0, 0.0))
        .set_margin_fraction(vec2(0.04, 0.1))
        .sense(Sense::CLICK)
        .show(ui, |plot| {
            for (on_screen, (shape, radius, color)) in signs.into_iter().enumerate() {
                let points = marks.iter().filter(|(_, row)| sign(row) == on_screen).map(|(at, _)| *at);
                plot.points(
                    Points::new("", Vec::from_iter(points))
                        .shape(shape)
                        .radius(radius)
                        .color(color)
                        .allow_hover(false),
                );
            }
        });
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Runs"));
    let on_screen = |at: [f64; 2]| transform.position_from_point(&at.into());
    let gap = |at: [f64; 2]| response.hover_pos().map_or(f32::MAX, |pointer| on_screen(at).distance(pointer));
    let &(at, row) = marks
        .iter()
        .rev()
        .min_by(|one, other| gap(one.0).total_cmp(&gap(other.0)))
        .filter(|(at, _)| gap(*at) < REACH)?;
    ui.painter().circle_stroke(on_screen(at), 8.0, (1.5, palette.selection));
    let text = format!(
        "Seed {}: {}, health {}.\nClick to debug it.",
        row.seed,
        crate::panels::world::ending_in_words(row.outcome, row.ticks),
        row.severity.name()
    );
    response.on_hover_text_at_pointer(text).clicked().then_some(row)
}
