//! From an element to its node.
//!
//! One of the library's nodes becomes a node type of Arbitree's wherever that ticks exactly alike. Elsewhere it
//! gets the library's own rule, as a native leaf.

use arbitree_graph::settings::{PRIVATE_KEYS, ROOT, SHARE_BLACKBOARD};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_btcpp::script::Script;
use arbitree_btcpp::{CONDITIONS, POSTCONDITIONS, PRECONDITIONS, PREFIX, PREFIX_OF_FORMAT_3, values};
use arbitree_graph::{Document, Folder, Id, Json, Kind, MOST_LEVELS, Node, board_key, board_reference};

use super::builtins::{self, key_in, key_or_text};
use super::dom::Attributes;
use super::keys::{Access, accesses};
use super::models::{Category, Model, Models};
use super::origin::{NodeOrigin, seal};

pub(super) fn is_condition(attribute: &str) -> bool {
    PRECONDITIONS.contains(&attribute) || POSTCONDITIONS.contains(&attribute)
}

pub(super) fn is_conditions(node: &Node) -> bool {
    node.native.as_deref() == Some(CONDITIONS)
}

/// The type whose rule the node follows, if that is one of the library's.
pub(super) fn library_rule(node: &Node) -> Option<&str> {
    let name = node.native.as_ref()?;
    name.strip_prefix(PREFIX).or(name.strip_prefix(PREFIX_OF_FORMAT_3))
}

pub fn has_library_rule(node: &Node) -> bool {
    library_rule(node).is_some()
}

/// An element's tag and attributes, without its pre- and post-conditions unless it has no tag.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Head {
    pub(super) tag: String,
    pub(super) attributes: Attributes,
}

impl Head {
    pub(super) fn of(origin: &NodeOrigin) -> Self {
        Self { tag: origin.tag.clone(), attributes: origin.attributes.clone() }
    }

    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    /// Its node type, or the tree that it calls.
    pub(super) fn name(&self) -> &str {
        Category::of_tag(&self.tag).map_or(&self.tag, |_| self.get("ID").unwrap_or_default())
    }

    pub(super) fn is_call(&self) -> bool {
        Category::of_tag(&self.tag) == Some(Category::SubTree)
    }

    pub(super) fn title(&self) -> &str {
        self.get("name").filter(|name| !name.trim().is_empty()).unwrap_or(if self.tag.is_empty() {
            "conditions"
        } else {
            self.name()
        })
    }

    pub(super) fn ports(&self) -> Attributes {
        let is_port = |name: &str| !name.starts_with('_') && name != "name" && name != "ID";
        self.attributes
            .iter()
            .filter(|(name, _)| is_port(name))
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect()
    }
}

/// What a node depends on besides its own element.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) models: &'a Models,
    pub(super) is_format_3: bool,
}

/// A port that its model declares as a string stays one, whatever it looks like.
fn port_value(model: Option<&Model>, port: &str, text: &str) -> Json {
    match model.and_then(|model| model.port(port)) {
        Some(declared) if declared.is_text() => key_or_text(port, text),
        _ => builtins::value(port, text),
    }
}

impl Setting<'_> {
    pub(super) fn built_in(&self, head: &Head) -> Option<&'static Model> {
        self.models.built_in(head.name(), self.is_format_3).filter(|_| !head.is_call())
    }

    /// The node without its children and its origin.
    pub(super) fn node(&self, head: &Head, children: usize, needs_library_rule: bool) -> Node {
        let (name, ports) = (head.name(), head.ports());
        if head.tag.is_empty() {
            let mut node = Node::new(Kind::Control);
            node.native = Some(CONDITIONS.into());
            node.params =
                head.attributes.iter().map(|(name, code)| (name.clone(), code.as_str().into())).collect();
            return node;
        }
        let built_in = self.built_in(head).filter(|model| {
            children > 0 || !model.is_nav2 || Category::of_tag(&head.tag).is_none_or(Category::has_children)
        });
        let own_rule = built_in
            .filter(|_| !needs_library_rule)
            .and_then(|_| builtins::node_of(name, &ports, children, self.is_format_3));
        if let Some(node) = own_rule {
            return node;
        }
        let model = built_in.or(self.models.own.get(name));
        // A question cannot write to the blackboard.
        let writes = || {
            ports
                .get("code")
                .and_then(|code| Script::parse(code).ok())
                .is_none_or(|script| !script.writes.is_empty())
        };
        let mut node = Node::new(match model.map(|model| model.category).or(Category::of_tag(&head.tag)) {
            _ if children > 0 => Kind::Control,
            Some(Category::Control | Category::Decorator) => Kind::Control,
            Some(Category::Condition) if built_in.is_none() || !writes() => Kind::Condition,
            _ if head.tag == "Condition" && built_in.is_none() => Kind::Condition,
            _ => Kind::Action,
        });
        node.params =
            ports.iter().map(|(port, text)| (port.clone(), port_value(model, port, text))).collect();
        if let Some(model) = built_in {
            let is_of_format_3 =
                self.is_format_3 || model.format.as_deref() == Some("3") && name != "SequenceStar";
            node.native = Some(format!("{}{name}", if is_of_format_3 { PREFIX_OF_FORMAT_3 } else { PREFIX }));
        }
        node
    }

    /// The attribute by which a call with this tag shares the blackboard.
    pub(super) fn sharing_attribute(&self, tag: &str) -> &'static str {
        match tag {
            "SubTreePlus" => "__autoremap",
            _ if self.is_format_3 => "__shared_blackboard",
            _ => "_autoremap",
        }
    }

    pub(super) fn call_value(&self, tag: &str, port: &str, text: &str) -> Json {
        let number = text
            .parse::<i64>()
            .map(Json::from)
            .ok()
            .or_else(|| text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Json::from));
        match self.sharing_attribute(tag) {
            // Its values are keys, with or without braces.
            "__shared_blackboard" => board_reference(key_in(port, text).unwrap_or(text)),
            _ if text == "=" => text.into(),
            "_autoremap" => number.unwrap_or_else(|| key_or_text(port, text)),
            _ => key_or_text(port, text),
        }
    }

    /// The node for a call of a tree, without its `root`.
    pub(super) fn call(&self, head: &Head) -> Node {
        let (mut node, flag) = (Node::new(Kind::Subtree), self.sharing_attribute(&head.tag));
        let shares = head.get(flag).and_then(|flag| values::to_bool(&flag.into())) == Some(true);
        node.settings.insert(ROOT.spec.name.into(), Json::Null);
        if shares {
            node.set(SHARE_BLACKBOARD, true);
        }
        if shares && flag == "__shared_blackboard" {
            return node;
        }
        if shares {
            node.set(PRIVATE_KEYS, true);
        }
        let declared = self
            .models
            .own
            .get(head.name())
            .filter(|_| !shares && !self.is_format_3)
            .into_iter()
            .flat_map(|model| &model.ports);
        let defaults = declared.filter_map(|port| {
            Some((port.name.clone(), port.default.clone().filter(|default| !default.is_empty())?))
        });
        for (port, text) in head.ports().into_iter().chain(defaults) {
            let value = self.call_value(&head.tag, &port, &text);
            node.params.entry(port).or_insert(value);
        }
        node
    }

    /// `old` with another element. It keeps its children, its note, its stub's settings and any logic of the user's.
    pub(super) fn rebuilt(&self, old: &Node, head: Head, needs_library_rule: bool) -> Node {
        let mut node = if old.kind == Kind::Subtree {
            self.call(&head)
        } else {
            self.node(&head, old.children.len(), needs_library_rule)
        };
        if old.kind == Kind::Subtree {
            if let Some(root) = old.get(ROOT) {
                node.set(ROOT, Some(root));
            }
        } else if old.kind.has_logic()
            && node.kind.has_logic()
            && library_rule(old).is_none()
            && (!old.is_stub() || node.is_stub())
        {
            let is_declared = self.models.own.contains_key(head.name()) && old.is_stub();
            node.native.clone_from(&old.native);
            (node.kind, node.logic) = (if is_declared { node.kind } else { old.kind }, old.logic.clone());
            node.settings.extend(
                old.settings
                    .clone()
                    .into_iter()
                    .filter(|(key, _)| node.kind.setting(key).is_some())
                    .collect::<Vec<_>>(),
            );
        }
        node.children = old.children.clone();
        node.note = old.note.clone();
        node.disabled = old.disabled;
        node.xml = old.xml.clone();
        set_head(&mut node, head);
        node
    }
}

/// Notes that the node, as it is now, stands for this element.
pub(super) fn set_head(node: &mut Node, head: Head) {
    let seal = seal(node, &head.tag, &Folder::default());
    NodeOrigin::change(node, |origin| {
        origin.title = origin.title.take().map(|_| head.title().into());
        origin.tag = head.tag;
        origin.attributes = head.attributes;
        origin.seal = seal;
    });
}

/// The elements of a whole graph.
pub(super) struct Heads<'a> {
    pub(super) document: &'a Document,
    pub(super) heads: HashMap<&'a Id, Head>,
    can_skip: HashMap<&'a Id, bool>,
}

impl<'a> Heads<'a> {
    /// Each node must be as its origin says.
    pub(super) fn of(document: &'a Document) -> Self {
        let heads = document.nodes.iter().map(|(id, node)| (id, Head::of(&NodeOrigin::of(node)))).collect();
        Self { document, heads, can_skip: HashMap::new() }
    }

    fn below(&self, node: &'a Node) -> Vec<&'a Id> {
        let ids = node.children.iter().map(|child| &*child.node).chain(node.local_subtree_root());
        ids.filter_map(|id| Some(self.document.nodes.get_key_value(id)?.0)).collect()
    }

    /// Whether the node may return `Skipped`.
    pub(super) fn can_skip(&mut self, id: &'a Id, depth: usize) -> bool {
        if let Some(known) = self.can_skip.get(id).copied().or((depth > MOST_LEVELS).then_some(false)) {
            return known;
        }
        // This ends the search in a cycle.
        self.can_skip.insert(id, false);
        let node = &self.document.nodes[id];
        let below = Vec::from_iter(self.below(node).into_iter().map(|child| self.can_skip(child, depth + 1)));
        let (head, any) = (&self.heads[id], below.contains(&true));
        let may_be_skipped = |port: &str| {
            head.get(port)
                .is_some_and(|text| key_in(port, text).is_some() || text.eq_ignore_ascii_case("skipped"))
        };
        let can_skip = node.disabled
            || match head.name() {
                _ if head.tag.is_empty() => any || head.get("_skipIf").or(head.get("_while")).is_some(),
                "RunOnce" => {
                    any || head.get("then_skip").and_then(|flag| values::to_bool(&flag.into())) != Some(false)
                }
                "SkipUnlessUpdated" => true,
                "KeepRunningUntilFailure" => false,
                name if name.starts_with("Loop") && head.get("queue").is_some() => may_be_skipped("if_empty"),
                "Precondition" => any || may_be_skipped("else"),
                "IfThenElse" | "WhileDoElse" | "RecoveryNode" | "TryCatch" => any,
                name if name.starts_with("Switch") => any,
                _ => any && !below.contains(&false),
            };
        self.can_skip.insert(id, can_skip);
        can_skip
    }

    /// The nodes that would tick otherwise than in the library, given the nodes around them.
    fn in_need_of_library_rules(&mut self, models: &Models) -> HashSet<&'a Id> {
        let nodes = &self.document.nodes;
        let accesses = nodes.iter().flat_map(|(id, node)| accesses(node, &self.heads[id], models));
        let written: HashSet<String> = accesses
            .filter(|(_, access)| *access == Access::Writes)
            .map(|(key, _)| key.trim_start_matches('@').into())
            .collect();
        let passed: HashSet<&String> = nodes
            .values()
            .filter(|node| node.kind == Kind::Subtree)
            .flat_map(|node| node.params.keys())
            .collect();
        let watches_writes = nodes.keys().any(|id| {
            ["WasEntryUpdated", "SkipUnlessUpdated", "WaitValueUpdate"].contains(&self.heads[id].name())
        });
        let mut needy = HashSet::new();
        for (id, node) in nodes {
            let children = self.below(node);
            let skips = Vec::from_iter(children.iter().map(|child| self.can_skip(child, 0)));
            let head = &self.heads[id];
            // The library converts text to a count, and gives other negative counts a meaning.
            let has_odd_count = head.ports().iter().any(|(port, text)| {
                board_key(&key_or_text(port, text)).is_some_and(|key| {
                    written.contains(key.trim_start_matches('@')) || passed.contains(&key.to_owned())
                })
            });
            // These tick a child again that has finished, without resetting it.
            let repeated = match head.name() {
                "PipelineSequence" | "NonblockingSequence" => &children[..],
                "WhileDoElse" => &children[..children.len().min(1)],
                "IfThenElse" if children.len() == 2 => &children[..1],
                _ => &[],
            };
            let inner = |child: &&'a Id| {
                if is_conditions(&nodes[*child]) { self.below(&nodes[*child]).pop() } else { Some(*child) }
            };
            let sleeps = Vec::from_iter(
                repeated.iter().filter_map(inner).filter(|child| self.heads[child].name() == "Sleep"),
            );
            let minds_status = !sleeps.is_empty()
                || repeated.iter().any(|child| {
                    nodes[*child].kind == Kind::Control && library_rule(&nodes[*child]).is_some()
                });
            needy.extend(sleeps);
            let needs = match builtins::kind_of(head.name()) {
                Some(Kind::Parallel | Kind::ParallelAll | Kind::Repeat | Kind::Retry) => {
                    skips.contains(&true) || has_odd_count
                }
                Some(Kind::UntilFailure | Kind::RunOnce | Kind::Timeout | Kind::Delay) => {
                    skips.contains(&true)
                }
                Some(Kind::SequenceWithMemory) => !skips.is_empty() && !skips.contains(&false),
                Some(Kind::IfThenElse | Kind::WhileDoElse) => minds_status,
                Some(Kind::Set) => watches_writes,
                _ => false,
            };
            if needs {
                needy.insert(id);
            }
        }
        needy
    }
}

/// Makes each node with an element anew, with the rule that it needs among the others.
pub(super) fn choose_rules(document: &mut Document, models: &Models, is_format_3: impl Fn(&Id) -> bool) {
    let mut heads = Heads::of(document);
    let needy = heads.in_need_of_library_rules(models);
    let rebuilt = document.nodes.iter().filter_map(|(id, node)| {
        let head = heads.heads.remove(id).filter(|head| !head.tag.is_empty() || is_conditions(node))?;
        let rebuilt =
            Setting { models, is_format_3: is_format_3(id) }.rebuilt(node, head, needy.contains(id));
        (rebuilt != **node).then(|| (id.clone(), Arc::new(rebuilt)))
    });
    let rebuilt = Vec::from_iter(rebuilt);
    document.nodes.extend(rebuilt);
}
