//! Whether nodes are wired up in a way that can run.

use super::{Findings, NodeRef, PerNode};
use crate::document::{Link, Node};
use crate::kinds::Kind;
use crate::problem::{Problem, nearest};
use crate::settings::{CASES, FILE, ROOT};

pub(super) fn check_roots(findings: &mut Findings<'_>) {
    let main = &findings.library.files[0];
    if main.document.root.is_none() {
        let problem = Problem::error(&main.name, "the graph has no root", "make one of its nodes the root");
        findings.problems.push(problem.in_field("root"));
    }
    for (node_ref, id) in main.document.roots().enumerate() {
        let problem = match main.document.node(id) {
            None if main.unread.contains(id) => continue,
            None => Problem::error(
                &main.name,
                format!("the root `{id}` does not exist"),
                fix_for_dangling(findings, 0, id),
            ),
            Some(node) if node.kind.is_helper() => Problem::error(
                &main.name,
                format!("the root `{id}` is {}, which cannot run by itself", node.kind.with_article()),
                "choose another root",
            ),
            Some(_) => continue,
        };
        findings.problems.push(problem.in_field(if node_ref == 0 { "root" } else { "roles" }));
    }
}

fn fix_for_dangling(findings: &mut Findings<'_>, file: usize, id: &str) -> String {
    findings.suggestions_left = findings.suggestions_left.saturating_sub(1);
    let ids = findings.library.document(file).nodes.keys().map(|id| &**id);
    match (findings.suggestions_left > 0).then(|| nearest(id, ids)).flatten() {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("add a node with the id `{id}`, or remove the reference"),
    }
}

fn check_target(findings: &mut Findings<'_>, node_ref: NodeRef, link: Link, file: usize, id: &str) {
    let library = findings.library;
    let target =
        if file == node_ref.file { library.target(node_ref, link, id) } else { library.find(file, id) };
    match target.map(|target| library.node(target)) {
        None if library.files[file].unread.contains(id) => {}
        None => {
            let fix = fix_for_dangling(findings, file, id);
            let elsewhere = if file == node_ref.file {
                String::new()
            } else {
                format!(" in {}", library.files[file].name)
            };
            findings.error(
                node_ref,
                &link.field(),
                format!("`{id}` is named as {}, but does not exist{elsewhere}", link.role()),
                fix,
            );
        }
        Some(target) if !link.accepts(target.kind) => {
            let fix = match (link, target.kind.is_helper()) {
                (Link::Child(_), true) => format!("name it in `{}` instead", target.kind.name()),
                _ => "name another node, or change that one's type".into(),
            };
            findings.error(
                node_ref,
                &link.field(),
                format!("`{id}` is {}, and cannot be {}", target.kind.with_article(), link.role()),
                fix,
            );
        }
        Some(_) => {}
    }
}

pub(super) fn check_node(findings: &mut Findings<'_>, node_ref: NodeRef) {
    let node = findings.library.node(node_ref);
    for (link, id) in node.links() {
        check_target(findings, node_ref, link, node_ref.file, id);
    }
    check_child_count(findings, node_ref, node);
    match node.kind {
        Kind::Subtree => check_subtree(findings, node_ref, node),
        Kind::Verify if node.verifiers.is_empty() => {
            findings.error(node_ref, "type", "`verify` has no verifier", "name one in `verifier`")
        }
        Kind::Cost if node.estimator.is_none() => {
            if let Some(child) = node.children.iter().find(|child| child.estimator.is_none()) {
                let message = format!("there is no estimator for the option `{}`", child.node);
                findings.error(node_ref, "type", message, "name one in `estimator`");
            }
        }
        _ => {}
    }
}

fn check_child_count(findings: &mut Findings<'_>, node_ref: NodeRef, node: &Node) {
    let (spec, count) = (node.kind.spec(), node.children.len());
    if count < spec.least_children || count > spec.most_children {
        let fix = match () {
            () if count < spec.least_children => "add a child",
            () if spec.most_children == 0 => "move the children to another parent",
            () => "put the children into a sequence, or remove some",
        };
        let message =
            format!("{} takes {}, but has {count}", node.kind.with_article(), spec.children_in_words());
        findings.error(node_ref, "children", message, fix);
    }
    if let Some(cases) = node.get(CASES)
        && cases.len() + 1 != count
    {
        let message = format!(
            "a switch with {} cases takes {} children, but has {count}",
            cases.len(),
            cases.len() + 1
        );
        findings.error(
            node_ref,
            "cases",
            message,
            "give it a child for each case, and a last one for any other value",
        );
    }
}

fn check_subtree(findings: &mut Findings<'_>, node_ref: NodeRef, node: &Node) {
    let library = findings.library;
    match (node.get(FILE), library.subtree_file(node_ref)) {
        (Some(path), Err(cause)) => findings.error(
            node_ref,
            "file",
            format!("cannot use `{path}`: {cause}"),
            "correct the path or the file",
        ),
        (Some(path), Ok(file)) => match node.get(ROOT).or(library.document(file).root.as_deref()) {
            Some(root) => check_target(findings, node_ref, Link::SubtreeRoot, file, root),
            None => findings.error(
                node_ref,
                "file",
                format!("`{path}` has no root"),
                "name one of its nodes in `root`",
            ),
        },
        (None, _) if !node.has(ROOT) => {
            findings.error(
                node_ref,
                "type",
                "the subtree has no `root`",
                "name a node in `root`, or a graph in `file`",
            );
        }
        (None, _) => {}
    }
}

pub(super) fn check_parents(findings: &mut Findings<'_>) {
    let library = findings.library;
    let mut parents = PerNode::new(library, |_| None);
    let mut node_refs = findings.node_refs();
    // If a draft is one of two parents, it is the one to blame.
    node_refs.sort_by_key(|node_ref| !findings.is_reached(*node_ref));
    for node_ref in node_refs {
        for (position, child) in library.node(node_ref).children.iter().enumerate() {
            let Some(target) = library.target(node_ref, Link::Child(position), &child.node) else { continue };
            let Some(first) = parents[target] else {
                parents[target] = Some(node_ref);
                continue;
            };
            let message = format!("`{}` already has the parent `{}`", child.node, library.id(first));
            findings.error(
                node_ref,
                &Link::Child(position).field(),
                message,
                "a node has one parent: copy it, or use it through subtree nodes",
            );
        }
    }
}
