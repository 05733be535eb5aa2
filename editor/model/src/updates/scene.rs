//! Working out the graph on show, its cards, and what is known of its XML.

use std::sync::Arc;

use arbitree_formats::xml::{self, Depth, Models};
use arbitree_graph::{Document, Problem, Project};

use crate::Editor;
use crate::state::{XmlView, model_templates};

impl Editor {
    /// Layout is redone only if the graph has changed.
    pub(crate) fn update_scene(&mut self) {
        let before = self.document().clone();
        self.shown.update(&self.workspace, &self.state, &mut self.focus.subtree_path, self.cursor.step);
        self.refresh_xml();
        self.shown.index_problems(
            &self.state.problems,
            self.focus
                .subtree_path
                .last()
                .and_then(|entered| entered.file.as_ref())
                .unwrap_or(&self.workspace.name),
        );
        let is_edited = !Arc::ptr_eq(&before, self.document());
        let keys_of = (
            self.workspace.inventory.version,
            self.state.setup.as_ref().map_or(0, |it| Arc::as_ptr(it).addr()),
        );
        if std::mem::replace(&mut self.keys_of, keys_of) != keys_of || is_edited {
            self.keys.take();
        }
        let is_xml = self.edits_xml();
        self.baseline.iter_mut().for_each(|it| it.compare(self.workspace.undo.document(), is_xml));
        self.lay_out(is_edited);
        if is_edited {
            self.focus.selection.retain(|id| self.shown.document.nodes.contains_key(id));
        }
        self.unfold_selection();
    }

    fn refresh_xml(&mut self) {
        let document = self.document().clone();
        if !Arc::ptr_eq(&document, &self.xml.document) {
            let old = std::mem::replace(&mut self.xml.document, document.clone());
            if document.xml != old.xml || (document.xml.is_some() && !document.runs_like(&old)) {
                self.read_xml(&document);
            }
        }
        let selected = self.selected().map(|(id, _)| id.clone()).filter(|_| self.edits_xml());
        if selected.as_ref() != self.xml.element.as_ref().map(|(id, _)| id) {
            self.xml.element =
                selected.map(|id| (id.clone(), xml::element(&document, &id, &self.xml.models)));
        }
        if !self.xml.problems.is_empty() {
            let is_current = |merged: &[Arc<[Problem]>; 2]| {
                merged.iter().any(|known| Arc::ptr_eq(known, &self.state.problems))
            };
            let merge = || {
                [
                    self.state.problems.clone(),
                    self.state.problems.iter().chain(&self.xml.problems).cloned().collect(),
                ]
            };
            let merged = self.xml.merged.take().filter(is_current).unwrap_or_else(merge);
            self.state.problems = self.xml.merged.insert(merged)[1].clone();
        }
    }

    fn read_xml(&mut self, document: &Arc<Document>) {
        if let Some([of_run, _]) =
            self.xml.merged.take().filter(|[_, all]| Arc::ptr_eq(all, &self.state.problems))
        {
            self.state.problems = of_run;
        }
        let (models, depth) =
            (Models::of(document), if self.edits_xml() { Depth::Library } else { Depth::Run });
        let undeclared = if self.edits_xml() { xml::undeclared(document, &models) } else { Vec::new() };
        let of_reading = self.workspace.xml.iter().flat_map(|xml| xml.warnings.iter().cloned());
        let project =
            Project::new(&self.workspace.name, self.workspace.undo.document().clone(), self.known_scripts());
        self.xml = XmlView {
            document: document.clone(),
            trees: if document.xml.is_some() { xml::trees(document) } else { Vec::new() },
            keys: xml::keys(document, &models).into_iter().map(|key| format!("{{{key}}}")).collect(),
            problems: of_reading.chain(xml::problems(&project, depth)).collect(),
            chosen_tree: self.xml.chosen_tree,
            templates: [false, true]
                .map(|is_format_3| model_templates(&models, &undeclared, is_format_3, !self.edits_xml())),
            models,
            ..XmlView::default()
        };
    }
}
