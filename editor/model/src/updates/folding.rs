//! Which branches the canvas folds and which subtrees it expands, by the user's wishes, the run and the room.

use std::collections::HashSet;
use std::sync::Arc;

use arbitree_formats::xml::Direction;
use arbitree_graph::Id;
use arbitree_picture::layout::{self, MOST_FITTED, Shifts, Wishes, fitted};
use arbitree_picture::scene::Scene;
use arbitree_picture::view::{PortNote, PortNotes, View};
use egui::Vec2;

use crate::Editor;

/// All that the scene depends on besides the document.
#[derive(Clone, Default, PartialEq)]
struct Inputs {
    collapsed: HashSet<Id>,
    expanded: HashSet<Id>,
    kept_open: HashSet<Id>,
    /// The path in control, as it was when a part of it was last out of sight.
    running: Vec<Id>,
    top: Option<Id>,
    room: Option<Vec2>,
    folds_to_fit: bool,
    shows_ports: bool,
    scripts: u64,
    compares: bool,
    key: Option<String>,
}

#[derive(Default)]
pub(crate) struct Folding {
    /// `None` has the graph fitted anew.
    inputs: Option<Inputs>,
    view: View,
    is_fitted: bool,
}

impl Editor {
    fn port_notes(&self) -> PortNotes {
        let of_models =
            self.xml.models.all(self.is_format_3()).filter(|_| self.document().xml.is_some()).map(|model| {
                let direction = |of: Direction| ["in", "out", "in/out"][of as usize];
                let notes = model.ports.iter().map(|port| {
                    (
                        port.name.clone(),
                        PortNote { direction: direction(port.direction), unit: String::new() },
                    )
                });
                (model.id.clone(), notes.collect())
            });
        let of_scripts = self.workspace.inventory.scripts.iter().map(|script| {
            let fields = self.read_declarations(&script.declared).into_iter();
            (
                script.path.clone(),
                fields
                    .map(|it| (it.name.to_string(), PortNote { direction: "", unit: it.unit.to_string() }))
                    .collect(),
            )
        });
        of_models.chain(of_scripts).collect()
    }

    /// The path in control, if a part of it is folded away. A canvas that the user has steered stays as it is.
    fn path_out_of_sight(&self) -> Option<Vec<Id>> {
        let frame = self
            .frame()
            .filter(|_| self.folding.is_fitted && (self.focus.camera.is_none() || self.follows_run))?;
        let file = self.focus.subtree_path.last().and_then(|entered| entered.file.as_deref());
        let instances = self.shown.path().map(|node| &frame.compiled.instances[node as usize]);
        let path = Vec::from_iter(
            instances
                .filter(|it| frame.compiled.scopes[it.scope].file.as_deref() == file)
                .map(|it| it.id.clone()),
        );
        let is_hidden = |id: &Id| {
            self.scene
                .card(id)
                .is_none_or(|card| self.can_expand(&card.node) && !self.scene.is_expanded(card))
        };
        path.iter().any(is_hidden).then_some(path)
    }

    /// A tree can hang from only one use, and the user's choice comes first.
    fn expanded_uses(&self, running: &[Id]) -> HashSet<Id> {
        let top = |id: &Id| self.document().node(id)?.local_subtree_root();
        let mut taken = HashSet::<&str>::from_iter(self.focus.expanded.iter().filter_map(top));
        let on_path = running
            .iter()
            .filter(|id| !self.focus.collapsed.contains(*id) && top(id).is_some_and(|top| taken.insert(top)));
        self.focus.expanded.iter().chain(on_path).cloned().collect()
    }

    fn wishes(&self, inputs: &Inputs, follows_last: bool) -> Wishes {
        let open = self
            .scene
            .cards
            .iter()
            .filter(|card| follows_last && card.hides == 0 && !card.node.children.is_empty());
        let were_open = HashSet::from_iter(open.map(|card| card.id.clone()));
        let differing = self.baseline.iter().flat_map(|it| &it.differences).filter_map(|it| it.node.as_ref());
        let users = inputs
            .key
            .iter()
            .flat_map(|key| self.keys().uses_of(key))
            .filter(|it| it.file.is_none())
            .map(|it| &it.id);
        let is_steered = follows_last && self.focus.camera.is_some();
        let kept = were_open.iter().filter(|_| is_steered);
        let open = inputs
            .kept_open
            .iter()
            .chain(&inputs.running)
            .chain(differing)
            .chain(users)
            .chain(kept)
            .cloned()
            .collect();
        Wishes { open, were_open, may_detail: !is_steered }
    }

    /// Lays the graph out again if it has changed, or anything else that decides what shows of it.
    pub(crate) fn lay_out(&mut self, is_edited: bool) {
        let (old, top) = (self.folding.inputs.as_ref(), self.shown_top().cloned());
        let running =
            self.path_out_of_sight().or_else(|| Some(old?.running.clone())).filter(|_| self.folds_to_fit);
        let inputs = Inputs {
            collapsed: self.focus.collapsed.clone(),
            expanded: self.focus.expanded.clone(),
            kept_open: self.focus.kept_open.clone(),
            running: running.unwrap_or_default(),
            top,
            room: self.room,
            folds_to_fit: self.folds_to_fit,
            shows_ports: self.shows_ports,
            scripts: self.workspace.inventory.version,
            compares: self.baseline.is_some(),
            key: self.focus.key.clone(),
        };
        if !is_edited && old == Some(&inputs) {
            return;
        }
        let follows_last = old.is_some_and(|old| {
            (&old.top, old.room, old.folds_to_fit, old.shows_ports)
                == (&inputs.top, inputs.room, inputs.folds_to_fit, inputs.shows_ports)
        });
        let (placed, expanded) = (self.placed_part(self.document()), self.expanded_uses(&inputs.running));
        let is_automatic = layout::is_automatic(&placed);
        let (part, only_in_place) = self.shown_part(&expanded);
        let keeps_details = follows_last && self.focus.camera.is_some() && self.folding.view.is_detailed;
        let mut view = View {
            collapsed: inputs.collapsed.clone(),
            expanded,
            only_in_place,
            is_detailed: self.shows_ports || keeps_details,
            ports: Arc::new(self.port_notes()),
            room: self.room.filter(|_| is_automatic),
            shifts: is_automatic.then(|| Shifts::in_document(&placed)),
        };
        let is_fitted = self.folds_to_fit && view.room.is_some() && placed.nodes.len() <= MOST_FITTED;
        if is_fitted {
            view = fitted(&part, view, &self.wishes(&inputs, follows_last));
        }
        let mut scene = Scene::of(&part, &view);
        if self.shown_tree().is_none() && inputs.top.is_some() {
            scene.subtree_roots = self.document().subtree_roots().cloned().collect();
        }
        self.shown.expanded = view
            .expanded
            .iter()
            .filter(|id| scene.card(id).is_some_and(|card| scene.is_expanded(card)))
            .cloned()
            .collect();
        (self.scene, self.folding) = (Arc::new(scene), Folding { inputs: Some(inputs), view, is_fitted });
    }

    /// Forgets what was opened on the way, so that the graph is readable again.
    pub(crate) fn fold_anew(&mut self) {
        self.focus.kept_open.clear();
        (self.folding.inputs, self.focus.camera) = (None, None);
    }

    /// If folding to fit has hidden a selected node, this opens the branches above it.
    pub(crate) fn unfold_selection(&mut self) {
        if self.folding.view.collapsed.len() > self.focus.collapsed.len() {
            let before = self.focus.kept_open.len();
            let hidden = self.focus.selection.iter().filter(|id| self.scene.card(id).is_none());
            self.focus.kept_open.extend(hidden.cloned());
            if self.focus.kept_open.len() > before {
                self.lay_out(false);
            }
        }
    }

    pub(crate) fn toggle_collapsed(&mut self, id: Id) {
        let (document, focus) = (&self.shown.document, &mut self.focus);
        let top = |id: &Id| document.node(id)?.local_subtree_root();
        let is_open = self.scene.card(&id).map_or(!focus.collapsed.contains(&id), |card| {
            if top(&id).is_some() { self.scene.is_expanded(card) } else { card.hides == 0 }
        });
        if is_open {
            focus.expanded.remove(&id);
            focus.kept_open.remove(&id);
            focus.collapsed.insert(id);
            return;
        }
        focus.collapsed.remove(&id);
        if let Some(called) = top(&id) {
            focus.expanded = focus
                .expanded
                .iter()
                .filter(|other| top(other) != Some(called))
                .chain([&id])
                .cloned()
                .collect();
            focus.kept_open.insert(called.into());
        }
        focus.kept_open.insert(id);
    }
}
