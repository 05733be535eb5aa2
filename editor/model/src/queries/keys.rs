//! The graph's blackboard keys, and the nodes and rules that use each.

use std::collections::{BTreeMap, BTreeSet};

use arbitree_agent::script::{Snippet, folder_of, join_path};
use arbitree_formats::xml;
use arbitree_graph::edit::KeyRename;
use arbitree_graph::settings::PRIVATE_KEYS;
use arbitree_graph::{Document, Id, Json, Kind, Logic, Node};
use arbitree_scripting::keys::keys;

use crate::Editor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Writes,
    Reads,
    /// A use of a subtree hands it over.
    Passes,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyUse {
    pub access: Access,
    /// `None` for the graph on show.
    pub file: Option<String>,
    pub id: Id,
}

#[derive(Default)]
struct Users {
    nodes: BTreeSet<KeyUse>,
    rules: BTreeSet<String>,
}

/// By their names without `@`, whatever their scope.
#[derive(Default)]
pub struct Keys(BTreeMap<String, Users>);

impl Keys {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn uses_of(&self, key: &str) -> impl Iterator<Item = &KeyUse> + use<'_> {
        self.0.get(key).into_iter().flat_map(|users| &users.nodes)
    }

    pub fn rules_with(&self, key: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.0.get(key).into_iter().flat_map(|users| &users.rules)
    }

    pub(crate) fn is_used(&self, key: &str) -> bool {
        self.uses_of(key).next().is_some() || self.rules_with(key).next().is_some()
    }

    /// What a node of the graph on show does with a key.
    pub fn accesses(&self, key: &str, id: &Id) -> impl Iterator<Item = Access> {
        let has = move |access: &Access| {
            self.0
                .get(key)
                .is_some_and(|it| it.nodes.contains(&KeyUse { access: *access, file: None, id: id.clone() }))
        };
        [Access::Writes, Access::Reads, Access::Passes].into_iter().filter(has)
    }

    fn users(&mut self, key: &str) -> &mut Users {
        self.0.entry(key.trim_start_matches('@').into()).or_default()
    }
}

impl Editor {
    pub fn keys(&self) -> &Keys {
        self.keys.get_or_init(|| {
            let shown = self
                .focus
                .subtree_path
                .last()
                .and_then(|entered| entered.file.as_ref())
                .unwrap_or(&self.workspace.name);
            let others = self.state.setup.iter().flat_map(|setup| &setup.documents);
            let mut all = Keys::default();
            for (file, document) in
                [(&self.workspace.name, self.workspace.undo.document())].into_iter().chain(others)
            {
                self.add_keys(&mut all, document, file, file == shown);
            }
            all
        })
    }

    fn add_keys(&self, all: &mut Keys, document: &Document, file: &str, is_shown: bool) {
        for key in document.keys_seen(true) {
            all.users(&key.name);
        }
        for (id, node) in &document.nodes {
            for (key, access) in self.keys_of_node(node, folder_of(file)) {
                all.users(&key).nodes.insert(KeyUse {
                    access,
                    file: (!is_shown).then(|| file.into()),
                    id: id.clone(),
                });
            }
        }
        for (name, rule) in document.rules.iter().chain(&document.assumptions) {
            let parts = rule
                .as_object()
                .into_iter()
                .flat_map(|parts| parts.values())
                .chain([rule])
                .filter_map(Json::as_str);
            for (key, _) in parts.flat_map(|code| keys(Snippet::Body(code))) {
                all.users(&key).rules.insert(name.clone());
            }
        }
    }

    fn keys_of_node(&self, node: &Node, folder: &str) -> Vec<(String, Access)> {
        let mut found = match &node.logic {
            Logic::Expr(body) => keys(Snippet::Body(body)),
            Logic::Script(path) => self.keys_of_script(join_path(folder, path), folder),
            Logic::Stub => node.stub().outputs.into_iter().map(|(key, _)| (key.to_string(), true)).collect(),
        };
        let bound = node.bound_keys().into_iter();
        if node.kind == Kind::Subtree {
            return bound
                .chain(node.params.keys().map(String::as_str))
                .map(|key| (key.into(), Access::Passes))
                .collect();
        }
        if node.xml.is_some() {
            found.extend(xml::keys_of(node, &self.xml.models));
        } else {
            found.extend(bound.map(|key| (key.into(), false)));
        }
        found.extend(
            node.written_keys()
                .chain(node.declared_params.keys().map(String::as_str))
                .map(|key| (key.into(), true)),
        );
        found
            .into_iter()
            .map(|(key, writes)| (key, if writes { Access::Writes } else { Access::Reads }))
            .collect()
    }

    /// With those of all that it imports.
    fn keys_of_script(&self, path: String, folder: &str) -> Vec<(String, bool)> {
        let (mut found, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), vec![path]);
        while let Some(path) = waiting.pop() {
            let Some(script) = self.workspace.inventory.script(&path).filter(|it| seen.insert(&it.path))
            else {
                continue;
            };
            found.extend(script.keys.iter().cloned());
            let files = script.imports.iter().map(|name| format!("{}.rhai", name.trim_end_matches(".rhai")));
            waiting.extend(
                files.flat_map(|file| [folder_of(&path), folder].map(|folder| join_path(folder, &file))),
            );
        }
        found
    }

    /// Why a key cannot get this name, if it cannot.
    pub fn objection_to(&self, KeyRename { old, new }: &KeyRename) -> Option<String> {
        let has_private_keys = self.document().nodes.values().any(|node| node.get(PRIVATE_KEYS));
        if !new.starts_with(|first: char| first.is_alphabetic() || first == '_')
            || !new.chars().all(|it| it.is_alphanumeric() || it == '_')
        {
            Some(format!("`{new}` is no name for a key: use letters, digits and `_`"))
        } else if self.keys().0.contains_key(new) {
            Some(format!("there is already a key `{new}`"))
        } else if has_private_keys && old.starts_with('_') != new.starts_with('_') {
            Some("a key that starts with `_` is private to its tree, so both names must start alike".into())
        } else if self.document().xml.is_some()
            && (!new.is_ascii() || ["name", "ID", "true", "false"].contains(&&**new))
        {
            Some(format!("BehaviorTree.CPP cannot have a key `{new}`"))
        } else {
            None
        }
    }
}
