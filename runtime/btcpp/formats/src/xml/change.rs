//! Editing XML that is open as a document.

use std::path::PathBuf;
use std::sync::Arc;

use arbitree_graph::edit::{Edit, KeyRename};
use arbitree_graph::{Child, Document, Folder, Id, Kind, Node};
use serde_json::json;

use super::adoption::adopt;
use super::dom::{Attributes, Element, Markup};
use super::files::File;
use super::keys::with_key_renamed;
use super::models::{Category, Direction, Models, Port, list_in};
use super::origin::{NodeOrigin, Origin, Part};
use super::rules::{Head, Setting, choose_rules, is_condition, is_conditions, set_head};
use super::search::has_extension;
use super::tag::{escaped, is_model_name, is_name, is_port_name, rewrite};
use super::trees::{Mark, Trees, is_placeholder, placeholder, replace_lost_tops};

/// An edit in the terms of the XML.
#[derive(Clone, Debug)]
pub enum Change {
    /// Sets a port, the `name`, or a pre- or post-condition. `None` removes it.
    Attribute {
        id: Id,
        name: String,
        text: Option<String>,
    },
    /// Puts siblings under a new node.
    Wrap {
        ids: Vec<Id>,
        parent: Box<Node>,
    },
    /// Gives a node the type of this one. It keeps its name, its children and the ports that both have.
    Become {
        id: Id,
        like: Box<Node>,
    },
    /// The new tree goes into the file of the node `beside`.
    AddTree {
        name: String,
        beside: Option<Id>,
    },
    RenameTree {
        top: Id,
        name: String,
    },
    RemoveTree(Id),
    /// Declares a node type, or gives one another category.
    Model {
        id: String,
        category: Category,
    },
    /// The nodes of that type follow.
    RenameModel {
        id: String,
        to: String,
    },
    RemoveModel(String),
    /// Adds or changes a model's port, or with `None` removes it. If it is renamed, the nodes' attributes follow.
    Port {
        model: String,
        name: String,
        port: Option<Port>,
    },
    /// In ports, scripts and the ports of trees.
    RenameKey(KeyRename),
    LoadModels {
        folder: PathBuf,
        path: PathBuf,
    },
}

/// Brings a graph's elements, trees and rules in line with an edit of its nodes.
pub fn settle(before: &Document, mut after: Document) -> Document {
    let origin = Origin::of(&after);
    replace_lost_tops(before, &mut after, &origin);
    let adopted = adopt(&mut after, &Folder::default(), false);
    let refused = Vec::from_iter(adopted.refused.iter().map(|(id, _)| (id.clone(), after.nodes[id].clone())));
    choose_rules(&mut after, &Models::of_origin(&adopted.origin), |id| adopted.trees.is_format_3(id));
    after.nodes.extend(refused);
    after.xml = Some(json!(adopted.origin));
    add_titles(&mut after);
    after
}

pub(super) fn add_titles(document: &mut Document) {
    for node in document.nodes.values_mut().filter(|node| node.xml.is_some()) {
        let origin = NodeOrigin::of(node);
        let title = match Head::of(&origin) {
            _ if is_placeholder(node) => Some("empty tree".to_owned()),
            head => (!head.tag.is_empty() || is_conditions(node)).then(|| head.title().into()),
        };
        if origin.title != title {
            NodeOrigin::change(Arc::make_mut(node), |origin| origin.title = title);
        }
    }
}

/// The graph after a change, and the node that this has made, if any. It is not yet [settled](settle).
pub fn change(document: &Document, change: Change) -> Result<(Document, Option<Id>), String> {
    let mut origin = Origin::of(document);
    let (trees, models) = (Trees::of(document, &origin), Models::of_origin(&origin));
    let mut editor = Editor { document: document.clone(), trees: &trees, models: &models };
    let mut made = None;
    match change {
        Change::Attribute { id, name, text } => editor.set_attribute(&id, name, text)?,
        Change::Wrap { ids, parent } => made = Some(editor.wrap(ids, *parent)?),
        Change::Become { id, like } => editor.change_type(&id, &like)?,
        Change::AddTree { name, beside } => {
            editor.check_name(&name, "tree")?;
            let (id, mut node) = (document.free_id(&name), Arc::new(placeholder(&name)));
            Mark::set(
                Some(&Mark { name, file: trees.file_of(beside.as_deref().unwrap_or_default()), part: None }),
                &mut node,
            );
            editor.document.nodes.insert(made.insert(id).clone(), node);
        }
        Change::RenameTree { top, name } => {
            let old = trees.marks.get(&top).ok_or("that is no tree")?;
            if old.name != name {
                editor.check_name(&name, "tree")?;
                rename_tree(&mut origin, &old.name, &name);
                Mark::set(Some(&Mark { name, ..old.clone() }), &mut editor.document.nodes[&top]);
            }
        }
        Change::RemoveTree(top) => editor.remove_tree(&top)?,
        Change::Model { id, category } => {
            if !models.own.contains_key(&id) && !editor.heads().any(|(_, head)| head.name() == id) {
                editor.check_name(&id, "node type")?;
            }
            add_model(&mut origin, trees.main_file, &id, category);
            let uses = editor.heads().filter(|(_, head)| head.name() == id && !models.own.contains_key(&id));
            for (name, text) in uses.flat_map(|(_, head)| head.ports()) {
                let direction = if text.starts_with('{') { Direction::Both } else { Direction::Input };
                set_port(&mut origin, &id, &name.clone(), Some(&Port { name, direction, ..Port::default() }));
            }
        }
        Change::RenameModel { id, to } if id != to => {
            editor.check_name(&to, "node type")?;
            change_model(&mut origin, &id, |model| set(model, None, [("ID", Some(&to))]));
            editor.change_uses(&id, |head| match Category::of_tag(&head.tag) {
                Some(_) => drop(head.attributes.insert("ID".into(), to.clone())),
                None => head.tag.clone_from(&to),
            });
        }
        Change::RenameModel { .. } => {}
        Change::RemoveModel(id) => change_lists(&mut origin, |list| {
            list.children.extract_if(.., |model| model.get("ID") == Some(&id)).count() > 0
        }),
        Change::Port { model, name, port } => {
            if let Some(to) = port.as_ref().map(|port| &port.name).filter(|to| **to != name) {
                if !is_port_name(to) || models.own.get(&model).is_some_and(|model| model.port(to).is_some()) {
                    return Err(format!("a port of {model} cannot be called `{to}`"));
                }
                editor.change_uses(&model, |head| {
                    drop(
                        head.attributes
                            .get_index_of(&name)
                            .map(|index| head.attributes.replace_index(index, to.clone())),
                    )
                });
            }
            set_port(&mut origin, &model, &name, port.as_ref());
        }
        Change::RenameKey(rename) => {
            for (id, node) in &document.nodes {
                let setting = Setting { models: &models, is_format_3: trees.is_format_3(id) };
                let head =
                    setting.head(node, &NodeOrigin::of(node), trees.called_by(node), &Folder::default());
                if let Some(new) = head.ok().and_then(|head| with_key_renamed(node, &head, setting, &rename))
                {
                    editor.change_head(id, |head| *head = new)?;
                }
            }
            for model in models.own.values().filter(|model| model.category == Category::SubTree) {
                for port in &model.ports {
                    let key = port
                        .default
                        .as_ref()
                        .and_then(|text| rename.of(text.strip_prefix('{')?.strip_suffix('}')?));
                    let default = key.map(|key| format!("{{{key}}}")).or(port.default.clone());
                    let new = Port {
                        name: rename.of(&port.name).unwrap_or(port.name.clone()),
                        default,
                        ..port.clone()
                    };
                    if new != *port {
                        set_port(&mut origin, &model.id, &port.name, Some(&new));
                    }
                }
            }
        }
        Change::LoadModels { folder, path } => load_models(&mut origin, &folder, &path)?,
    }
    editor.document.xml = Some(json!(origin));
    Ok((editor.document, made))
}

struct Editor<'a> {
    document: Document,
    trees: &'a Trees,
    models: &'a Models,
}

impl Editor<'_> {
    fn edit(&mut self, edit: Edit) -> Result<Vec<Id>, String> {
        let (document, made) = self.document.with_edit(edit).map_err(|cause| cause.to_string())?;
        self.document = document;
        Ok(made)
    }

    fn heads(&self) -> impl Iterator<Item = (&Id, Head)> {
        self.document.nodes.iter().map(|(id, node)| (id, Head::of(&NodeOrigin::of(node))))
    }

    fn check_name(&self, name: &str, what: &str) -> Result<(), String> {
        // Older versions of the library take trees with spaces in their names.
        let has_spaces = what == "tree" && self.trees.marks.values().any(|mark| mark.name.contains(' '));
        let word = if has_spaces { &name.replace(' ', "_") } else { name };
        if !is_model_name(word) || !is_name(word) || Category::of_tag(name).is_some() {
            return Err(format!("the library takes no {what} called `{name}`; use letters, digits, _ and -"));
        }
        let is_type = self
            .models
            .get(name, false)
            .is_some_and(|model| what != "tree" || model.category != Category::SubTree);
        if is_type
            || self.trees.marks.values().any(|mark| mark.name == name)
            || self.heads().any(|(_, head)| !head.is_call() && head.name() == name)
        {
            return Err(format!("there is already a tree or a node type `{name}`"));
        }
        Ok(())
    }

    fn change_head(&mut self, id: &Id, change: impl FnOnce(&mut Head)) -> Result<(), String> {
        let node = self.document.node(id).ok_or("there is no such node")?;
        let (origin, setting) =
            (NodeOrigin::of(node), Setting { models: self.models, is_format_3: self.trees.is_format_3(id) });
        let mut head = setting
            .head(node, &origin, self.trees.called_by(node), &Folder::default())
            .map_err(|cause| cause.to_string())?;
        change(&mut head);
        let rebuilt = setting.rebuilt(node, head, super::rules::library_rule(node).is_some());
        self.document.nodes.insert(id.clone(), rebuilt.into());
        Ok(())
    }

    fn change_uses(&mut self, model: &str, change: impl Fn(&mut Head)) {
        for id in
            Vec::from_iter(self.heads().filter(|(_, head)| head.name() == model).map(|(id, _)| id.clone()))
        {
            let _ = self.change_head(&id, &change);
        }
    }

    /// Conditions go on the node above, which comes with the first and goes with the last.
    fn set_attribute(&mut self, id: &Id, name: String, text: Option<String>) -> Result<(), String> {
        let holds_conditions = |id: &&Id| self.document.node(id).is_some_and(is_conditions);
        let holder = Some(id)
            .filter(holds_conditions)
            .or(self.document.parent_of(id).map(|(parent, _)| parent).filter(holds_conditions))
            .cloned();
        let id = match holder {
            _ if !is_condition(&name) => {
                let is_there = self
                    .document
                    .node(id)
                    .is_some_and(|node| NodeOrigin::of(node).attributes.contains_key(&name));
                let is_reserved = name == "name" || (name.starts_with('_') && is_name(&name));
                if !(is_there || is_reserved || is_port_name(&name)) {
                    return Err(format!("a port cannot be called `{name}`"));
                }
                id.clone()
            }
            Some(holder) => holder,
            None if text.is_none() => return Ok(()),
            None => {
                let mut above =
                    Setting { models: self.models, is_format_3: false }.node(&Head::default(), 1, false);
                set_head(&mut above, Head::default());
                self.wrap(vec![id.clone()], above)?
            }
        };
        self.change_head(&id, |head| match text {
            Some(text) => drop(head.attributes.insert(name, text)),
            None => drop(head.attributes.shift_remove(&name)),
        })?;
        match (
            &*self.document.nodes[&id].clone(),
            self.document.parent_of(&id).map(|(parent, index)| (parent.clone(), index)),
        ) {
            (node, parent) if is_conditions(node) && node.params.is_empty() && node.children.len() == 1 => {
                if let Some((parent, index)) = parent {
                    Arc::make_mut(&mut self.document.nodes[&parent]).children[index] =
                        Child::new(node.children[0].node.clone());
                }
                self.edit(Edit::Delete(vec![id])).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn wrap(&mut self, ids: Vec<Id>, mut parent: Node) -> Result<Id, String> {
        let (kind, id) = (parent.kind, self.document.free_id(Head::of(&NodeOrigin::of(&parent)).title()));
        let wrapper = self.edit(Edit::Wrap { ids, kind })?.pop().ok_or("there is nothing to wrap")?;
        parent.children.clone_from(&self.document.nodes[&wrapper].children);
        self.document.nodes.insert(wrapper.clone(), parent.into());
        self.edit(Edit::Rename { id: wrapper, to: id.clone() }).map(|_| id)
    }

    fn change_type(&mut self, id: &Id, like: &Node) -> Result<(), String> {
        let old = self.document.node(id).ok_or("there is no such node")?;
        if old.children.len() > like.kind.spec().most_children {
            return Err(format!("that type takes {}", like.kind.spec().children_in_words()));
        }
        let (before, new) = (Head::of(&NodeOrigin::of(old)), Head::of(&NodeOrigin::of(like)));
        let model = self.models.get(new.name(), self.trees.is_format_3(id));
        let mut head = before.clone().of_type(&new.tag);
        head.attributes.extend(new.attributes);
        head.attributes.extend(
            before
                .ports()
                .into_iter()
                .filter(|(port, _)| model.is_some_and(|model| model.port(port).is_some())),
        );
        let mut node = like.clone();
        node.children = old.children.clone();
        node.note = old.note.clone();
        node.disabled = old.disabled;
        node.xml = old.xml.clone();
        self.document.nodes.insert(
            id.clone(),
            Setting { models: self.models, is_format_3: self.trees.is_format_3(id) }
                .rebuilt(&node, head, false)
                .into(),
        );
        Ok(())
    }

    fn remove_tree(&mut self, top: &Id) -> Result<(), String> {
        let branch = self.document.branch(top);
        let is_called = self.document.nodes.iter().any(|(id, node)| {
            node.kind == Kind::Subtree && node.local_subtree_root() == Some(top) && !branch.contains(id)
        });
        if is_called || self.document.root.as_ref() == Some(top) {
            return Err(format!("the tree is {}", if is_called { "still called" } else { "the root" }));
        }
        self.edit(Edit::Delete(branch.into_iter().collect())).map(drop)
    }
}

fn rename_tree(origin: &mut Origin, old: &str, new: &str) {
    let named = origin.files.iter_mut().filter_map(|file| file.attributes.get_mut("main_tree_to_execute"));
    named.chain([&mut origin.main]).filter(|name| *name == old).for_each(|name| *name = new.into());
    change_model(origin, old, |model| set(model, None, [("ID", Some(new))]));
}

fn load_models(origin: &mut Origin, folder: &std::path::Path, path: &std::path::Path) -> Result<(), String> {
    let [folder, path] = [folder, path].map(|path| path.canonicalize().unwrap_or(path.into()));
    let file = File::read(&folder, &path, None).map_err(|refusal| refusal.to_string())?;
    if !file.root.children.iter().any(|element| element.tag == "TreeNodesModel") {
        return Err(format!("{} has no <TreeNodesModel>", file.name));
    }
    if origin.files.iter().all(|known| known.path != file.name) {
        origin.loaded_models.push(file.name.clone());
        origin.files.push(file.origin_of_models());
    }
    Ok(())
}

/// Calls `change` on each `<TreeNodesModel>`. It returns whether it has changed that.
fn change_lists(origin: &mut Origin, mut change: impl FnMut(&mut Element) -> bool) {
    for part in origin.files.iter_mut().flat_map(|file| &mut file.content) {
        if let Some(list) = list_in(part).and_then(|mut list| change(&mut list).then_some(list)) {
            *part = Part::Text(list.whole_text());
        }
    }
}

fn change_model(origin: &mut Origin, id: &str, mut change: impl FnMut(&mut Element)) {
    change_lists(origin, |list| {
        list.children.iter_mut().find(|model| model.get("ID") == Some(id)).map(&mut change).is_some()
    });
}

/// Changes an element's tag and some of its attributes.
fn set<const N: usize>(element: &mut Element, tag: Option<&str>, attributes: [(&str, Option<&str>); N]) {
    element.tag = tag.unwrap_or(&element.tag).into();
    for (name, text) in attributes {
        match text {
            Some(text) => drop(element.attributes.insert(name.into(), text.into())),
            None => drop(element.attributes.shift_remove(name)),
        }
    }
    rewrite(&mut element.markup, &element.tag, &element.attributes, None);
}

/// Adds an empty element on a line of its own, indented like the last one there.
fn append<'a>(parent: &'a mut Element, tag: &str, (newline, step): &(&str, String)) -> &'a mut Element {
    let own = parent.markup.indent().unwrap_or(step).to_owned();
    let indent = parent
        .children
        .last()
        .and_then(|last| last.markup.indent())
        .map_or_else(|| format!("{own}{step}"), String::from);
    if parent.children.is_empty() && parent.markup.close.starts_with("</") {
        parent.markup.close.insert_str(0, &format!("{newline}{own}"));
    }
    rewrite(&mut parent.markup, &parent.tag, &parent.attributes, Some(&format!("{newline}{own}")));
    let markup = Markup { lead: format!("{newline}{indent}"), ..Markup::default() };
    let child = Element {
        tag: tag.into(),
        attributes: Attributes::new(),
        children: Vec::new(),
        markup,
        text: String::new(),
        ..parent.clone()
    };
    parent.children.push_mut(child)
}

/// A new model goes into a Groot project's file, or else into the file at `file`.
pub(super) fn add_model(origin: &mut Origin, file: usize, id: &str, category: Category) {
    let mut is_known = false;
    change_model(origin, id, |model| (set(model, Some(category.tag()), []), is_known = true).1);
    let file = if has_extension(origin.files[0].path.as_ref(), &["btproj"]) { 0 } else { file };
    let (style, content) = (origin.files[file].style(), &mut origin.files[file].content);
    if is_known {
        return;
    }
    let index = content.iter().position(|part| list_in(part).is_some()).unwrap_or_else(|| {
        content.push(Part::Text(format!("{}{}<TreeNodesModel/>", style.0, style.1)));
        content.len() - 1
    });
    if let Some(mut list) = list_in(&content[index]) {
        set(append(&mut list, category.tag(), &style), None, [("ID", Some(id))]);
        content[index] = Part::Text(list.whole_text());
    }
}

pub(super) fn set_port(origin: &mut Origin, model: &str, name: &str, port: Option<&Port>) {
    let style = origin
        .file(Models::of_origin(origin).own.get(model).and_then(|model| model.file).unwrap_or(0))
        .style();
    change_model(origin, model, |model| {
        let index = model
            .children
            .iter()
            .position(|port| port.get("name") == Some(name) && Direction::of_tag(&port.tag).is_some());
        let Some(port) = port else { return drop(index.map(|index| model.children.remove(index))) };
        let element = match index {
            Some(index) => &mut model.children[index],
            None => append(model, "port", &style),
        };
        let tag = Some(format!("{}_port", port.direction.name()))
            .filter(|_| Direction::of_tag(&element.tag) != Some(port.direction));
        let holds = Some(&*port.holds).filter(|holds| !holds.is_empty());
        set(
            element,
            tag.as_deref(),
            [("name", Some(&port.name)), ("type", holds), ("default", port.default.as_deref())],
        );
        if element.get("description").is_some() {
            set(element, None, [("description", Some(&port.description))]);
        } else if !element.text.split_whitespace().eq(port.description.split_whitespace()) {
            element.markup.close.clear();
            rewrite(
                &mut element.markup,
                &element.tag,
                &element.attributes,
                Some(&*escaped(&port.description, '"')).filter(|text| !text.is_empty()),
            );
        }
    });
}
