//! Copying nodes as text, with all that they need, so that they can be pasted into any other graph.

use std::collections::{BTreeMap, HashSet};

use arbitree_agent::script::folder_of;
use arbitree_graph::edit::{Edit, Port, Socket, Table};
use arbitree_graph::text::ReadError;
use arbitree_graph::{Document, Environment, Folder, Id, Json, Link, Position, Project, Reader};
use eframe::egui::Vec2;
use serde::{Deserialize, Serialize};

use super::app::App;
use super::canvas::{axes, position};
use super::shown::Lock;

const MOST_STEPS_ASIDE: u8 = 40;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Clipping {
    /// A graph with the copied nodes, those that they need, and the blackboard keys that they name.
    arbitree_nodes: Json,
    files: BTreeMap<String, String>,
    /// The nodes that are only there because copied ones need them.
    needed: Vec<Id>,
    /// The graph that they came from.
    source: String,
    /// For each copied option, its arbitrator and its place there.
    options: Vec<(Id, Id, usize)>,
    /// For each child that was not copied with its parent, that parent and its place there.
    children_left: Vec<(Id, Id, usize)>,
    /// The world of their graph, if they read it.
    world: Option<String>,
}

fn world_of(document: &Document) -> Option<String> {
    let world = document.world.as_ref()?;
    world.script.clone().or(world.name.clone())
}

impl App {
    fn selected_fragment(&self) -> Document {
        self.fragment_of(&self.selection_with_hidden())
    }

    fn fragment_of(&self, ids: &HashSet<Id>) -> Document {
        let document = self.editor.document();
        let mut fragment = document.fragment(ids);
        fragment.layout.extend(
            self.editor.scene.unsaved_positions(document).into_iter().filter(|(id, _)| ids.contains(id)),
        );
        fragment
    }

    /// The file of the graph on show, from the main graph's folder.
    fn shown_file(&self) -> &str {
        match &self.editor.shown.lock {
            Some(Lock::OtherFile(file)) => file,
            _ => &self.editor.workspace.name,
        }
    }

    fn source(&self) -> String {
        self.editor
            .workspace
            .folder
            .disk
            .clone()
            .unwrap_or_default()
            .join(self.shown_file())
            .display()
            .to_string()
    }

    pub(super) fn copy(&mut self) {
        let (document, mut fragment) = (self.editor.document(), self.selected_fragment());
        let options = document
            .nodes
            .iter()
            .filter(|(id, node)| node.kind.is_arbitrator() && fragment.node(id).is_none());
        let options = options.flat_map(|(id, node)| {
            (0..).zip(&node.children).map(move |(place, child)| (child.node.clone(), id.clone(), place))
        });
        let options = options.filter(|(child, ..)| fragment.node(child).is_some()).collect();
        let children = fragment.nodes.keys().flat_map(|id| {
            (0..)
                .zip(&document.nodes[id].children)
                .map(move |(place, child)| (child.node.clone(), id.clone(), place))
        });
        let children_left = children.filter(|(child, ..)| fragment.node(child).is_none()).collect();
        let needed = self.fragment_of(&document.needed_by(&fragment));
        fragment.nodes.extend(needed.nodes.clone());
        fragment.layout.extend(needed.layout);
        let files = self.files_of(&fragment);
        let texts = Vec::from_iter(files.values().cloned().chain([fragment.to_text().replace("\\\"", "\"")]));
        let is_named = |key: &str| texts.iter().any(|text| text.contains(&format!("\"{key}\"")));
        fragment.blackboard.extend(document.blackboard.clone().into_iter().filter(|(key, _)| is_named(key)));
        let clipping = Clipping {
            arbitree_nodes: fragment.to_json(),
            files,
            needed: needed.nodes.into_keys().collect(),
            source: self.source(),
            options,
            children_left,
            world: world_of(document).filter(|_| texts.iter().any(|text| text.contains(".world"))),
        };
        self.ctx.copy_text(serde_json::to_string_pretty(&clipping).unwrap_or_default());
    }

    /// The scripts, imports and subtree files that checking `fragment` reads, by their path from its graph.
    fn files_of(&self, fragment: &Document) -> BTreeMap<String, String> {
        let mut document = fragment.clone();
        // The leaves of a subtree's file are only read if a root leads to them.
        let users = fragment.nodes.iter().filter(|(_, node)| node.settings.contains_key("file"));
        document.roles.extend(users.map(|(id, _)| (id.to_string(), id.clone())));
        let project = Project::new(self.shown_file(), document, self.editor.workspace.folder.clone());
        let (natives, language) = (self.editor.registry.natives(), arbitree_scripting::Rhai::default());
        let read = || {
            let mut reader = Reader::new(&project.folder);
            arbitree_graph::build(
                &project,
                &mut reader,
                Environment { natives, language: Some(&language), queries: &[] },
            );
            reader.files
        };
        let folder = format!("{}/", folder_of(&project.name));
        let files = crate::on_large_stack(read).unwrap_or_default().into_iter();
        files
            .map(|(path, text)| (path.strip_prefix(&folder).unwrap_or(&path).into(), text.to_string()))
            .collect()
    }

    /// The copies go to the first free place beyond the originals, across the direction of growth.
    pub(super) fn duplication(&self) -> Edit {
        let scene = &self.editor.scene;
        let bounds = self
            .editor
            .selection
            .iter()
            .filter_map(|id| scene.card(id))
            .map(|card| card.rect)
            .reduce(|all, rect| all.union(rect));
        let offset = bounds.and_then(|bounds| {
            let step = bounds.expand(6.0).size() * axes(scene.direction).1;
            let mut offsets = (1..=MOST_STEPS_ASIDE).map(|steps| step * f32::from(steps));
            let is_free = |offset: &Vec2| {
                !scene.cards.iter().any(|card| card.rect.intersects(bounds.translate(*offset)))
            };
            offsets.find(is_free).or(Some(step)).map(Vec2::to_pos2)
        });
        Edit::Paste {
            fragment: Box::new(self.selected_fragment()),
            offset: position(offset.unwrap_or_default()),
        }
    }

    /// Takes copied nodes, or the text of a whole graph.
    pub(super) fn paste(&mut self, text: &str) -> Result<(), String> {
        self.may_edit()?;
        let clipping: Clipping = serde_json::from_str(text).unwrap_or_default();
        let graph = if clipping.arbitree_nodes.is_null() {
            text.into()
        } else {
            clipping.arbitree_nodes.to_string().into()
        };
        let project = Project::parse("clipboard", graph, Folder::default())
            .map_err(|_| "The clipboard holds no nodes.")?;
        let mut remarks = self.paste_files(&clipping.files)?;
        if let Some(world) =
            clipping.world.as_ref().filter(|_| clipping.world != world_of(self.editor.document()))
        {
            remarks.push(format!("The pasted nodes read the world {world}, which is not this graph's."));
        }
        let mut fragment = self.without_what_is_here(Document::clone(&project.document), &clipping);
        let corner = fragment
            .layout
            .values()
            .copied()
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])])
            .unwrap_or_default();
        let below = self.editor.scene.bounds().map(|all| all.left_bottom() + Vec2::new(0.0, 40.0));
        let target: Position = position(self.views.canvas.pointer().or(below).unwrap_or_default());
        let is_gone = |id: &Id| self.editor.document().node(id).is_none();
        let goes_back = clipping.source == self.source()
            && self.editor.selection.is_empty()
            && clipping.options.iter().any(|(option, ..)| is_gone(option));
        let offset =
            if goes_back { Position::default() } else { [target[0] - corner[0], target[1] - corner[1]] };
        // A graph that lays itself out has closed the gap, and opens it again.
        if goes_back && self.editor.document().layout.is_empty() {
            fragment.layout.clear();
        }
        let was_empty = self.editor.document().nodes.is_empty();
        self.edit(Edit::All(self.pasting(fragment, offset, &clipping)?))?;
        if was_empty || self.views.canvas.pointer().is_none() {
            self.views.canvas.fit();
        } else if let Some(id) = self.editor.selection.first() {
            self.views.canvas.reveal(id.clone());
        }
        if !remarks.is_empty() {
            self.editor.tell(Ok(remarks.join(" ")));
        }
        Ok(())
    }

    /// Writes the files that this folder lacks, and returns what to tell the user of the others.
    fn paste_files(&mut self, files: &BTreeMap<String, String>) -> Result<Vec<String>, String> {
        let mut remarks = Vec::new();
        for (path, text) in files {
            let is_ours = path.ends_with(".rhai")
                || Project::parse(path, text.as_str().into(), Folder::default()).is_ok()
                    && path.ends_with(".json");
            match self.editor.workspace.folder.read(path) {
                Ok(own) if *own == **text => {}
                Err(ReadError::Missing) if is_ours && super::files::is_inside(path) => {
                    self.editor.workspace.write_file(path, text)?
                }
                Err(ReadError::Missing) => remarks
                    .push(format!("{path} was not copied: only scripts and graphs within the folder are.")),
                _ => remarks.push(format!(
                    "The pasted nodes use this folder's own {path}, which differs from the copied one."
                )),
            }
        }
        Ok(remarks)
    }

    /// Leaves out the needed nodes that this graph has already, so that the pasted ones share them.
    fn without_what_is_here(&self, mut fragment: Document, clipping: &Clipping) -> Document {
        let (document, is_source) = (self.editor.document(), clipping.source == self.source());
        let is_here = |id: &Id| {
            let pair = document.node(id).zip(fragment.node(id));
            pair.is_some_and(|(own, copied)| own.runs_like(copied) || (is_source && own.kind == copied.kind))
        };
        let needed = HashSet::<&Id>::from_iter(&clipping.needed);
        let is_shared =
            |id: &Id| needed.contains(id) && fragment.reach([&**id], |_| true).iter().all(is_here);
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
                    links
                        .filter(|(link, id)| matches!(link, Link::Child(_)) || !is_shared(id))
                        .map(|(_, id)| id),
                );
            }
        }
        fragment.nodes.retain(|id, _| kept.contains(id));
        fragment.layout.retain(|id, _| kept.contains(id));
        fragment
    }

    /// Pasted options join the selected arbitrator. With nothing selected, those that were cut go back to theirs.
    fn pasting(
        &self,
        mut fragment: Document,
        offset: Position,
        clipping: &Clipping,
    ) -> Result<Vec<Edit>, String> {
        let (editor, document) = (&self.editor, self.editor.document());
        let is_source = clipping.source == self.source();
        if fragment.root.is_none() {
            let can_be_root =
                |id: &&Id| !fragment.nodes[*id].kind.is_helper() && fragment.parent_of(id).is_none();
            fragment.root =
                fragment.nodes.keys().filter(|id| !clipping.needed.contains(id)).find(can_be_root).cloned();
        }
        let keys = std::mem::take(&mut fragment.blackboard)
            .into_iter()
            .filter(|(key, _)| !document.blackboard.contains_key(key));
        let keys =
            keys.map(|(key, value)| Edit::SetEntry { table: Table::Blackboard, key, value: Some(value) });
        let paste = Edit::Paste { fragment: Box::new(fragment.clone()), offset };
        let (_, copies) = document.edited(paste.clone())?;
        let mut edits = Vec::from_iter(keys.chain([paste]));
        for (child, parent, place) in &clipping.children_left {
            let was_cut = is_source && fragment.node(parent).is_some() && document.node(parent).is_none();
            if was_cut
                && document.node(child).is_some()
                && document.parent_of(child).is_none()
                && document.root.as_ref() != Some(child)
            {
                let socket = Socket { node: parent.clone(), port: Port::Children };
                edits.extend([
                    Edit::Connect { socket, target: child.clone() },
                    Edit::Reorder { child: child.clone(), to: *place },
                ]);
            }
        }
        // A node that is still selected from being copied is no target.
        let selected = editor
            .selected()
            .filter(|(id, node)| node.kind.is_arbitrator() && !(is_source && fragment.node(id).is_some()));
        for (option, arbitrator, place) in &clipping.options {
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
            edits.extend(
                (was_cut && parent == arbitrator).then_some(Edit::Reorder { child: copy, to: *place }),
            );
        }
        Ok(edits)
    }
}
