//! A metric against the parameters of a sweep, and taking the best of them.

use arbitree_graph::display::number;
use arbitree_graph::edit::Edit;
use arbitree_graph::{Document, Json};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Effect};
use arbitree_model::state::SweepProgress;
use arbitree_run::params::edit_for;
use arbitree_sweep::{Goal, Point, Tuning};
use eframe::egui::{
    Align2, Button, ComboBox, Painter, Pos2, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use crate::icons;
use crate::outbox::Outbox;
use crate::theme::{Palette, palette};
use crate::widgets::{self, font};

const HEIGHT: f32 = 190.0;
/// The room for labels, at the left and below.
const MARGINS: [f32; 2] = [64.0, 34.0];
const MOST_LABELS: usize = 8;

#[derive(Default)]
pub(super) struct TuningView {
    goal: Goal,
    /// With the number of runs that it is of.
    known: Option<(usize, Tuning)>,
    /// The setting that was last applied, and the graph with it.
    applied: Option<(String, Document)>,
}

impl TuningView {
    pub(super) fn forget(&mut self) {
        self.known = None;
    }

    /// A click on a point chooses its group.
    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        progress: &SweepProgress,
        group: &mut usize,
        editor: &Editor,
        out: &mut Outbox,
    ) {
        if progress.plan.current.is_empty() {
            return;
        }
        ui.horizontal(|ui| self.goal_ui(ui, progress));
        let runs = progress.report.runs;
        if self.known.as_ref().is_none_or(|(of, tuning)| *of != runs || tuning.goal != self.goal) {
            self.known = progress.results.tuning(&self.goal).ok().map(|tuning| (runs, tuning));
        }
        let Some((_, tuning)) = &self.known else { return };
        if let Some(point) = chart(ui, tuning) {
            let is_of_point = |it: &arbitree_sweep::Group| it.label.params == point.params;
            *group = progress.report.groups.iter().position(is_of_point).unwrap_or(*group);
        }
        best(ui, tuning, &mut self.applied, editor, out);
        ui.separator();
    }

    fn goal_ui(&mut self, ui: &mut Ui, progress: &SweepProgress) {
        ui.weak("Best is the");
        ui.selectable_value(&mut self.goal.highest, true, "highest");
        ui.selectable_value(&mut self.goal.highest, false, "lowest");
        ui.name_inputs("Goal", |ui| {
            ComboBox::from_id_salt("goal").selected_text(&self.goal.metric).show_ui(ui, |ui| {
                for name in progress.results.metrics() {
                    ui.selectable_value(&mut self.goal.metric, name.into(), name);
                }
            })
        });
    }
}

fn best(
    ui: &mut Ui,
    tuning: &Tuning,
    applied: &mut Option<(String, Document)>,
    editor: &Editor,
    out: &mut Outbox,
) {
    let (point, state) = (&tuning.points[tuning.best], &editor.sweep);
    if tuning.is_tie() {
        return drop(ui.label(format!("All settings do alike in {}.", tuning.goal.metric)));
    }
    if tuning.points.iter().any(|point| point.bad_runs > 0) {
        widgets::remark(
            ui,
            icons::ICON_CLOSE,
            palette(ui).rejected,
            "has runs that fail, break a rule or lose their health",
        );
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(format!("Best: {}, with {} {}", point.name(), tuning.goal.metric, point.in_words()))
            .on_hover_text("It is the best of those with the fewest runs that fail or lose their health.");
        let is_applied = applied
            .as_ref()
            .is_some_and(|(name, graph)| *name == point.name() && graph.runs_like(editor.document()));
        if ui
            .add_enabled(
                !state.is_running && !is_applied,
                Button::new(if is_applied { "Applied" } else { "Apply" }),
            )
            .clicked()
        {
            let project = editor.workspace.project();
            let edits = point.params.iter().map(|(name, value)| edit_for(&project, name, value.clone()));
            let edit = edits.collect::<Result<_, _>>().map(Edit::All);
            *applied = edit
                .clone()
                .ok()
                .and_then(|edit| Some((point.name(), project.document.with_edit(edit).ok()?.0)));
            out.push(edit.map_or_else(Action::Refuse, Action::from));
        }
        let confirm =
            Button::new(if state.is_confirming { "Confirming…" } else { "Confirm on fresh seeds" });
        let confirm = ui.add_enabled(!state.is_running && !state.is_confirming, confirm);
        out.push_if(confirm.clicked(), Effect::ConfirmTuning(tuning.goal.clone()));
    });
    match state.confirmation.as_ref().filter(|(goal, _)| *goal == tuning.goal) {
        Some((_, Ok(it))) if it.confirmed => {
            widgets::remark(ui, icons::ICON_CHECK, palette(ui).control, &it.to_string())
        }
        Some((_, Ok(it))) => widgets::remark(ui, icons::ICON_WARNING, palette(ui).fallback, &it.to_string()),
        Some((_, Err(cause))) => widgets::remark(ui, icons::ICON_ERROR, palette(ui).rejected, cause),
        None => {}
    }
}

/// One parameter gives a column for each value, and two a heat map. Returns the point that was clicked.
fn chart<'a>(ui: &mut Ui, tuning: &'a Tuning) -> Option<&'a Point> {
    let axes = tuning.axes();
    let ((across, columns), up) = (axes.first().filter(|_| axes.len() <= 2)?, axes.get(1));
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Tuning"));
    let area = Rect::from_min_max(whole.min + vec2(MARGINS[0], 16.0), whole.max - vec2(12.0, MARGINS[1]));
    let (painter, palette) = (ui.painter(), palette(ui));
    let label =
        |at: Pos2, anchor: Align2, text: &str| painter.text(at, anchor, text, font(11.0), palette.weak);
    let rows = up.map_or(1, |(_, values)| values.len());
    let size = area.size() / vec2(columns.len() as f32, rows as f32);
    let cell = |column: usize, row: usize| {
        Rect::from_min_size(area.min + size * vec2(column as f32, (rows - 1 - row) as f32), size)
    };
    for (column, value) in columns.iter().enumerate().step_by(columns.len().div_ceil(MOST_LABELS)) {
        label(cell(column, 0).center_bottom() + vec2(0.0, 3.0), Align2::CENTER_TOP, &value.to_string());
    }
    label(pos2(area.center().x, whole.bottom()), Align2::CENTER_BOTTOM, across);
    label(whole.min, Align2::LEFT_TOP, up.map_or(&tuning.goal.metric, |(name, _)| name));
    let ends = tuning.points.iter().flat_map(|point| point.interval);
    let (low, high) = ends.fold((f64::MAX, f64::MIN), |(low, high), end| (low.min(end), high.max(end)));
    let y = |value: f64| {
        area.bottom()
            - 6.0
            - (area.height() - 12.0) * if high > low { ((value - low) / (high - low)) as f32 } else { 0.5 }
    };
    let scale = match up {
        Some((_, values)) => Vec::from_iter(
            values
                .iter()
                .enumerate()
                .step_by(rows.div_ceil(MOST_LABELS))
                .map(|(row, value)| (cell(0, row).center().y, value.to_string())),
        ),
        None => [low, (low + high) / 2.0, high].map(|value| (y(value), number(value))).into(),
    };
    for (height, text) in scale {
        label(pos2(area.left() - 6.0, height), Align2::RIGHT_CENTER, &text);
        if up.is_none() {
            painter.add(eframe::egui::Shape::hline(area.x_range(), height, (1.0, palette.line)));
        }
    }
    let mut hovered = None;
    for (index, point) in tuning.points.iter().enumerate() {
        let position = |name: &str, values: &[&Json]| {
            values.iter().position(|value| Some(*value) == point.params.get(name))
        };
        let rect = cell(
            position(across, columns)?,
            up.and_then(|(name, values)| position(name, values)).unwrap_or(0),
        );
        let (is_best, middle) = (index == tuning.best, pos2(rect.center().x, y(point.mean)));
        if up.is_some() {
            paint_cell(painter, rect, point, tuning.merit(point.mean), palette);
            painter.rect_stroke(
                rect,
                2.0,
                (if is_best { 2.0 } else { 0.0 }, palette.selection),
                StrokeKind::Inside,
            );
        } else {
            let color = if point.bad_runs > 0 { palette.rejected } else { palette.control };
            painter.vline(middle.x, y(point.interval[1])..=y(point.interval[0]), (1.5, color));
            widgets::paint_icon(
                painter,
                middle,
                if point.bad_runs > 0 { icons::ICON_CLOSE } else { icons::ICON_CIRCLE },
                12.0,
                color,
            );
            painter.circle_stroke(middle, 9.0, (if is_best { 1.5 } else { 0.0 }, palette.selection));
        }
        hovered = response.hover_pos().filter(|pointer| rect.contains(*pointer)).map(|_| point).or(hovered);
    }
    let point = hovered?;
    let text = format!(
        "{}: {}, with {} bad runs.\nClick to see its runs.",
        point.name(),
        point.in_words(),
        point.bad_runs
    );
    response.on_hover_text_at_pointer(text).clicked().then_some(point)
}

fn paint_cell(painter: &Painter, rect: Rect, point: &Point, merit: f64, palette: &Palette) {
    painter.rect_filled(
        rect.shrink(0.5),
        2.0,
        if point.bad_runs > 0 {
            palette.raised.lerp_to_gamma(palette.rejected, 0.25)
        } else {
            palette.raised.lerp_to_gamma(palette.control, 0.55 * merit as f32)
        },
    );
    if rect.width() > 56.0 && rect.height() > 13.0 {
        painter.text(rect.center(), Align2::CENTER_CENTER, number(point.mean), font(11.0), palette.text);
    }
    if point.bad_runs > 0 {
        widgets::paint_icon(
            painter,
            rect.center() - vec2((rect.width() / 2.0 - 7.0).clamp(0.0, 34.0), 0.0),
            icons::ICON_CLOSE,
            11.0,
            palette.rejected,
        );
    }
}
