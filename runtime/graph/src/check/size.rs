//! Cycles, and the limits on a graph with its subtrees expanded. Nothing is expanded to find them.

use super::{Findings, NodeRef, PerNode};
use crate::limits::{MOST_LEVELS, MOST_NODES};

#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    levels: usize,
}

enum Visit {
    /// At this depth of the path being walked.
    Open(usize),
    Done(Extent),
}

struct Frame {
    at: NodeRef,
    waiting: Vec<NodeRef>,
    below: Extent,
}

pub(super) fn check(findings: &mut Findings<'_>) {
    let mut visits = PerNode::new(findings.library, |_| None);
    for root in findings.library.roots() {
        let extent = measure(findings, &mut visits, root);
        if extent.levels > MOST_LEVELS {
            let message =
                format!("the graph is {} levels deep, past the limit of {MOST_LEVELS}", extent.levels);
            findings.error(root, "type", message, "flatten it");
        }
        if extent.nodes > MOST_NODES {
            findings.error(
                root,
                "type",
                "with its subtrees expanded, the graph is past the limit of 100,000 nodes",
                "use fewer or smaller subtrees",
            );
        }
    }
    for at in findings.node_refs() {
        measure(findings, &mut visits, at);
    }
}

/// Walks with a stack of its own, as a file may hold a chain of any length.
fn measure(findings: &mut Findings<'_>, visits: &mut PerNode<Option<Visit>>, start: NodeRef) -> Extent {
    let mut path: Vec<Frame> = Vec::new();
    let mut next = Some(start);
    loop {
        let extent = match next.map(|at| (at, visits[at].as_ref())) {
            Some((_, Some(Visit::Done(extent)))) => *extent,
            Some((_, Some(Visit::Open(depth)))) => {
                report_cycle(findings, &path[*depth..]);
                Extent::default()
            }
            Some((at, None)) => {
                visits[at] = Some(Visit::Open(path.len()));
                path.push(Frame {
                    at,
                    waiting: findings
                        .library
                        .below(at)
                        .chain(findings.library.replacements(at).map(|(_, by)| by))
                        .collect(),
                    below: Extent::default(),
                });
                Extent::default()
            }
            None => {
                let Some(Frame { at, below, .. }) = path.pop() else { return Extent::default() };
                let extent = Extent { nodes: below.nodes.saturating_add(1), levels: below.levels + 1 };
                visits[at] = Some(Visit::Done(extent));
                extent
            }
        };
        let Some(frame) = path.last_mut() else { return extent };
        frame.below = Extent {
            nodes: frame.below.nodes.saturating_add(extent.nodes),
            levels: frame.below.levels.max(extent.levels),
        };
        next = frame.waiting.pop();
    }
}

fn report_cycle(findings: &mut Findings<'_>, cycle: &[Frame]) {
    const MOST_NAMED: usize = 12;
    let (Some(first), Some(last)) = (cycle.first(), cycle.last()) else { return };
    let library = findings.library;
    let name = |frame: &Frame| match frame.at.file {
        0 => library.id(frame.at).to_string(),
        _ => format!("{} ({})", library.id(frame.at), library.file_name(frame.at)),
    };
    let mut names: Vec<String> = cycle.iter().take(MOST_NAMED).map(name).collect();
    if cycle.len() > MOST_NAMED {
        names.push("…".into());
    }
    names.push(name(first));
    let field = if library.node(last.at).children.is_empty() { "root" } else { "children" };
    findings.error(
        last.at,
        field,
        format!("there is a cycle: {}", names.join(" → ")),
        "cut one of these links; to loop, use `repeat` or `retry`",
    );
}
