//! Giving an element to each node that has none, or that has been edited, with names that the library takes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::{Document, Folder, Id, Kind, Link, Node, board_key};

use super::builtins::{NoCounterpart, kind_of};
use super::change::{add_model, set_port};
use super::models::{BUILT_IN, Category, Direction, Models, Port};
use super::origin::{NodeOrigin, Origin};
use super::rules::{Head, Setting, is_conditions, library_rule, set_head};
use super::tag::is_model_name;
use super::trees::{Mark, Trees, is_placeholder};

/// What came of adopting a graph's nodes.
pub(super) struct Adopted {
    pub(super) origin: Origin,
    pub(super) trees: Trees,
    /// The nodes that XML cannot hold.
    pub(super) refused: Vec<(Id, NoCounterpart)>,
}

/// The first name like `wanted` that can be a tag and is not taken.
fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = wanted.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    let name = if name.starts_with(char::is_alphabetic) { name } else { format!("Node{name}") };
    let is_reserved = |name: &str| {
        Category::of_tag(name).is_some()
            || name == "BehaviorTree"
            || BUILT_IN.iter().any(|model| model.id == name && !model.is_nav2)
    };
    let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| is_model_name(name) && !is_reserved(name) && !is_taken(name)).unwrap_or_default()
}

fn category_of(node: &Node) -> Option<Category> {
    match node.kind {
        _ if library_rule(node).is_some() => None,
        Kind::Action => Some(Category::Action),
        Kind::Condition => Some(Category::Condition),
        Kind::Control => Some(Category::Control),
        _ => None,
    }
}

/// The type of each leaf that is new. It is one that the project has, if the leaf is named after that.
fn leaf_types(
    document: &Document,
    models: &Models,
    trees: &Trees,
    used: &HashSet<String>,
) -> HashMap<Id, String> {
    let (mut given, mut types) = (HashMap::<(String, &str), String>::new(), HashMap::new());
    let mut taken: HashSet<String> = trees.marks.values().map(|mark| mark.name.clone()).collect();
    for (id, node) in &document.nodes {
        let old = Head::of(&NodeOrigin::of(node));
        let had_own_rule =
            kind_of(old.name()).is_some() && models.built_in(old.name(), trees.is_format_3(id)).is_some();
        let has_type =
            node.xml.is_some() && !had_own_rule && (!old.tag.is_empty() || node.kind == Kind::Control);
        let Some(category) = category_of(node).filter(|_| !has_type) else { continue };
        let wanted = node.native.as_deref().unwrap_or(id);
        let stem =
            wanted.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(stem, _)| stem);
        let fits = |name: &&str| match models.own.get(*name) {
            Some(model) => {
                model.category != Category::SubTree
                    && model.category.has_children() == category.has_children()
            }
            None => used.contains(*name) && kind_of(name).is_none(),
        };
        let name = [wanted].into_iter().chain(stem).find(fits).map_or_else(
            || {
                let new = || {
                    free_name(wanted, |name| {
                        taken.contains(name) || used.contains(name) || models.own.contains_key(name)
                    })
                };
                given.entry((wanted.into(), category.tag())).or_insert_with(new).clone()
            },
            String::from,
        );
        taken.insert(name.clone());
        types.insert(id.clone(), name);
    }
    types
}

/// Makes a tree of the root, and of each branch that a tree calls.
fn add_trees(document: &Document, trees: &mut Trees, is_type: impl Fn(&str) -> bool) {
    let reached = document.reach(document.roots().chain(trees.marks.keys()).map(|id| &**id), |_| true);
    let calls = document.nodes.iter().filter(|(id, _)| reached.contains(*id));
    let calls = calls.filter_map(|(caller, node)| {
        Some((caller, document.nodes.get_key_value(node.local_subtree_root()?)?.0))
    });
    let mut names: HashSet<String> = trees.marks.values().map(|mark| mark.name.clone()).collect();
    for (caller, top) in document.roots().map(|root| (root, root)).chain(calls) {
        if !trees.marks.contains_key(top) {
            let pasted = document.node(top).and_then(|node| NodeOrigin::of(node).tree);
            let wanted = pasted.unwrap_or_else(|| {
                if is_type(top) || kind_of(top).is_some() { format!("{top}Tree") } else { top.to_string() }
            });
            let mark = Mark {
                name: free_name(&wanted, |name| names.contains(name) || is_type(name)),
                file: trees.file_of(caller),
                part: None,
            };
            names.insert(mark.name.clone());
            trees.marks.insert(top.clone(), mark);
        }
    }
}

/// Afterwards each node's origin says what its element is. With `names_by_id`, a new element is named after its id.
pub(super) fn adopt(document: &mut Document, folder: &Folder, names_by_id: bool) -> Adopted {
    let mut origin = Origin::of(document);
    let (models, mut trees) = (Models::of_origin(&origin), Trees::of(document, &origin));
    let heads = document.nodes.values().map(|node| Head::of(&NodeOrigin::of(node)));
    let used: HashSet<String> = heads.filter(|head| !head.is_call()).map(|head| head.name().into()).collect();
    let types = leaf_types(document, &models, &trees, &used);
    let new_types: HashSet<&str> = types.values().map(String::as_str).collect();
    add_trees(document, &mut trees, |name| used.contains(name) || new_types.contains(name));
    let in_trees =
        document.reach(trees.marks.keys().map(|top| &**top), |link| matches!(link, Link::Child(_)));
    let calls = document.nodes.values().filter(|node| node.kind == Kind::Subtree);
    let mut call_names = HashSet::<String>::from_iter(
        calls.filter_map(|node| NodeOrigin::of(node).attributes.swap_remove("name")),
    );
    let (mut refused, mut calls, mut declared) = (Vec::new(), HashMap::new(), Vec::new());
    for (id, node) in document.nodes.iter_mut().filter(|(_, node)| !is_placeholder(node)) {
        let (old, setting) =
            (NodeOrigin::of(node), Setting { models: &models, is_format_3: trees.is_format_3(id) });
        let name = types.get(id).map(String::as_str);
        let mut head = match setting.head(node, &old, trees.called_by(node).or(name), folder) {
            Ok(head) => head,
            Err(cause) => {
                if in_trees.contains(id) {
                    refused.push((id.clone(), cause));
                }
                continue;
            }
        };
        let is_own_name = |name: &str| {
            id.strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || used.contains(name) || models.own.contains_key(name))
        };
        if names_by_id && old.tag.is_empty() && !head.tag.is_empty() && !name.is_some_and(is_own_name) {
            head.attributes.entry("name".into()).or_insert_with(|| id.to_string());
        }
        // The library tells the calls in a tree apart by their names.
        if let Some(name) = head.get("name").filter(|_| node.kind == Kind::Subtree) {
            let first =
                calls.entry((trees.top_of(id).to_owned(), name.to_owned())).or_insert((id.clone(), old.at));
            if first.0 != *id && (old.at.is_none() || old.at == first.1) {
                let stem = name
                    .rsplit_once('_')
                    .filter(|(_, number)| number.parse::<u32>().is_ok())
                    .map_or(name, |it| it.0);
                let names = (2..).map(|number: u32| format!("{stem}_{number}"));
                let unique =
                    names.into_iter().find(|name| call_names.insert(name.clone())).unwrap_or_default();
                head.attributes.insert("name".into(), unique);
            }
        }
        if let Some((name, category)) = name
            .filter(|name| !models.own.contains_key(*name) && !used.contains(*name))
            .zip(category_of(node))
        {
            declared.push((name, category, node.clone()));
        }
        if head != Head::of(&old)
            || node.name.is_some()
            || (is_conditions(node) && old.seal.is_empty())
            || old.seal != super::origin::seal(node, &old.tag, folder)
        {
            let node = Arc::make_mut(node);
            node.name = None;
            set_head(node, head);
        }
    }
    for (name, category, node) in declared {
        add_model(&mut origin, trees.main_file, name, category);
        for (port, value) in &node.params {
            let direction = if board_key(value).is_some() { Direction::Both } else { Direction::Input };
            set_port(
                &mut origin,
                name,
                port,
                Some(&Port { name: port.clone(), direction, ..Port::default() }),
            );
        }
    }
    trees.mark(document, &origin);
    Adopted { origin, trees, refused }
}
