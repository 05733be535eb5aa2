//! The side file: all that was set in the editor and has no place in XML.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_graph::internal::refusal::Refusal;
use arbitree_graph::{Document, Folder, Id, Json, JsonMap, Kind, Logic, Position, Problem, Project};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::models::{Category, Models};
use super::origin::{NodeOrigin, Origin};
use super::rules::{Head, library_rule, set_head};
use super::trees::Trees;

const VERSION: u32 = 1;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Side {
    version: u32,
    /// Files of node models, from the side file's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) models: Vec<String>,
    /// The tree to run, where no XML file can say it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) root: Option<String>,
    /// A graph with the settings of the whole, and with the nodes that are in no tree.
    #[serde(skip_serializing_if = "JsonMap::is_empty")]
    graph: JsonMap,
    /// By address.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    nodes: IndexMap<String, Entry>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    /// A stub's settings, or one of `script`, `expr` and `native`.
    #[serde(flatten)]
    settings: JsonMap,
}

/// Each node of a tree by its address: `Tree/Name`, with `#2` for the second of that name. Unlike an id, it depends
/// only on the node's own tree.
fn addresses(document: &Document, trees: &Trees) -> Vec<(String, Id)> {
    let (mut found, mut counts) = (Vec::new(), HashMap::<String, usize>::new());
    let mut numbered =
        |name: String| match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name}#{count}"),
        };
    for (top, mark) in &trees.marks {
        let (tree, mut waiting) = (numbered(mark.name.clone()), vec![top]);
        while let Some((id, node)) = waiting
            .pop()
            .and_then(|id| document.nodes.get_key_value(id))
            .filter(|_| found.len() < document.nodes.len())
        {
            found.push((numbered(format!("{tree}/{}", Head::of(&NodeOrigin::of(node)).title())), id.clone()));
            waiting.extend(node.children.iter().rev().map(|child| &child.node));
        }
    }
    found
}

impl Side {
    pub(super) fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        let refuse = |message: String| {
            Problem::error(name, message, "correct it, or delete it: the trees do not need it")
        };
        let side: Self = serde_json::from_str(text).map_err(|error| {
            refuse(format!("the side file cannot be read: {error}")).at_line(error.line())
        })?;
        if side.version > VERSION {
            Err(refuse(format!(
                "the side file has version {}, which is newer than this Arbitree reads",
                side.version
            ))
            .into())
        } else {
            Ok(side)
        }
    }

    /// `None` if there is nothing to keep. Each node's origin must say what its element is.
    pub(super) fn text_of(document: &Document, origin: &Origin, trees: &Trees) -> Option<String> {
        let (addresses, models) = (addresses(document, trees), Models::of_origin(origin));
        let frames: HashMap<&Id, &String> =
            document.frames.iter().flat_map(|(title, ids)| ids.iter().map(move |id| (id, title))).collect();
        let entry = |(address, id): &(String, Id)| {
            let (node, head) = (&document.nodes[id], Head::of(&NodeOrigin::of(&document.nodes[id])));
            let mut entry = Entry {
                at: document.layout.get(id).copied(),
                frame: frames.get(id).map(|title| title.to_string()),
                ..Entry::default()
            };
            if node.kind.has_logic() && library_rule(node).is_none() {
                let logic = [
                    ("script", Logic::Script as fn(_) -> _),
                    ("expr", Logic::Expr),
                    ("native", Logic::Native),
                ]
                .into_iter()
                .find_map(|(key, make)| match &node.logic {
                    Logic::Script(text) | Logic::Expr(text) | Logic::Native(text)
                        if make(text.clone()) == node.logic =>
                    {
                        Some((key.into(), text.as_str().into()))
                    }
                    _ => None,
                });
                entry.settings = node.settings.clone().into_iter().chain(logic).collect();
                let is_condition = head.tag == "Condition"
                    || models.own.get(head.name()).is_some_and(|model| model.category == Category::Condition);
                entry.kind = (node.kind != Kind::Control && is_condition != (node.kind == Kind::Condition))
                    .then(|| node.kind.name().into());
            }
            (entry != Entry::default()).then(|| (address.clone(), entry))
        };
        let by_id: HashMap<&Id, &String> = addresses.iter().map(|(address, id)| (id, address)).collect();
        let mut rest = document.clone();
        (rest.root, rest.xml) = (None, None);
        rest.nodes.retain(|id, _| !by_id.contains_key(id));
        rest.layout.retain(|id, _| !by_id.contains_key(id));
        rest.frames.retain(|_, ids| (ids.retain(|id| !by_id.contains_key(id)), !ids.is_empty()).1);
        for node in rest.nodes.values_mut().map(Arc::make_mut) {
            node.xml.iter_mut().filter_map(Json::as_object_mut).for_each(|xml| drop(xml.shift_remove("at")));
            let callee = node.local_subtree_root().and_then(|root| by_id.get(&Id::from(root)));
            node.settings.extend(callee.map(|address| ("root".into(), address.as_str().into())));
        }
        let (Json::Object(mut graph), blank) = (rest.to_json(), Document::default().to_json()) else {
            return None;
        };
        graph.retain(|key, value| blank.get(key) != Some(value));
        let root = document.root.as_ref().and_then(|root| trees.marks.get(root)).filter(|_| origin.is_folder);
        let mut side = Self {
            version: 0,
            models: origin.loaded_models.clone(),
            root: None,
            graph,
            nodes: addresses.iter().filter_map(entry).collect(),
        };
        side.root =
            root.map(|mark| mark.name.clone()).filter(|name| *name != origin.main || origin.is_root_chosen);
        (side != Self::default()).then(|| {
            serde_json::to_string_pretty(&Self { version: VERSION, ..side }).unwrap_or_default() + "\n"
        })
    }

    /// Returns warnings for the settings whose node is gone, or takes none.
    pub(super) fn apply(mut self, name: &str, document: &mut Document) -> Result<Vec<Problem>, Refusal> {
        let mut json = Document::default().to_json();
        json.as_object_mut().into_iter().for_each(|blank| blank.append(&mut self.graph));
        let rest = Project::parse(name, json.to_string().into(), Folder::default());
        let rest = rest
            .map_err(|error| {
                Problem::error(
                    name,
                    format!("its `graph` cannot be read: {error}"),
                    "correct it, or delete the file",
                )
            })?
            .document;
        let ids: HashMap<String, Id> =
            addresses(document, &Trees::of(document, &Origin::of(document))).into_iter().collect();
        (document.world, document.interface, document.blackboard) =
            (rest.world.clone(), rest.interface.clone(), rest.blackboard.clone());
        (document.on_finish, document.direction, document.rules) =
            (rest.on_finish, rest.direction, rest.rules.clone());
        document.assumptions = rest.assumptions.clone();
        add_drafts(document, &rest, &ids);
        let (mut lost, mut warnings) = (Vec::new(), Vec::new());
        for (address, mut entry) in self.nodes {
            let Some(id) = ids.get(&address) else {
                lost.extend((!entry.settings.is_empty()).then_some(address));
                continue;
            };
            document.layout.extend(entry.at.map(|at| (id.clone(), at)));
            entry
                .frame
                .into_iter()
                .for_each(|title| document.frames.entry(title).or_default().push(id.clone()));
            let node = Arc::make_mut(&mut document.nodes[id]);
            if !node.kind.has_logic() || library_rule(node).is_some() {
                let message = format!(
                    "`{address}` is a {}, which follows the library's rule and takes no settings here",
                    Head::of(&NodeOrigin::of(node)).name()
                );
                let next = format!("{address}#2");
                let fix = if ids.contains_key(&next) {
                    format!("did you mean `{next}`?")
                } else {
                    "remove them".into()
                };
                warnings.extend((!entry.settings.is_empty()).then(|| Problem::warning(name, message, fix)));
            } else if entry.kind.is_some() || !entry.settings.is_empty() {
                let mut take = |key: &str| {
                    entry.settings.shift_remove(key).and_then(|text| text.as_str().map(String::from))
                };
                let logic = take("script")
                    .map(Logic::Script)
                    .or(take("expr").map(Logic::Expr))
                    .or(take("native").map(Logic::Native));
                node.kind = entry
                    .kind
                    .and_then(|kind| Kind::from_name(&kind))
                    .filter(|kind| kind.has_logic())
                    .unwrap_or(node.kind);
                (node.logic, node.settings) = (logic.unwrap_or(node.logic.clone()), entry.settings);
                set_head(node, Head::of(&NodeOrigin::of(node)));
            }
        }
        let message =
            format!("it has settings for nodes that the XML no longer has: {:.300}", lost.join(", "));
        let fix = "correct their addresses, or the next save drops them";
        warnings.extend((!lost.is_empty()).then(|| Problem::warning(name, message, fix)));
        Ok(warnings)
    }
}

/// `ids` has the trees' nodes by their addresses, by which drafts call them.
fn add_drafts(document: &mut Document, rest: &Document, ids: &HashMap<String, Id>) {
    let mut new_ids = HashMap::new();
    for (id, node) in &rest.nodes {
        let new = document.free_id(id);
        document.layout.extend(rest.layout.get(id).map(|at| (new.clone(), *at)));
        document.nodes.insert(new.clone(), node.clone());
        new_ids.insert(id, new);
    }
    let renamed = |id: &Id| new_ids.get(id).unwrap_or(id).clone();
    for id in rest.nodes.keys() {
        let node = Arc::make_mut(&mut document.nodes[&new_ids[id]]);
        node.children.iter_mut().for_each(|child| child.node = renamed(&child.node));
        let callee = node
            .local_subtree_root()
            .map(|root| ids.get(root).cloned().unwrap_or_else(|| renamed(&root.into())));
        node.settings.extend(callee.map(|callee| ("root".into(), (*callee).into())));
    }
    document.frames =
        rest.frames.iter().map(|(title, ids)| (title.clone(), ids.iter().map(renamed).collect())).collect();
}
