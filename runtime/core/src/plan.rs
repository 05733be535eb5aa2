//! What can be settled about a program before it runs, so that no tick decides it again.

use crate::program::{Kind, Mode, NodeIndex, Program};

/// What is settled about one node. With the default, the engine looks at the node itself.
///
/// A node is *plain* if it has neither conditions nor a mode. A *run* is a row of plain leaves with one parent:
/// behaviors under an arbitrator, or conditions in a tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    /// For a leaf in a run, the index behind that run. Otherwise 0.
    pub(crate) run_end: NodeIndex,
    /// For a plain node whose children are one run, the end of that run. Otherwise 0. Such a node is an
    /// option that is an arbitrator, or a sequence or fallback in a tree.
    pub(crate) children_end: NodeIndex,
    /// Whether that node is a sequence.
    pub(crate) is_sequence: bool,
}

impl Plan {
    /// Fills in one plan for each node of `program`.
    pub fn fill(plans: &mut [Self], program: Program<'_>) {
        let mut next = Self::default();
        for (index, (plan, node)) in plans.iter_mut().zip(program.nodes).enumerate().rev() {
            *plan = Self::default();
            if node.mode == Mode::Normal && !node.has_conditions() && (node.parent as usize) < index {
                match (node.kind, node.option) {
                    (Kind::Behavior, Some(_)) | (Kind::Condition, None) => {
                        let goes_on = next.run_end != 0 && program.node(node.end).parent == node.parent;
                        plan.run_end = if goes_on { next.run_end } else { node.end };
                    }
                    (Kind::Arbitrator { .. }, Some(_))
                    | (
                        Kind::Sequence | Kind::Fallback | Kind::ReactiveSequence | Kind::ReactiveFallback,
                        None,
                    ) if next.run_end == node.end => {
                        plan.children_end = node.end;
                        plan.is_sequence = matches!(node.kind, Kind::Sequence | Kind::ReactiveSequence);
                    }
                    _ => {}
                }
            }
            next = *plan;
        }
    }
}
