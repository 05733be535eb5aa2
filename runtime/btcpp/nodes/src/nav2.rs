//! Nav2's controls and decorators, with stand-ins for those that need ROS.

use alloc::format;

use arbitree_agent::Next::{self, Child, Return};
use arbitree_agent::Status::{Failure, Running, Skipped, Success};
use arbitree_agent::{LeafResult, Value};

use crate::node::{Last, Node, pass_on};
use crate::values::to_number;

/// `cursor` is the furthest child that has been running.
pub(crate) fn pipeline(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let Some((position, status)) = last else {
        node.skipped = 0;
        return Ok(Child(0));
    };
    node.skipped += usize::from(status == Skipped);
    match status {
        Failure => node.finish(Failure),
        Running if position >= node.cursor => {
            node.cursor = position;
            Ok(Return(Running))
        }
        _ if position + 1 < node.children.len() => Ok(Child(position + 1)),
        _ => node.finish(if node.skipped == node.children.len() { Skipped } else { Success }),
    }
}

/// `count` is the number of recoveries so far.
pub(crate) fn recovery(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let retries = node.int("number_of_retries", Some(1))?;
    node.set_running();
    match last {
        None if node.count as i64 > retries => return node.finish(Failure),
        None => {}
        Some((_, Running)) => return Ok(Return(Running)),
        Some((0, Failure)) if (node.count as i64) < retries => node.cursor = 1,
        Some((1, Success)) => (node.cursor, node.count) = (0, node.count + 1),
        Some((1, Skipped)) => {
            node.cursor = 0;
            node.reset_child(1);
            return Ok(Return(Failure));
        }
        Some((_, status)) => {
            node.status = None;
            return node.finish(status);
        }
    }
    last.into_iter().for_each(|(position, _)| node.reset_child(position));
    Ok(Child(node.cursor))
}

/// `count` is the number of failures in a row. Without wrapping, it fails after its last child, whatever that returns.
pub(crate) fn round_robin(node: &mut Node<'_>, last: Last, wraps: bool) -> LeafResult<Next> {
    let (all, wraps) = (node.children.len(), node.is_set("wrap_around", wraps)?);
    node.set_running();
    match last {
        None => node.skipped = 0,
        Some((_, Running)) => return Ok(Return(Running)),
        Some((position, status)) => {
            node.cursor = if wraps { (position + 1) % all } else { position + 1 };
            node.count += usize::from(status == Failure);
            node.skipped += usize::from(status == Skipped);
            if status == Success && node.cursor < all {
                node.count = 0;
                node.children.fill(None);
                return Ok(Return(Success));
            }
        }
    }
    if node.cursor < all && node.count + node.skipped < all {
        return Ok(Child(node.cursor));
    }
    node.status = None;
    node.finish(if node.skipped == all { Skipped } else { Failure })
}

pub(crate) fn nonblocking(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    match last {
        None => Ok(Child(0)),
        Some((_, Failure)) => node.finish(Failure),
        Some((position, Skipped)) => {
            Err(format!("child {} was skipped, which Nav2 does not allow here", position + 1).into())
        }
        Some((position, _)) if position + 1 < node.children.len() => Ok(Child(position + 1)),
        Some(_) if node.children.contains(&Some(Running)) => Ok(Return(Running)),
        Some(_) => node.finish(Success),
    }
}

/// It keeps its place in the key of `current_child_idx`.
pub(crate) fn persistent(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    const PLACE: &str = "current_child_idx";
    node.set_running();
    let next = match last {
        None => node.int(PLACE, None)? as usize,
        Some((_, Running)) => return Ok(Return(Running)),
        Some((_, Failure)) => usize::MAX,
        Some((position, _)) => position + 1,
    };
    if next < node.children.len() {
        return last.map_or(Ok(()), |_| node.write(PLACE, next.into())).map(|()| Child(next));
    }
    node.write(PLACE, 0.into())?;
    node.finish(if matches!(last, Some((_, Failure))) { Failure } else { Success })
}

/// Stands in for `PauseResumeController`.
pub(crate) fn never_paused(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    node.set_running();
    Ok(pass_on(last.map(|(position, status)| (position, if status == Skipped { Success } else { status }))))
}

/// `rate` is the port with the ticks a second, and its default. Without one, that is 1.
pub(crate) fn at_rate(node: &mut Node<'_>, last: Last, rate: Option<(&str, f64)>) -> LeafResult<Next> {
    let rate =
        rate.map_or(Ok(1.0), |(port, default)| node.read(port, Some(default), "a number", to_number))?;
    match last {
        None if node.status.is_none() => {
            node.set_running();
            node.start_clock();
        }
        None if !node.is_child_running() && !node.has_elapsed(1.0 / rate) => return Ok(Return(Running)),
        Some((_, Success)) => node.start_clock(),
        _ => {}
    }
    Ok(pass_on(last))
}

/// `flag` says that the child has finished since the node was reset.
pub(crate) fn single_trigger(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    node.flag = last.map_or(node.flag && node.status.is_some(), |(_, status)| status.is_finished());
    node.set_running();
    Ok(if last.is_none() && node.flag { Return(Failure) } else { pass_on(last) })
}

/// `value` has the goals as they were.
pub(crate) fn on_new_goal(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let goals = Value::list(
        ["goal", "goals"].map(|name| node.port(name).unwrap_or_else(|| node.ctx.get(name).clone())),
    );
    let is_new = core::mem::replace(&mut node.value, goals.clone()) != goals;
    let waits = last.is_none() && node.status.is_some() && !is_new && !node.is_child_running();
    node.set_running();
    Ok(if waits { Return(Running) } else { pass_on(last) })
}

/// Stands in for `GoalUpdater`, as if no update ever came.
pub(crate) fn goal_updater(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    for (input, output) in [("input_goal", "output_goal"), ("input_goals", "output_goals")] {
        if let Some(goal) = node.port(input).filter(|_| last.is_none()) {
            node.write(output, goal)?;
        }
    }
    Ok(pass_on(last))
}
