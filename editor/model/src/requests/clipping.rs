//! Copied nodes as text, with all that they need, so that they can be pasted into any other graph.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use arbitree_agent::script::{ScriptLanguage, Snippet};
use arbitree_graph::{Document, Folder, Id, Json, Logic, Project};
use arbitree_scripting::Rhai;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Clipping {
    /// A graph with the copied nodes, those that they need, and the blackboard keys that they name.
    pub(crate) arbitree_nodes: Json,
    pub files: BTreeMap<String, String>,
    /// The nodes that are only there because copied ones need them.
    pub(crate) needed: Vec<Id>,
    /// The graph that they came from.
    pub(crate) source: String,
    /// For each copied option, its arbitrator and its index there.
    pub(crate) options: Vec<(Id, Id, usize)>,
    /// For each child that was not copied with its parent, that parent and its index there.
    pub(crate) children_left: Vec<(Id, Id, usize)>,
    /// The world of their graph, if they read it.
    pub(crate) world: Option<String>,
}

pub(crate) fn world_of(document: &Document) -> Option<String> {
    let world = document.world.as_ref()?;
    world.script.clone().or(world.name.clone())
}

/// What some nodes and their files refer to.
#[derive(Default)]
struct Uses {
    /// Every text in their code and settings, any of which may be a blackboard key.
    names: HashSet<String>,
    world: bool,
}

fn uses(fragment: &Document, files: &BTreeMap<String, String>) -> Uses {
    let (mut uses, mut graphs, mut code) = (Uses::default(), vec![Arc::new(fragment.clone())], Vec::new());
    for (path, text) in files {
        match Project::parse(path, text.as_str().into(), Folder::default()) {
            Ok(subtree) => graphs.push(subtree.document),
            Err(_) => code.push(Snippet::File(text)),
        }
    }
    let mut values = Vec::new();
    for node in graphs.iter().flat_map(|graph| graph.nodes.values()) {
        let weights = node.children.iter().chain(&node.as_option).filter_map(|option| option.weight.as_ref());
        values.extend(node.settings.values().chain(node.params.values()).chain(weights));
        if let Logic::Expr(body) = &node.logic {
            code.push(Snippet::Body(body));
        }
    }
    while let Some(value) = values.pop() {
        uses.names.extend(value.as_str().map(String::from));
        values.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .chain(value.as_object().into_iter().flat_map(|map| map.values())),
        );
    }
    for outline in code.into_iter().filter_map(|code| Rhai::default().outline(code)) {
        uses.world |= outline.uses_world;
        uses.names.extend(outline.texts);
    }
    uses
}

impl Clipping {
    /// Takes copied nodes, or the text of a whole graph. It returns the nodes too.
    pub fn parse(text: &str) -> Result<(Self, Arc<Document>), String> {
        let clipping: Self = serde_json::from_str(text).unwrap_or_default();
        let graph = if clipping.arbitree_nodes.is_null() {
            text.into()
        } else {
            clipping.arbitree_nodes.to_string().into()
        };
        let project = Project::parse("clipboard", graph, Folder::default())
            .map_err(|_| "The clipboard holds no nodes.")?;
        Ok((clipping, project.document))
    }
}

/// Nodes that have been copied, before their files are read.
pub struct Copied {
    /// The nodes, with the name and the folder of their graph.
    pub nodes: Project,
    pub(crate) graph: Arc<Document>,
    pub(crate) clipping: Clipping,
}

impl Copied {
    pub fn into_text(self, files: BTreeMap<String, String>) -> String {
        let mut fragment = Document::clone(&self.nodes.document);
        let Uses { names, world } = uses(&fragment, &files);
        fragment
            .blackboard
            .extend(self.graph.blackboard.clone().into_iter().filter(|(key, _)| names.contains(key)));
        let world = world_of(&self.graph).filter(|_| world);
        let clipping = Clipping { arbitree_nodes: fragment.to_json(), files, world, ..self.clipping };
        serde_json::to_string_pretty(&clipping).unwrap_or_default()
    }
}
