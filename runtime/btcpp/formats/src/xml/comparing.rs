//! What has changed between two versions of trees. Their ids depend on the order of the elements, so nodes are matched anew.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::versions::lists::align;
use arbitree_graph::versions::{self, Difference};
use arbitree_graph::{Child, Document, Id, Json, JsonMap, Kind, Node};
use serde_json::json;

use super::dom::{self, Element};
use super::origin::{FileOrigin, NodeOrigin, Origin, Part, seal_of_text};
use super::rules::Head;
use super::trees::trees;

/// An element that is no node, such as a model, with its children by their names.
fn described(element: &Element) -> Json {
    let mut fields =
        JsonMap::from_iter(element.attributes.iter().map(|(name, text)| (name.clone(), Json::from(&**text))));
    fields.insert("tag".into(), element.tag.clone().into());
    fields.extend(
        (!element.text.trim().is_empty())
            .then(|| ("text".into(), Vec::from_iter(element.text.split_whitespace()).join(" ").into())),
    );
    for child in &element.children {
        let name = ["ID", "name", "path"].into_iter().find_map(|it| child.get(it)).or(child
            .attributes
            .keys()
            .next()
            .map(String::as_str));
        fields.insert(name.unwrap_or(&child.tag).into(), described(child));
    }
    fields.into()
}

/// What the files have besides their trees. Of a file that only one version has found, that says nothing of an edit.
fn besides_trees(own: &Origin, other: &Origin) -> JsonMap {
    let name = |file: &FileOrigin| file.path.rsplit('/').next().map(String::from);
    let mut all = JsonMap::new();
    for (index, file) in own.files.iter().enumerate() {
        let texts = file
            .content
            .iter()
            .filter_map(|part| if let Part::Text(text) = part { Some(&**text) } else { None });
        if (index == 0 || other.files.iter().any(|it| name(it) == name(file)))
            && let Ok(mut root) = dom::parse("", &String::from_iter(texts))
        {
            root.attributes.clone_from(&file.attributes);
            all.insert(name(file).filter(|_| index > 0).unwrap_or("file".into()), described(&root));
        }
    }
    all
}

/// The graph with each node as its element says it, and a node for each tree. Parents come before their children.
fn as_written(document: &Document, other: &Document) -> Document {
    let origin = Origin::of(document);
    let mut interface = besides_trees(&origin, &Origin::of(other));
    interface.extend(document.interface.clone().map(|it| ("interface".into(), it)));
    let (interface, mut namesakes) = (Json::from(interface), HashMap::<String, usize>::new());
    let mut written =
        Document { nodes: Default::default(), root: None, interface: Some(interface), ..document.clone() };
    let node = |kind: &str, title: String| Node {
        native: Some(kind.into()),
        xml: Some(json!({ "title": title })),
        ..Node::new(Kind::Control)
    };
    for tree in trees(document) {
        let id = written.free_id(&format!("the tree {}", tree.name));
        written.root = written.root.or((document.root.as_ref() == Some(&tree.top)).then(|| id.clone()));
        let own = |part: &Part| match part {
            Part::Tree { attributes, .. } if attributes.get("ID") == Some(&tree.name) => {
                Some(attributes.clone())
            }
            _ => None,
        };
        let attributes =
            origin.files.iter().flat_map(|file| &file.content).find_map(own).into_iter().flatten();
        let params =
            attributes.filter(|(name, _)| name != "ID").map(|(name, text)| (name, text.into())).collect();
        let top = Node {
            params,
            children: vec![Child::new(tree.top.clone())],
            ..node("BehaviorTree", id.to_string())
        };
        written.nodes.insert(id, top.into());
        let mut waiting = vec![&tree.top];
        while let Some((id, old)) = waiting.pop().and_then(|id| document.nodes.get_key_value(id)) {
            let head = Head::of(&NodeOrigin::of(old));
            let params = head
                .attributes
                .iter()
                .filter(|(name, _)| *name != "ID")
                .map(|(name, text)| (name.clone(), Json::from(&**text)));
            let title = format!("{}/{}", tree.name, head.title());
            let number = *namesakes.entry(title.clone()).and_modify(|it| *it += 1).or_insert(1);
            let new = Node {
                params: params.collect(),
                children: old.children.clone(),
                note: old.note.clone(),
                logic: old.logic.clone(),
                settings: if old.kind.has_logic() { old.settings.clone() } else { JsonMap::new() },
                ..node(
                    if head.tag.is_empty() { "conditions" } else { head.name() },
                    if number > 1 { format!("{title}#{number}") } else { title },
                )
            };
            if written.nodes.insert(id.clone(), new.into()).is_none() {
                waiting.extend(old.children.iter().rev().map(|child| &child.node));
            }
        }
    }
    written
}

#[derive(Clone)]
struct Known<'a> {
    id: &'a Id,
    node: &'a Node,
    /// Digests of its element, and of that with all below it.
    own: String,
    branch: String,
}

fn known(document: &Document) -> HashMap<&Id, Known<'_>> {
    let mut all = HashMap::<&Id, Known<'_>>::new();
    for (id, node) in document.nodes.iter().rev() {
        let own = seal_of_text(&json!([node.native, node.params]).to_string());
        let below = node.children.iter().filter_map(|child| Some(&*all.get(&child.node)?.branch));
        let branch = seal_of_text(&String::from_iter(below.chain([&*own])));
        all.insert(id, Known { id, node, own, branch });
    }
    all
}

/// The id in `new` of each node of `old` that is still there.
fn counterparts<'a>(old: &'a Document, new: &'a Document) -> HashMap<&'a Id, &'a Id> {
    let (all, mut found, mut taken) = ([old, new].map(known), HashMap::new(), HashSet::new());
    let title = |it: &Known<'_>| {
        format!("{:?} {}", it.node.native, it.node.title(it.id).split('#').next().unwrap_or_default())
    };
    let traits: [&dyn Fn(&Known<'a>) -> String; 4] =
        [&|it| it.branch.clone(), &|it| it.own.clone(), &title, &|it| {
            it.node.native.clone().unwrap_or_default()
        }];
    let is_tree = |node: &Node| node.native.as_deref() == Some("BehaviorTree");
    // Trees are matched by name, and then by content. What is left after that has been moved, or is new.
    for (trees_only, first) in [(true, 2), (true, 0), (false, 0), (false, 1)] {
        let ids = |document: &'a Document| {
            Vec::from_iter(document.nodes.iter().filter(|it| is_tree(it.1) == trees_only).map(|it| it.0))
        };
        let mut waiting = vec![([ids(old), ids(new)], &traits[first..=first])];
        while let Some(([from, to], by)) = waiting.pop() {
            let from = Vec::from_iter(
                from.into_iter()
                    .filter(|id| !found.contains_key(id))
                    .filter_map(|id| all[0].get(id).cloned()),
            );
            let to = Vec::from_iter(
                to.into_iter().filter(|id| !taken.contains(id)).filter_map(|id| all[1].get(id).cloned()),
            );
            for (new, old) in
                to.iter().zip(align(&from, &to, by)).filter_map(|(new, at)| Some((new, &from[at?])))
            {
                found.insert(old.id, new.id);
                taken.insert(new.id);
                waiting.push((
                    [old, new].map(|it| it.node.children.iter().map(|child| &child.node).collect()),
                    &traits,
                ));
            }
        }
    }
    found
}

/// For XML that is open as a document.
pub fn differences(old: &Document, new: &Document) -> Vec<Difference> {
    let (old, new) = (as_written(old, new), as_written(new, old));
    let ids = counterparts(&old, &new);
    let now = |id: &Id| ids.get(id).map_or_else(|| new.free_id(&format!("{id} as it was")), |&id| id.clone());
    let node = |(id, node): (&Id, &Arc<Node>)| {
        let children = node.children.iter().map(|child| Child::new(now(&child.node))).collect();
        (now(id), Arc::new(Node { children, ..Node::clone(node) }))
    };
    let old = Document {
        nodes: old.nodes.iter().map(node).collect(),
        root: old.root.as_ref().map(now),
        layout: old.layout.iter().map(|(id, at)| (now(id), *at)).collect(),
        frames: old
            .frames
            .iter()
            .map(|(title, ids)| (title.clone(), ids.iter().map(now).collect()))
            .collect(),
        ..old.clone()
    };
    let mut all = versions::differences(&old, &new);
    for it in all.iter_mut().filter(|it| it.node.is_none()) {
        it.subject = it.subject.strip_prefix("interface.").unwrap_or(&it.subject).into();
    }
    for id in ids
        .iter()
        .filter(|(old, new)| old != new && old.starts_with("the tree "))
        .collect::<std::collections::BTreeMap<_, _>>()
    {
        all.push(Difference {
            change: versions::Change::Renamed,
            node: None,
            subject: id.1.to_string(),
            details: format!("was {}", id.0),
        });
    }
    all
}
