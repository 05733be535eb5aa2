//! The canvas. It is painted directly, in screen coordinates, and only what is in view.

mod banners;
mod callouts;
mod camera;
mod card;
mod chart;
mod frames;
mod gesture;
mod interaction;
mod look;
mod minimap;
mod overlays;
mod surface;
mod wires;

use std::collections::HashSet;

use arbitree_graph::Id;
use arbitree_graph::edit::{Edit, Port, Socket};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Join, Purpose};
use arbitree_model::state::Template;
use arbitree_picture::paint::Surface;
use camera::Camera;
use card::LEGIBLE_ZOOM;
use eframe::egui::{
    self, Key, PointerButton, Pos2, Rect, Response, Role, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
};
use gesture::{DropPreview, Gesture};
use surface::Screen;

use super::menus;
use super::theme::palette;
use crate::outbox::Outbox;
use arbitree_picture::geometry::{self, Path};

pub(super) use chart::ChartView;
pub(super) use look::tone;

#[derive(Default)]
pub(crate) struct Canvas {
    camera: Camera,
    /// Once the user has moved the camera, it no longer keeps the whole graph in view.
    steered: bool,
    to_reveal: Option<Id>,
    gesture: Option<Gesture>,
    /// On the graph, while it is over the canvas or dragging.
    pointer: Option<Pos2>,
    /// Where the background's menu was opened.
    menu_at: Pos2,
    closed_banners: Vec<String>,
}

impl Canvas {
    pub(crate) fn fit(&mut self) {
        self.steered = false;
    }

    /// Keeps the camera where it is through an edit that the pointer made.
    pub(crate) fn hold_still(&mut self) {
        self.steered = true;
    }

    pub(crate) fn chosen_view(&self) -> Option<(Pos2, f32)> {
        self.steered.then_some((self.camera.centre, self.camera.zoom))
    }

    pub(crate) fn choose_view(&mut self, centre: Pos2, zoom: f32) {
        self.camera.centre = centre;
        self.camera.zoom = zoom;
        self.steered = true;
    }

    pub(crate) fn reveal(&mut self, id: Id) {
        self.to_reveal = Some(id);
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.gesture.is_some()
    }

    pub(crate) fn pointer(&self) -> Option<Pos2> {
        self.pointer
    }

    pub(crate) fn on_screen(&self, point: Pos2) -> Pos2 {
        self.camera.screen(point)
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        banners::ui(ui, editor, &mut self.closed_banners, out);
        let (view, background) = ui.allocate_exact_size(ui.available_size(), interaction::GRAB);
        background.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Canvas"));
        ui.shrink_clip_rect(view);
        self.aim(ui, view, editor);
        // A banner that comes or goes is no reason to lay the graph out again.
        let room = (view.size() - Vec2::splat(36.0)).max(Vec2::splat(100.0));
        let differs = |old: Vec2| {
            !self.steered && self.gesture.is_none() && ((room - old).abs() / old).max_elem() > 0.1
        };
        out.push_if(editor.room.is_none_or(differs), Action::Resize(room));
        self.background_ui(&background, editor, out);
        if ui.input(|input| input.key_pressed(Key::Escape)) && self.gesture.take().is_some() {
            ui.ctx().stop_dragging();
        }
        let preview = match (&self.gesture, self.pointer) {
            (Some(gesture), Some(pointer)) => gesture.preview(editor, pointer),
            _ => self.drop_from_palette(ui, editor),
        };
        let offset = self
            .gesture
            .as_ref()
            .zip(self.pointer)
            .map_or(Vec2::ZERO, |(gesture, pointer)| gesture.offset(pointer));
        let scene = &editor.scene;
        let dragged: HashSet<&Id> = editor
            .focus
            .selection
            .iter()
            .filter(|_| offset != Vec2::ZERO)
            .filter_map(|id| Some(&scene.whole(scene.card(id)?).id))
            .collect();
        let offset_of = |index: usize| {
            // In a graph that lays itself out, a card takes its branch along.
            let above = std::iter::successors(Some(scene.whole(&scene.cards[index])), |card| {
                Some(&scene.cards[card.anchor?])
            });
            let mut movers = above.take(if scene.is_automatic { usize::MAX } else { 1 });
            let is_dragged = !dragged.is_empty() && movers.any(|card| dragged.contains(&card.id));
            if is_dragged { offset } else { Vec2::ZERO }
        };
        self.paint_ground(ui);
        self.frames_ui(ui, editor, offset_of, out);
        let screen = &mut Screen { painter: ui.painter(), camera: self.camera };
        wires::paint(screen, editor, false, &preview.wires, offset_of, palette(ui));
        let visible = self.camera.visible().expand(16.0);
        let cards = scene
            .cards
            .iter()
            .enumerate()
            .map(|(index, card)| (card, scene.footprint(card).moved(offset_of(index))));
        let cards = Vec::from_iter(cards.filter(|(_, footprint)| visible.intersects(footprint.rect)));
        cards.iter().for_each(|&(card, footprint)| card::paint(screen, card, footprint, editor, palette(ui)));
        wires::paint(screen, editor, true, &preview.wires, offset_of, palette(ui));
        if self.camera.zoom >= LEGIBLE_ZOOM {
            cards.iter().for_each(|&(card, footprint)| self.card_ui(ui, card, footprint, editor, out));
            // Pins come last, as they are on the edge of rows too.
            cards.iter().for_each(|&(card, footprint)| self.pins_ui(ui, card, footprint, editor, out));
        }
        callouts::paint_errors(ui, self.camera, &cards, editor);
        callouts::path_in_control(ui, self.camera, editor);
        self.paint_gesture(ui, editor, &preview);
        self.steered |= minimap::ui(ui, &editor.scene, &mut self.camera);
        overlays::ui(ui, view, editor);
        if ui.input(|input| !input.pointer.any_down()) {
            self.gesture = None;
            out.actions.extend(preview.action);
        }
    }

    fn aim(&mut self, ui: &Ui, view: Rect, editor: &Editor) {
        // Cards stay where they are on the screen when a banner or a panel takes room.
        if self.steered && self.camera.view.is_positive() {
            self.camera.pan(self.camera.view.center() - view.center());
        }
        self.camera.view = view;
        if let Some(bounds) = editor.scene.bounds.filter(|_| !self.steered && self.gesture.is_none()) {
            self.camera.fit(bounds);
        }
        if let Some(card) = self.to_reveal.take().and_then(|id| editor.scene.card(&id)) {
            let before = self.camera;
            self.camera.reveal(card.rect);
            self.steered |= before.zoom != self.camera.zoom;
        }
        let is_over = ui.rect_contains_pointer(view);
        let pointer =
            ui.input(|input| input.pointer.interact_pos()).filter(|_| is_over || self.gesture.is_some());
        if let Some(pointer) = pointer {
            self.steered |= self.camera.follow_wheel(ui, pointer) || self.gesture.is_some();
            // Dragging past the edge scrolls.
            let beyond = if self.gesture.is_some() {
                (view.clamp(pointer) - pointer).clamp(Vec2::splat(-60.0), Vec2::splat(60.0)) * 0.25
            } else {
                Vec2::ZERO
            };
            self.camera.pan(beyond);
            if beyond != Vec2::ZERO {
                ui.ctx().request_repaint();
            }
        }
        self.pointer = pointer.map(|pointer| self.camera.graph(pointer));
    }

    fn press_origin(&self, response: &Response) -> Option<Pos2> {
        response.ctx.input(|input| input.pointer.press_origin()).map(|origin| self.camera.graph(origin))
    }

    /// Panning and cutting start anywhere, on a card too.
    fn navigate(&mut self, response: &Response) {
        if response.drag_started_by(PointerButton::Secondary)
            && response.ctx.input(|input| input.modifiers.command)
        {
            self.gesture = self.press_origin(response).map(|from| Gesture::Cut { from });
        } else if self.gesture.is_none()
            && (response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary))
        {
            self.camera.pan(response.drag_delta());
            self.steered = true;
        }
    }

    fn background_ui(&mut self, background: &Response, editor: &Editor, out: &mut Outbox) {
        self.navigate(background);
        // Cards that are too small to read are no widgets.
        let pressed = self
            .press_origin(background)
            .or(self.pointer)
            .filter(|_| self.camera.zoom < LEGIBLE_ZOOM && background.interact_pointer_pos().is_some());
        if let Some(card) = pressed.and_then(|point| editor.scene.card_at(point)) {
            self.press_card(background, &editor.scene.cards[card].id, editor, out);
        } else if background.drag_started_by(PointerButton::Primary) {
            let adds = background.ctx.input(|input| input.modifiers.shift || input.modifiers.command);
            self.gesture = self.press_origin(background).map(|from| Gesture::Box { from, adds });
        } else if background.double_clicked() {
            out.push(Action::Pick(Purpose::Add { at: self.pointer, join: Join::Loose }));
        } else if background.clicked() {
            out.push(Action::Select(Vec::new()));
        }
        self.menu_at = self.pointer.filter(|_| background.secondary_clicked()).unwrap_or(self.menu_at);
        background.context_menu(|ui| {
            if self.camera.zoom < LEGIBLE_ZOOM && editor.scene.card_at(self.menu_at).is_some() {
                return menus::of_selection(ui, editor, out);
            }
            if let Some(wire) = editor
                .scene
                .wire_at(self.menu_at, 8.0 / self.camera.zoom, |wire| wires::is_shown(editor, wire))
            {
                let wire = &editor.scene.wires[wire];
                out.push_if(ui.button("Cut wire").clicked(), Edit::Disconnect(vec![wire.link.clone()]));
                let insert = Purpose::Add {
                    at: Some(self.menu_at),
                    join: Join::Above(editor.scene.cards[wire.to].id.clone()),
                };
                out.push_if(
                    wire.port == Port::Children && ui.button("Insert node…").clicked(),
                    Action::Pick(insert),
                );
                ui.separator();
            }
            menus::of_background(ui, self.menu_at, editor, out);
        });
    }

    /// A template dropped on a card joins it, and one dropped on a wire goes into it.
    fn drop_from_palette(&self, ui: &Ui, editor: &Editor) -> DropPreview {
        let Some((template, pointer)) = egui::DragAndDrop::payload::<Template>(ui.ctx()).zip(self.pointer)
        else {
            return DropPreview::default();
        };
        let (scene, kind) = (&editor.scene, template.node.kind);
        let card = scene.card_at(pointer).and_then(|card| scene.find(&scene.whole(&scene.cards[card]).id));
        let socket = card.and_then(|card| scene.socket_for(&scene.cards[card], kind));
        let wire =
            gesture::wire_to_split(editor, pointer).filter(|_| card.is_none() && kind.takes_children());
        let (words, join) = match (socket, wire.map(|wire| &scene.cards[scene.wires[wire].to].id)) {
            (Some(socket), _) => (format!("Add {} to {}", template.id, socket.node), Join::To(socket)),
            (None, Some(child)) => {
                (format!("Insert {} above {child}", template.id), Join::Above(child.clone()))
            }
            (None, None) => (format!("Add {}", template.id), Join::Loose),
        };
        let card = card.filter(|_| join != Join::Loose);
        let action = Action::Add {
            template: Box::new(Template::clone(&template)),
            at: card.is_none().then_some(pointer),
            join,
        };
        DropPreview { action: Some(action), words: Some(Ok(words)), card, wires: Vec::from_iter(wire) }
    }

    fn paint_ground(&self, ui: &Ui) {
        let (palette, view) = (palette(ui), self.camera.view);
        ui.painter().rect_filled(view, 0.0, palette.canvas);
        let spacing = 64.0 * self.camera.zoom * (0.6 / self.camera.zoom).log2().ceil().max(0.0).exp2();
        let origin = self.camera.screen(Pos2::ZERO) - view.min;
        let lines = |start: f32, length: f32| {
            (0..=(length / spacing) as usize)
                .map(move |step| start.rem_euclid(spacing) + step as f32 * spacing)
        };
        let stroke = Stroke::new(1.0, palette.canvas.lerp_to_gamma(palette.line, 0.2));
        ui.painter().extend(
            lines(origin.x, view.width()).map(|x| Shape::vline(view.left() + x, view.y_range(), stroke)),
        );
        ui.painter().extend(
            lines(origin.y, view.height()).map(|y| Shape::hline(view.x_range(), view.top() + y, stroke)),
        );
    }

    fn paint_gesture(&self, ui: &Ui, editor: &Editor, preview: &DropPreview) {
        let Some(pointer) = self.pointer else { return };
        let (palette, painter, camera, direction) =
            (palette(ui), ui.painter(), &self.camera, editor.scene.direction);
        let color = preview.color(palette);
        let footprint = |id: &Id| editor.scene.card(id).map(|card| editor.scene.footprint(card));
        let wire = match &self.gesture {
            Some(Gesture::Wire(Socket { node, port })) => {
                footprint(node).map(|footprint| (footprint.pin(*port), pointer, *port))
            }
            Some(Gesture::Backwards(id)) => {
                footprint(id).map(|footprint| (pointer, footprint.inlet(), Port::Children))
            }
            _ => None,
        };
        if let Some((start, end, port)) = wire {
            let path = Path::curve(start, end, geometry::heading(port, direction));
            Screen { painter, camera: *camera }.line(&path, (2.5, color), port != Port::Children);
        }
        painter.extend(match &self.gesture {
            Some(Gesture::Cut { from }) => Some(Shape::Vec(Shape::dashed_line(
                &[camera.screen(*from), camera.screen(pointer)],
                (1.5, palette.rejected),
                6.0,
                4.0,
            ))),
            Some(Gesture::Box { from, .. }) => {
                let area = camera.screen_rect(Rect::from_two_pos(*from, pointer));
                Some(
                    egui::epaint::RectShape::new(
                        area,
                        2.0,
                        color.gamma_multiply(0.12),
                        (1.0, color),
                        StrokeKind::Inside,
                    )
                    .into(),
                )
            }
            _ => None,
        });
        if let Some(card) = preview.card {
            painter.rect_stroke(
                camera.screen_rect(editor.scene.cards[card].rect).expand(3.0),
                8.0,
                (2.0, color),
                StrokeKind::Outside,
            );
        }
        preview.paint_words(ui, camera.screen(pointer), camera.view);
    }
}
