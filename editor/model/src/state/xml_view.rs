//! What the window knows of a graph that is from XML.

use std::sync::Arc;

use arbitree_formats::xml::{self, Category, Element, Model, Models, Tree};
use arbitree_graph::{Document, Id, Problem};

use super::Template;

/// So many stand for a model without a description.
const NAMED_PORTS: usize = 2;

pub(crate) type Groups = Vec<(&'static str, Vec<Template>)>;

/// It is empty for a graph that is not from XML.
#[derive(Default)]
pub struct XmlView {
    /// The version that the rest is of.
    pub(crate) document: Arc<Document>,
    pub models: Models,
    pub trees: Vec<Tree>,
    /// Each in braces, as a port names it.
    pub keys: Vec<String>,
    /// For format 4 and for format 3.
    pub(crate) templates: [Groups; 2],
    pub(crate) problems: Vec<Problem>,
    /// The problems that the run has reported, and those together with these.
    pub(crate) merged: Option<[Arc<[Problem]>; 2]>,
    /// That of the selected node.
    pub element: Option<(Id, Option<Element>)>,
    /// The place of the tree on the canvas. Without one, it is the root's.
    pub(crate) chosen_tree: Option<usize>,
}

/// The node types of the models, under the titles of their groups. With `own_only`, those of the library are left out.
pub(crate) fn model_templates(
    models: &Models,
    undeclared: &[Model],
    is_format_3: bool,
    own_only: bool,
) -> Groups {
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
