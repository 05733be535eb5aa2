//! The one way by which edits reach the document, and the edits that take some working out.

use std::collections::HashSet;
use std::sync::Arc;

use arbitree_agent::script::Snippet;
use arbitree_debugger::Change;
use arbitree_formats::xml;
use arbitree_graph::edit::{Edit, KeyRename, Port, Socket, Table, UndoStack};
use arbitree_graph::{Document, Id, Json, Link, Logic, Node};
use arbitree_scripting::keys::with_keys_renamed;
use egui::{Pos2, Rect};

use super::navigation;
use super::placing::{self, make_room};
use crate::Editor;
use crate::requests::{FolderAction, Join, ViewChange};
use crate::state::{Lock, Template};
use arbitree_picture::caption::{Caption, Subject};
use arbitree_picture::geometry::{heading, position};
use arbitree_picture::view::View;

pub fn apply(editor: &mut Editor, edit: Edit) -> Result<(), String> {
    may_edit(editor)?;
    if let Edit::RenameEntry { table, key, to } = &edit
        && (*table == Table::Blackboard || *table == Table::Interface(vec!["blackboard".into()]))
        && let [old, new] = [key, to].map(|name| name.trim_start_matches('@').to_owned())
        && old != new
        && editor.keys().is_used(&old)
    {
        editor.ask_of_folder(FolderAction::RenameKey(KeyRename { old, new }));
        return Ok(());
    }
    let (before, moves_cards) = (editor.document().clone(), placing::places_something(&edit));
    // A new script that nobody has typed in follows its node's type.
    let new_template = match &edit {
        Edit::ChangeKind { id, kind }
            if kind.has_logic()
                && let Some(Logic::Script(path)) = before.node(id).map(|node| &node.logic) =>
        {
            let is_shared =
                before.nodes.values().filter(|node| node.logic == before.nodes[id].logic).count() > 1;
            (!is_shared).then(|| FolderAction::ChangeTemplate(path.clone(), *kind))
        }
        _ => None,
    };
    let edit = match edit {
        Edit::Tidy(_) => {
            editor.change_view(ViewChange::Fit);
            edit
        }
        _ => placing::with_positions(editor, edit),
    };
    if moves_cards {
        editor.change_view(ViewChange::HoldStill);
    }
    let refusal = |cause| format!("That cannot be done: {cause}.");
    let made = if editor.edits_xml() {
        let (edited, made) = before.with_edit(edit).map_err(refusal)?;
        commit_xml(editor, edited);
        made
    } else {
        editor.workspace.undo.apply(edit).map_err(refusal)?
    };
    if let Some(change) = new_template {
        editor.ask_of_folder(change);
    }
    if !Arc::ptr_eq(&before, editor.workspace.undo.document()) {
        graph_changed(editor);
        follow_rename(editor, &before);
    }
    if !made.is_empty() {
        navigation::select(editor, made);
    }
    Ok(())
}

pub fn may_edit(editor: &Editor) -> Result<(), String> {
    match &editor.shown.lock {
        Some(Lock::Past) => {
            Err("This is the graph of an earlier tick. Go to the latest tick to edit.".into())
        }
        Some(Lock::OtherFile(file)) => Err(format!("This subtree is in {file}. Open that file to edit it.")),
        Some(Lock::Remote) => {
            Err("Another program runs this graph, and takes no edits from here. Edit its file in a second window.".into())
        }
        None => Ok(()),
    }
}

pub fn undo_or_redo(editor: &mut Editor, is_undo: bool) {
    let before = editor.workspace.undo.document().clone();
    let through = if is_undo { UndoStack::undo } else { UndoStack::redo };
    through(&mut editor.workspace.undo);
    let after = editor.workspace.undo.document();
    let (verb, old, new) = if is_undo { ("Undid", after, &before) } else { ("Redid", &before, after) };
    let is_this = |[from, to]: &[Arc<Document>; 2]| Arc::ptr_eq(from, old) && Arc::ptr_eq(to, new);
    let rename = editor.workspace.key_renames.iter().find(|it| is_this(&it.0)).map(|it| it.1.clone());
    let summary = rename.as_ref().map_or_else(
        || super::edit_summary::summary(old, new),
        |it| format!("renaming the key {} to {}", it.old, it.new),
    );
    editor.tell(Ok(format!("{verb} {summary}.")));
    if let Some(rename) = rename {
        // The run gets the graph together with the other files.
        return editor.ask_of_folder(FolderAction::RenameKeyInFiles(if is_undo {
            rename.reversed()
        } else {
            rename
        }));
    }
    graph_changed(editor);
    follow_rename(editor, &before);
}

/// Breakpoints and faults are no part of the document, yet stay with a node that gets a new id.
fn follow_rename(editor: &mut Editor, before: &Document) {
    let after = editor.workspace.undo.document().clone();
    let mut changed = before.nodes.keys().zip(after.nodes.keys()).filter(|(old, new)| old != new);
    let (Some((old, new)), None, true) =
        (changed.next(), changed.next(), before.nodes.len() == after.nodes.len())
    else {
        return;
    };
    for breakpoint in editor.probes.breakpoints.iter_mut().chain(&mut editor.probes.disabled_breakpoints) {
        breakpoint.ids_mut().into_iter().filter(|id| *id == old).for_each(|id| *id = new.clone());
    }
    editor.send_breakpoints();
    let mut faults = editor.frame().map(|frame| frame.faults.to_vec()).unwrap_or_default();
    if let Some(fault) = faults.iter_mut().find(|fault| fault.node == *old) {
        fault.node = new.clone();
        editor.send(Change::SetFaults(faults));
    }
}

/// Has the run take up the graph and its files as they are now.
pub fn graph_changed(editor: &mut Editor) {
    editor.workspace.note_change();
    editor.send(Change::Update(editor.workspace.project()));
    editor.refresh();
}

pub fn add(editor: &mut Editor, template: Template, at: Option<Pos2>, join: Join) -> Result<(), String> {
    may_edit(editor)?;
    if template.with_new_script {
        editor.ask_of_folder(FolderAction::AddWithNewScript { template: template.into(), at, join });
        return Ok(());
    }
    let id = editor.document().free_id(&template.id);
    apply(editor, addition(editor, &id, template.node, at, join))?;
    navigation::reveal(editor, None, id);
    Ok(())
}

/// The edit that adds a node, wires it in, and gives it room.
pub fn addition(editor: &Editor, id: &Id, node: Node, at: Option<Pos2>, join: Join) -> Edit {
    // A wire that is dropped ends at the new card's inlet.
    let heading = match &join {
        Join::To(socket) => heading(socket.port, editor.scene.direction),
        _ => egui::Vec2::ZERO,
    };
    let caption = Caption::of(Subject { id, node: &node, view: &View::default(), telling: &[] }, false, 0.0);
    let size = egui::vec2(caption.width, caption.height());
    let rect = at.map(|at| Rect::from_center_size(at + heading * size / 2.0, size));
    let socket = if let Join::To(socket) = &join { Some(socket.clone()) } else { None };
    let mut edits = vec![Edit::Add {
        id: id.clone(),
        node: Box::new(node),
        at: rect.map(|rect| position(rect.min)),
        socket,
    }];
    if let Join::To(Socket { node: parent, port: Port::Children }) = &join {
        // A sibling that is added by key follows the selected node.
        let selected = editor.selected().and_then(|(id, _)| editor.document().parent_of(id));
        let after_selected = selected.filter(|(holder, _)| *holder == parent).map(|(_, index)| index + 1);
        let rank = at.map(|at| editor.scene.rank_at(parent, at)).or(after_selected);
        edits.extend(rank.map(|to| Edit::Reorder { child: id.clone(), to }));
        let frame = editor.document().frames.iter().find(|(_, ids)| ids.contains(parent));
        edits.extend(
            frame.map(|(title, _)| Edit::Frame { ids: vec![id.clone()], title: Some(title.clone()) }),
        );
    }
    if let Join::Above(child) = join {
        if editor.document().parent_of(&child).is_some() {
            edits.extend(rect.map(|rect| make_room(editor, id, rect, &child)));
            edits.push(Edit::Insert { node: id.clone(), child });
        } else {
            edits.push(Edit::Connect {
                socket: Socket { node: id.clone(), port: Port::Children },
                target: child,
            });
        }
    }
    Edit::All(edits)
}

/// Takes an edited graph as one step of Undo.
fn commit_xml(editor: &mut Editor, edited: Document) {
    let settled = xml::settle(editor.workspace.undo.document(), edited);
    editor.workspace.undo.replace(Arc::new(settled));
}

pub fn change_xml(editor: &mut Editor, change: xml::Change) -> Result<(), String> {
    may_edit(editor)?;
    let (edited, made) =
        xml::change(editor.document(), change).map_err(|cause| format!("That cannot be done: {cause}."))?;
    commit_xml(editor, placing::keeping_automatic_layout(editor, edited));
    graph_changed(editor);
    made.into_iter().for_each(|id| navigation::reveal(editor, None, id));
    Ok(())
}

/// Renames a key in the graph itself, as one step of Undo.
pub fn rename_key(editor: &mut Editor, rename: &KeyRename) -> Result<(), String> {
    let before = editor.workspace.undo.document().clone();
    let of_xml = before
        .xml
        .as_ref()
        .map(|_| xml::change(&before, xml::Change::RenameKey(rename.clone())))
        .transpose()?;
    let renamed = rename.in_document(of_xml.as_ref().map_or(&before, |it| &it.0), &|code| {
        with_keys_renamed(Snippet::Body(code), &|key| rename.of(key))
    });
    let after = Arc::new(if editor.edits_xml() { xml::settle(&before, renamed) } else { renamed });
    editor.workspace.undo.push(after.clone());
    editor.workspace.key_renames.push(([before, after], rename.clone()));
    Ok(())
}

/// Takes the result of inferring the interface, as one step of Undo.
pub fn take_interface(editor: &mut Editor, inferred: Json) -> Result<String, String> {
    if editor.document().interface.as_ref() == Some(&inferred) {
        return Ok("The interface has all that the runs showed.".into());
    }
    apply(editor, Edit::SetInterface(Some(inferred)))?;
    Ok("Inferred the interface from short runs. Scripts are now checked against it.".into())
}

/// The selection, and what its collapsed cards hide.
pub fn selection_with_hidden(editor: &Editor) -> HashSet<Id> {
    let collapsed =
        editor.focus.selection.iter().filter(|id| editor.scene.card(id).is_some_and(|card| card.hides > 0));
    let mut ids = editor.document().reach(collapsed.map(|id| &**id), |link| matches!(link, Link::Child(_)));
    ids.extend(editor.focus.selection.iter().cloned());
    ids
}
