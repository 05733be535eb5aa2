//! What the pointer can do to a card: click it, drag it, pull wires from it, toggle its flags.

use arbitree_debugger::why;
use arbitree_graph::edit::{Edit, Field, Port, Socket};
use arbitree_graph::settings::ROOT;
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command, Join, Purpose};
use arbitree_picture::card::{Tone, badges};
use eframe::egui::{self, CursorIcon, PointerButton, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};

use super::gesture::Gesture;
use super::{Canvas, look, wires};
use crate::menus;
use crate::outbox::Outbox;
use crate::theme::palette;
use arbitree_picture::geometry::{Footprint, PIN_REACH, is_structural};
use arbitree_picture::paint::flag_rects;
use arbitree_picture::scene::Card;

/// Keyboard focus stays with the graph as a whole, whose arrow keys walk the nodes.
pub(super) const GRAB: Sense = Sense::CLICK.union(Sense::DRAG);

pub(super) fn widget(
    ui: &Ui,
    rect: Rect,
    salt: impl egui::AsIdSalt,
    role: Role,
    name: impl Fn() -> String,
) -> Response {
    let response = ui.interact(rect.intersect(ui.clip_rect()), ui.scope_id().with(salt), GRAB);
    response.widget_info(|| WidgetInfo::labeled(role, true, name()));
    response
}

impl Canvas {
    pub(super) fn card_ui(
        &mut self,
        ui: &Ui,
        card: &Card,
        footprint: Footprint,
        editor: &Editor,
        out: &mut Outbox,
    ) {
        let id = &card.id;
        let head = Rect::from_min_size(footprint.rect.min, card.head().size());
        let response = widget(ui, self.camera.screen_rect(head), id, Role::Button, || {
            let badges =
                editor.shown.report(id).into_iter().flat_map(|(_, report)| badges(report, false)).flatten();
            format!("Node {id}: {}", Vec::from_iter(badges.map(|badge| badge.symbol.meaning())).join(", "))
        });
        self.navigate(&response);
        self.press_card(&response, id, editor, out);
        response.context_menu(|ui| menus::of_selection(ui, editor, out));

        if self.gesture.is_none() && response.hovered() {
            response.on_hover_ui(|ui| tooltip(ui, card, editor));
        }
        if let Some((option, _)) = editor.scene.option(card) {
            let flags = [
                option.uninterruptible.then_some(("interruptible", false, Field::Interruptible(true))),
                Some(("last resort", option.last_resort, Field::LastResort(!option.last_resort))),
            ];
            for (rect, flag) in
                flag_rects(footprint.rect).map(|rect| self.camera.screen_rect(rect)).into_iter().zip(flags)
            {
                let Some((name, set, field)) = flag else { continue };
                let flag = widget(ui, rect, (id, name), Role::Button, || format!("{id} {name}"))
                    .on_hover_cursor(CursorIcon::PointingHand);
                let flag = flag.on_hover_ui(|ui| {
                    drop(ui.label(format!("{} {name}. Click to change.", if set { "Is" } else { "Not" })))
                });
                out.push_if(flag.clicked(), Edit::Set { id: id.clone(), field });
            }
        }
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
        let others = editor.focus.selection.iter().filter(|other| adds && *other != id).cloned();
        if response.clicked() {
            out.push(Action::Select(
                others.chain((!adds || !editor.focus.selection.contains(id)).then(|| id.clone())).collect(),
            ));
        } else if (starts_move || response.secondary_clicked()) && !editor.focus.selection.contains(id) {
            out.push(Action::Select(others.chain([id.clone()]).collect()));
        }
        out.push_if(response.double_clicked(), Command::Enter);
        if starts_move {
            self.gesture = self.press_origin(response).map(|from| Gesture::Move { from });
        }
    }

    pub(super) fn pins_ui(
        &mut self,
        ui: &Ui,
        card: &Card,
        footprint: Footprint,
        editor: &Editor,
        out: &mut Outbox,
    ) {
        let (id, zoom, palette, tone) = (&card.id, self.camera.zoom, palette(ui), look::tone(editor, card));
        let is_near = self.pointer.is_some_and(|pointer| card.rect.expand(PIN_REACH).contains(pointer));
        let shows_all = is_near || editor.selected().is_some_and(|(selected, _)| selected == id);
        let has_wire =
            |helper: &arbitree_graph::Id| editor.scene.card(helper).is_some_and(|card| card.host.is_none());
        let grip = |centre| Rect::from_center_size(centre, Vec2::splat((1.8 * PIN_REACH * zoom).max(10.0)));
        for port in editor.scene.ports(card) {
            let centre = self.camera.screen(footprint.pin(port));
            let pin =
                widget(ui, grip(centre), (id, port), Role::Button, || format!("{id} {} pin", port.name()));
            let option = editor.scene.option(card).map(|(option, _)| option);
            let is_wired = match port {
                Port::Children => !card.node.children.is_empty(),
                Port::Verifier => card.node.verifiers.iter().any(has_wire),
                Port::Estimator => card.node.estimator.iter().any(has_wire),
                Port::When => option.is_some_and(|option| option.when.iter().any(has_wire)),
                Port::StartWhen => option.is_some_and(|option| option.start_when.iter().any(has_wire)),
                Port::OptionEstimator => option.is_some_and(|option| option.estimator.iter().any(has_wire)),
                Port::SubtreeRoot => card.node.has(ROOT),
            };
            if is_wired || shows_all || port == Port::Children {
                let edge = if pin.hovered() {
                    palette.selection
                } else if is_structural(port) && tone == Tone::Control {
                    palette.control
                } else {
                    palette.wire
                };
                let radius = zoom * if pin.hovered() { 7.0 } else { 4.5 };
                wires::paint_pin(
                    ui.painter(),
                    centre,
                    port,
                    radius,
                    if is_wired { edge } else { palette.canvas },
                    edge,
                );
            }
            let toggles = match port {
                Port::SubtreeRoot => editor.can_expand(&card.node),
                _ => port == Port::Children && card.hides > 0,
            };
            if toggles && !editor.scene.is_expanded(card) {
                ui.painter().circle(
                    centre,
                    7.5 * zoom,
                    palette.raised,
                    (1.0, if pin.hovered() { palette.selection } else { palette.wire }),
                );
                crate::widgets::paint_icon(
                    ui.painter(),
                    centre,
                    crate::icons::ICON_ADD,
                    13.0 * zoom,
                    palette.text,
                );
            }
            let socket = || Socket { node: id.clone(), port };
            if pin.drag_started_by(PointerButton::Primary) {
                self.gesture = Some(Gesture::Wire(socket()));
            } else if pin.clicked() {
                out.push(if toggles {
                    Action::ToggleCollapsed(id.clone())
                } else {
                    Action::Pick(Purpose::Add { at: None, join: Join::To(socket()) })
                });
            }
            pin.on_hover_ui(|ui| {
                let click = if toggles { "show or hide what hangs from it" } else { "add a node" };
                drop(ui.label(format!("Pin for {}: drag a wire, or click to {click}.", port.name())))
            });
        }
        let port = if card.node.kind.is_helper() { Port::Verifier } else { Port::Children };
        let centre = self.camera.screen(footprint.inlet());
        let inlet = widget(ui, grip(centre), (id, "inlet"), Role::Button, || format!("{id} inlet"));
        let has_rank = card
            .parent
            .is_some_and(|(parent, _)| editor.scene.cards[parent].node.kind.spec().most_children > 1);
        if !has_rank && (shows_all || card.parent.is_some() || (card.is_draft && card.host.is_none())) {
            wires::paint_pin(ui.painter(), centre, port, 4.0 * zoom, palette.canvas, palette.wire);
        }
        if inlet.drag_started_by(PointerButton::Primary) {
            self.gesture = Some(Gesture::Backwards(id.clone()));
        }
    }
}

pub(super) fn tooltip(ui: &mut Ui, card: &Card, editor: &Editor) {
    let (id, node) = (&card.id, &card.node);
    ui.strong(format!("{id} ({})", node.kind.name()));
    match editor.frame().zip(editor.shown.instance(id)) {
        Some((frame, index)) => ui.label(crate::widgets::plain(&why(
            &frame.compiled,
            editor.shown.reports(),
            editor.completeness(),
            index,
        ))),
        None => ui.label(node.kind.spec().help),
    };
    for (key, value) in node.params.iter().take(12) {
        let value = arbitree_graph::board_key(value)
            .map_or_else(|| arbitree_graph::to_value(value).brief(80), |key| format!("{{{key}}}"));
        ui.weak(format!("{key}: {value}"));
    }
    for problem in editor.shown.problems_of(id).take(5) {
        crate::panels::problem_remark(ui, problem);
    }
    if let Some(note) = &node.note {
        ui.weak(note);
    }
}
