//! Filling in the defaults of declared parameters, before anything else looks at a graph.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_agent::script::join_path;
use arbitree_agent::types::Field;

use super::{Library, NodeRef};
use crate::document::Logic;
use crate::folder::Folder;
use crate::params;

impl Library {
    /// Scripts are read from `folder` directly, since an export without them does not depend on them otherwise.
    pub(super) fn fill_in_defaults(&mut self, folder: &Folder) {
        let mut of_scripts: HashMap<String, Vec<Field>> = HashMap::new();
        for at in Vec::from_iter(self.node_refs()) {
            let node = self.node(at);
            let of_root;
            let declared = match (&node.logic, self.subtree_root(at)) {
                (Logic::Script(path), _) => {
                    &*of_scripts.entry(join_path(self.folder(at), path)).or_insert_with_key(|path| {
                        params::loosely(&params::of_script(&folder.read(path).unwrap_or_default()))
                    })
                }
                (_, Some(root)) => {
                    of_root = self.declared_at(root);
                    &of_root
                }
                _ => continue,
            };
            if let Some(filled) = (!declared.is_empty())
                .then(|| params::filled(&node.params, declared))
                .filter(|filled| *filled != node.params)
            {
                Arc::make_mut(&mut Arc::make_mut(&mut self.files[at.file].document).nodes[at.node]).params =
                    filled;
            }
        }
        // A subtree's file can run by itself, and its root then gets its defaults from the blackboard.
        for declared in Vec::from_iter(
            self.roots().map(|root| self.declared_at(root)).filter(|declared| !declared.is_empty()),
        ) {
            let document = Arc::make_mut(&mut self.files[0].document);
            document.blackboard = params::filled(&document.blackboard, &declared);
        }
    }

    fn declared_at(&self, root: NodeRef) -> Vec<Field> {
        params::loosely(&params::of_subtree(self.node(root)))
    }
}
