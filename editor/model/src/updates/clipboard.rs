//! Copying, pasting and duplicating nodes.

use std::collections::HashSet;

use arbitree_graph::edit::{Edit, Port, Socket, Table};
use arbitree_graph::{Document, Id, Link, Position, Project};
use arbitree_picture::geometry::{axes, position};
use arbitree_picture::scene::{Card, Scene};
use arbitree_picture::view::View;
use egui::Vec2;

use super::editing;
use crate::Editor;
use crate::requests::{Clipping, Copied, FolderAction, ViewChange, world_of};
use crate::state::Lock;

const MOST_STEPS_ASIDE: u8 = 40;

fn selected_fragment(editor: &Editor) -> Document {
    fragment_of(editor, &editing::selection_with_hidden(editor))
}

fn fragment_of(editor: &Editor, ids: &HashSet<Id>) -> Document {
    let document = editor.document();
    let mut fragment = document.fragment(ids);
    fragment
        .layout
        .extend(editor.scene.unsaved_positions(document).into_iter().filter(|(id, _)| ids.contains(id)));
    fragment
}

/// The file of the graph on show, from the main graph's folder.
fn shown_file(editor: &Editor) -> &str {
    match &editor.shown.lock {
        Some(Lock::OtherFile(file)) => file,
        _ => &editor.workspace.name,
    }
}

fn source(editor: &Editor) -> String {
    editor.workspace.folder.disk.clone().unwrap_or_default().join(shown_file(editor)).display().to_string()
}

pub(crate) fn copy(editor: &mut Editor) {
    let (document, mut fragment) = (editor.document(), selected_fragment(editor));
    let options =
        document.nodes.iter().filter(|(id, node)| node.kind.is_arbitrator() && fragment.node(id).is_none());
    let options = options.flat_map(|(id, node)| {
        (0..).zip(&node.children).map(move |(index, child)| (child.node.clone(), id.clone(), index))
    });
    let options = options.filter(|(child, ..)| fragment.node(child).is_some()).collect();
    let children = fragment.nodes.keys().flat_map(|id| {
        (0..)
            .zip(&document.nodes[id].children)
            .map(move |(index, child)| (child.node.clone(), id.clone(), index))
    });
    let children_left = children.filter(|(child, ..)| fragment.node(child).is_none()).collect();
    let needed = fragment_of(editor, &document.needed_by(&fragment));
    fragment.nodes.extend(needed.nodes.clone());
    fragment.layout.extend(needed.layout);
    let needed = needed.nodes.into_keys().collect();
    editor.ask_of_folder(FolderAction::Copy(Box::new(Copied {
        nodes: Project::new(shown_file(editor), fragment, editor.workspace.folder.clone()),
        graph: document.clone(),
        clipping: Clipping { needed, source: source(editor), options, children_left, ..Clipping::default() },
    })));
}

/// The copy of a child is its next sibling. Other copies go to the first free place beyond the originals.
pub(crate) fn duplication(editor: &Editor) -> Edit {
    let (document, mut ids) = (editor.document(), editing::selection_with_hidden(editor));
    // A single node is copied with its branch, as it could not run without.
    ids.extend(document.reach(editor.selected().map(|(id, _)| &**id), |link| matches!(link, Link::Child(_))));
    // The rows of folded cards count too.
    let unfolded = Scene::of(document, &View::default());
    let rows =
        unfolded.cards.iter().filter(|card| card.host.is_some() && ids.contains(&unfolded.whole(card).id));
    ids.extend(Vec::from_iter(rows.map(|card| card.id.clone())));
    let mut fragment = fragment_of(editor, &ids);
    let tops = editor.scene.cards.iter().filter(|card| ids.contains(&card.id));
    let tops = tops
        .filter_map(|card| card.parent.map(|(parent, index)| (&card.id, &editor.scene.cards[parent], index)));
    let has_room = |parent: &Card| parent.node.kind.spec().most_children > parent.node.children.len();
    let tops = Vec::from_iter(tops.filter(|(_, parent, _)| !ids.contains(&parent.id) && has_room(parent)));
    let Some(&(_, last_parent, last_index)) = tops.last() else {
        return Edit::Paste { fragment: Box::new(fragment), offset: free_offset(editor, &ids) };
    };
    fragment.layout.clear();
    let paste = Edit::Paste { fragment: Box::new(fragment.clone()), offset: Position::default() };
    let copies = document.with_edit(paste.clone()).map(|(_, copies)| copies).unwrap_or_default();
    // From the last to the first, so that the places of the others still hold.
    let joins = tops.iter().rev().filter_map(|&(id, parent, index)| {
        let copy = copies.get(fragment.nodes.get_index_of(id)?)?;
        let socket = Socket { node: parent.id.clone(), port: Port::Children };
        let to = 1 + if parent.id == last_parent.id { last_index } else { index };
        Some([Edit::Connect { socket, target: copy.clone() }, Edit::Reorder { child: copy.clone(), to }])
    });
    Edit::All([paste].into_iter().chain(joins.flatten()).collect())
}

fn free_offset(editor: &Editor, ids: &HashSet<Id>) -> Position {
    let scene = &editor.scene;
    let bounds =
        ids.iter().filter_map(|id| scene.card(id)).map(|card| card.rect).reduce(|all, rect| all.union(rect));
    let offset = bounds.and_then(|bounds| {
        let step = bounds.expand(6.0).size() * axes(scene.direction).1;
        let mut offsets = (1..=MOST_STEPS_ASIDE).map(|steps| step * f32::from(steps));
        let is_free =
            |offset: &Vec2| !scene.cards.iter().any(|card| card.rect.intersects(bounds.translate(*offset)));
        offsets.find(is_free).or(Some(step)).map(Vec2::to_pos2)
    });
    position(offset.unwrap_or_default())
}

/// The clipping's files are in the folder by now. `remarks` are what to tell the user of them.
pub fn paste(
    editor: &mut Editor,
    clipping: Clipping,
    nodes: &Document,
    mut remarks: Vec<String>,
) -> Result<(), String> {
    if let Some(world) = clipping.world.as_ref().filter(|_| clipping.world != world_of(editor.document())) {
        remarks.push(format!("The pasted nodes read the world {world}, which is not this graph's."));
    }
    let mut fragment = without_what_is_here(editor, nodes.clone(), &clipping);
    let corner =
        fragment.layout.values().copied().reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap_or_default();
    let below = editor.scene.bounds().map(|all| all.left_bottom() + Vec2::new(0.0, 40.0));
    let target: Position = position(editor.pointer.or(below).unwrap_or_default());
    let is_gone = |id: &Id| editor.document().node(id).is_none();
    let goes_back = clipping.source == source(editor)
        && editor.focus.selection.is_empty()
        && clipping.options.iter().any(|(option, ..)| is_gone(option));
    let offset = if goes_back { Position::default() } else { [target[0] - corner[0], target[1] - corner[1]] };
    // A graph that lays itself out has closed the gap, and opens it again.
    if goes_back && editor.document().layout.is_empty() {
        fragment.layout.clear();
    }
    let was_empty = editor.document().nodes.is_empty();
    editing::apply(editor, Edit::All(pasting(editor, fragment, offset, &clipping)?))?;
    if was_empty || editor.pointer.is_none() {
        editor.change_view(ViewChange::Fit);
    } else if let Some(id) = editor.focus.selection.first() {
        editor.change_view(ViewChange::Reveal(id.clone()));
    }
    if !remarks.is_empty() {
        editor.tell(Ok(remarks.join(" ")));
    }
    Ok(())
}

/// Leaves out the needed nodes that this graph has already, so that the pasted ones share them.
fn without_what_is_here(editor: &Editor, mut fragment: Document, clipping: &Clipping) -> Document {
    let (document, is_source) = (editor.document(), clipping.source == source(editor));
    let is_here = |id: &Id| {
        let pair = document.node(id).zip(fragment.node(id));
        pair.is_some_and(|(own, copied)| own.runs_like(copied) || (is_source && own.kind == copied.kind))
    };
    let needed = HashSet::<&Id>::from_iter(&clipping.needed);
    let is_shared = |id: &Id| needed.contains(id) && fragment.reach([&**id], |_| true).iter().all(is_here);
    // A subtree's definition is shared whole, or copied whole.
    let (mut kept, mut waiting) =
        (HashSet::new(), Vec::from_iter(fragment.nodes.keys().filter(|id| !needed.contains(id))));
    while let Some(id) = waiting.pop() {
        if let Some(node) = fragment.node(id).filter(|_| kept.insert(id.clone())) {
            let kept_helpers =
                node.as_option.iter().flat_map(|option| option.helpers()).map(|id| (Link::Estimator, id));
            let links = node
                .links()
                .chain(kept_helpers)
                .filter_map(|(link, id)| Some((link, fragment.nodes.get_key_value(id)?.0)));
            waiting.extend(
                links.filter(|(link, id)| matches!(link, Link::Child(_)) || !is_shared(id)).map(|(_, id)| id),
            );
        }
    }
    fragment.nodes.retain(|id, _| kept.contains(id));
    fragment.layout.retain(|id, _| kept.contains(id));
    fragment
}

/// Pasted options join the selected arbitrator. With nothing selected, those that were cut go back to theirs.
fn pasting(
    editor: &Editor,
    mut fragment: Document,
    offset: Position,
    clipping: &Clipping,
) -> Result<Vec<Edit>, String> {
    let document = editor.document();
    let is_source = clipping.source == source(editor);
    if fragment.root.is_none() {
        let can_be_root =
            |id: &&Id| !fragment.nodes[*id].kind.is_helper() && fragment.parent_of(id).is_none();
        fragment.root =
            fragment.nodes.keys().filter(|id| !clipping.needed.contains(id)).find(can_be_root).cloned();
    }
    let keys = std::mem::take(&mut fragment.blackboard)
        .into_iter()
        .filter(|(key, _)| !document.blackboard.contains_key(key));
    let keys = keys.map(|(key, value)| Edit::SetEntry { table: Table::Blackboard, key, value: Some(value) });
    let paste = Edit::Paste { fragment: Box::new(fragment.clone()), offset };
    let (_, copies) = document.with_edit(paste.clone()).map_err(|error| error.to_string())?;
    let mut edits = Vec::from_iter(keys.chain([paste]));
    for (child, parent, position) in &clipping.children_left {
        let was_cut = is_source && fragment.node(parent).is_some() && document.node(parent).is_none();
        if was_cut
            && document.node(child).is_some()
            && document.parent_of(child).is_none()
            && document.root.as_ref() != Some(child)
        {
            let socket = Socket { node: parent.clone(), port: Port::Children };
            edits.extend([
                Edit::Connect { socket, target: child.clone() },
                Edit::Reorder { child: child.clone(), to: *position },
            ]);
        }
    }
    // A node that is still selected from being copied is no target.
    let selected = editor
        .selected()
        .filter(|(id, node)| node.kind.is_arbitrator() && !(is_source && fragment.node(id).is_some()));
    for (option, arbitrator, position) in &clipping.options {
        let Some(copy) = fragment.nodes.get_index_of(option).map(|index| copies[index].clone()) else {
            continue;
        };
        let was_cut = is_source
            && copy == *option
            && document.node(arbitrator).is_some_and(|node| node.kind.is_arbitrator());
        let Some(parent) = selected.map(|(id, _)| id).or(was_cut.then_some(arbitrator)) else { continue };
        edits.push(Edit::Connect {
            socket: Socket { node: parent.clone(), port: Port::Children },
            target: copy.clone(),
        });
        if was_cut && parent == arbitrator {
            edits.push(Edit::Reorder { child: copy, to: *position });
        }
    }
    Ok(edits)
}
