//! What the pointer can do to a card: click it, drag it, pull wires from it, toggle its flags.

use arbitree_debugger::why;
use arbitree_graph::internal::edit::{Edit, Field, Port, Socket};
use arbitree_picture::card::{Tone, badges};
use eframe::egui::{self, CursorIcon, PointerButton, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};

use super::card::Placed;
use super::gesture::Gesture;
use super::{Canvas, look, wires};
use crate::model::action::{Action, Join, Purpose};
use crate::model::command::Command;
use crate::model::editor::Editor;
use crate::model::geometry::{self, PIN_REACH};
use crate::views::menus;
use crate::views::outbox::Outbox;
use crate::views::theme::palette;

/// Keyboard focus stays with the graph as a whole, whose arrow keys walk the nodes.
pub(super) const GRAB: Sense = Sense::CLICK.union(Sense::DRAG);

fn widget(ui: &Ui, rect: Rect, salt: impl egui::AsIdSalt, role: Role, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect.intersect(ui.clip_rect()), ui.scope_id().with(salt), GRAB);
    response.widget_info(|| WidgetInfo::labeled(role, true, name()));
    response
}

impl Canvas {
    pub(super) fn card_ui(&mut self, ui: &Ui, placed: &Placed<'_>, editor: &Editor, out: &mut Outbox) {
        let (card, id) = (placed.card, &placed.card.id);
        let response = widget(ui, placed.rect, id, Role::Button, || {
            let badges =
                editor.shown.report(id).into_iter().flat_map(|(_, report)| badges(report, false)).flatten();
            format!("Node {id}: {}", Vec::from_iter(badges.map(|badge| badge.symbol.meaning())).join(", "))
        });
        self.navigate(&response);
        self.press_card(&response, id, editor, out);
        response.context_menu(|ui| menus::of_selection(ui, editor, out));
        let is_near = self.pointer.is_some_and(|pointer| card.rect.expand(PIN_REACH).contains(pointer));
        if self.gesture.is_none() && response.hovered() {
            response.on_hover_ui(|ui| tooltip(ui, placed, editor));
        }
        if let Some((option, _)) = editor.scene.option(card) {
            let flags = [
                ("interruptible", option.interruptible, Field::Interruptible(!option.interruptible)),
                ("last resort", option.last_resort, Field::LastResort(!option.last_resort)),
            ];
            for (rect, (name, set, field)) in placed.flag_rects().into_iter().zip(flags) {
                let flag = widget(ui, rect, (id, name), Role::Button, || format!("{id} {name}"))
                    .on_hover_cursor(CursorIcon::PointingHand);
                let flag = flag.on_hover_ui(|ui| {
                    drop(ui.label(format!("{} {name}. Click to change.", if set { "Is" } else { "Not" })))
                });
                out.push_if(flag.clicked(), Edit::Set { id: id.clone(), field });
            }
        }
        self.pins_ui(
            ui,
            placed,
            is_near || editor.selected().is_some_and(|(selected, _)| selected == id),
            editor,
            out,
        );
    }

    pub(super) fn press_card(
        &mut self,
        response: &Response,
        id: &arbitree_graph::Id,
        editor: &Editor,
        out: &mut Outbox,
    ) {
        let adds = response.ctx.input(|input| input.modifiers.shift || input.modifiers.command);
        let starts_move = response.drag_started_by(PointerButton::Primary) && self.gesture.is_none();
        let others = editor.selection.iter().filter(|other| adds && *other != id).cloned();
        if response.clicked() {
            out.push(Action::Select(
                others.chain((!adds || !editor.selection.contains(id)).then(|| id.clone())).collect(),
            ));
        } else if (starts_move || response.secondary_clicked()) && !editor.selection.contains(id) {
            out.push(Action::Select(others.chain([id.clone()]).collect()));
        }
        out.push_if(response.double_clicked(), Command::Enter);
        if starts_move {
            self.gesture = self.press_origin(response).map(|from| Gesture::Move { from });
        }
    }

    fn pins_ui(&mut self, ui: &Ui, placed: &Placed<'_>, shows_all: bool, editor: &Editor, out: &mut Outbox) {
        let (card, id, zoom) = (placed.card, &placed.card.id, placed.zoom);
        let (palette, direction, tone) = (palette(ui), editor.scene.direction, look::tone(editor, card));
        let grip = |centre| Rect::from_center_size(centre, Vec2::splat((1.8 * PIN_REACH * zoom).max(10.0)));
        for port in editor.scene.ports(card) {
            let centre = geometry::pin(placed.rect, port, direction);
            let pin =
                widget(ui, grip(centre), (id, port), Role::Button, || format!("{id} {} pin", port.name()));
            let option = editor.scene.option(card).map(|(option, _)| option);
            let is_wired = match port {
                Port::Children => !card.node.children.is_empty(),
                Port::Verifier => !card.node.verifiers.is_empty(),
                Port::Estimator => card.node.estimator.is_some(),
                Port::When => option.is_some_and(|option| option.when.is_some()),
                Port::OptionEstimator => option.is_some_and(|option| option.estimator.is_some()),
                Port::SubtreeRoot => card.node.settings.contains_key("root"),
            };
            if is_wired || shows_all || !matches!(port, Port::When | Port::OptionEstimator) {
                let edge = if pin.hovered() {
                    palette.selection
                } else if port == Port::Children && tone == Tone::Control {
                    palette.control
                } else {
                    palette.wire
                };
                let radius = zoom * if pin.hovered() { 7.0 } else { 5.0 };
                wires::paint_pin(
                    ui.painter(),
                    centre,
                    port,
                    radius,
                    if is_wired { edge } else { palette.canvas },
                    edge,
                );
            }
            let socket = || Socket { node: id.clone(), port };
            if pin.drag_started_by(PointerButton::Primary) {
                self.gesture = Some(Gesture::Wire(socket()));
            } else if pin.clicked() {
                out.push(if port == Port::Children && card.hides > 0 {
                    Action::ToggleCollapsed(id.clone())
                } else {
                    Action::Pick(Purpose::Add { at: None, join: Join::To(socket()) })
                });
            }
            pin.on_hover_ui(|ui| {
                drop(ui.label(format!("Pin for {}: drag a wire, or click to add a node.", port.name())))
            });
        }
        let port = if card.node.kind.is_helper() { Port::Verifier } else { Port::Children };
        let centre = geometry::inlet(placed.rect, port, direction);
        let inlet = widget(ui, grip(centre), (id, "inlet"), Role::Button, || format!("{id} inlet"));
        match card.parent.filter(|(parent, _)| editor.scene.cards[*parent].node.kind.spec().most_children > 1)
        {
            Some((_, place)) => wires::paint_rank(ui.painter(), centre, place + 1, zoom, palette, tone),
            None if shows_all || card.parent.is_some() || card.is_draft => {
                wires::paint_pin(ui.painter(), centre, port, 4.0 * zoom, palette.canvas, palette.wire)
            }
            None => {}
        }
        if inlet.drag_started_by(PointerButton::Primary) {
            self.gesture = Some(Gesture::Backwards(id.clone()));
        }
    }
}

fn tooltip(ui: &mut Ui, placed: &Placed<'_>, editor: &Editor) {
    let (id, node) = (&placed.card.id, &placed.card.node);
    ui.strong(format!("{id} ({})", node.kind.name()));
    match editor.frame().zip(editor.shown.instance(id)) {
        Some((frame, index)) => {
            ui.label(why(&frame.compiled, editor.shown.reports(), editor.completeness(), index))
        }
        None => ui.label(node.kind.spec().help),
    };
    for problem in editor.shown.problems_of(id).take(5) {
        crate::views::panels::problem_remark(ui, problem);
    }
    if let Some(note) = &node.note {
        ui.weak(note);
    }
}
