//! The Chart tab: the graph's state machines, live, with transitions drawn by dragging.

use std::collections::HashSet;
use std::sync::Arc;

use arbitree_debugger::why_transition;
use arbitree_graph::edit::{Edit, Port, Socket};
use arbitree_graph::{Document, Id, Kind, Transition};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Join, Purpose};
use arbitree_picture::caption::HEAD_HEIGHT;
use arbitree_picture::chart::{self, Arrow, Chart, Live, Part, Shape};
use eframe::egui::{
    self, Key, PointerButton, Pos2, Rect, Response, Role, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};

use super::camera::Camera;
use super::gesture::DropPreview;
use super::interaction::{GRAB, widget};
use super::surface::Screen;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, menus, widgets};

#[derive(Default)]
pub(crate) struct ChartView {
    chart: Arc<Chart>,
    /// What the chart shows.
    document: Option<Arc<Document>>,
    opened: HashSet<Id>,
    camera: Camera,
    /// Once the user has moved the camera, it no longer keeps the whole chart in view.
    steered: bool,
    /// The state from which a transition is being dragged, and where.
    source: Option<(Id, Pos2)>,
}

impl ChartView {
    pub(crate) fn fit(&mut self) {
        self.steered = false;
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let document = &editor.shown.document;
        if self.document.as_ref().is_none_or(|shown| !Arc::ptr_eq(shown, document)) {
            (self.chart, self.document) = (Chart::of(document, &self.opened).into(), Some(document.clone()));
        }
        let chart = self.chart.clone();
        crate::panels::events_bar(ui, editor, out);
        if chart.shapes.is_empty() {
            return widgets::empty(ui, "There is no state machine here. Add one from the palette.");
        }
        let (view, background) = ui.allocate_exact_size(ui.available_size(), GRAB);
        background.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Chart of states"));
        ui.shrink_clip_rect(view);
        self.aim(ui, view);
        self.pan(&background, PointerButton::Primary);
        out.push_if(background.clicked(), Action::Select(Vec::new()));
        ui.painter().rect_filled(view, 0.0, palette(ui).canvas);

        let instance = |id: &str| editor.shown.instance(id);
        let live = editor.frame().map(|frame| Live {
            compiled: &frame.compiled,
            reports: editor.shown.reports(),
            instance: &instance,
        });
        let visible = self.camera.visible();
        chart::paint(
            &mut Screen { painter: ui.painter(), camera: self.camera },
            &chart,
            visible,
            live,
            palette(ui),
        );
        for shape in chart.shapes.iter().filter(|shape| shape.rect.intersects(visible)) {
            self.shape_ui(ui, shape, editor, out);
        }
        for arrow in chart.arrows.iter().filter(|arrow| arrow.label_rect.intersects(visible)) {
            self.label_ui(ui, arrow, live, editor, out);
        }
        self.drag_ui(ui, editor, out);
        let hint = if chart.lacks_arrows {
            "A machine has too many transitions to draw. The inspector lists them."
        } else {
            "Drag from state to state for a transition. Double-click a machine to add a state."
        };
        let line = view.shrink(8.0).with_min_y(view.bottom() - 22.0);
        widgets::paint_line(ui.painter(), line, hint, 11.0, palette(ui).weak);
    }

    fn aim(&mut self, ui: &Ui, view: Rect) {
        self.camera.view = view;
        if !self.steered {
            let bounds = self.chart.bounds();
            self.camera.fit(bounds.with_max_y(bounds.bottom() + 12.0));
        }
        if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(view)) {
            self.steered |= self.camera.follow_wheel(ui, pointer);
        }
    }

    fn pan(&mut self, response: &Response, also: PointerButton) {
        if [PointerButton::Middle, PointerButton::Secondary, also].iter().any(|&it| response.dragged_by(it)) {
            self.camera.pan(response.drag_delta());
            self.steered = true;
        }
    }

    fn shape_ui(&mut self, ui: &Ui, shape: &Shape, editor: &Editor, out: &mut Outbox) {
        let (id, rect, palette) = (&shape.id, self.camera.screen_rect(shape.rect), palette(ui));
        let noun = match shape.part {
            Part::Machine => "Machine",
            Part::State { .. } => "State",
            Part::Row => "Row",
        };
        let response = widget(ui, rect, ("shape", id), Role::Button, || format!("{noun} {id}"));
        if editor.focus.selection.contains(id) {
            let radius = if shape.part == Part::Row { 5.0 } else { 11.0 } * self.camera.zoom + 2.0;
            ui.painter().rect_stroke(rect.expand(2.0), radius, (2.0, palette.selection), StrokeKind::Outside);
        }
        let origin = ui.input(|input| input.pointer.press_origin()).map(|origin| self.camera.graph(origin));
        // The room between its states pans, as the background does.
        let is_source = shape.part != Part::Row
            && editor.shown.lock.is_none()
            && origin.is_some_and(|origin| origin.y < shape.rect.top() + HEAD_HEIGHT);
        if is_source && response.drag_started_by(PointerButton::Primary) {
            self.source = origin.map(|origin| (id.clone(), origin));
        }
        self.pan(&response, if is_source { PointerButton::Middle } else { PointerButton::Primary });
        out.push_if(response.clicked() || response.secondary_clicked(), Action::Select(vec![id.clone()]));
        let mut toggles = response.double_clicked() && shape.opens;
        if response.double_clicked() && shape.node.kind == Kind::StateMachine {
            let join = Join::To(Socket { node: id.clone(), port: Port::Children });
            out.push(Action::Pick(Purpose::Add { at: None, join }));
        }
        response.context_menu(|ui| menus::of_selection(ui, editor, out));
        if let Some(card) = editor.scene.card(id).filter(|_| self.source.is_none() && response.hovered()) {
            response.on_hover_ui_at_pointer(|ui| super::interaction::tooltip(ui, card, editor));
        }
        if shape.opens {
            let centre = self.camera.screen(shape.rect.right_top() + vec2(-14.0, 14.0));
            let icon =
                if self.opened.contains(id) { icons::ICON_EXPAND_LESS } else { icons::ICON_EXPAND_MORE };
            let area = Rect::from_center_size(centre, Vec2::splat(20.0 * self.camera.zoom));
            let button = widget(ui, area, ("open", id), Role::Button, || format!("Tree of {id}"));
            let color = if button.hovered() { palette.text } else { palette.weak };
            widgets::paint_icon(ui.painter(), centre, icon, 16.0 * self.camera.zoom, color);
            toggles |= button.on_hover_text("Show or hide its tree.").clicked();
        }
        if toggles {
            if !self.opened.remove(id) {
                self.opened.insert(id.clone());
            }
            self.document = None;
            ui.ctx().request_repaint();
        }
    }

    fn label_ui(&self, ui: &Ui, arrow: &Arrow, live: Option<Live<'_>>, editor: &Editor, out: &mut Outbox) {
        let Some(((at, number), machine)) = arrow.transition.zip(editor.shown.document.node(&arrow.machine))
        else {
            return;
        };
        let source = at.state.map_or(&arrow.machine, |state| &machine.children[state].node);
        let name = || format!("Transition {} of {source}", at.position + 1);
        let label =
            widget(ui, self.camera.screen_rect(arrow.label_rect), (&arrow.machine, at), Role::Button, name);
        out.push_if(label.clicked(), Action::Select(vec![source.clone()]));
        if let Some((live, (machine, index))) =
            live.and_then(|live| Some((live, live.transition(&arrow.machine, number)?)))
        {
            label.on_hover_ui(|ui| {
                drop(ui.label(why_transition(live.compiled, live.reports, machine, index)))
            });
        }
    }

    fn drag_ui(&mut self, ui: &Ui, editor: &Editor, out: &mut Outbox) {
        self.source.take_if(|_| ui.input(|input| input.key_pressed(Key::Escape)));
        let Some(((source, start), pointer)) = self.source.as_ref().zip(ui.ctx().pointer_interact_pos())
        else {
            return;
        };
        let (from, to) = (
            self.chart.shapes.iter().find(|shape| shape.id == *source),
            self.chart.box_at(self.camera.graph(pointer)).filter(|shape| shape.machine.is_some()),
        );
        // A click that has slipped is no transition to the state itself.
        let to = to.filter(|to| to.id != *source || self.camera.screen(*start).distance(pointer) > 40.0);
        let preview =
            from.zip(to).map(|(from, to)| connect(&editor.shown.document, from, to)).unwrap_or_default();
        let color = preview.color(palette(ui));
        ui.painter().line_segment([self.camera.screen(*start), pointer], (2.5, color));
        if let Some(to) = to {
            ui.painter().rect_stroke(
                self.camera.screen_rect(to.rect).expand(3.0),
                12.0,
                (2.0, color),
                StrokeKind::Outside,
            );
        }
        preview.paint_words(ui, pointer, self.camera.view);
        if ui.input(|input| !input.pointer.any_down()) {
            out.actions.extend(
                preview
                    .action
                    .map(|action| [action, Action::Select(vec![source.clone()])])
                    .into_iter()
                    .flatten(),
            );
            self.source = None;
        } else {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
    }
}

/// From a machine to a state inside it, the transition is the machine's own.
fn connect(document: &Document, from: &Shape, to: &Shape) -> DropPreview {
    let is_own = from.id != to.id
        && document.targets_of(&from.id).contains(&&to.id)
        && from.node.kind == Kind::StateMachine;
    let (machine, state) = match &from.machine {
        Some((machine, position)) if !is_own => (machine, Some(*position)),
        _ => (&from.id, None),
    };
    let old = document.node(machine).map_or(&[][..], |machine| machine.transitions_at(state));
    let transitions = [old, &[Transition::to(to.id.clone())]].concat();
    let edit = Edit::SetTransitions { machine: machine.clone(), state, transitions };
    let source = if is_own { "any state" } else { &from.name };
    match document.with_edit(edit.clone()) {
        Ok(_) => DropPreview::of(edit).saying(format!("From {source} to {}", to.name)),
        Err(error) => DropPreview::refusing(&error),
    }
}
