//! Lanes that name one thing at a time: the leaf in control, a machine's state, a choice.

use std::ops::Range;

use arbitree_agent::Text;
use arbitree_debugger::{Crowd, Request, Series};
use arbitree_model::requests::Action;
use eframe::egui::{Color32, Rangef, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

use super::chart::{Chart, slice_of};
use crate::outbox::Outbox;
use crate::widgets::paint_line;

impl Chart<'_> {
    /// `name_in` gives what holds at the end of some buckets. Returns the lane's label, which has the accessible `title`.
    fn stays<'t>(
        &self,
        ui: &mut Ui,
        [label, title]: [&str; 2],
        color: Color32,
        name_in: impl Fn(&Range<usize>) -> Option<&'t str>,
    ) -> Response {
        let (rows, palette) = (self.row(ui, 19.0), self.palette);
        let area = Rect::from_x_y_ranges(self.labels.left() + 14.0..=self.labels.right(), rows);
        let mut stays: Vec<(&str, Rangef)> = Vec::new();
        for (buckets, column) in
            self.columns().filter(|(_, column)| column.span() > 0.0 && ui.is_rect_visible(area))
        {
            let Some(name) = name_in(&buckets) else { continue };
            match stays.last_mut().filter(|stay| stay.0 == name && stay.1.max >= column.min) {
                Some(stay) => stay.1.max = column.max,
                None => stays.push((name, column)),
            }
        }
        for (index, (name, span)) in stays.into_iter().enumerate() {
            let stay = Rect::from_x_y_ranges(span, rows.shrink(1.5));
            let share = match name {
                "false" => 0.0,
                "true" => 0.5,
                _ => [0.22, 0.42][index % 2],
            };
            ui.painter().rect_filled(stay, 0.0, palette.raised.lerp_to_gamma(color, share));
            if stay.width() > 24.0 {
                paint_line(ui.painter(), stay.shrink2(vec2(3.0, 0.0)), name, 11.0, palette.text);
            }
            if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(stay)) {
                let area = Rect::from_center_size(pointer, vec2(2.0, 2.0));
                ui.interact(area, ui.scope_id().with((title, "stay")), Sense::hover())
                    .show_tooltip_text(name);
            }
        }
        paint_line(ui.painter(), area, label, 12.0, palette.text);
        let response = ui.interact(area, ui.scope_id().with(title), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
        response
    }

    /// Of several leaves, the last in the tree. One that starts and ends within a tick counts if none has control.
    pub(super) fn control<'t>(&self, ui: &mut Ui, name_of: impl Fn(&Text) -> &'t str) {
        let lanes = || self.overview.lanes.iter();
        let name_in = |buckets: &Range<usize>| {
            let has = |flags: &[bool]| slice_of(flags, buckets).contains(&true);
            let running = lanes().filter(|(_, lane)| has(&lane.in_control)).max_by_key(|(_, lane)| lane.node);
            let done = || lanes().filter(|(_, lane)| has(&lane.succeeded)).max_by_key(|(_, lane)| lane.node);
            running.or_else(done).map(|(key, _)| name_of(key))
        };
        self.stays(ui, ["in control", "Lane of control"], self.palette.control, name_in);
    }

    pub(super) fn mode(&self, ui: &mut Ui, key: &Text, states: &[Option<Text>], out: &mut Outbox) {
        let state_in =
            |buckets: &Range<usize>| slice_of(states, buckets).iter().flatten().next_back().map(|it| &**it);
        let label = self.stays(ui, [key, &format!("Mode of {key}")], self.palette.control, state_in);
        out.push_if(label.clicked(), Action::RevealInstance(key.clone()));
    }

    pub(super) fn choices(&self, ui: &mut Ui, series: &Series, names: &[Text]) {
        let extents = self.overview.series.get(series).map_or(&[][..], Vec::as_slice);
        let name_in = |buckets: &Range<usize>| {
            let [_, last] = slice_of(extents, buckets).iter().rfind(|[low, high]| low <= high)?;
            names.get(*last as usize).map(|it| &**it)
        };
        self.stays(ui, [&series.to_string(), &format!("Plot of {series}")], self.palette.selection, name_in);
    }

    pub(super) fn agent(&self, ui: &mut Ui, agent: usize, label: &str, crowd: &Crowd, out: &mut Outbox) {
        let leaf_in = |buckets: &Range<usize>| {
            crowd.in_control(agent, self.overview.first_tick_of(buckets.start)).map(|it| &**it)
        };
        let label = self.stays(ui, [label, &format!("Lane of agent {agent}")], self.palette.control, leaf_in);
        out.push_if(label.clicked(), Request::SelectAgent(agent));
    }
}
