//! Whether a use of a subtree can replace the branches that it names.

use super::{Findings, NodeRef};
use crate::document::Link;
use crate::problem::choose_from;

pub(super) fn check_node(findings: &mut Findings<'_>, at: NodeRef) {
    let (library, node) = (findings.library, findings.library.node(at));
    let Some(root) = library.subtree_root(at).filter(|_| node.replacements().next().is_some()) else {
        return;
    };
    let (document, name) = (library.document(root.file), library.id(root));
    let (tree, own) = (document.branch(name), document.reach([&**name], |link| !link.instantiates()));
    let members = || document.nodes.iter().filter(|(id, _)| own.contains(*id));
    for (branch, _) in node.replacements() {
        let mut report =
            |message: String, fix: String| findings.error(at, &format!("replace/{branch}"), message, fix);
        let is_helper = |(link, id): (Link, &str)| {
            id == branch && !matches!(link, Link::Child(_)) && !link.instantiates()
        };
        if let Some((user, _)) = members().find(|(_, user)| user.links().any(is_helper)) {
            report(
                format!(
                    "`{branch}` cannot be replaced, as it is a condition, verifier or estimator of `{user}`"
                ),
                "give it a parameter of the subtree, or replace its user".into(),
            );
        } else if !tree.contains(branch) {
            let ids =
                Vec::from_iter(members().map(|(id, _)| &**id).filter(|id| tree.contains(*id)).take(200));
            report(format!("the subtree `{name}` has no branch `{branch}`"), choose_from(branch, &ids));
        } else {
            let below = document.branch(branch);
            let is_inside = |id: &str| id != branch && below.contains(id);
            let outside = members().filter(|(id, _)| !below.contains(*id));
            let mut transitions =
                outside.flat_map(|(id, machine)| machine.all_transitions().map(move |(_, it)| (id, it)));
            if let Some((machine, transition)) = transitions.find(|(_, it)| is_inside(&it.to)) {
                report(
                    format!(
                        "`{branch}` cannot be replaced, as a transition of `{machine}` goes to `{}` inside it",
                        transition.to
                    ),
                    format!("let that transition go to `{branch}`"),
                );
            } else if let Some((inner, _)) = node.replacements().find(|(other, _)| is_inside(other)) {
                report(
                    format!("`{inner}` is replaced, and so is `{branch}`, which holds it"),
                    "remove one of the two".into(),
                );
            }
        }
    }
}
