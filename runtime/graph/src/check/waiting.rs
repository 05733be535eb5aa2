//! Finds waits that can never end, because `require_command` rejects their option as soon as they begin.

use crate::settings::SECONDS;
use std::collections::HashSet;

use super::{Findings, NodeRef};
use crate::kinds::Kind;

/// `seen` holds the nodes that an earlier call has been through.
pub(super) fn warn_of_waits(findings: &mut Findings<'_>, arbitrator: NodeRef, seen: &mut HashSet<NodeRef>) {
    let library = findings.library;
    let mut below = Vec::from_iter(library.below(arbitrator));
    while let Some(at) = below.pop() {
        let node = library.node(at);
        if node.disabled || !seen.insert(at) {
            continue;
        }
        let takes_time = node.get(SECONDS).is_some_and(|seconds| seconds.fixed() != Some(0.0));
        match node.kind {
            // Another child may give the command meanwhile.
            Kind::Parallel | Kind::ParallelAll | Kind::ReactiveSequence | Kind::ReactiveFallback | Kind::Control => {}
            // Its last resort may stand in.
            _ if node.kind.is_arbitrator() && node.children.iter().any(|child| child.last_resort) => {}
            Kind::Wait | Kind::Delay if takes_time => findings.warning(
                at,
                "type",
                format!("it waits without a command, so `require_command` on `{}` halts it at once, and it never ends", library.id(arbitrator)),
                "run it in a `parallel` beside an action that emits a command, such as a stop",
            ),
            _ => below.extend(library.below(at)),
        }
    }
}
