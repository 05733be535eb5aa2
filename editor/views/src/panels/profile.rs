//! Where the time of a tick goes, by leaf.

use arbitree_graph::display::counted;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use arbitree_run::profile::{Profile, shown};
use eframe::egui::{Align2, Button, Label, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::widgets::{self, font, paint_line};

/// Where the time, the share and the bar end, and where the name starts.
const TIME: f32 = 64.0;
const SHARE: f32 = 108.0;
const BAR: f32 = 96.0;
const NAME: f32 = SHARE + BAR + 20.0;

pub(crate) fn profile(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    ui.horizontal(|ui| {
        let measure = Button::new(if editor.is_profiling { "Measuring…" } else { "Measure" });
        let measure = ui.add_enabled(!editor.is_profiling && editor.state.setup.is_some(), measure);
        out.push_if(
            measure.on_hover_text("Runs the graph from its start, for up to two seconds.").clicked(),
            Action::MeasureProfile,
        );
        if let Some((revision, profile)) = &editor.profile {
            let age =
                if *revision == editor.workspace.revision { "" } else { " That was before the last edit." };
            let ticks = counted(profile.ticks as usize, "tick");
            ui.add(
                Label::new(format!("A tick takes {}, as the mean of {ticks}.{age}", shown(profile.seconds)))
                    .truncate(),
            );
        }
    });
    let Some((_, profile)) = &editor.profile else {
        return widgets::empty(ui, "Measure a run to see which leaves take its time.");
    };
    let others = profile.other_parts();
    lists::rows(ui, ScrollArea::vertical(), others.len() + profile.leaves.len(), |ui, index| {
        let Some(leaf) = index.checked_sub(others.len()).map(|index| &profile.leaves[index]) else {
            let (name, seconds, why) = others[index];
            let remark = why.map(|why| format!("{why}.")).unwrap_or_default();
            let row = part(ui, profile, (name, seconds), &remark, why.is_some());
            return drop(why.map(|_| row.on_hover_text(widgets::plain(&remark))));
        };
        let why = leaf.slow_path.as_ref().map(|why| format!(". {why}.")).unwrap_or_default();
        let remark = format!("{:.2} calls a tick{why}", profile.calls_per_tick(leaf));
        let row = part(ui, profile, (&leaf.node, leaf.seconds), &remark, leaf.slow_path.is_some());
        out.push_if(
            row.on_hover_text(widgets::plain(&remark)).clicked(),
            Action::RevealInstance(leaf.node.clone()),
        );
    });
}

fn part(
    ui: &mut Ui,
    profile: &Profile,
    (name, seconds): (&str, f64),
    remark: &str,
    is_slow: bool,
) -> Response {
    let (palette, share, has_remark) = (palette(ui), profile.share(seconds), !remark.is_empty());
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let (row, response) =
        ui.allocate_exact_size(size, if has_remark { Sense::CLICK } else { Sense::hover() });
    if has_remark && response.hovered() {
        ui.painter().rect_filled(row, 3.0, palette.raised);
    }
    let texts =
        [(TIME, shown(seconds), palette.text), (SHARE, format!("{:.0}%", 100.0 * share), palette.weak)];
    for (end, text, color) in &texts {
        ui.painter().text(
            row.left_center() + vec2(*end, 0.0),
            Align2::RIGHT_CENTER,
            text,
            font(12.0),
            *color,
        );
    }
    let span =
        |from: f32, to: f32| row.with_min_x(row.left() + from).with_max_x(row.right().min(row.left() + to));
    let bar =
        span(SHARE + 10.0, SHARE + 11.0 + BAR * share as f32).shrink2(vec2(0.0, row.height() / 2.0 - 3.0));
    let color = if is_slow {
        palette.fallback
    } else if has_remark {
        palette.selection
    } else {
        palette.wire
    };
    ui.painter().rect_filled(bar, 2.0, color);
    let middle = NAME + ((row.width() - NAME) * 0.35).max(120.0);
    paint_line(
        ui.painter(),
        span(NAME, middle - 8.0),
        name,
        13.0,
        if has_remark { palette.text } else { palette.weak },
    );
    paint_line(
        ui.painter(),
        span(middle, f32::INFINITY),
        remark,
        12.0,
        if is_slow { palette.fallback } else { palette.weak },
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{name}, {}", texts[0].1)));
    response
}
