//! Keeping a node the same node in a live run when it gets a new id.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use arbitree_agent::{Compiled, NodeIndex, Text};
use arbitree_graph::{Document, Id};
use serde::{Deserialize, Serialize};

use crate::setup::Setup;

/// For each graph file, the id that its renamed nodes had at first. The main file is "".
/// Those of deleted nodes stay, since an undo may bring them back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FirstIds(BTreeMap<String, BTreeMap<Id, Id>>);

impl FirstIds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those of `edited`, which is a later version of `setup`.
    pub(crate) fn after(setup: &Setup, edited: &Setup) -> Self {
        let mut all = setup.first_ids.clone();
        let subtrees = (edited.documents.iter())
            .filter_map(|(file, new)| Some((&**file, setup.documents.get(file)?, new)));
        for (file, old, new) in subtrees.chain([("", &setup.document, &edited.document)]) {
            follow(all.0.entry(file.into()).or_default(), old, new);
        }
        all.0.retain(|_, ids| !ids.is_empty());
        all
    }

    /// Gives each node its key as it would be without the renaming.
    pub(crate) fn mark(&self, compiled: &mut Compiled) {
        // For each scope, its prefix. A scope's first node is the child of the subtree's use.
        let mut prefixes: Vec<Option<String>> = vec![None; compiled.scopes.len()];
        let mut identities: Vec<Text> = Vec::new();
        for (node, instance) in (0..).zip(&compiled.instances) {
            let prefix = prefixes[instance.scope].get_or_insert_with(|| {
                let user = compiled.program().parent(node);
                user.map(|user| format!("{}/", identities[user as usize])).unwrap_or_default()
            });
            let file = compiled.scopes[instance.scope].file.as_deref().unwrap_or_default();
            let id = self.0.get(file).and_then(|ids| ids.get(&instance.id)).unwrap_or(&instance.id);
            identities.push(format!("{prefix}{id}").into());
        }
        compiled.identities = identities;
    }
}

fn follow(first_ids: &mut BTreeMap<Id, Id>, old: &Document, new: &Document) {
    for (before, after) in old.renames_in(new) {
        let first = first_ids.remove(before).unwrap_or_else(|| before.clone());
        first_ids.insert(after.clone(), first);
    }
    first_ids.retain(|id, first| id != first);
    // A new node that takes a freed id is not the node that had it.
    let mut taken: HashSet<Id> = first_ids.values().cloned().collect();
    for id in new.nodes.keys() {
        if taken.contains(id) && !first_ids.contains_key(id) {
            let free =
                (2..).map(|number| Id::from(format!("{id}#{number}"))).find(|free| !taken.contains(free));
            taken.extend(free.clone());
            first_ids.extend(free.map(|free| (id.clone(), free)));
        }
    }
}

/// `edited`, in which renamed nodes go on drawing the random numbers that they would have in `running`.
pub(crate) fn with_streams_of(running: &Compiled, mut edited: Arc<Compiled>) -> Arc<Compiled> {
    if running.identities.is_empty() && edited.identities.is_empty() {
        return edited;
    }
    let is_renamed = |compiled: &Compiled, node: NodeIndex| compiled.identity(node) != compiled.key(node);
    for (old, new) in (0..).zip(running.counterparts_in(&edited)) {
        if let Some(new) = new.filter(|&new| is_renamed(running, old) || is_renamed(&edited, new)) {
            Arc::make_mut(&mut edited).nodes[new as usize].stream = running.nodes[old as usize].stream;
        }
    }
    edited
}
