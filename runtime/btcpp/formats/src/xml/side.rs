//! The side file: all that was set in the editor and has no place in XML.

use arbitree_graph::settings::ROOT;
use std::collections::HashMap;
use std::sync::Arc;

use arbitree_graph::refusal::Refusal;
use arbitree_graph::sharing::retain_nodes;
use arbitree_graph::{
    Document, Folder, Id, Json, JsonMap, Kind, Logic, Position, Problem, Project, parse_json, whole_number,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::addresses::Addresses;
use super::anchor::Surroundings;
use super::dom::Attributes;
use super::models::{Category, Models};
use super::origin::{NodeOrigin, Origin};
use super::rules::{Head, library_rule, set_head};
use super::trees::Trees;

const VERSION: u64 = 1;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Side {
    #[serde(deserialize_with = "whole_number::required")]
    version: u64,
    /// Files of node models, from the side file's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) models: Vec<String>,
    /// Further files in which to look for called trees, from the side file's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) trees: Vec<String>,
    /// The tree to run, where no XML file can say it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) root: Option<String>,
    /// A graph with the settings of the whole, and with the nodes that are in no tree.
    #[serde(skip_serializing_if = "JsonMap::is_empty")]
    graph: JsonMap,
    /// By address.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    nodes: IndexMap<String, SideNode>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SideNode {
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    /// A stub's settings, or one of `script`, `expr` and `native`.
    #[serde(flatten)]
    settings: JsonMap,
    /// By these two, its node is found again: see [`super::anchor`].
    #[serde(skip_serializing_if = "Attributes::is_empty", deserialize_with = "ports_as_texts")]
    ports: Attributes,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<String>,
}

/// XML has only texts, so a port that is typed as `20` is `"20"`.
fn ports_as_texts<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Attributes, D::Error> {
    let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), Into::into);
    Ok(JsonMap::deserialize(source)?.into_iter().map(|(port, value)| (port, text(value))).collect())
}

impl SideNode {
    /// Whether it changes a run, and not just the canvas.
    fn has_settings(&self) -> bool {
        self.kind.is_some() || !self.settings.is_empty()
    }
}

impl Side {
    pub(super) fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        let refuse = |message: String| {
            Problem::error(name, message, "correct it, or delete it: the trees do not need it")
        };
        let json = parse_json(name, text).map_err(|problem| *problem)?;
        if let Some(newer) = whole_number::of(&json["version"]).filter(|version| *version > VERSION) {
            let message =
                format!("the side file has version {newer}, which is newer than this Arbitree reads");
            return Err(Problem::error(name, message, "use a later Arbitree").into());
        }
        serde_json::from_str(text).map_err(|error| {
            refuse(format!("the side file cannot be read: {error}")).at_line(error.line()).into()
        })
    }

    /// `None` if there is nothing to keep. Each node's origin must say what its element is.
    pub(super) fn text_of(document: &Document, origin: &Origin, trees: &Trees) -> Option<String> {
        let (addresses, models) = (Addresses::of(document, trees), Models::of_origin(origin));
        let frames: HashMap<&Id, &String> =
            document.frames.iter().flat_map(|(title, ids)| ids.iter().map(move |id| (id, title))).collect();
        let entry = |(address, id): (&String, &Id)| {
            let (node, head) = (&document.nodes[id], Head::of(&NodeOrigin::of(&document.nodes[id])));
            let mut entry = SideNode {
                at: document.layout.get(id).copied(),
                frame: frames.get(id).map(|title| title.to_string()),
                ..SideNode::default()
            };
            if node.kind.has_logic() && library_rule(node).is_none() {
                let logic = match &node.logic {
                    Logic::Stub => None,
                    Logic::Script(path) => Some(("script", path)),
                    Logic::Expr(body) => Some(("expr", body)),
                };
                let logic = node.native.iter().map(|name| ("native", name)).chain(logic);
                let logic = logic.map(|(key, text)| (key.into(), text.as_str().into()));
                entry.settings = node.settings.clone().into_iter().chain(logic).collect();
                let is_condition = head.tag == "Condition"
                    || models.own.get(head.name()).is_some_and(|model| model.category == Category::Condition);
                entry.kind = (node.kind != Kind::Control && is_condition != (node.kind == Kind::Condition))
                    .then(|| node.kind.name().into());
            }
            if entry == SideNode::default() {
                return None;
            }
            if entry.has_settings() || addresses.is_ambiguous(address) {
                let (ports, surroundings) = addresses.anchor(address)?;
                (entry.ports, entry.near) = (ports, Some(surroundings.to_string()));
            }
            Some((address.clone(), entry))
        };
        let by_id: HashMap<&Id, &String> = addresses.ids.iter().map(|(address, id)| (id, address)).collect();
        let mut rest = document.clone();
        (rest.root, rest.xml) = (None, None);
        retain_nodes(&mut rest, |id| !by_id.contains_key(id));
        for node in rest.nodes.values_mut().map(Arc::make_mut) {
            node.xml.iter_mut().filter_map(Json::as_object_mut).for_each(|xml| drop(xml.shift_remove("at")));
            let callee = node.local_subtree_root().and_then(|root| by_id.get(&Id::from(root)));
            if let Some(address) = callee {
                node.set(ROOT, Some(address.as_str()));
            }
        }
        let (Json::Object(mut graph), blank) = (rest.to_json(), Document::default().to_json()) else {
            return None;
        };
        graph.retain(|key, value| blank.get(key) != Some(value));
        let root = document.root.as_ref().and_then(|root| trees.marks.get(root)).filter(|_| origin.is_folder);
        let mut side = Self {
            version: 0,
            models: origin.loaded_models.clone(),
            trees: origin.further_trees.clone(),
            root: None,
            graph,
            nodes: addresses.ids.iter().filter_map(entry).collect(),
        };
        for (address, entry) in &origin.unplaced {
            // An entry that has only its address would mean another node at any other.
            let is_unanchored = entry.ports.is_empty() && entry.near.is_none();
            if let Some(own) = side.nodes.get_mut(address).filter(|own| is_unanchored && !own.has_settings())
            {
                (own.kind, own.settings) = (entry.kind.clone(), entry.settings.clone());
                continue;
            }
            let mut free = std::iter::once(address.clone()).chain(addresses.numbered_like(address));
            side.nodes
                .insert(free.find(|free| !side.nodes.contains_key(free)).unwrap_or_default(), entry.clone());
        }
        side.root =
            root.map(|mark| mark.name.clone()).filter(|name| *name != origin.main || origin.is_root_chosen);
        if root.is_none_or(|mark| mark.name == origin.main) && origin.missing_root.is_some() {
            side.root.clone_from(&origin.missing_root);
        }
        (side != Self::default()).then(|| {
            serde_json::to_string_pretty(&Self { version: VERSION, ..side }).unwrap_or_default() + "\n"
        })
    }

    /// Returns warnings for the settings whose node is gone, or takes none. Entries without a node are kept in the
    /// document's origin, so that a save does not lose them.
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
        let mut origin = Origin::of(document);
        let addresses = Addresses::of(document, &Trees::of(document, &origin));
        let ids = &addresses.ids;
        document.world = rest.world.clone();
        document.interface = rest.interface.clone();
        document.blackboard = rest.blackboard.clone();
        document.on_finish = rest.on_finish;
        document.direction = rest.direction;
        document.rules = rest.rules.clone();
        document.assumptions = rest.assumptions.clone();
        add_drafts(document, &rest, ids);
        let (placed, mut unplaced) = match_entries(self.nodes, &addresses);
        let mut warnings = warnings_of(name, &placed, &unplaced, &addresses);
        for (address, mut entry) in placed {
            let id = &ids[&address];
            document.layout.extend(entry.at.map(|at| (id.clone(), at)));
            entry
                .frame
                .take()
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
                if !entry.settings.is_empty() {
                    warnings.push(Problem::warning(name, message, fix));
                    unplaced.insert(address, SideNode { at: None, ..entry });
                }
            } else if entry.has_settings() {
                let mut take = |key: &str| {
                    entry.settings.shift_remove(key).and_then(|text| text.as_str().map(String::from))
                };
                let logic = take("script").map(Logic::Script).or(take("expr").map(Logic::Expr));
                let native = take("native");
                if logic.is_some() || native.is_some() {
                    node.native = native;
                }
                node.kind = entry
                    .kind
                    .and_then(|kind| Kind::from_name(&kind))
                    .filter(|kind| kind.has_logic())
                    .unwrap_or(node.kind);
                (node.logic, node.settings) = (logic.unwrap_or(node.logic.clone()), entry.settings);
                set_head(node, Head::of(&NodeOrigin::of(node)));
            }
        }
        if !unplaced.is_empty() {
            origin.unplaced = unplaced;
            document.xml = Some(serde_json::json!(origin));
        }
        Ok(warnings)
    }
}

type Entries = IndexMap<String, SideNode>;

/// The entries by the addresses that their nodes have now, and those that have no node.
fn match_entries(entries: Entries, addresses: &Addresses) -> (Entries, Entries) {
    let (mut placed, mut unplaced) = (Entries::new(), Entries::new());
    let mut found = Vec::from_iter(entries.into_iter().map(|(address, entry)| {
        let now = addresses.find(&address, &entry.ports, entry.near.as_deref().and_then(Surroundings::parse));
        (now, address, entry)
    }));
    // Of two entries that lead to one node, the one with that node's ports is right.
    found.sort_by_cached_key(|(now, _, entry)| {
        now.and_then(|now| addresses.anchor(now))
            .is_none_or(|(ports, _)| entry.near.is_none() || ports != entry.ports)
    });
    for (now, address, entry) in found {
        match now.filter(|now| !placed.contains_key(*now)) {
            Some(now) => drop(placed.insert(now.clone(), entry)),
            // A tree that is merely not found keeps the places of its cards too.
            None if entry.has_settings() || !addresses.has_tree_of(&address) => {
                drop(unplaced.insert(address, entry))
            }
            None => {}
        }
    }
    (placed, unplaced)
}

fn warnings_of(file: &str, placed: &Entries, unplaced: &Entries, addresses: &Addresses) -> Vec<Problem> {
    let with_settings = |entries: &Entries, is_meant: &dyn Fn(&str, &SideNode) -> bool| {
        let meant =
            entries.iter().filter(|(address, entry)| entry.has_settings() && is_meant(address, entry));
        Vec::from_iter(meant.map(|(address, _)| address.as_str())).join(", ")
    };
    let goes_by_number = |address: &str, entry: &SideNode| {
        entry.near.is_none() && entry.ports.is_empty() && addresses.is_ambiguous(address)
    };
    let warnings = [
        (
            "it has settings for trees that are not found",
            with_settings(unplaced, &|address, _| !addresses.has_tree_of(address)),
            "name their folder with --path; the settings are kept meanwhile",
        ),
        (
            "it has settings for nodes that the XML no longer has, or that cannot be told from another",
            with_settings(unplaced, &|address, _| addresses.has_tree_of(address)),
            "correct their addresses and remove their `near`, or remove them; they are kept meanwhile",
        ),
        (
            "these settings go by their node's number alone, which shifts when a node of that name is added",
            with_settings(placed, &goes_by_number),
            "see that each is on the right node, and save in the editor; or add the node's `ports` to the entry",
        ),
    ];
    let warnings = warnings.into_iter().filter(|(_, listed, _)| !listed.is_empty());
    warnings
        .map(|(what, listed, fix)| Problem::warning(file, format!("{what}: {listed:.300}"), fix))
        .collect()
}

/// `ids` has the trees' nodes by their addresses, by which drafts call them.
fn add_drafts(document: &mut Document, rest: &Document, ids: &IndexMap<String, Id>) {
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
        if let Some(callee) = callee {
            node.set(ROOT, Some(&callee));
        }
    }
    document.frames =
        rest.frames.iter().map(|(title, ids)| (title.clone(), ids.iter().map(renamed).collect())).collect();
}
