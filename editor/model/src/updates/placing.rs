//! What an edit does to the positions of cards.

use std::collections::HashSet;

use arbitree_graph::edit::{Edit, Port, Socket};
use arbitree_graph::{Document, Id};
use arbitree_picture::geometry::{BETWEEN_LEVELS, axes, position};
use arbitree_picture::layout::{Forest, make_way};
use egui::Rect;

use crate::Editor;

fn any_part(edit: &Edit, test: &impl Fn(&Edit) -> bool) -> bool {
    match edit {
        Edit::All(edits) => edits.iter().any(|edit| any_part(edit, test)),
        _ => test(edit),
    }
}

pub(crate) fn places_something(edit: &Edit) -> bool {
    any_part(edit, &|edit| match edit {
        Edit::Place(_) | Edit::Add { at: Some(_), .. } => true,
        Edit::Paste { fragment, .. } => !fragment.layout.is_empty(),
        _ => false,
    })
}

/// The cards on show, and new ones, that have a position although they now hang from another.
fn joined(editor: &Editor, after: &Document) -> Vec<Id> {
    let is_here = |id: &&Id| {
        !editor.edits_xml() || editor.scene.find(id).is_some() || editor.document().node(id).is_none()
    };
    Forest::of(after, &HashSet::new()).placed_by_hand(after).filter(is_here).cloned().collect()
}

pub(crate) fn keeping_automatic_layout(editor: &Editor, mut after: Document) -> Document {
    let joined = if editor.scene.is_automatic { joined(editor, &after) } else { Vec::new() };
    after.layout.retain(|id, _| !joined.contains(id));
    after
}

/// The edit with the changes of position that it brings.
///
/// A graph lays itself out until a card in a tree is moved by hand. From then on, cards move only to make way
/// for a new or reordered child.
pub(crate) fn with_positions(editor: &Editor, edit: Edit) -> Edit {
    let (before, scene) = (editor.document(), &editor.scene);
    let is_in_tree =
        |id: &Id| scene.card(id).is_some_and(|card| card.depth > 0 || !card.node.children.is_empty());
    let moves_by_hand =
        matches!(&edit, Edit::Place(positions) if positions.iter().any(|(id, _)| is_in_tree(id)));
    if scene.is_automatic && !moves_by_hand {
        let has_positions = !before.layout.is_empty() || places_something(&edit);
        let Some((after, _)) = has_positions.then(|| before.with_edit(edit.clone()).ok()).flatten() else {
            return edit;
        };
        return Edit::All(vec![edit, Edit::Unplace(joined(editor, &after))]);
    }
    let pin = Edit::Place(scene.unsaved_positions(before));
    let shifts_siblings = |edit: &Edit| {
        matches!(
            edit,
            Edit::Reorder { .. } | Edit::Add { socket: Some(Socket { port: Port::Children, .. }), .. }
        )
    };
    let keeps_places = places_something(&edit)
        || any_part(&edit, &|edit| matches!(edit, Edit::Connect { .. }))
            && !any_part(&edit, &|edit| matches!(edit, Edit::Paste { .. } | Edit::Unplace(_)));
    let shifted = || {
        let (pinned, _) = before.with_edit(pin.clone()).ok()?;
        let (after, _) = pinned.with_edit(edit.clone()).ok()?;
        let mut positions = make_way(&pinned, &after);
        positions
            .retain(|(id, _)| !editor.edits_xml() || scene.find(id).is_some() || before.node(id).is_none());
        Some(Edit::Place(positions))
    };
    let shifts = (any_part(&edit, &shifts_siblings) && !keeps_places).then(shifted).flatten();
    Edit::All([pin, edit].into_iter().chain(shifts).collect())
}

/// The cards of a branch, with the helpers that only it uses.
fn cards_of_branch<'a>(editor: &'a Editor, top: &str) -> impl Iterator<Item = (&'a Id, Rect)> + use<'a> {
    let document = editor.document();
    let (branch, mut own) = (document.branch(top), document.reach([top], |link| !link.instantiates()));
    for (_, id) in
        document.nodes.iter().filter(|(id, _)| !branch.contains(*id)).flat_map(|(_, node)| node.links())
    {
        if !branch.contains(id) {
            own.remove(id);
        }
    }
    editor
        .scene
        .cards
        .iter()
        .filter(move |card| own.contains(&card.id) && card.host.is_none())
        .map(|card| (&card.id, card.rect))
}

/// Positions that fit a card at about `rect` between `child` and its parent.
pub fn make_room(editor: &Editor, id: &Id, rect: Rect, child: &Id) -> Edit {
    let (scene, along) = (&editor.scene, axes(editor.scene.direction).0);
    let push =
        |behind: Rect, ahead: Rect| along * ((behind.max - ahead.min).dot(along) + BETWEEN_LEVELS).max(0.0);
    let Some((card, (parent, _))) = scene.card(child).and_then(|card| Some((card, card.parent?))) else {
        return Edit::All(Vec::new());
    };
    let rect = rect.translate(push(scene.cards[parent].rect, rect));
    // If it lands in the children's column, it takes the child's row, which is free.
    let rect = if push(rect, card.rect).length() > 0.0 {
        rect.translate((card.rect.center() - rect.center()) * along.yx())
    } else {
        rect
    };
    let moved = cards_of_branch(editor, child)
        .map(|(id, old)| (id.clone(), position(old.min + push(rect, card.rect))));
    Edit::Place(moved.chain([(id.clone(), position(rect.min))]).collect())
}
