//! From a node to the element that it now stands for.

use arbitree_graph::settings::{CASES, SHARE_BLACKBOARD};
use std::collections::BTreeMap;

use arbitree_graph::{Document, Folder, Json, Kind, Logic, Node};

use super::builtins::{self, NoCounterpart, port_text};
use super::dom::Attributes;
use super::models::{Model, Models};
use super::origin::{NodeOrigin, Origin, seal, stands_for_code};
use super::rules::{Head, Setting, is_conditions, library_rule, set_head};
use super::tag::is_port_name;
use super::trees::Trees;

/// Writes a node's parameters into `head`. One whose text still means the same keeps that text.
fn set_ports(
    head: &mut Head,
    node: &Node,
    stands_for: impl Fn(&str, &str, &Json) -> bool,
) -> Result<(), NoCounterpart> {
    let old = head.ports();
    head.attributes.retain(|name, _| !old.contains_key(name) || node.params.contains_key(name));
    for (port, value) in node
        .params
        .iter()
        .filter(|(port, value)| !old.get(*port).is_some_and(|text| stands_for(port, text, value)))
    {
        if !old.contains_key(port) && !is_port_name(port) {
            return Err(NoCounterpart::PortName(port.clone()));
        }
        head.attributes.insert(
            port.clone(),
            port_text(value).map_err(|what| NoCounterpart::PortValue { port: port.clone(), what })?,
        );
    }
    Ok(())
}

impl Head {
    /// The element of another type, with the attributes that are no ports.
    pub(super) fn of_type(mut self, name: &str) -> Self {
        if self.name() != name || self.is_call() {
            let ports = self.ports();
            self.attributes.retain(|name, _| !ports.contains_key(name) && name != "ID");
            self.tag = name.into();
        }
        self
    }
}

impl Setting<'_> {
    /// `name` is that of the tree that a subtree calls, or the type of a leaf that has no element yet.
    pub(super) fn head(
        &self,
        node: &Node,
        origin: &NodeOrigin,
        name: Option<&str>,
        folder: &Folder,
    ) -> Result<Head, NoCounterpart> {
        let (old, is_unchanged) = (Head::of(origin), origin.seal == seal(node, &origin.tag, folder));
        let has_rhai = matches!(node.logic, Logic::Script(_) | Logic::Expr(_));
        let mut head = match node.kind {
            Kind::Subtree => {
                self.head_of_call(node, old, name.ok_or(NoCounterpart::RootInOtherFile)?, is_unchanged)?
            }
            _ if is_unchanged && (!old.tag.is_empty() || node.kind == Kind::Control) => return Ok(old),
            _ if is_conditions(node) => {
                let codes = node.params.iter().map(|(name, code)| {
                    Ok((name.clone(), port_text(code).map_err(NoCounterpart::SettingValue)?))
                });
                return Ok(Head { tag: String::new(), attributes: codes.collect::<Result<_, _>>()? });
            }
            _ if has_rhai && !origin.seal.is_empty() && stands_for_code(&old.tag) => {
                return Err(NoCounterpart::EditedScript);
            }
            _ if node.replacements().next().is_some() => return Err(NoCounterpart::Replacements),
            _ if node.is_timed_condition() => return Err(NoCounterpart::TimedCondition),
            Kind::Action | Kind::Condition | Kind::Control => {
                let mut head = match library_rule(node).or(name) {
                    Some(name) => old.of_type(name),
                    None => old,
                };
                set_ports(&mut head, node, builtins::stands_for)?;
                head
            }
            _ => self.head_of_rule(node, old)?,
        };
        head.attributes.extend(node.name.clone().map(|name| ("name".into(), name)));
        Ok(head)
    }

    fn head_of_rule(&self, node: &Node, old: Head) -> Result<Head, NoCounterpart> {
        let (tag, attributes) = builtins::element_of(node, self.is_format_3)?;
        if self.models.built_in(&tag, self.is_format_3).is_none() {
            return Err(NoCounterpart::NotInFormat3(tag));
        }
        let before = builtins::node_of(old.name(), &old.ports(), node.children.len(), self.is_format_3)
            .filter(|before| before.kind == node.kind);
        let Some(before) = before.filter(|before| before.get(CASES) == node.get(CASES)) else {
            let mut head = old.of_type(&tag);
            head.attributes.extend(attributes);
            return Ok(head);
        };
        let mut head = old;
        for (_, names) in builtins::attributes_of(node.kind)
            .filter(|(setting, _)| before.settings.get(*setting) != node.settings.get(*setting))
        {
            let text = names.iter().find_map(|name| attributes.get_key_value(*name));
            let written =
                names.iter().find(|name| head.attributes.contains_key(**name)).map(|name| name.to_string());
            match (text, written) {
                (Some((name, text)), written) => {
                    drop(head.attributes.insert(written.unwrap_or(name.clone()), text.clone()))
                }
                (None, written) => drop(head.attributes.shift_remove(&written.unwrap_or_default())),
            }
        }
        Ok(head)
    }

    fn head_of_call(
        &self,
        node: &Node,
        mut head: Head,
        tree: &str,
        is_unchanged: bool,
    ) -> Result<Head, NoCounterpart> {
        if is_unchanged && head.name() == tree {
            return Ok(head);
        }
        let takes_only_keys = self.sharing_attribute(&head.tag) == "__shared_blackboard";
        let needs_more = node.params.values().any(|value| arbitree_graph::board_key(value).is_none())
            || (node.get(SHARE_BLACKBOARD) && !node.params.is_empty());
        if takes_only_keys && needs_more {
            // The plain call's values are keys without braces, which the other would take as text.
            head = head.of_type("SubTreePlus");
            head.attributes.shift_remove("__shared_blackboard");
        } else if !head.is_call() {
            head.tag = "SubTree".into();
        }
        let index = head.attributes.get_index_of("ID").unwrap_or(0);
        head.attributes.shift_insert(index, "ID".into(), tree.into());
        if is_unchanged {
            return Ok(head);
        }
        let (mut given, implied, tag) = (node.clone(), self.call(&head), head.tag.clone());
        given.params.retain(|port, value| {
            head.attributes.contains_key(port) || implied.params.get(port) != Some(value)
        });
        set_ports(&mut head, &given, |port, text, value| self.call_value(&tag, port, text) == *value)?;
        if implied.get(SHARE_BLACKBOARD) != node.get(SHARE_BLACKBOARD) {
            head.attributes
                .insert(self.sharing_attribute(&tag).into(), node.get(SHARE_BLACKBOARD).to_string());
        }
        if self.sharing_attribute(&tag) == "__shared_blackboard" {
            for (port, key) in
                node.params.iter().filter_map(|(port, value)| Some((port, arbitree_graph::board_key(value)?)))
            {
                if head.get(port).is_some_and(|text| text.starts_with('{'))
                    && implied.params.get(port) != node.params.get(port)
                {
                    head.attributes.insert(port.clone(), key.into());
                }
            }
        }
        Ok(head)
    }
}

/// A node as its XML has it.
pub struct Element {
    /// Its node type, or the tree that it calls. It is empty for a node that holds its child's conditions.
    pub name: String,
    pub attributes: Attributes,
    pub is_format_3: bool,
    /// For a call: the attribute that shares the blackboard.
    pub sharing_attribute: Option<&'static str>,
}

/// `None` for a node that is not from XML, or whose graph does not keep its files' text.
pub fn element(document: &Document, id: &str, models: &Models) -> Option<Element> {
    let node = document.node(id).filter(|node| {
        node.xml.is_some() && document.xml.as_ref().is_some_and(|xml| xml.get("files").is_some())
    })?;
    let (origin, trees) = (NodeOrigin::of(node), Trees::of(document, &Origin::of(document)));
    let setting = Setting { models, is_format_3: trees.is_format_3(id) };
    let head = setting.head(node, &origin, trees.called_by(node), &Folder::default()).ok()?;
    Some(Element {
        name: head.name().into(),
        is_format_3: setting.is_format_3,
        sharing_attribute: (head.is_call() || node.kind == Kind::Subtree)
            .then(|| setting.sharing_attribute(&head.tag)),
        attributes: head.attributes,
    })
}

/// A new node of a model's type, with the ports that it cannot do without.
pub fn template(model: &Model, models: &Models, is_format_3: bool) -> Node {
    let firsts = models.built_in(&model.id, is_format_3).into_iter().flat_map(|model| &model.ports);
    let mut head = Head {
        tag: model.id.clone(),
        attributes: firsts.filter_map(|port| Some((port.name.clone(), port.first.clone()?))).collect(),
    };
    if !super::tag::is_name(&model.id) {
        head.attributes.insert("ID".into(), std::mem::replace(&mut head.tag, model.category.tag().into()));
    }
    let mut node = Setting { models, is_format_3 }.node(&head, 0, false);
    if model.category.has_children() && node.kind == Kind::Action {
        node.kind = Kind::Control;
    }
    set_head(&mut node, head);
    node
}

/// A model for each node type that is used and has none, with the ports of its first use.
pub fn undeclared(document: &Document, models: &Models) -> Vec<Model> {
    let mut found = BTreeMap::new();
    for node in document.nodes.values().filter(|node| node.kind.has_logic() && library_rule(node).is_none()) {
        let head = Head::of(&NodeOrigin::of(node));
        if !head.tag.is_empty() && !head.is_call() && !models.own.contains_key(head.name()) {
            found.entry(head.name().to_owned()).or_insert_with(|| Model::of_use(node.kind, &head));
        }
    }
    found.into_values().collect()
}
