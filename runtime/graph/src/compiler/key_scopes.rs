//! Finds keys that a subtree uses as if they were those outside it.

use std::collections::{BTreeMap, HashSet};

use arbitree_agent::Text;

use super::key_uses::KeyUse;
use super::users::Users;
use crate::check::Findings;
use crate::kinds::Kind;
use crate::settings::{FILE, PRIVATE_KEYS, SHARE_BLACKBOARD};

pub(super) fn check(findings: &mut Findings<'_>, uses: &[KeyUse]) {
    let library = findings.library;
    let main = library.document(0);
    // XML has its own check of keys.
    if main.xml.is_some() || library.node_refs().all(|at| library.node(at).kind != Kind::Subtree) {
        return;
    }
    let mut uses = Vec::from_iter(uses);
    let written = HashSet::<Text>::from_iter(uses.iter().filter(|it| it.writes).map(|it| it.key.clone()));
    let declared = HashSet::<Text>::from_iter(
        main.blackboard
            .keys()
            .map(|key| key.as_str().into())
            .chain(main.typed_keys().into_iter().map(|it| it.name)),
    );
    uses.retain(|it| findings.is_reached(it.at) && !it.key.starts_with('@'));
    uses.retain(|it| declared.contains(&it.key) || written.contains(&it.key));

    // For each key that stays within a `subtree` node, a node that uses it, and whether any writes it.
    let (users, mut own_keys, mut seen) = (Users::new(library), BTreeMap::new(), HashSet::new());
    let mut waiting = Vec::from_iter(uses.iter().rev().map(|it| (it.at, it)));
    while let Some((at, used)) = waiting.pop() {
        let roots = users.roots_above(at).filter(|root| seen.insert((*root, &used.key, used.writes)));
        let subtrees = roots.flat_map(|root| users.uses_of(root).map(move |subtree| (root, subtree)));
        for (root, subtree) in subtrees.filter(|(_, subtree)| findings.is_reached(*subtree)) {
            let (node, key) = (library.node(subtree), &*used.key);
            let file = library.document(root.file);
            let is_given = node.params.contains_key(key)
                || library.node(root).declared_params.contains_key(key)
                || (node.has(FILE)
                    && (file.blackboard.contains_key(key)
                        || file.typed_keys().iter().any(|it| &*it.name == key)));
            if is_given {
                continue;
            }
            if node.get(SHARE_BLACKBOARD) && !(node.get(PRIVATE_KEYS) && key.starts_with('_')) {
                waiting.push((subtree, used));
            } else {
                own_keys.entry((subtree.file, subtree.node, key)).or_insert((subtree, used.at, false)).2 |=
                    used.writes;
            }
        }
    }
    for ((.., key), (subtree, user, is_written)) in own_keys {
        if declared.contains(key) || !is_written {
            let message = format!(
                "`{}` uses the key `{key}`, which is out of this subtree's scope, and gets one of its own",
                library.id(user)
            );
            let fix = format!(
                "write `@{key}` for the root's key, or give the subtree the parameter \"{key}\": {{ \"$board\": \"{key}\" }}"
            );
            findings.warning(subtree, "type", message, fix);
        }
    }
}
