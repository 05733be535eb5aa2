//! Finding one's way: selecting, revealing, walking, entering subtrees.

use arbitree_graph::settings::{FILE, ROOT};
use arbitree_graph::{Id, Kind, Logic, MOST_LEVELS};
use egui::Vec2;

use crate::Editor;
use crate::requests::{Pane, ViewChange};
use crate::state::EnteredSubtree;
use arbitree_picture::geometry::axes;

pub fn select(editor: &mut Editor, ids: Vec<Id>) {
    (editor.focus.selection, editor.cursor.call) = (ids.into_iter().collect(), None);
    follow_selection(editor);
}

/// The script panel shows the selected node's file, or none if that has none.
pub(crate) fn follow_selection(editor: &mut Editor) {
    editor.focus.followed = editor.selected().map(|(_, node)| node.logic.clone());
    match &editor.focus.followed {
        Some(Logic::Script(path)) => editor.workspace.open_script(&editor.path_of(path)),
        Some(_) => editor.workspace.close_script(),
        None => {}
    }
}

pub fn reveal(editor: &mut Editor, file: Option<&str>, id: Id) {
    if let Some(file) = file.filter(|file| file.ends_with(".json")) {
        let root = editor.state.setup.as_ref().and_then(|setup| setup.documents.get(file)?.root.clone());
        let compiled = editor.frame().map(|frame| &frame.compiled);
        let scope = compiled
            .and_then(|compiled| compiled.scopes.iter().find(|scope| scope.file.as_deref() == Some(file)));
        let key = scope.map_or(file, |scope| scope.prefix.trim_end_matches('/')).into();
        editor.focus.subtree_path =
            Vec::from_iter(root.map(|root| EnteredSubtree { key, file: Some(file.into()), root }));
        editor.update_scene();
    }
    uncover(editor, &id);
    select(editor, vec![id.clone()]);
    editor.change_view(ViewChange::Reveal(id));
    editor.change_view(ViewChange::Show(Pane::Graph));
}

/// Expands branches and leaves subtrees until the node has a card.
fn uncover(editor: &mut Editor, id: &Id) {
    if editor.scene.card(id).is_none() {
        let document = editor.document().clone();
        editor.focus.kept_open.insert(id.clone());
        editor
            .focus
            .collapsed
            .retain(|top| top == id || !document.reach([&**top], |link| !link.instantiates()).contains(id));
        editor.update_scene();
    }
    while editor.scene.card(id).is_none() && editor.focus.subtree_path.pop().is_some() {
        editor.update_scene();
    }
    if editor.scene.card(id).is_none() {
        show_tree_of(editor, id);
    }
}

fn show_tree_of(editor: &mut Editor, id: &Id) {
    let ancestors = std::iter::successors(Some(id), |id| Some(editor.document().parent_of(id)?.0));
    let top = ancestors.take(2 * MOST_LEVELS).last();
    if let Some(index) =
        editor.xml.trees.iter().position(|tree| Some(&tree.top) == top).filter(|_| editor.shows_one_tree())
    {
        show_tree(editor, index);
    }
}

pub(crate) fn show_tree(editor: &mut Editor, index: usize) {
    editor.xml.chosen_tree = Some(index);
    editor.focus.subtree_path.clear();
    editor.change_view(ViewChange::Fit);
    editor.update_scene();
}

/// Brings the leaf in control into view when it changes. The selection stays.
pub(crate) fn follow_run(editor: &mut Editor) {
    let Some(compiled) = editor.frame().map(|frame| frame.compiled.clone()) else { return };
    let is_leaf = |node: u32| compiled.program().node(node).end == node + 1;
    let leaf = (0..compiled.nodes.len() as u32).rfind(|&node| editor.shown.is_on_path(node) && is_leaf(node));
    let Some(key) =
        leaf.map(|leaf| compiled.key(leaf)).filter(|&key| editor.leaf_in_view.as_ref() != Some(key))
    else {
        return;
    };
    editor.leaf_in_view = Some(key.clone());
    if let Some(id) = enter_scope_of(editor, key) {
        uncover(editor, &id);
        editor.change_view(ViewChange::Reveal(id));
    }
}

pub fn reveal_instance(editor: &mut Editor, key: &str) {
    if let Some(id) = enter_scope_of(editor, key) {
        reveal(editor, None, id);
    }
}

/// Reveals the node of the transition on show.
pub(crate) fn reveal_transition(editor: &mut Editor) {
    let row = editor
        .transitions()
        .zip(editor.frame())
        .and_then(|(about, frame)| about.rows.iter().find(|row| row.at == frame.tick));
    if let Some((key, _)) = row.and_then(|row| row.node.clone()) {
        editor.update_scene();
        reveal_instance(editor, &key);
    }
}

/// Shows the subtree that holds a node of the running program, and returns the node's id.
fn enter_scope_of(editor: &mut Editor, key: &str) -> Option<Id> {
    let compiled = editor.frame()?.compiled.clone();
    let instance = &compiled.instances[compiled.find(key)? as usize];
    let scope = &compiled.scopes[instance.scope];
    let is_on_show = editor.shown.instance(&instance.id).is_some_and(|index| &**compiled.key(index) == key)
        && (!editor.shows_one_tree() || editor.scene.card(&instance.id).is_some());
    if !is_on_show {
        let root = compiled
            .instances
            .iter()
            .find(|first| first.scope == instance.scope)
            .filter(|_| instance.scope != 0);
        let (key, file) = (scope.prefix.trim_end_matches('/').into(), scope.file.as_deref().map(Into::into));
        editor.focus.subtree_path =
            Vec::from_iter(root.map(|root| EnteredSubtree { key, file, root: root.id.clone() }));
        editor.update_scene();
        editor.change_view(ViewChange::Fit);
    }
    Some(instance.id.clone())
}

pub fn enter(editor: &mut Editor, id: &Id) -> Result<(), String> {
    if let Some((frame, (index, root))) = editor.frame().zip(editor.shown.replacement(id)) {
        let scope = &frame.compiled.scopes[frame.compiled.instances[index as usize + 1].scope];
        let (key, file) = (frame.compiled.key(index).to_string(), scope.file.as_deref().map(Into::into));
        editor.focus.subtree_path.push(EnteredSubtree { key, file, root });
        editor.focus.selection.clear();
        editor.change_view(ViewChange::Fit);
        return Ok(());
    }
    let Some(node) = editor.document().node(id).filter(|node| node.kind == Kind::Subtree) else {
        editor.change_view(ViewChange::Show(Pane::Inspector));
        return Ok(());
    };
    let file = node.get(FILE).map(|file| editor.path_of(file));
    let root_of_file = || editor.state.setup.as_ref()?.documents.get(file.as_ref()?)?.root.clone();
    let root = node.get(ROOT).map(Id::from).or_else(root_of_file).ok_or("This subtree has no root yet.")?;
    let running = editor
        .frame()
        .zip(editor.shown.instance(id))
        .map(|(frame, index)| frame.compiled.key(index).to_string());
    let file = file.or_else(|| editor.focus.subtree_path.last()?.file.clone());
    editor.focus.subtree_path.push(EnteredSubtree {
        key: running.unwrap_or_else(|| id.to_string()),
        file,
        root,
    });
    editor.focus.selection.clear();
    editor.change_view(ViewChange::Fit);
    Ok(())
}

pub fn leave(editor: &mut Editor, depth: usize) {
    let left = editor.focus.subtree_path.split_off(depth.min(editor.focus.subtree_path.len()));
    if let Some(left) = left.first() {
        editor.focus.selection = left.key.rsplit('/').take(1).map(Id::from).collect();
        editor.change_view(ViewChange::Fit);
    }
}

/// Along the graph it goes to the parent or the first child, and across it to the nearest card.
pub fn walk(editor: &mut Editor, heading: Vec2) {
    let scene = editor.scene.clone();
    let middle = |card: &arbitree_picture::scene::Card| card.head().center();
    let next = match editor.focus.selection.last().and_then(|id| scene.card(id)) {
        None => scene.cards.first(),
        Some(card) if heading == -axes(scene.direction).0 && card.parent.is_some() => {
            card.parent.map(|(parent, _)| &scene.cards[parent])
        }
        Some(card)
            if heading == axes(scene.direction).0 && card.hides == 0 && !card.node.children.is_empty() =>
        {
            scene.card(&card.node.children[0].node)
        }
        Some(card) => {
            let ways = scene
                .cards
                .iter()
                .filter(|other| other.host.is_none() || heading.x == 0.0)
                .map(|other| (other, middle(other) - middle(card)));
            let effort = |way: Vec2| way.dot(heading) + 3.0 * way.dot(heading.rot90()).abs();
            ways.filter(|(_, way)| way.dot(heading) > 10.0)
                .min_by(|a, b| effort(a.1).total_cmp(&effort(b.1)))
                .map(|(other, _)| other)
        }
    };
    if let Some(next) = next {
        reveal(editor, None, next.id.clone());
    }
}
