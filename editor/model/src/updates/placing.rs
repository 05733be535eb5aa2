//! What an edit does to the positions of cards.

use std::collections::HashMap;

use arbitree_graph::edit::{Edit, Port, Socket};
use arbitree_graph::{Document, Id, Position};
use arbitree_picture::geometry::{BETWEEN_LEVELS, axes, position};
use arbitree_picture::layout::{Forest, Shifts, make_way};
use arbitree_picture::scene::Card;
use arbitree_picture::view::View;
use egui::{Rect, pos2};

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

/// For a graph that lays itself out: the edit that leaves just the shifted cards of `after` with positions.
fn edit_that_keeps_shifts(editor: &Editor, shifts: &Shifts, after: &Document) -> Edit {
    let part = editor.placed_part(after);
    let positions = shifts.positions_in(&part);
    let forest = (!part.layout.is_empty()).then(|| Forest::of(&part, &View::default()));
    let tidy = forest
        .iter()
        .flat_map(|it| it.placed_by_hand(&part))
        .filter(|id| positions.iter().all(|it| it.0 != **id));
    Edit::All(vec![Edit::Unplace(tidy.cloned().collect()), Edit::Place(positions)])
}

pub(crate) fn keeping_automatic_layout(editor: &Editor, after: Document) -> Document {
    if !editor.scene.is_automatic {
        return after;
    }
    let shifts = Shifts::in_document(&editor.placed_part(editor.document()));
    after.with_edit(edit_that_keeps_shifts(editor, &shifts, &after)).map_or(after, |(placed, _)| placed)
}

/// The edit with the changes of position that it brings.
///
/// A graph lays itself out, and a card that was moved keeps its distance from its tidy place. Once most cards have
/// been placed by hand, they move only to make way for a new or reordered child.
pub(crate) fn with_positions(editor: &Editor, mut edit: Edit) -> Edit {
    let (before, scene) = (editor.document(), &editor.scene);
    let mut moves = HashMap::new();
    if let Edit::Place(positions) = &mut edit {
        // The root of a subtree that is shown in place has no position of its own there.
        let is_fixed = |card: &Card| {
            card.is_in_place && (!scene.is_automatic || card.parent.is_none() || editor.shows_one_tree())
        };
        positions.retain(|(id, _)| !scene.card(id).is_some_and(is_fixed));
        let by = |(id, [x, y]): &(Id, Position)| {
            Some((id.clone(), pos2(*x as f32, *y as f32) - scene.card(id)?.rect.min))
        };
        moves.extend(positions.iter().filter_map(by));
    }
    if scene.is_automatic {
        let keeps_shape = matches!(
            edit,
            Edit::Rename { .. } | Edit::Set { .. } | Edit::SetEntry { .. } | Edit::RenameEntry { .. }
        );
        let has_positions = !keeps_shape && (!before.layout.is_empty() || places_something(&edit));
        let Some((after, _)) = has_positions.then(|| before.with_edit(edit.clone()).ok()).flatten() else {
            return edit;
        };
        let shifts = Shifts::after_moving(&editor.placed_part(before), &moves);
        return Edit::All(vec![edit, edit_that_keeps_shifts(editor, &shifts, &after)]);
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
