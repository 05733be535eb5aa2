//! The trees of a graph. Each is known by a mark in the origin of its top node.

use arbitree_graph::settings::ROOT;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_graph::{Document, Id, Kind, Link, MOST_LEVELS, Node};
use indexmap::IndexMap;

use super::origin::{NodeOrigin, Origin, Part};

#[derive(Clone, PartialEq)]
pub(super) struct Mark {
    pub(super) name: String,
    pub(super) file: usize,
    /// Its index in the file's content, unless it is new.
    pub(super) part: Option<usize>,
}

impl Mark {
    fn of(node: &Node, origin: &Origin) -> Option<Self> {
        node.xml.as_ref()?.get("tree")?;
        let NodeOrigin { tree, tree_at, .. } = NodeOrigin::of(node);
        let name = tree?;
        let is_named = |part: &Part| match part {
            Part::Tree { attributes, .. } => attributes.get("ID").map_or("", String::as_str) == name,
            Part::Included { id, .. } => *id == name,
            Part::Text(_) => false,
        };
        let (file, part) = tree_at.unwrap_or_else(|| (0, origin.files[0].content.iter().position(is_named)));
        Some(Self { name, file: if file < origin.files.len() { file } else { 0 }, part })
    }

    pub(super) fn set(mark: Option<&Self>, node: &mut Arc<Node>) {
        NodeOrigin::change(Arc::make_mut(node), |origin| {
            (origin.tree, origin.tree_at) =
                mark.map(|mark| (mark.name.clone(), (mark.file, mark.part))).unzip();
        });
    }
}

pub(super) struct Trees {
    /// By their tops.
    pub(super) marks: IndexMap<Id, Mark>,
    /// The topmost ancestor of each node that has a parent.
    tops: HashMap<Id, Id>,
    formats: Vec<bool>,
    /// The file of the root's tree, whose format loose nodes go by.
    pub(super) main_file: usize,
}

impl Trees {
    /// A tree keeps its mark though its old top has got a parent. Of two copies of a mark, the first counts.
    pub(super) fn of(document: &Document, origin: &Origin) -> Self {
        let children = document
            .nodes
            .iter()
            .flat_map(|(id, node)| node.children.iter().map(move |child| (&child.node, id)));
        let parents: HashMap<&Id, &Id> = children.collect();
        let top = |id: &Id| {
            std::iter::successors(Some(id), |id| parents.get(id).copied())
                .take(2 * MOST_LEVELS)
                .last()
                .unwrap_or(id)
                .clone()
        };
        let (mut marks, mut seen) = (IndexMap::new(), HashSet::new());
        let mut marked = Vec::from_iter(
            document.nodes.iter().filter_map(|(id, node)| Some((id, Mark::of(node, origin)?))),
        );
        // A tree that has been put into another one does not take that one's place.
        marked.sort_by_key(|(id, _)| parents.contains_key(id));
        for (id, mark) in marked {
            if !marks.contains_key(&top(id)) && seen.insert((mark.file, mark.part.ok_or(mark.name.clone()))) {
                marks.insert(top(id), mark);
            }
        }
        marks.sort_by_key(|_, mark| (mark.file, mark.part.unwrap_or(usize::MAX)));
        Self {
            main_file: document.root.as_ref().and_then(|root| marks.get(root)).map_or(0, |mark| mark.file),
            tops: document
                .nodes
                .keys()
                .filter(|id| parents.contains_key(id))
                .map(|id| (id.clone(), top(id)))
                .collect(),
            formats: origin.files.iter().map(|file| file.is_format_3).collect(),
            marks,
        }
    }

    pub(super) fn top_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.tops.get(id).map_or(id, |top| top)
    }

    /// `None` for a node that is in no tree.
    pub(super) fn mark_over(&self, id: &str) -> Option<&Mark> {
        self.marks.get(self.top_of(id))
    }

    pub(super) fn file_of(&self, id: &str) -> usize {
        self.mark_over(id).map_or(self.main_file, |mark| mark.file)
    }

    pub(super) fn is_format_3(&self, id: &str) -> bool {
        self.formats[self.file_of(id)]
    }

    pub(super) fn called_by(&self, node: &Node) -> Option<&str> {
        Some(&self.marks.get(node.local_subtree_root()?)?.name)
    }

    /// Puts each mark on its tree's top, and takes it from all other nodes.
    pub(super) fn mark(&self, document: &mut Document, origin: &Origin) {
        for (id, node) in &mut document.nodes {
            if Mark::of(node, origin).as_ref() != self.marks.get(id) {
                Mark::set(self.marks.get(id), node);
            }
        }
    }
}

/// The node that stands for the content of a tree that has none.
pub(super) fn placeholder(tree: &str) -> Node {
    let mut node = Node::new(Kind::Sequence);
    NodeOrigin::change(&mut node, |origin| origin.tree = Some(tree.into()));
    node
}

pub(super) fn is_placeholder(node: &Node) -> bool {
    node.children.is_empty()
        && node.kind == Kind::Sequence
        && node.xml.is_some()
        && NodeOrigin::of(node).tag.is_empty()
}

/// Gives each tree whose top an edit has deleted another: its first child, or else a placeholder.
pub(super) fn replace_lost_tops(before: &Document, after: &mut Document, origin: &Origin) {
    let (old, new) = (Trees::of(before, origin), Trees::of(after, origin));
    let is_kept =
        |mark: &Mark| after.nodes.values().any(|node| Mark::of(node, origin).as_ref() == Some(mark));
    let lost = Vec::from_iter(
        old.marks.iter().filter(|(top, mark)| !after.nodes.contains_key(*top) && !is_kept(mark)),
    );
    for (top, mark) in lost {
        let below = before.reach([&**top], |link| matches!(link, Link::Child(_)));
        let new_top = before
            .nodes
            .keys()
            .find(|id| below.contains(*id) && after.nodes.contains_key(*id) && new.top_of(id) == &***id);
        let new_top = new_top
            .cloned()
            .unwrap_or_else(|| after.free_id(if mark.name.is_empty() { "empty" } else { &mark.name }));
        Mark::set(
            Some(mark),
            after.nodes.entry(new_top.clone()).or_insert_with(|| placeholder(&mark.name).into()),
        );
        let callers = before.nodes.iter().filter(|(_, node)| node.local_subtree_root() == Some(top));
        for (caller, _) in callers {
            after
                .nodes
                .get_mut(caller)
                .into_iter()
                .for_each(|node| Arc::make_mut(node).set(ROOT, Some(&new_top)));
        }
        if before.root.as_ref() == Some(top) {
            after.root = Some(new_top);
        }
    }
}

/// A tree of a project.
#[derive(Clone, Debug)]
pub struct Tree {
    pub name: String,
    pub file: String,
    pub is_format_3: bool,
    pub top: Id,
    /// The nodes that call it, each with the name of the tree that it is in.
    pub callers: Vec<(String, Id)>,
}

/// In the order of their files.
pub fn trees(document: &Document) -> Vec<Tree> {
    let origin = Origin::of(document);
    let trees = Trees::of(document, &origin);
    let tree = |(top, mark): (&Id, &Mark)| {
        let file = origin.file(mark.file);
        Tree {
            name: mark.name.clone(),
            file: file.path.clone(),
            is_format_3: file.is_format_3,
            top: top.clone(),
            callers: Vec::new(),
        }
    };
    let mut all = Vec::from_iter(trees.marks.iter().map(tree));
    for (id, node) in &document.nodes {
        if let Some((callee, caller)) =
            node.local_subtree_root().and_then(|root| trees.marks.get_index_of(root)).zip(trees.mark_over(id))
        {
            all[callee].callers.push((caller.name.clone(), id.clone()));
        }
    }
    all
}
