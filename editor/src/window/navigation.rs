//! Finding one's way: selecting, revealing, walking, entering subtrees.

use arbitree_agent::script::{folder_of, join_path};
use arbitree_graph::{Id, Kind, Link, Logic};
use eframe::egui::Vec2;

use super::app::App;
use super::canvas::axes;
use super::dock::Pane;
use super::editor::{Crumb, Editor};

impl Editor {
    /// A path that the graph on show gives, from the main graph's folder.
    pub(super) fn path_of(&self, path: &str) -> String {
        join_path(self.trail.last().and_then(|crumb| crumb.file.as_deref()).map_or("", folder_of), path)
    }
}

impl App {
    /// The script panel follows the selection.
    pub(super) fn select(&mut self, ids: Vec<Id>) {
        self.editor.selection = ids.into_iter().collect();
        if let Some(Logic::Script(path)) = self.editor.selected().map(|(_, node)| &node.logic) {
            let path = self.editor.path_of(path);
            self.editor.workspace.open_script(&path);
        }
    }

    pub(super) fn reveal(&mut self, file: Option<&str>, id: Id) {
        let editor = &mut self.editor;
        if let Some(file) = file.filter(|file| file.ends_with(".json")) {
            let root = editor.state.setup.as_ref().and_then(|setup| setup.documents.get(file)?.root.clone());
            let compiled = editor.frame().map(|frame| &frame.compiled);
            let scope = compiled.and_then(|compiled| {
                compiled.scopes.iter().find(|scope| scope.file.as_deref() == Some(file))
            });
            let key = scope.map_or(file, |scope| scope.prefix.trim_end_matches('/')).into();
            editor.trail = Vec::from_iter(root.map(|root| Crumb { key, file: Some(file.into()), root }));
            editor.refresh();
        }
        if editor.scene.card(&id).is_none() {
            let document = editor.document().clone();
            editor.collapsed.retain(|top| {
                *top == id || !document.reach([&**top], |link| link != Link::SubtreeRoot).contains(&id)
            });
            editor.refresh();
        }
        while editor.scene.card(&id).is_none() && editor.trail.pop().is_some() {
            editor.refresh();
        }
        self.select(vec![id.clone()]);
        self.views.canvas.reveal(id);
        self.dock.show(Pane::Graph);
    }

    pub(super) fn reveal_instance(&mut self, key: &str) {
        let Some(compiled) = self.editor.frame().map(|frame| frame.compiled.clone()) else { return };
        let Some(instance) = compiled.find(key).map(|index| &compiled.instances[index as usize]) else {
            return;
        };
        let scope = &compiled.scopes[instance.scope];
        let is_on_show =
            self.editor.shown.instance(&instance.id).is_some_and(|index| &**compiled.key(index) == key);
        if !is_on_show {
            let root = compiled
                .instances
                .iter()
                .find(|first| first.scope == instance.scope)
                .filter(|_| instance.scope != 0);
            let (key, file) =
                (scope.prefix.trim_end_matches('/').into(), scope.file.as_deref().map(Into::into));
            self.editor.trail = Vec::from_iter(root.map(|root| Crumb { key, file, root: root.id.clone() }));
            self.editor.refresh();
            self.views.canvas.fit();
        }
        self.reveal(None, instance.id.clone());
    }

    pub(super) fn enter(&mut self, id: &Id) -> Result<(), String> {
        let editor = &mut self.editor;
        let Some(node) = editor.document().node(id).filter(|node| node.kind == Kind::Subtree) else {
            self.dock.show(Pane::Inspector);
            return Ok(());
        };
        let file = node.text_setting("file").map(|file| editor.path_of(file));
        let root_of_file = || editor.state.setup.as_ref()?.documents.get(file.as_ref()?)?.root.clone();
        let root = node
            .text_setting("root")
            .map(Id::from)
            .or_else(root_of_file)
            .ok_or("This subtree has no root yet.")?;
        let running = editor
            .frame()
            .zip(editor.shown.instance(id))
            .map(|(frame, index)| frame.compiled.key(index).to_string());
        let file = file.or_else(|| editor.trail.last()?.file.clone());
        editor.trail.push(Crumb { key: running.unwrap_or_else(|| id.to_string()), file, root });
        editor.selection.clear();
        self.views.canvas.fit();
        Ok(())
    }

    pub(super) fn leave(&mut self, depth: usize) {
        if let Some(left) = self.editor.trail.drain(depth.min(self.editor.trail.len())..).next() {
            self.editor.selection = left.key.rsplit('/').take(1).map(Id::from).collect();
            self.views.canvas.fit();
        }
    }

    /// Along the graph it goes to the parent or the first child, and across it to the nearest card.
    pub(super) fn walk(&mut self, heading: Vec2) {
        let scene = self.editor.scene.clone();
        let next = match self.editor.selection.last().and_then(|id| scene.card(id)) {
            None => scene.cards.first(),
            Some(card) if heading == -axes(scene.direction).0 && card.parent.is_some() => {
                card.parent.map(|(parent, _)| &scene.cards[parent])
            }
            Some(card)
                if heading == axes(scene.direction).0
                    && card.hides == 0
                    && !card.node.children.is_empty() =>
            {
                scene.card(&card.node.children[0].node)
            }
            Some(card) => {
                let ways = scene.cards.iter().map(|other| (other, other.rect.center() - card.rect.center()));
                let effort = |way: Vec2| way.dot(heading) + 3.0 * way.dot(heading.rot90()).abs();
                ways.filter(|(_, way)| way.dot(heading) > 20.0)
                    .min_by(|a, b| effort(a.1).total_cmp(&effort(b.1)))
                    .map(|(other, _)| other)
            }
        };
        if let Some(next) = next {
            self.reveal(None, next.id.clone());
        }
    }
}
