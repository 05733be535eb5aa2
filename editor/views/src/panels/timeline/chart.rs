//! Painting the timeline. Its cost depends on its width, never on the length of the run.

use std::ops::Range;

use arbitree_debugger::{Lane, Mark, Overview, Series};
use arbitree_graph::display::number;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{
    Align2, Color32, Pos2, Rangef, Rect, Role, Sense, Shape, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};
use egui_plot::Line;

use super::rows::Row;
use crate::icons;
use crate::outbox::Outbox;
use crate::theme::Palette;
use crate::widgets::{axis_step, fixed_plot, font, paint_icon, paint_line};

pub(super) struct Chart<'a> {
    pub(super) track: Rect,
    pub(super) labels: Rect,
    pub(super) ticks: Range<f64>,
    pub(super) overview: &'a Overview,
    pub(super) palette: &'static Palette,
}

impl Chart<'_> {
    pub(super) fn x(&self, tick: f64) -> f32 {
        self.track.left()
            + self.track.width() * ((tick - self.ticks.start) / (self.ticks.end - self.ticks.start)) as f32
    }

    pub(super) fn tick_at(&self, x: f32) -> u64 {
        (self.ticks.start
            + f64::from((x - self.track.left()) / self.track.width()) * (self.ticks.end - self.ticks.start))
            as u64
    }

    pub(super) fn row(&self, ui: &mut Ui, height: f32) -> Rangef {
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover()).0.y_range()
    }

    /// The buckets in view, in groups about two pixels wide, each with its left and right edge.
    pub(super) fn columns(&self) -> impl Iterator<Item = (Range<usize>, Rangef)> {
        let (first, last) = (
            self.overview.bucket_of(self.ticks.start as u64),
            self.overview.bucket_of((self.ticks.end as u64).min(self.overview.ticks.end)),
        );
        let size = ((last.saturating_sub(first) as f32 * 2.0 / self.track.width()).ceil() as usize).max(1);
        let edge = |bucket: usize| {
            self.track
                .x_range()
                .clamp(self.x(self.overview.first_tick_of(bucket).min(self.overview.ticks.end) as f64))
        };
        (first / size * size..=last)
            .step_by(size)
            .map(move |bucket| (bucket..bucket + size, Rangef::new(edge(bucket), edge(bucket + size))))
    }

    fn spans(&self, ui: &Ui, lists: &[&[bool]], rows: Rangef, color: Color32) -> Vec<Rangef> {
        let mut spans: Vec<Rangef> = Vec::new();
        for (_, column) in self.columns().filter(|(buckets, column)| {
            column.span() > 0.0 && lists.iter().any(|flags| slice_of(flags, buckets).contains(&true))
        }) {
            match spans.last_mut().filter(|span| span.max >= column.min) {
                Some(span) => span.max = column.max,
                None => spans.push(column),
            }
        }
        ui.painter().extend(spans.iter().map(|span| {
            Shape::rect_filled(
                Rect::from_x_y_ranges(span.min..=span.max.max(span.min + 1.5), rows),
                0.0,
                color,
            )
        }));
        spans
    }

    /// With `per_second`, it is labelled in seconds.
    pub(super) fn ruler(&self, ui: &mut Ui, per_second: Option<f64>) {
        let rows = self.row(ui, 14.0);
        let room = match per_second {
            Some(_) => 84.0,
            None if self.overview.seconds.is_empty() => 70.0,
            None => 100.0,
        };
        let least = (self.ticks.end - self.ticks.start) * f64::from(room / self.track.width());
        let step = axis_step(least.max(1.0));
        for tick in ((self.ticks.start / step).ceil() as u64..)
            .map(|count| count as f64 * step)
            .take_while(|tick| *tick < self.ticks.end)
        {
            ui.painter().vline(
                self.x(tick),
                rows.min + 4.0..=self.track.bottom(),
                (1.0, self.palette.raised),
            );
            let seconds = self.overview.seconds.get(self.overview.bucket_of(tick as u64)).copied().flatten();
            let counted = seconds.map_or(tick.to_string(), |seconds| format!("{tick} · {seconds:.1} s"));
            let label = per_second.map_or(counted, |unit| {
                format!("{:.*} s", (unit / step).log10().ceil().max(0.0) as usize, tick / unit)
            });
            if self.x(tick) + 6.0 + arbitree_picture::text::width(&label, 11.0).max(22.0) < self.track.right()
            {
                ui.painter().text(
                    pos2(self.x(tick) + 4.0, rows.center()),
                    Align2::LEFT_CENTER,
                    label,
                    font(11.0),
                    self.palette.weak,
                );
            }
        }
    }

    pub(super) fn marks(&self, ui: &mut Ui, marks: &[Mark]) {
        let rows = self.row(ui, 6.0 * marks.len() as f32);
        for (index, &mark) in (0..).map(|index| index as f32).zip(marks) {
            let (icon, color) = super::sign(mark, self.palette);
            let top = rows.min + 6.0 * index;
            self.spans(ui, &[&self.overview.marks[mark as usize]], Rangef::new(top, top + 5.0), color);
            // A staircase of glyphs tells which line is which.
            let at = pos2(self.labels.right() + 2.0 - 16.0 * (marks.len() as f32 - index), top + 2.5);
            ui.painter().hline(at.x + 7.0..=self.track.right(), at.y, (1.0, color.gamma_multiply(0.14)));
            paint_icon(ui.painter(), at, icon, 11.0, color);
        }
    }

    /// Returns whether its arrow was clicked.
    pub(super) fn lane(
        &self,
        ui: &mut Ui,
        row: &Row<'_>,
        height: f32,
        editor: &Editor,
        out: &mut Outbox,
    ) -> bool {
        let (rows, palette) = (self.row(ui, height), self.palette);
        let label = Rect::from_x_y_ranges(self.labels.left() + row.indent()..=self.labels.right(), rows);
        if row.is_to_show {
            ui.scroll_to_rect_animation(
                label,
                Some(eframe::egui::Align::Center),
                eframe::egui::style::ScrollAnimation::none(),
            );
        }
        if !ui.is_rect_visible(label) {
            return false;
        }
        let is_selected = editor.focus.selection.contains(row.key.rsplit('/').next().unwrap_or(row.key));
        let band = if is_selected {
            palette.selection.gamma_multiply(0.18)
        } else {
            palette.raised.gamma_multiply(0.4)
        };
        let bar = rows.shrink(if row.is_folded == Some(false) { height / 2.0 - 1.0 } else { 1.5 });
        ui.painter().rect_filled(Rect::from_x_y_ranges(self.track.x_range(), bar), 0.0, band);
        let lists = |list: fn(&Lane) -> &[bool]| -> Vec<&[bool]> {
            row.lanes.iter().map(|lane| list(lane)).collect()
        };
        self.spans(ui, &lists(|lane| &lane.in_control), bar, palette.control);
        for (lists, color, icon) in [
            (
                lists(|lane| &lane.succeeded),
                palette.control.lerp_to_gamma(palette.text, 0.45),
                icons::ICON_CHECK,
            ),
            (lists(|lane| &lane.failed), palette.wire, icons::ICON_CLOSE),
        ] {
            for span in self
                .spans(ui, &lists, bar, color)
                .into_iter()
                .filter(|span| span.span() >= 8.0 && bar.span() > 8.0)
            {
                paint_icon(ui.painter(), pos2(span.center(), bar.center()), icon, 11.0, palette.canvas);
            }
        }
        paint_line(
            ui.painter(),
            label,
            row.name,
            12.0,
            if is_selected { palette.text } else { palette.weak },
        );
        let help = format!("{}\nGreen: in control. A tick: succeeded. A cross: failed.", row.key);
        let response = ui.interact(label, ui.scope_id().with(row.key), Sense::CLICK).on_hover_text(help);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Lane of {}", row.key)));
        out.push_if(response.clicked(), Action::RevealInstance(row.key.clone()));
        row.is_folded.is_some_and(|is_folded| {
            let arrow = Rect::from_x_y_ranges(label.left() - 14.0..=label.left(), rows);
            paint_icon(
                ui.painter(),
                arrow.center(),
                if is_folded { icons::ICON_CHEVRON_RIGHT } else { icons::ICON_EXPAND_MORE },
                13.0,
                palette.weak,
            );
            let arrow = ui.interact(arrow, ui.scope_id().with((row.key, "fold")), Sense::CLICK);
            arrow.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Fold the lanes of {}", row.key))
            });
            arrow.clicked()
        })
    }

    pub(super) fn plot(&self, ui: &mut Ui, series: &Series, unit: &str, cursor: u64) {
        if let Some(names) = self.overview.choices.get(series) {
            return self.choices(ui, series, names);
        }
        let rows = self.row(ui, 40.0).shrink(4.0);
        let extents = self.overview.series.get(series).map_or(&[][..], Vec::as_slice);
        let widest = |extents: &[[f32; 2]]| {
            extents
                .iter()
                .copied()
                .filter(|[low, high]| low <= high)
                .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        let columns: Vec<(Rangef, Option<[f32; 2]>)> =
            self.columns().map(|(buckets, column)| (column, widest(slice_of(extents, &buckets)))).collect();
        let [low, high] =
            widest(&Vec::from_iter(columns.iter().filter_map(|column| column.1))).unwrap_or_default();
        // Each column is drawn from its lowest value to its highest, and a column without one breaks the line.
        let points = |(column, extent): &(Rangef, Option<[f32; 2]>)| {
            let [least, most] = extent.unwrap_or_default().map(f64::from);
            [[f64::from(column.center()), least], [f64::from(column.center()), most]]
                .into_iter()
                .take(if least == most { 1 } else { 2 })
        };
        let stretches = columns.split(|(_, extent)| extent.is_none()).filter(|stretch| !stretch.is_empty());
        let area = Rect::from_x_y_ranges(self.track.x_range(), rows.expand(2.0));
        let margin = f64::from(if high > low { (high - low) * 0.06 } else { low.abs().max(1.0) });
        let plot = fixed_plot(&series.to_string())
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .sense(Sense::hover());
        plot.min_size(area.size()).width(area.width()).height(area.height()).show(
            &mut ui.new_child(UiBuilder::new().max_rect(area)),
            |plot| {
                plot.set_plot_bounds_x(f64::from(area.left())..=f64::from(area.right()));
                plot.set_plot_bounds_y(f64::from(low) - margin..=f64::from(high) + margin);
                for stretch in stretches {
                    plot.line(
                        Line::new("", Vec::from_iter(stretch.iter().flat_map(points)))
                            .color(self.palette.text),
                    );
                }
            },
        );
        let now = extents
            .get(self.overview.bucket_of(cursor))
            .filter(|[least, most]| least == most)
            .map(|[value, _]| format!("{}, ", number(f64::from(*value))));
        let line = |y: f32| Rect::from_x_y_ranges(self.labels.x_range(), y..=y);
        paint_line(ui.painter(), line(rows.min + 8.0), &series.to_string(), 12.0, self.palette.text);
        let range = format!(
            "{}from {} to {} {unit}",
            now.unwrap_or_default(),
            number(f64::from(low)),
            number(f64::from(high))
        );
        paint_line(ui.painter(), line(rows.min + 23.0), &range, 11.0, self.palette.weak);
    }

    /// Covers what a source has dropped.
    pub(super) fn gaps(&self, ui: &Ui, gaps: &[Range<u64>]) {
        for gap in gaps {
            let (left, right) = (self.x(gap.start as f64), self.x(gap.end as f64));
            let band = Rect::from_x_y_ranges(left..=right.max(left + 1.0), self.track.y_range())
                .intersect(self.track);
            if band.is_positive() {
                ui.painter().rect_filled(band, 0.0, self.palette.wire.gamma_multiply(0.45));
            }
            if band.width() > 64.0 {
                ui.painter().text(band.center(), Align2::CENTER_CENTER, "gap", font(12.0), self.palette.text);
            }
        }
    }

    pub(super) fn cursors(&self, ui: &Ui, tick: u64, diverged_at: Option<u64>) {
        let on_screen =
            |tick: u64| Some(self.x(tick as f64 + 0.5)).filter(|x| self.track.x_range().contains(*x));
        let (top, bottom) = (self.track.top(), self.track.bottom());
        if let Some(x) = diverged_at.and_then(on_screen) {
            ui.painter().extend(Shape::dashed_line(
                &[pos2(x, top + 14.0), pos2(x, bottom)],
                Stroke::new(1.5, self.palette.selection),
                4.0,
                3.0,
            ));
            ui.painter().circle_filled(pos2(x, top + 7.0), 8.0, self.palette.selection);
            paint_icon(ui.painter(), pos2(x, top + 7.0), icons::ICON_CALL_SPLIT, 12.0, self.palette.canvas);
        }
        if let Some(x) = on_screen(tick) {
            ui.painter().vline(x, top..=bottom, (1.5, self.palette.text));
            let head: Vec<Pos2> = vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 7.0)];
            ui.painter().add(Shape::convex_polygon(head, self.palette.text, Stroke::NONE));
        }
    }
}

pub(super) fn slice_of<'a, T>(list: &'a [T], range: &Range<usize>) -> &'a [T] {
    &list[range.start.min(list.len())..range.end.min(list.len())]
}
