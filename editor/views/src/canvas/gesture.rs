//! Drags on the canvas. A gesture changes nothing until it ends, and then makes one edit.

use arbitree_graph::edit::{Edit, EditError, Port, Socket};
use arbitree_graph::{Id, Link};
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Join, Purpose};
use arbitree_model::updates::placing::make_room;
use eframe::egui::{Color32, Pos2, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::wires;
use crate::theme::{Palette, palette};
use crate::widgets::{font, plain};
use arbitree_picture::geometry::position;

/// Points are in graph coordinates.
pub(super) enum Gesture {
    /// Moves the selection.
    Move {
        from: Pos2,
    },
    Box {
        from: Pos2,
        adds: bool,
    },
    /// Draws a wire from a pin.
    Wire(Socket),
    /// Draws a wire from a node's inlet to a new parent or user.
    Backwards(Id),
    Cut {
        from: Pos2,
    },
}

/// What letting go now would do.
#[derive(Default)]
pub(super) struct DropPreview {
    pub(super) action: Option<Action>,
    /// What to say beside the pointer; an error is why nothing can be done.
    pub(super) words: Option<Result<String, String>>,
    pub(super) card: Option<usize>,
    pub(super) wires: Vec<usize>,
}

impl DropPreview {
    pub(super) fn of(action: impl Into<Action>) -> Self {
        Self { action: Some(action.into()), ..Self::default() }
    }

    pub(super) fn saying(self, words: impl Into<String>) -> Self {
        Self { words: Some(Ok(words.into())), ..self }
    }

    fn on_card(card: usize, edit: Result<Edit, EditError>) -> Self {
        Self { card: Some(card), ..edit.map_or_else(|error| Self::refusing(&error), Self::of) }
    }

    pub(super) fn refusing(error: &EditError) -> Self {
        Self { words: Some(Err(error.to_string())), ..Self::of(Action::Refuse(error.to_string())) }
    }

    pub(super) fn color(&self, palette: &Palette) -> Color32 {
        if matches!(self.words, Some(Err(_))) { palette.rejected } else { palette.selection }
    }

    /// Beside the pointer, and within `view`.
    pub(super) fn paint_words(&self, ui: &Ui, pointer: Pos2, view: Rect) {
        let Some(Ok(words) | Err(words)) = &self.words else { return };
        let (palette, painter) = (palette(ui), ui.painter());
        let galley = painter.layout(plain(words), font(13.0), palette.text, 300.0);
        let rect = Rect::from_min_size(pointer + vec2(16.0, 30.0), galley.size() + vec2(16.0, 10.0));
        let rect = rect.translate((view.max - rect.max).min(Vec2::ZERO));
        painter.rect(rect, 5.0, palette.panel, (1.0, self.color(palette)), StrokeKind::Inside);
        painter.galley(rect.min + vec2(8.0, 5.0), galley, palette.text);
        ui.interact(rect, ui.scope_id().with("preview"), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, words));
    }
}

impl Gesture {
    pub(super) fn offset(&self, pointer: Pos2) -> Vec2 {
        if let Self::Move { from } = self { (pointer - *from).round() } else { Vec2::ZERO }
    }

    pub(super) fn preview(&self, editor: &Editor, pointer: Pos2) -> DropPreview {
        let scene = &editor.scene;
        match self {
            Self::Move { .. } => moved(editor, pointer, self.offset(pointer)),
            Self::Box { from, adds } => {
                let area = Rect::from_two_pos(*from, pointer);
                let inside =
                    scene.cards.iter().filter(|card| card.head().intersects(area)).map(|card| &card.id);
                DropPreview::of(Action::Select(
                    editor.focus.selection.iter().filter(|_| *adds).chain(inside).cloned().collect(),
                ))
            }
            Self::Wire(socket) => {
                match scene.card_at(pointer).filter(|&card| scene.cards[card].id != socket.node) {
                    Some(card) => {
                        let card = &scene.cards[card];
                        let id = if socket.port == Port::Children { &scene.whole(card).id } else { &card.id };
                        DropPreview::on_card(
                            scene.find(id).unwrap_or_default(),
                            connect(editor, socket.clone(), id),
                        )
                    }
                    None if scene.card_at(pointer).is_some() => DropPreview::default(),
                    None => DropPreview::of(Action::Pick(Purpose::Add {
                        at: Some(pointer),
                        join: Join::To(socket.clone()),
                    }))
                    .saying("Add a node here"),
                }
            }
            Self::Backwards(id) => backwards(editor, id, pointer),
            Self::Cut { from } => {
                let area = Rect::from_two_pos(*from, pointer);
                let is_cut = |&index: &usize| {
                    let wire = &scene.wires[index];
                    wire.bounds.intersects(area)
                        && wires::is_shown(editor, wire)
                        && scene.path(wire).crosses(*from, pointer)
                };
                let wires: Vec<usize> = (0..scene.wires.len()).filter(is_cut).collect();
                let links = wires.iter().map(|&index| scene.wires[index].link.clone()).collect();
                DropPreview { wires, ..DropPreview::of(Edit::Disconnect(links)) }
            }
        }
    }
}

/// A child gets the rank of the place where it stands.
fn connect(editor: &Editor, socket: Socket, target: &Id) -> Result<Edit, EditError> {
    editor.document().connection_error(&socket, target).map_or(Ok(()), Err)?;
    let card =
        editor.scene.card(target).filter(|card| socket.port == Port::Children && card.parent.is_none());
    let rank = card.map(|card| editor.scene.rank_at(&socket.node, card.head().center()));
    let reorder = rank.map(|to| Edit::Reorder { child: target.clone(), to });
    Ok(Edit::All([Edit::Connect { socket, target: target.clone() }].into_iter().chain(reorder).collect()))
}

fn moved(editor: &Editor, pointer: Pos2, offset: Vec2) -> DropPreview {
    let (scene, document) = (&editor.scene, editor.document());
    let cards = || editor.focus.selection.iter().filter_map(|id| Some(scene.whole(scene.card(id)?)));
    let mut positions: Vec<_> =
        cards().map(|card| (card.id.clone(), position(card.rect.min + offset))).collect();
    // What a collapsed card hides goes with it.
    for id in cards()
        .filter(|card| card.hides > 0 && !scene.is_automatic)
        .flat_map(|card| document.reach([&*card.id], |link| !link.instantiates()))
    {
        let saved = document.layout.get(&id).filter(|_| scene.find(&id).is_none());
        positions
            .extend(saved.map(|[x, y]| (id.clone(), [x + f64::from(offset.x), y + f64::from(offset.y)])));
    }
    let fits = |id: &Id| {
        scene.card(id).is_some_and(|card| {
            card.parent.is_none() && card.node.children.len() < card.node.kind.spec().most_children
        })
    };
    let insertion = editor.selected().filter(|(id, _)| fits(id)).and_then(|(id, _)| {
        let index = wire_to_split(editor, pointer)?;
        let child = &scene.cards[scene.wires[index].to].id;
        let insert = Edit::Insert { node: id.clone(), child: child.clone() };
        let room = make_room(editor, id, scene.card(id)?.rect.translate(offset), child);
        document.with_edit(insert.clone()).is_ok().then_some((index, child, room, insert))
    });
    match insertion {
        Some((index, child, room, insert)) => DropPreview {
            wires: vec![index],
            ..DropPreview::of(Edit::All(vec![Edit::Place(positions), room, insert]))
        }
        .saying(format!("Insert above {child}")),
        None => DropPreview::of(Edit::Place(positions)),
    }
}

/// The wire to a child that a node dropped here would go into.
pub(super) fn wire_to_split(editor: &Editor, point: Pos2) -> Option<usize> {
    editor.scene.wire_at(point, 16.0, |wire| wire.port == Port::Children)
}

fn backwards(editor: &Editor, id: &Id, pointer: Pos2) -> DropPreview {
    let scene = &editor.scene;
    let Some(card) = scene.card(id) else { return DropPreview::default() };
    let target = scene.card_at(pointer).and_then(|card| scene.find(&scene.whole(&scene.cards[card]).id));
    match (target, card.parent) {
        (Some(target), _) if scene.cards[target].id == scene.whole(card).id => DropPreview::default(),
        (Some(target), parent) => {
            let port = scene
                .socket_for(&scene.cards[target], card.node.kind)
                .map_or(Port::Children, |socket| socket.port);
            let socket = Socket { node: scene.cards[target].id.clone(), port };
            let rewire = Edit::Rewire { child: id.clone(), parent: socket.node.clone() };
            let edit = if port == Port::Children && parent.is_some() {
                editor.document().with_edit(rewire.clone()).map(|_| rewire)
            } else {
                connect(editor, socket, id)
            };
            DropPreview::on_card(target, edit)
        }
        (None, Some((parent, index))) => {
            DropPreview::of(Edit::Disconnect(vec![(scene.cards[parent].id.clone(), Link::Child(index))]))
                .saying("Disconnect")
        }
        (None, None) if let Some((_, link)) = &card.host => {
            DropPreview::of(Edit::Disconnect(vec![link.clone()])).saying("Disconnect")
        }
        (None, None) if card.node.kind.is_helper() => DropPreview::default(),
        (None, None) => {
            DropPreview::of(Action::Pick(Purpose::Add { at: Some(pointer), join: Join::Above(id.clone()) }))
                .saying("Add a parent here")
        }
    }
}
