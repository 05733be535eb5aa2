//! What the editor knows of types: declared parameters, and what can be typed in a script.

use arbitree_graph::settings::{FILE, ITEM_TO, ROOT};
use std::collections::BTreeSet;
use std::sync::Arc;

use arbitree_agent::types::{Field, Interface, Type};
use arbitree_agent::typing::{Candidate, Setting};
use arbitree_graph::params::{self, Declaration};
use arbitree_graph::{Folder, JsonMap, Logic, Node, Reader, to_json};
use arbitree_scripting::complete;

use crate::Editor;

const MOST_KEYS: usize = 200;

impl Editor {
    pub fn interface(&self) -> Arc<Interface> {
        self.state.setup.as_ref().map(|setup| setup.interface().known.clone()).unwrap_or_default()
    }

    /// Those that cannot be read are left out. The Problems tab says why.
    pub fn read_declarations(&self, declarations: &[Declaration]) -> Vec<Field> {
        let interface = self.interface();
        declarations.iter().filter_map(|declaration| declaration.read(&interface).ok()).collect()
    }

    /// The parameters that a node's script or subtree declares.
    pub fn declared_params(&self, node: &Node) -> Vec<Field> {
        let inventory = &self.workspace.inventory;
        match (&node.logic, node.local_subtree_root(), node.get(FILE)) {
            (Logic::Script(path), ..) => {
                inventory.script(&self.path_of(path)).map(|script| self.read_declarations(&script.declared))
            }
            (_, Some(root), _) => {
                self.document().node(root).map(|root| self.read_declarations(&params::of_subtree(root)))
            }
            (.., Some(file)) => inventory.subtree_params.get(&self.path_of(file)).and_then(|document| {
                let root = document.node(node.get(ROOT).or(document.root.as_deref())?)?;
                Some(self.read_declarations(&params::of_subtree(root)))
            }),
            _ => None,
        }
        .unwrap_or_default()
    }

    /// The keys that are declared, or that the run has written.
    pub fn board_keys(&self) -> Vec<String> {
        let written = self
            .frame()
            .into_iter()
            .flat_map(|frame| &frame.board)
            .filter_map(|entry| entry.key.rsplit('/').next());
        let typed = self.document().typed_keys();
        let declared =
            self.document().blackboard.keys().map(String::as_str).chain(typed.iter().map(|key| &*key.name));
        let keys: BTreeSet<&str> =
            declared.chain(written).chain(self.keys().names()).take(MOST_KEYS).collect();
        keys.into_iter().map(Into::into).collect()
    }

    /// The fields of the observation whose types pass `test`.
    pub fn observed_paths(&self, test: impl Fn(&Type) -> bool) -> Vec<String> {
        let Type::Record(observation) = &self.interface().observation else { return Vec::new() };
        let fields = observation.fields.iter().filter(|field| test(field.holds.if_present()));
        fields.take(MOST_KEYS).map(|field| field.name.to_string()).collect()
    }

    /// The fields of the items that a `best_of` picks from, as far as the interface tells.
    pub fn item_fields(&self, node: &Node) -> Vec<String> {
        match arbitree_graph::item_type(node, &self.interface()) {
            Some(Type::Record(item)) => item.fields.iter().map(|field| field.name.to_string()).collect(),
            _ => Vec::new(),
        }
    }

    /// What could be typed at the byte `cursor` of a script. Its parameters are those of the selected node,
    /// or else of the first node that uses it.
    pub fn completions(&self, path: &str, text: &str, cursor: usize) -> Vec<Candidate> {
        let mut nodes = self
            .selected()
            .map(|(_, node)| node)
            .into_iter()
            .chain(self.document().nodes.values().map(|node| &**node));
        let user = nodes.find(|node| matches!(&node.logic, Logic::Script(own) if self.path_of(own) == path));
        let kind = user.map(|node| node.kind).or_else(|| self.workspace.inventory.script(path)?.kind);
        let declared = self.read_declarations(&params::of_script(text));
        let mut given = first_values(&declared);
        given.extend(user.map(|node| node.params.clone()).unwrap_or_default());
        let interface = self.interface();
        let item = |node: &Arc<Node>| {
            Some(Field::new(node.get(ITEM_TO)?, arbitree_graph::item_type(node, &interface)?.clone()))
        };
        let key = |name: String| match self.document().blackboard.get(&name) {
            Some(first) => params::of_value(&name, first),
            None => Field::new(name, Type::Any),
        };
        let mut typed = self.document().typed_keys();
        typed.extend(self.document().nodes.values().filter_map(item));
        let untyped =
            self.board_keys().into_iter().filter(|name| typed.iter().all(|key| *key.name != **name));
        let setting = Setting {
            interface: &interface,
            calls: kind.map_or(&[], |kind| kind.spec().functions),
            params: &params::typed(&given, &declared),
            keys: &Vec::from_iter(typed.iter().cloned().chain(untyped.map(key))),
        };
        complete(path, text, cursor, &setting, &mut Reader::new(&self.known_scripts()))
    }

    /// The scripts that the run or the inventory has read, as a folder in memory.
    pub fn known_scripts(&self) -> Folder {
        let of_run = self.state.setup.iter().flat_map(|setup| &setup.files);
        let listed = self.workspace.inventory.scripts.iter().map(|script| (&script.path, &script.text));
        Folder::in_memory(of_run.chain(listed).map(|(path, text)| (path, text.clone())))
    }
}

/// Each parameter's default, or else a plain value of its type.
pub fn first_values(declared: &[Field]) -> JsonMap {
    let first = |field: &Field| to_json(&field.default.clone().unwrap_or_else(|| field.holds.example()));
    declared.iter().map(|field| (field.name.to_string(), first(field))).collect()
}
