//! From a graph to XML.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use arbitree_graph::internal::display::printable;
use arbitree_graph::internal::refusal::{Refusal, refuse_if_any};
use arbitree_graph::internal::{Link, board_key};
use arbitree_graph::{Document, Folder, Id, Kind, MOST_LEVELS, Node, Problem, Project};
use indexmap::IndexMap;

use super::builtins::{self, NoCounterpart, port_text};
use super::conditions;
use super::dom::Attributes;
use super::origin::{FileOrigin, NodeOrigin, Part, origin, seal, seal_of_text, stands_for_code};
use super::read::CATEGORIES;

struct Writer<'a> {
    project: &'a Project,
    is_format_3: bool,
    /// The `ID` of each tree, by its top.
    trees: IndexMap<&'a Id, String>,
    /// The leaves that did not come from XML, with their ports.
    models: IndexMap<(String, String), BTreeSet<String>>,
    text: String,
    problems: Vec<Problem>,
}

/// Changes with any edit of a branch that its XML would show.
pub(super) fn seal_of_branch(document: &Document, top: &Id, folder: &Folder) -> String {
    let (mut waiting, mut seals) = (vec![top], String::new());
    while let Some(node) = waiting.pop().and_then(|id| document.node(id)).filter(|_| seals.len() < 64 << 20) {
        let tag = origin::<NodeOrigin>(&node.xml).unwrap_or_default().tag;
        let _ = write!(seals, "{}{tag}{}", seal(node, &tag, folder), node.children.len());
        waiting.extend(node.children.iter().map(|child| &child.node));
    }
    seal_of_text(&seals)
}

/// The text of a BehaviorTree.CPP file, and what to tell the user of it.
pub fn xml(project: &Project) -> Result<(String, String), Refusal> {
    let project = &arbitree_graph::internal::with_default_params(project);
    let document = &*project.document;
    let imported = origin::<FileOrigin>(&document.xml);
    let mut problems =
        arbitree_graph::internal::plan(project, &mut arbitree_graph::internal::Reader::new(&project.folder))
            .problems;
    // An imported tree that was empty has no root, and goes back as it came.
    let is_placeholder = |problem: &Problem| {
        problem.node.as_ref().map_or(imported.is_some(), |id| document.node(id).is_some_and(is_empty_tree))
    };
    problems.retain(|problem| {
        (problem.is_error() || problem.message.contains("cycle")) && !is_placeholder(problem)
    });
    refuse_if_any(project, problems)?;

    let is_new = imported.is_none();
    let mut file = imported.unwrap_or_else(|| FileOrigin {
        attributes: Attributes::from([("BTCPP_format".into(), "4".into())]),
        ..FileOrigin::default()
    });
    let is_format_3 = file.attributes.get("BTCPP_format").is_none_or(|format| format.trim() != "4");
    let mut writer = Writer {
        project,
        is_format_3,
        trees: trees(document),
        models: IndexMap::new(),
        text: String::new(),
        problems: Vec::new(),
    };
    if let Some(main) = document.root.as_ref().map(|root| &writer.trees[root]).filter(|main| !main.is_empty())
    {
        let own = file.content.iter().filter(|part| matches!(part, Part::Tree { .. })).count();
        // A file that has named none stays as it is, as long as that still means the same.
        if *main != file.main || (own == 1 && writer.trees.len() > file.content.len()) {
            file.attributes.insert("main_tree_to_execute".into(), main.clone());
        }
    }
    file.before.iter().for_each(|comment| writer.line(0, &format!("<!--{comment}-->")));
    writer.line(0, &format!("<root{}>", attributes_text(&file.attributes)));
    writer.content(&file.content);
    writer.line(0, "</root>");
    file.after.iter().for_each(|comment| writer.line(0, &format!("<!--{comment}-->")));
    refuse_if_any(project, writer.problems)?;

    let written =
        document.reach(writer.trees.keys().map(|top| &***top), |link| matches!(link, Link::Child(_)));
    let drafts = Vec::from_iter(document.nodes.keys().filter(|id| !written.contains(*id)).map(|id| &**id));
    let remarks = [
        (is_new, "Leaves are named, with their ports; their logic is for you to register in C++.".into()),
        (!document.blackboard.is_empty(), "XML has no place for the blackboard's first values.".into()),
        (!drafts.is_empty(), format!("These drafts are left out: {}.", drafts.join(", "))),
    ];
    Ok((
        writer.text,
        remarks.into_iter().filter(|remark| remark.0).map(|remark: (bool, String)| remark.1 + "\n").collect(),
    ))
}

fn is_empty_tree(node: &Node) -> bool {
    node.children.is_empty()
        && node.kind == Kind::Sequence
        && origin::<NodeOrigin>(&node.xml).is_some_and(|kept| kept.tag.is_empty())
}

/// An imported tree keeps its `ID`, though its old top may have got a parent.
fn trees(document: &Document) -> IndexMap<&Id, String> {
    let parents: HashMap<&Id, &Id> = document
        .nodes
        .iter()
        .flat_map(|(id, node)| node.children.iter().map(move |child| (&child.node, id)))
        .collect();
    let (mut trees, mut taken) = (IndexMap::new(), BTreeSet::new());
    for (id, name) in
        document.nodes.iter().filter_map(|(id, node)| Some((id, origin::<NodeOrigin>(&node.xml)?.tree?)))
    {
        let top = std::iter::successors(Some(id), |id| parents.get(id).copied())
            .take(MOST_LEVELS)
            .last()
            .unwrap_or(id);
        if !trees.contains_key(top) && taken.insert(name.clone()) {
            trees.insert(top, name);
        }
    }
    let reached = document.reach(document.roots().chain(trees.keys().copied()).map(|id| &**id), |_| true);
    let called = document
        .nodes
        .iter()
        .filter(|(id, _)| reached.contains(*id))
        .filter_map(|(_, node)| document.nodes.get_key_value(node.local_subtree_root()?));
    for top in document.roots().chain(called.map(|(id, _)| id)) {
        let names = std::iter::once(top.to_string()).chain((2..).map(|number| format!("{top}_{number}")));
        trees
            .entry(top)
            .or_insert_with(|| names.into_iter().find(|name| taken.insert(name.clone())).unwrap_or_default());
    }
    trees
}

fn attributes_text(attributes: &Attributes) -> String {
    let escaped = |value: &str| quick_xml::escape::partial_escape(printable(value)).replace('"', "&quot;");
    attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value))).collect()
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter))
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        let _ = writeln!(self.text, "{}{line}", "  ".repeat(depth));
    }

    fn refuse(&mut self, id: &Id, cause: &str) {
        let message = format!("XML cannot express it: {cause}");
        self.problems.push(
            Problem::error(&self.project.name, message, "change or replace the node, or export to Rust or C")
                .on_node(id),
        );
    }

    fn content(&mut self, parts: &[Part]) {
        let mut tops: IndexMap<String, &Id> =
            self.trees.iter().map(|(top, name)| (name.clone(), *top)).collect();
        for part in parts {
            match part {
                Part::Text(text) => self.line(1, text),
                Part::Tree { attributes, last_comments } => {
                    if let Some(top) = tops.shift_remove(attributes.get("ID").map_or("", String::as_str)) {
                        self.tree(top, attributes, last_comments);
                    }
                }
                Part::Included { id, file, seal } => {
                    if let Some(top) = tops.shift_remove(id).filter(|top| {
                        seal_of_branch(&self.project.document, top, &self.project.folder) != *seal
                    }) {
                        self.refuse(
                            top,
                            &format!(
                                "the tree `{id}` has been edited, but belongs to the included file {file}"
                            ),
                        );
                    }
                }
            }
        }
        tops.into_iter()
            .for_each(|(name, top)| self.tree(top, &Attributes::from([("ID".into(), name)]), &[]));
        if !self.models.is_empty() {
            self.line(1, "<TreeNodesModel>");
            for ((category, id), ports) in std::mem::take(&mut self.models) {
                self.line(
                    2,
                    &format!("<{category}{}>", attributes_text(&Attributes::from([("ID".into(), id)]))),
                );
                ports.iter().for_each(|port| self.line(3, port));
                self.line(2, &format!("</{category}>"));
            }
            self.line(1, "</TreeNodesModel>");
        }
    }

    fn tree(&mut self, top: &Id, attributes: &Attributes, last_comments: &[String]) {
        self.line(1, &format!("<BehaviorTree{}>", attributes_text(attributes)));
        if !self.project.document.node(top).is_some_and(is_empty_tree) {
            self.node(top, 2, Attributes::new());
        }
        last_comments.iter().for_each(|comment| self.line(2, &format!("<!--{comment}-->")));
        self.line(1, "</BehaviorTree>");
    }

    /// `given` are the conditions that a node above stands for.
    fn node(&mut self, id: &Id, depth: usize, given: Attributes) {
        let Some(node) = self.project.document.node(id).filter(|_| depth <= MOST_LEVELS + 2) else { return };
        let kept =
            origin::<NodeOrigin>(&node.xml).filter(|kept| !kept.tag.is_empty() || node.kind == Kind::Control);
        let is_unchanged =
            kept.as_ref().is_some_and(|kept| kept.seal == seal(node, &kept.tag, &self.project.folder));
        let kept = kept.unwrap_or_default();
        let head = match &node.children[..] {
            [child] if is_unchanged && kept.tag.is_empty() && given.is_empty() => {
                return self.node(&child.node, depth, kept.attributes);
            }
            _ if !kept.seal.is_empty()
                && stands_for_code(&kept.tag)
                && node.logic != arbitree_graph::Logic::Stub
                && (!is_unchanged || kept.tag.is_empty()) =>
            {
                Err(NoCounterpart::EditedScript)
            }
            _ if is_unchanged && node.kind != Kind::Subtree => {
                Ok((kept.tag.clone(), kept.attributes.clone()))
            }
            _ => self.head(id, node, &kept, is_unchanged),
        };
        let (tag, mut attributes) =
            head.unwrap_or_else(|cause| (self.refuse(id, &cause.to_string()), Default::default()).1);
        attributes.retain(|name, code| given.contains_key(name) || !conditions::translates(name, code));
        attributes.extend(given);
        attributes.extend(node.disabled.then(|| ("_skipIf".into(), "true".into())));

        let has_its_note = node.note.as_deref().map(seal_of_text).unwrap_or_default() == kept.note_seal;
        let own = node
            .note
            .iter()
            .map(|note| format!(" {} ", printable(note).replace("--", "- -").replace("--", "- -")));
        let (comments, last_comments) =
            if has_its_note { (kept.comments, kept.last_comments) } else { (own.collect(), Vec::new()) };
        comments.iter().for_each(|comment| self.line(depth, &format!("<!--{comment}-->")));
        if node.children.is_empty() && last_comments.is_empty() {
            return self.line(depth, &format!("<{tag}{}/>", attributes_text(&attributes)));
        }
        self.line(depth, &format!("<{tag}{}>", attributes_text(&attributes)));
        node.children.iter().for_each(|child| self.node(&child.node, depth + 1, Attributes::new()));
        last_comments.iter().for_each(|comment| self.line(depth + 1, &format!("<!--{comment}-->")));
        self.line(depth, &format!("</{tag}>"));
    }

    /// The tag and attributes of a node as it is now, in the order and spelling that it had.
    fn head(
        &mut self,
        id: &Id,
        node: &Node,
        kept: &NodeOrigin,
        is_unchanged: bool,
    ) -> Result<(String, Attributes), NoCounterpart> {
        let old_name = if CATEGORIES.contains(&&*kept.tag) {
            kept.attributes.get("ID").map_or("", String::as_str)
        } else {
            &kept.tag
        };
        let is_same_leaf =
            node.kind.has_logic() && !old_name.is_empty() && builtins::kind_of(old_name).is_none();
        let named = |tag: &str, name: &str| (tag.to_owned(), Attributes::from([("ID".into(), name.into())]));
        let (tag, mut attributes) = match node.kind {
            Kind::Subtree => {
                let root = node.local_subtree_root().ok_or(NoCounterpart::RootInOtherFile)?;
                let tree =
                    self.trees.iter().find(|(top, _)| ***top == root.into()).map_or(root, |(_, name)| name);
                if is_unchanged && tree == old_name {
                    return Ok((kept.tag.clone(), kept.attributes.clone()));
                }
                let (tag, flag) =
                    if self.is_format_3 { ("SubTreePlus", "__autoremap") } else { ("SubTree", "_autoremap") };
                let (tag, mut attributes) = named(tag, tree);
                attributes.extend(node.flag("share_blackboard").then(|| (flag.into(), "true".into())));
                (tag, attributes)
            }
            Kind::Action | Kind::Condition | Kind::Control if is_same_leaf && old_name == kept.tag => {
                (kept.tag.clone(), Attributes::new())
            }
            Kind::Action | Kind::Condition | Kind::Control if is_same_leaf => named(&kept.tag, old_name),
            Kind::Action | Kind::Condition | Kind::Control => {
                let (category, name) = (
                    format!("{:?}", node.kind),
                    if let arbitree_graph::Logic::Native(name) = &node.logic { name } else { &**id },
                );
                let port = |(port, value)| {
                    format!(
                        "<{}_port name=\"{port}\"/>",
                        if board_key(value).is_some() { "inout" } else { "input" }
                    )
                };
                self.models
                    .entry((category.clone(), name.into()))
                    .or_default()
                    .extend(node.params.iter().map(port));
                named(&category, name)
            }
            _ => builtins::element_of(node, self.is_format_3)?,
        };
        let name = node
            .name
            .clone()
            .or(kept.attributes.get("name").cloned())
            .or((kept.tag.is_empty() && !node.kind.has_logic()).then(|| id.to_string()));
        attributes.extend(name.map(|name| ("name".into(), name)));
        for (port, value) in &node.params {
            if !is_name(port) || ["ID", "name"].contains(&port.as_str()) {
                return Err(NoCounterpart::PortName(port.clone()));
            }
            let old = kept.attributes.get(port).filter(|old| builtins::value(port, old) == *value);
            attributes.insert(
                port.clone(),
                old.cloned()
                    .map_or_else(|| port_text(value), Ok)
                    .map_err(|what| NoCounterpart::PortValue { port: port.clone(), what })?,
            );
        }
        let is_carried = |name: &str| conditions::is_condition(name) || name == "_description";
        attributes.extend(kept.attributes.clone().into_iter().filter(|(name, _)| is_carried(name)));
        attributes.sort_by_cached_key(|name, _| kept.attributes.get_index_of(name).unwrap_or(usize::MAX));
        Ok((tag, attributes))
    }
}
