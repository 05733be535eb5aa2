//! The run over time: who had control, what happened, and any number plotted.

mod chart;
mod rows;
mod stays;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use arbitree_agent::types::{Field, Type};
use arbitree_agent::{NodeIndex, Text};
use arbitree_model::Editor;
use arbitree_model::requests::Action;

use arbitree_debugger::{Heading, Mark, Overview, Request, Series};
use chart::Chart;
use eframe::egui::{self, Color32, PointerButton, Rect, Role, Sense, Ui, WidgetInfo};

use crate::icons::{self, Icon};
use crate::outbox::Outbox;
use crate::panels::lists;
use crate::theme::{Palette, palette};
use crate::widgets;

const LEAST_LABEL_WIDTH: f32 = 128.0;
const FEWEST_TICKS: f64 = 12.0;
/// A second and the shortest span on show, for a source whose ticks are nanoseconds.
const SECOND: f64 = 1e9;
const SHORTEST_TIME: f64 = 50_000.0;

#[derive(Default)]
pub(crate) struct Timeline {
    /// The ticks in view, unless all are.
    window: Option<Range<f64>>,

    /// The ticks whose detail was asked for last.
    asked: Option<Range<u64>>,
    /// How many plots there were then.
    plots: usize,
    /// The keys of the branches whose lanes are shown as one.
    folded: HashSet<Text>,
    /// The lanes are those of the agents, and not of the leaves.
    shows_agents: bool,
    /// The leaf in control whose lane was last scrolled to, with the number of lanes and the height that they had.
    followed: Option<(NodeIndex, usize, i32)>,
}

fn marks(editor: &Editor) -> Vec<Mark> {
    let can_occur = |mark: &Mark| match (mark, editor.frame()) {
        (Mark::BrokenRule, Some(frame)) => !frame.document.rules.is_empty(),
        (Mark::Event | Mark::LostEvent, Some(frame)) => {
            !frame.compiled.events.is_empty() || !editor.state.overview.marks[Mark::Event as usize].is_empty()
        }
        _ => true,
    };
    let all = if editor.state.capabilities.has_transitions { Mark::OF_TRANSITIONS } else { Mark::OF_TICKS };
    all.iter().copied().filter(can_occur).collect()
}

/// As the interface declares it.
fn unit_of(series: &Series, editor: &Editor) -> Text {
    let (interface, name) = (editor.interface(), series.to_string());
    let (holds, path) = match series {
        Series::Observed(_) => (&interface.observation, &*name),
        Series::Command(_) => (&interface.command, name.trim_start_matches("command.")),
        _ => return Text::default(),
    };
    let mut names = path.split('.');
    let fields =
        std::iter::successors(field_of(holds, names.next()), |field| field_of(&field.holds, names.next()));
    fields.filter(|field| !field.unit.is_empty()).last().map(|field| field.unit.clone()).unwrap_or_default()
}

fn field_of<'a>(holds: &'a Type, name: Option<&str>) -> Option<&'a Field> {
    if let Type::Record(record) = holds.if_present() { record.field(name?) } else { None }
}

fn sign(mark: Mark, palette: &Palette) -> (Icon, Color32) {
    match mark {
        Mark::Rejection => (icons::ICON_GPP_BAD, palette.rejected),
        Mark::Fallback => (icons::ICON_SUBDIRECTORY_ARROW_RIGHT, palette.fallback),
        Mark::Error => (icons::ICON_ERROR, palette.rejected),
        Mark::Reload => (icons::ICON_SYNC, palette.selection),
        Mark::BrokenRule => (icons::ICON_GAVEL, palette.rejected),
        Mark::Failure => (icons::ICON_CLOSE, palette.rejected),
        Mark::Halt => (icons::of_symbol(arbitree_picture::card::Symbol::Halted), palette.weak),
        Mark::Recovery => (icons::ICON_SUBDIRECTORY_ARROW_RIGHT, palette.fallback),
        Mark::Event => (icons::ICON_BOLT, palette.selection),
        Mark::LostEvent => (icons::ICON_FLASH_OFF, palette.fallback),
        Mark::Match => (icons::ICON_SEARCH, palette.selection),
    }
}

impl Timeline {
    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let (Some(frame), state) = (editor.frame(), &editor.state) else {
            let is_watching = editor.state.capabilities.has_transitions;
            return widgets::empty(
                ui,
                if is_watching { super::transitions::NOTHING_YET } else { lists::NO_RUN },
            );
        };
        ui.horizontal(|ui| self.header(ui, editor, out));
        let diverged_at = state.comparison.as_ref().and_then(|comparison| comparison.diverged_at);
        let (first, now) = (state.first as f64, editor.transitions().map(|about| about.now as f64));
        let (whole, least) = match now {
            Some(now) => (first..(now + (now - first) / 100.0).max(first + SHORTEST_TIME), SHORTEST_TIME),
            None => (
                first..(state.last.max(diverged_at.unwrap_or(0)) as f64 + 1.0).max(first + 60.0),
                FEWEST_TICKS,
            ),
        };
        let area = ui.available_rect_before_wrap();
        let widths = rows::rows(&state.overview, &HashSet::new(), editor)
            .into_iter()
            .map(|row| row.indent() + arbitree_picture::text::width(row.name, 12.0) + 10.0);
        let track = area
            .with_min_x(area.left() + widths.fold(LEAST_LABEL_WIDTH, f32::max).min(area.width() / 2.0))
            .with_max_x(area.right() - 10.0);
        if !track.is_positive() {
            return;
        }
        let cursor = now.filter(|_| state.moving && state.capabilities.is_live).unwrap_or(frame.tick as f64);
        let ticks = self.steer(ui, track, whole, least, cursor, state.moving);
        let chart = Chart {
            track,
            labels: area.with_max_x(track.left() - 6.0),
            overview: self.overview_for(&ticks, editor, out),
            ticks,
            palette: palette(ui),
        };
        chart.ruler(ui, now.map(|_| SECOND));
        chart.marks(ui, &marks(editor));
        ui.spacing_mut().item_spacing.y = 0.0;
        let shows_agents = self.shows_agents && state.crowd.agents() > 1;
        chart.control(ui, |key| rows::name_of(chart.overview, key, editor));
        lists::scrolling(ui, |ui| {
            let plots = 40.0 * editor.probes.plotted.len() as f32;
            let mut rows =
                if shows_agents { Vec::new() } else { rows::rows(chart.overview, &self.folded, editor) };
            // Plots and modes are at the top, and stay in view if there are any.
            let leaf = editor.shown.path().last().filter(|_| plots == 0.0 && chart.overview.modes.is_empty());
            let now = leaf.map(|leaf| (leaf, rows.len(), area.height() as i32));
            if now.is_some() && std::mem::replace(&mut self.followed, now) != now {
                let running = rows.iter_mut().rfind(|row| row.lanes.iter().any(|lane| lane.node == leaf));
                running.into_iter().for_each(|row| row.is_to_show = true);
            }
            let height = ((ui.available_height() - plots) / rows.len().max(1) as f32).clamp(15.0, 20.0);
            // Plots are asked for one by one, so they come first, where no number of lanes hides them.
            for series in &editor.probes.plotted {
                let is_whole_run = std::ptr::eq(chart.overview, &*state.overview);
                let overview =
                    if series.is_on_demand() && is_whole_run { &state.plots } else { chart.overview };
                Chart { overview, ticks: chart.ticks.clone(), ..chart }.plot(
                    ui,
                    series,
                    &unit_of(series, editor),
                    frame.tick,
                );
            }
            for (key, states) in &chart.overview.modes {
                chart.mode(ui, key, states, out);
            }
            for agent in (0..state.crowd.agents()).filter(|_| shows_agents) {
                chart.agent(ui, agent, &super::agents::title(frame, agent), &state.crowd, out);
            }
            for row in rows {
                if chart.lane(ui, &row, height, editor, out) && !self.folded.remove(row.key) {
                    self.folded.insert(row.key.clone());
                }
            }
        });
        chart.gaps(ui, state.connection.as_ref().map_or(&[], |connection| &connection.gaps));
        chart.cursors(ui, cursor as u64, diverged_at);
        let scrub = ui.interact(track, ui.scope_id().with("scrub"), Sense::CLICK | Sense::DRAG);
        scrub.widget_info(|| WidgetInfo::labeled(Role::Slider, true, "Ticks"));
        if let Some(pointer) = scrub
            .interact_pointer_pos()
            .filter(|_| scrub.clicked() || scrub.dragged_by(PointerButton::Primary))
        {
            let tick = chart.tick_at(pointer.x).clamp(state.first, state.last);
            out.push_if(tick != frame.tick || state.moving, Request::GoTo(tick));
        } else if let Some(window) = self.window.as_mut().filter(|_| scrub.dragged()) {
            let shift = f64::from(scrub.drag_delta().x / track.width()) * (window.end - window.start);
            *window = window.start - shift..window.end - shift;
        }
    }

    fn header(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 1.0;
        let is_roomy = ui.available_width() > 170.0 + 100.0 * marks(editor).len() as f32;
        for mark in marks(editor) {
            let (icon, color) = sign(mark, palette(ui));
            let previous =
                widgets::icon_button(ui, icons::ICON_CHEVRON_LEFT, &format!("Previous {}", mark.name()));
            out.push_if(previous.clicked(), Request::Find(Some(mark), Heading::Backward));
            ui.label(icon.rich_text().color(color)).on_hover_text(mark.name());
            if is_roomy {
                ui.label(egui::RichText::new(format!(" {}", mark.name())).small().weak());
            }
            let next = widgets::icon_button(ui, icons::ICON_CHEVRON_RIGHT, &format!("Next {}", mark.name()));
            out.push_if(next.clicked(), Request::Find(Some(mark), Heading::Forward));
            ui.add_space(6.0);
        }
        ui.reset_style();
        widgets::from_right(ui, |ui| {
            if editor.transitions().is_none() {
                egui::Popup::menu(&widgets::button(ui, icons::ICON_SHOW_CHART, "Plot")).show(|ui| {
                    ui.weak("The Observation tab plots any part of an observation or a command.");
                    egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                        let on_demand = editor.probes.plotted.iter().filter(|series| series.is_on_demand());
                        for series in on_demand.chain(editor.state.overview.series.keys()) {
                            let toggled = ui
                                .checkbox(&mut editor.probes.plotted.contains(series), series.to_string())
                                .changed();
                            out.push_if(toggled, Action::TogglePlot(series.clone()));
                        }
                    });
                });
            }
            if editor.state.crowd.agents() > 1 {
                ui.toggle_value(&mut self.shows_agents, "Agents")
                    .on_hover_text("A lane for each agent, with its leaf in control.");
            }
            if self.window.is_some()
                && widgets::icon_button(ui, icons::ICON_ZOOM_OUT, "Show the whole run").clicked()
            {
                self.window = None;
            }
        });
    }

    /// The wheel zooms over the track. Returns the ticks in view.
    fn steer(
        &mut self,
        ui: &Ui,
        track: Rect,
        whole: Range<f64>,
        least: f64,
        cursor: f64,
        moving: bool,
    ) -> Range<f64> {
        let Range { mut start, end } = self.window.clone().unwrap_or(whole.clone());
        let mut span = end - start;
        if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(track)) {
            let (scroll, pinch) =
                ui.input_mut(|input| (std::mem::take(&mut input.smooth_scroll_delta), input.zoom_delta()));
            let (share, zoomed) = (
                f64::from((pointer.x - track.left()) / track.width()),
                (span / f64::from(pinch * (scroll.y * 0.005).exp())).max(least),
            );
            start += share * (span - zoomed) - f64::from(scroll.x / track.width()) * span;
            span = zoomed;
        }
        let cursor_moved = ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or(ui.scope_id().with("cursor"), cursor), cursor)
        }) != cursor;
        if (moving || cursor_moved) && !(start - 1.0..start + span).contains(&cursor) {
            start = cursor - span / 2.0;
        }
        start = start.min(whole.end - span).max(whole.start);
        self.window = (span < whole.end - whole.start - 0.5).then_some(start..start + span);
        self.window.clone().unwrap_or(whole)
    }

    /// The overview of the whole run or, where that is too coarse, one of the ticks in view.
    fn overview_for<'a>(&mut self, ticks: &Range<f64>, editor: &'a Editor, out: &mut Outbox) -> &'a Overview {
        let state = &editor.state;
        let last = editor.transitions().map_or(state.last, |about| about.now);
        let (start, end) = (ticks.start as u64, (ticks.end.ceil() as u64).min(last + 1));
        let span = end.saturating_sub(start);
        // Transitions can be summed up at any scale. Ticks must be repeated, so that is only done for few.
        let margin =
            if editor.transitions().is_some() { span / 2 } else { Overview::MOST_BUCKETS as u64 / 4 };
        let is_fine = |overview: &Overview| {
            overview.scale == 0 || span >> overview.scale > Overview::MOST_BUCKETS as u64 / 8
        };
        if state.overview.scale == 0
            || span > 2 * margin + 1
            || (editor.transitions().is_some() && is_fine(&state.overview))
        {
            return &state.overview;
        }
        let covers = |detail: &&Arc<Overview>| detail.ticks.start <= start && end <= detail.ticks.end;
        let detail = state.detail.as_ref().filter(covers);
        if let Some(detail) = detail.filter(|detail| is_fine(detail)) {
            self.asked = None;
            return detail;
        }
        self.asked.take_if(|asked| asked.end - asked.start > 4 * (span + margin));
        if std::mem::replace(&mut self.plots, editor.probes.plotted.len()) != editor.probes.plotted.len() {
            self.asked = None;
        }
        if !state.moving && self.asked.as_ref().is_none_or(|asked| start < asked.start || asked.end < end) {
            let range = start.saturating_sub(margin)..(end + margin).min(last + 1);
            out.push(Request::Detail(self.asked.insert(range).clone()));
        }
        // A live source goes on, so its detail lacks the very end until the next answer.
        let nearly = state
            .detail
            .as_ref()
            .filter(|it| state.capabilities.is_live && !state.moving && it.ticks.contains(&start));
        detail.or(nearly).unwrap_or(&state.overview)
    }
}
