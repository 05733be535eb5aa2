//! Which nodes read and write each key, and keys that only one side has.

use std::collections::BTreeSet;

use arbitree_agent::Text;

use crate::check::{Findings, NodeRef};
use crate::document::board_key;
use crate::kinds::Kind;
use crate::settings::{ITEM_TO, ITEMS};

/// A node's use of a key.
pub(super) struct KeyUse {
    pub(super) at: NodeRef,
    pub(super) key: Text,
    pub(super) writes: bool,
}

/// Adds the uses in settings and parameters to those in scripts.
pub(super) fn with_those_of_nodes(findings: &Findings<'_>, mut uses: Vec<KeyUse>) -> Vec<KeyUse> {
    for at in findings.node_refs() {
        let node = findings.library.node(at);
        uses.extend(node.bound_keys().into_iter().map(|key| KeyUse { at, key: key.into(), writes: false }));
        uses.extend(node.written_keys().map(|key| KeyUse { at, key: key.into(), writes: true }));
    }
    uses
}

/// Finds misspelt keys of `best_of` nodes.
pub(super) fn check_items(findings: &mut Findings<'_>, uses: &[KeyUse]) {
    let library = findings.library;
    let pickers = Vec::from_iter(library.node_refs().filter(|at| library.node(*at).kind == Kind::BestOf));
    if pickers.is_empty() {
        return;
    }
    let bare = |key: &str| key.trim_start_matches('@').to_owned();
    let used = |writes: bool| uses.iter().filter(move |it| it.writes == writes).map(|it| bare(&it.key));
    let declared =
        library.files.iter().flat_map(|file| file.document.keys_seen(true)).map(|key| bare(&key.name));
    let given = library.node_refs().flat_map(|at| library.node(at).params.keys()).cloned();
    let (read, set) =
        (BTreeSet::from_iter(used(false)), BTreeSet::from_iter(used(true).chain(declared).chain(given)));
    for at in pickers {
        let node = library.node(at);
        // A host may set any key, so only a near miss is reported.
        if let Some(list) = node.get(ITEMS).and_then(board_key).map(bare).filter(|list| !set.contains(list))
            && let Some(near) = crate::near_miss(&list, set.iter().map(String::as_str))
        {
            findings.warning(
                at,
                "items",
                format!("nothing sets the key `{list}`"),
                format!("did you mean `{near}`?"),
            );
        }
        let estimator = node.estimator.as_ref().and_then(|id| library.find(at.file, id));
        let mut wanted = uses.iter().filter(|it| Some(it.at) == estimator).map(|it| bare(&it.key));
        if let Some(to) = node.get(ITEM_TO).map(bare).filter(|to| !read.contains(to))
            && let Some(wanted) = wanted.find(|key| !set.contains(key))
        {
            let message = format!(
                "nothing reads the item in `{to}`, and nothing sets the `{wanted}` that the estimator reads"
            );
            findings.warning(at, "to", message, "give both the same name");
        }
    }
}
