//! A tree as a running program describes it: with one `<BehaviorTree>` for each instance, and a uid on each node.

use arbitree_graph::settings::ROOT;
use std::collections::HashMap;
use std::sync::Arc;

use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Child, Document, Folder, Id, Kind, MOST_LEVELS, Node, Problem, Project};
use serde_json::json;

use super::change::add_titles;
use super::dom::{self, Element};
use super::models::Models;
use super::origin::{FileOrigin, NodeOrigin, Origin, Part};
use super::rules::{Head, Setting, is_condition, is_conditions, set_head};
use super::trees::{Tree, trees};
use crate::import::Draft;

pub struct ServedNode {
    pub uid: u16,
    pub name: String,
    pub tag: String,
}

pub struct Served {
    /// It has a node for each element, and no others.
    pub project: Project,
    pub nodes: HashMap<Id, ServedNode>,
    /// The names of the instances' blackboards. The main tree's comes first.
    pub blackboards: Vec<String>,
}

struct Builder<'a> {
    setting: Setting<'a>,
    /// Those that have not been called yet, by their paths.
    instances: HashMap<&'a str, &'a Element>,
    draft: Draft,
    nodes: HashMap<Id, ServedNode>,
    /// Each instance's blackboard, the `ID` of its tree, and its top.
    tops: Vec<(String, &'a str, Id)>,
}

/// Trees that `like` has too, with the same nodes, get its layout, frames and notes.
pub fn served(name: &str, text: &str, like: Option<&Document>) -> Result<Served, Refusal> {
    let whole = dom::parse(name, text)?;
    let parts = whole.children.first().map_or(&[][..], |root| &root.children);
    let lists =
        parts.iter().filter(|part| part.tag == "TreeNodesModel").map(|list| Part::Text(list.whole_text()));
    let files = vec![FileOrigin { content: lists.collect(), ..FileOrigin::default() }];
    let models = Models::of_origin(&Origin { files, ..Origin::default() });
    let mut instances = parts.iter().filter(|part| part.tag == "BehaviorTree");
    let main = instances.next().ok_or_else(|| Problem::error(name, "it has no <BehaviorTree>", ""))?;
    let mut builder = Builder {
        setting: Setting { models: &models, is_format_3: false },
        instances: instances.map(|tree| (tree.get("_fullpath").unwrap_or_default(), tree)).collect(),
        draft: Draft::default(),
        nodes: HashMap::new(),
        tops: Vec::new(),
    };
    let root = builder.instance(main, 0)?;
    let Builder { draft: Draft { mut document, .. }, nodes, mut tops, .. } = builder;
    tops.rotate_right(1);
    (document.root, document.xml) = (Some(root), Some(json!({})));
    add_titles(&mut document);
    if let Some(like) = like.filter(|like| like.xml.is_some()) {
        let known = trees(like);
        tops.iter().for_each(|(_, id, top)| {
            borrow_layout(&mut document, top, like, known.iter().find(|tree| tree.name == *id))
        });
    }
    let blackboards = tops.into_iter().map(|(blackboard, ..)| blackboard).collect();
    Ok(Served { project: Project::new(name, document, Folder::default()), nodes, blackboards })
}

impl<'a> Builder<'a> {
    fn instance(&mut self, tree: &'a Element, depth: usize) -> Result<Id, Refusal> {
        let [top] = &tree.children[..] else {
            return Err(tree.location.error("a tree has no single node at its top", ""));
        };
        let (top, id) = (self.element(top, depth)?, tree.get("ID").unwrap_or_default());
        let name = tree.get("_fullpath").filter(|path| !path.is_empty()).unwrap_or(id);
        NodeOrigin::change(self.draft.node_mut(&top), |origin| {
            (origin.tree, origin.tree_at) = (Some(name.into()), Some((0, None)));
        });
        self.tops.push((name.into(), id, top.clone()));
        Ok(top)
    }

    fn element(&mut self, element: &'a Element, depth: usize) -> Result<Id, Refusal> {
        let refuse = |message: &str| element.location.error(format!("<{}> {message}", element.tag), "");
        let uid =
            element.get("_uid").and_then(|uid| uid.parse().ok()).ok_or_else(|| refuse("has no `_uid`"))?;
        if depth > MOST_LEVELS {
            return Err(refuse("is nested past the limit of 256 levels"));
        }
        let mut head = Head { tag: element.tag.clone(), attributes: element.attributes.clone() };
        // Ports without a value are listed too.
        head.attributes.retain(|name, text| name != "_uid" && name != "_fullpath" && !text.is_empty());
        let path = element.get("_fullpath").filter(|_| head.is_call());
        // A call without a name of its own has its tree's, with its uid.
        let own_name = path.and_then(|path| path.rsplit('/').next()).filter(|name| !name.contains("::"));
        head.attributes.extend(own_name.map(|name| ("name".into(), name.into())));
        let id = self.draft.add(head.title(), Node::new(Kind::Action), &element.location)?;
        let mut node = self.setting.node(&head, element.children.len(), false);
        if let Some(instance) = path.and_then(|path| self.instances.remove(path)) {
            node = self.setting.call(&head);
            node.set(ROOT, Some(&self.instance(instance, depth + 1)?));
        } else {
            let children =
                element.children.iter().map(|child| self.element(child, depth + 1).map(Child::new));
            node.children = children.collect::<Result<_, _>>()?;
        }
        let conditions = head.attributes.iter().filter(|(name, _)| is_condition(name));
        let conditions = Vec::from_iter(conditions.map(|(name, code)| format!("{name}: {code}"))).join("\n");
        node.note = Some(conditions).filter(|it| !it.is_empty());
        self.nodes.insert(id.clone(), ServedNode { uid, name: head.title().into(), tag: head.name().into() });
        set_head(&mut node, head);
        *self.draft.node_mut(&id) = node;
        Ok(id)
    }
}

/// The nodes of a tree that stand for elements, in order, each with its type.
fn elements(document: &Document, top: &Id) -> Vec<(Id, String)> {
    let (mut found, mut waiting) = (Vec::new(), vec![top]);
    while let Some((id, node)) = waiting.pop().and_then(|id| document.nodes.get_key_value(id)) {
        if !is_conditions(node) {
            found.push((id.clone(), Head::of(&NodeOrigin::of(node)).name().into()));
        }
        waiting.extend(
            node.children
                .iter()
                .rev()
                .map(|child| &child.node)
                .filter(|_| found.len() <= document.nodes.len()),
        );
    }
    found
}

fn borrow_layout(document: &mut Document, top: &Id, like: &Document, tree: Option<&Tree>) {
    let (own, theirs) =
        (elements(document, top), tree.map(|tree| elements(like, &tree.top)).unwrap_or_default());
    if !own.iter().map(|(_, name)| name).eq(theirs.iter().map(|(_, name)| name)) {
        return;
    }
    document.direction = like.direction;
    for ((id, _), (other, _)) in own.into_iter().zip(theirs) {
        document.layout.extend(like.layout.get(&other).map(|at| (id.clone(), *at)));
        let note = &mut Arc::make_mut(&mut document.nodes[&id]).note;
        *note = note
            .take()
            .into_iter()
            .chain(like.nodes[&other].note.clone())
            .reduce(|one, other| one + "\n" + other.as_str());
        for (title, _) in like.frames.iter().filter(|(_, ids)| ids.contains(&other)) {
            document.frames.entry(title.clone()).or_default().push(id.clone());
        }
    }
}
