//! What the window knows of a graph that is from XML, and editing such a graph as XML.

use std::collections::HashSet;
use std::sync::Arc;

use arbitree_formats::xml::{self, Category, Change, Depth, Element, Model, Models, Tree};
use arbitree_graph::{Document, Id, Kind, MOST_LEVELS, Node, Problem};

use super::editing::{graph_changed, may_edit};
use super::editor::Editor;
use super::navigation;
use super::templates::Template;

/// So many stand for a model without a description.
const NAMED_PORTS: usize = 2;

type Groups = Vec<(&'static str, Vec<Template>)>;

/// It is empty for a graph that is not from XML.
#[derive(Default)]
pub struct XmlView {
    /// The version that the rest is of.
    document: Arc<Document>,
    pub models: Models,
    pub trees: Vec<Tree>,
    /// Each in braces, as a port names it.
    pub keys: Vec<String>,
    /// For format 4 and for format 3.
    templates: [Groups; 2],
    problems: Vec<Problem>,
    /// The problems that the run has reported, and those together with these.
    merged: Option<[Arc<[Problem]>; 2]>,
    /// That of the selected node.
    pub element: Option<(Id, Option<Element>)>,
    /// The place of the tree on the canvas. Without one, it is the root's.
    pub(crate) chosen_tree: Option<usize>,
}

impl Editor {
    /// Whether XML is open as a document. An imported graph is not.
    pub fn edits_xml(&self) -> bool {
        self.workspace.xml.is_some()
    }

    pub(crate) fn shows_one_tree(&self) -> bool {
        self.edits_xml() || self.state.capabilities.has_transitions
    }

    /// The one tree on the canvas, when XML is open or watched.
    pub fn shown_tree(&self) -> Option<&Tree> {
        let (trees, entered) = (&self.xml.trees, self.focus.subtree_path.last().map(|entered| &entered.root));
        let with_top = |top: Option<&Id>| trees.iter().find(|tree| Some(&tree.top) == top);
        let chosen = self.xml.chosen_tree.and_then(|place| trees.get(place));
        with_top(entered)
            .or(chosen)
            .or(with_top(self.document().root.as_ref()))
            .or(trees.first())
            .filter(|_| self.shows_one_tree())
    }

    fn is_format_3(&self) -> bool {
        self.shown_tree().or(self.xml.trees.first()).is_some_and(|tree| tree.is_format_3)
    }

    /// The graph with no tree but the one on show. Nodes that are in no tree are shown with each.
    pub(crate) fn shown_part(&self) -> Option<Document> {
        let (shown, document) = (self.shown_tree()?, self.document());
        let hidden: HashSet<Id> = self
            .xml
            .trees
            .iter()
            .filter(|tree| tree.top != shown.top)
            .flat_map(|tree| document.branch(&tree.top))
            .collect();
        let mut part = Document::clone(document);
        part.nodes.retain(|id, _| !hidden.contains(id));
        part.root = Some(shown.top.clone());
        Some(part)
    }

    pub(crate) fn show_tree_of(&mut self, id: &Id) {
        let ancestors = std::iter::successors(Some(id), |id| Some(self.document().parent_of(id)?.0));
        let top = ancestors.take(2 * MOST_LEVELS).last();
        if let Some(place) =
            self.xml.trees.iter().position(|tree| Some(&tree.top) == top).filter(|_| self.shows_one_tree())
        {
            show_tree(self, place);
        }
    }

    pub(crate) fn refresh_xml(&mut self) {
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
        self.xml = XmlView {
            document: document.clone(),
            trees: if document.xml.is_some() { xml::trees(document) } else { Vec::new() },
            keys: xml::keys(document, &models).into_iter().map(|key| format!("{{{key}}}")).collect(),
            problems: of_reading.chain(xml::problems(&self.workspace.project(), depth)).collect(),
            chosen_tree: self.xml.chosen_tree,
            templates: [false, true]
                .map(|is_format_3| model_templates(&models, &undeclared, is_format_3, !self.edits_xml())),
            models,
            ..XmlView::default()
        };
    }
}

pub(crate) fn show_tree(editor: &mut Editor, place: usize) {
    editor.xml.chosen_tree = Some(place);
    editor.focus.subtree_path.clear();
    editor.change_view(super::effect::ViewChange::Fit);
    editor.refresh();
}

/// Takes an edited graph as one step of Undo.
pub(crate) fn commit(editor: &mut Editor, edited: Document) {
    let settled = xml::settle(editor.workspace.undo.document(), edited);
    editor.workspace.undo.replace(Arc::new(settled));
}

pub fn change(editor: &mut Editor, change: Change) -> Result<(), String> {
    may_edit(editor)?;
    let (edited, made) =
        xml::change(editor.document(), change).map_err(|cause| format!("That cannot be done: {cause}."))?;
    commit(editor, super::placing::keeping_automatic_layout(editor, edited));
    graph_changed(editor);
    made.into_iter().for_each(|id| navigation::reveal(editor, None, id));
    Ok(())
}

/// The node types of the models, under the titles of their groups. With `own_only`, those of the library are left out.
fn model_templates(models: &Models, undeclared: &[Model], is_format_3: bool, own_only: bool) -> Groups {
    let titles = [
        "Actions",
        "Conditions",
        "Controls",
        "Decorators",
        "Without a model",
        "Built-in controls",
        "Built-in decorators",
        "Built-in leaves",
        "Nav2",
    ];
    let mut groups = titles.map(|title| (title, Vec::new()));
    let mut offered = Vec::from_iter(
        models
            .all(is_format_3)
            .filter(|model| model.category != Category::SubTree && (model.file.is_some() || !own_only)),
    );
    offered.sort_by_key(|model| model.file.map(|_| &model.id));
    let declared = offered.into_iter().map(|model| match model.category {
        category if model.file.is_some() => (model, category as usize),
        _ if model.is_nav2 => (model, 8),
        Category::Control => (model, 5),
        Category::Decorator => (model, 6),
        _ => (model, 7),
    });
    for (model, group) in declared.chain(undeclared.iter().map(|model| (model, 4))) {
        let ports = Vec::from_iter(model.ports.iter().take(NAMED_PORTS).map(|port| &*port.name)).join(", ");
        let ports = ports + if model.ports.len() > NAMED_PORTS { "…" } else { "" };
        let help = if model.description.is_empty() { ports } else { model.description.clone() };
        groups[group].1.push(Template::new(&model.id, xml::template(model, models, is_format_3), help));
    }
    groups.into()
}

/// The other trees, and the node types.
pub(crate) fn templates(editor: &Editor) -> Groups {
    let call = |tree: &Tree| {
        let mut node = Node::new(Kind::Subtree);
        node.settings.insert("root".into(), (*tree.top).into());
        Template::new(&tree.name, node, String::new())
    };
    let others =
        editor.xml.trees.iter().filter(|tree| editor.shown_tree().is_some_and(|shown| shown.top != tree.top));
    [("Trees", others.map(call).collect())]
        .into_iter()
        .chain(editor.xml.templates[usize::from(editor.is_format_3())].clone())
        .collect()
}
