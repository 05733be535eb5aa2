//! Copying nodes as text, with their scripts, so that they can be pasted into any other graph.

use std::collections::BTreeMap;

use arbitree_graph::edit::Edit;
use arbitree_graph::{Document, Folder, Json, Logic, Position, Project};
use eframe::egui::Vec2;
use serde::{Deserialize, Serialize};

use super::app::App;
use super::canvas::{axes, position};

const MOST_STEPS_ASIDE: u8 = 40;

#[derive(Serialize, Deserialize)]
struct Clipping {
    arbitree_nodes: Json,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

impl App {
    fn selected_fragment(&self) -> Document {
        let (ids, document) = (self.selection_with_hidden(), self.editor.document());
        let mut fragment = document.fragment(&ids);
        fragment.layout.extend(
            self.editor.scene.unsaved_positions(document).into_iter().filter(|(id, _)| ids.contains(id)),
        );
        fragment
    }

    pub(super) fn copy(&mut self) {
        let fragment = self.selected_fragment();
        let paths = fragment
            .nodes
            .values()
            .filter_map(|node| if let Logic::Script(path) = &node.logic { Some(path) } else { None });
        let files = paths.filter_map(|path| {
            Some((
                path.clone(),
                self.editor.workspace.folder.read(&self.editor.path_of(path)).ok()?.to_string(),
            ))
        });
        let clipping = Clipping { files: files.collect(), arbitree_nodes: fragment.to_json() };
        self.ctx.copy_text(serde_json::to_string_pretty(&clipping).unwrap_or_default());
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
        let clipping = serde_json::from_str::<Clipping>(text).ok();
        let graph = clipping
            .as_ref()
            .map_or_else(|| text.into(), |clipping| clipping.arbitree_nodes.to_string().into());
        let project = Project::parse("clipboard", graph, Folder::default())
            .map_err(|_| "The clipboard holds no nodes.")?;
        let mut kept = Vec::new();
        for (path, text) in clipping.iter().flat_map(|clipping| &clipping.files) {
            match self.editor.workspace.folder.read(path) {
                Ok(own) => kept.extend((*own != **text).then_some(path.as_str())),
                Err(_) if path.ends_with(".rhai") && super::files::is_inside(path) => {
                    self.editor.workspace.write_file(path, text)?
                }
                Err(_) => {}
            }
        }
        let fragment = Document::clone(&project.document);
        let corner = fragment
            .layout
            .values()
            .copied()
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])])
            .unwrap_or_default();
        let below = self.editor.scene.bounds().map(|all| all.left_bottom() + Vec2::new(0.0, 40.0));
        let target: Position = position(self.views.canvas.pointer().or(below).unwrap_or_default());
        self.edit(Edit::Paste {
            fragment: Box::new(fragment),
            offset: [target[0] - corner[0], target[1] - corner[1]],
        })?;
        if self.views.canvas.pointer().is_none() {
            self.views.canvas.fit();
        } else if let Some(id) = self.editor.selection.first() {
            self.views.canvas.reveal(id.clone());
        }
        if !kept.is_empty() {
            self.editor.tell(Ok(format!(
                "The pasted nodes use this folder's own {}, which differs from the copied one.",
                kept.join(", ")
            )));
        }
        Ok(())
    }
}
