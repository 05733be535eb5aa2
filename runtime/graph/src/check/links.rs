//! Whether nodes are wired up in a way that can run.

use super::{Findings, NodeRef, PerNode};
use crate::document::{Link, Node};
use crate::kinds::Kind;
use crate::problem::{Problem, nearest};
use crate::settings::{CASES, FILE, RELEASE_WHEN, ROOT};

pub(super) fn check_roots(findings: &mut Findings<'_>) {
    let main = &findings.library.files[0];
    if main.document.root.is_none() {
        let problem = Problem::error(&main.name, "the graph has no root", "make one of its nodes the root");
        findings.problems.push(problem.in_field("root"));
    }
    for (at, id) in main.document.roots().enumerate() {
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
        findings.problems.push(problem.in_field(if at == 0 { "root" } else { "roles" }));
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

fn check_target(findings: &mut Findings<'_>, at: NodeRef, link: Link, file: usize, id: &str) {
    let library = findings.library;
    let target = if file == at.file { library.target(at, link, id) } else { library.find(file, id) };
    match target.map(|target| library.node(target)) {
        None if library.files[file].unread.contains(id) => {}
        None => {
            let fix = fix_for_dangling(findings, file, id);
            let elsewhere =
                if file == at.file { String::new() } else { format!(" in {}", library.files[file].name) };
            findings.error(
                at,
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
                at,
                &link.field(),
                format!("`{id}` is {}, and cannot be {}", target.kind.with_article(), link.role()),
                fix,
            );
        }
        Some(_) => {}
    }
}

pub(super) fn check_node(findings: &mut Findings<'_>, at: NodeRef) {
    let node = findings.library.node(at);
    for (link, id) in node.links() {
        check_target(findings, at, link, at.file, id);
    }
    check_child_count(findings, at, node);
    match node.kind {
        Kind::Subtree => {
            check_subtree(findings, at, node);
            super::variants::check_node(findings, at);
        }
        Kind::Condition
            if node
                .get(RELEASE_WHEN)
                .and_then(|id| findings.library.document(at.file).node(id))
                .is_some_and(Node::is_timed_condition) =>
        {
            findings.error(
                at,
                "release_when",
                "a `release_when` condition cannot have times or a `release_when` of its own",
                "use `release_seconds` on this one",
            )
        }
        Kind::BestOf => super::best_of::check_node(findings, at),
        Kind::Verify if node.verifiers.is_empty() => {
            findings.error(at, "type", "`verify` has no verifier", "name one in `verifier`")
        }
        Kind::Cost if node.estimator.is_none() => {
            if let Some(child) = node.children.iter().find(|child| child.estimator.is_none()) {
                let message = format!("there is no estimator for the option `{}`", child.node);
                findings.error(at, "type", message, "name one in `estimator`");
            }
        }
        _ => {}
    }
}

fn check_child_count(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let (spec, count) = (node.kind.spec(), node.children.len());
    if count < spec.least_children || count > spec.most_children {
        let fix = if count < spec.least_children {
            "add a child"
        } else if spec.most_children == 0 {
            "move the children to another parent"
        } else {
            "put the children into a sequence, or remove some"
        };
        let message =
            format!("{} takes {}, but has {count}", node.kind.with_article(), spec.children_in_words());
        findings.error(at, "children", message, fix);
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
            at,
            "cases",
            message,
            "give it a child for each case, and a last one for any other value",
        );
    }
}

fn check_subtree(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let library = findings.library;
    match (node.get(FILE), library.subtree_file(at)) {
        (Some(path), Err(cause)) => findings.error(
            at,
            "file",
            format!("cannot use `{path}`: {cause}"),
            "correct the path or the file",
        ),
        (Some(path), Ok(file)) => match node.get(ROOT).or(library.document(file).root.as_deref()) {
            Some(root) => check_target(findings, at, Link::SubtreeRoot, file, root),
            None => {
                findings.error(at, "file", format!("`{path}` has no root"), "name one of its nodes in `root`")
            }
        },
        (None, _) if !node.has(ROOT) => {
            findings.error(
                at,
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
    node_refs.sort_by_key(|at| !findings.is_reached(*at));
    for at in node_refs {
        for (position, child) in library.node(at).children.iter().enumerate() {
            let Some(target) = library.target(at, Link::Child(position), &child.node) else { continue };
            let Some(first) = parents[target] else {
                parents[target] = Some(at);
                continue;
            };
            let message = format!("`{}` already has the parent `{}`", child.node, library.id(first));
            findings.error(
                at,
                &Link::Child(position).field(),
                message,
                "a node has one parent: copy it, or use it through subtree nodes",
            );
        }
    }
}
