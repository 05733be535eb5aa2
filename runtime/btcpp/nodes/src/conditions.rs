//! A node's pre- and post-conditions, as a node above it. The two have one status.

use arbitree_agent::{LeafResult, Next, Status};

use crate::node::{Last, Node};
use crate::script;

/// In the order in which they are tested.
pub const PRECONDITIONS: [&str; 4] = ["_failureIf", "_successIf", "_skipIf", "_while"];
pub const POSTCONDITIONS: [&str; 4] = ["_onSuccess", "_onFailure", "_post", "_onHalted"];

fn test(node: &mut Node<'_>, name: &str) -> LeafResult<Option<bool>> {
    node.port(name).map(|_| script::test(node, name)).transpose()
}

fn run(node: &mut Node<'_>, name: &str) -> LeafResult<()> {
    node.port(name).map_or(Ok(()), |_| script::run(node, name).map(drop))
}

/// What the node returns without being ticked, if anything.
fn verdict(node: &mut Node<'_>) -> LeafResult<Option<Status>> {
    if node.status.is_none() {
        node.children.fill(None);
        let verdicts = [
            (true, Status::Failure),
            (true, Status::Success),
            (true, Status::Skipped),
            (false, Status::Skipped),
        ];
        for (name, (answer, status)) in PRECONDITIONS.into_iter().zip(verdicts) {
            if test(node, name)? == Some(answer) {
                return Ok(Some(status));
            }
        }
    } else if node.is_active() && test(node, "_while")? == Some(false) {
        node.status = None;
        node.reset_child(0);
        return run(node, "_onHalted").map(|()| Some(Status::Skipped));
    }
    Ok(None)
}

pub(crate) fn step(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let status = match last {
        Some((_, status)) => {
            node.status = node.children[0];
            status
        }
        None => match verdict(node)? {
            Some(status) => status,
            None => return Ok(Next::Child(0)),
        },
    };
    if status.is_finished() {
        run(node, if status == Status::Success { "_onSuccess" } else { "_onFailure" })?;
        run(node, "_post")?;
    }
    Ok(Next::Return(status))
}

pub(crate) fn halt(node: &mut Node<'_>) -> LeafResult<()> {
    if node.is_active() { run(node, "_onHalted") } else { Ok(()) }
}
