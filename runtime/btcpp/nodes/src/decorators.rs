//! The library's nodes with one child.

use alloc::format;
use alloc::vec::Vec;

use arbitree_agent::Next::{self, Child, Return};
use arbitree_agent::Status::{self, Failure, Running, Skipped, Success};
use arbitree_agent::{LeafResult, Value};

use crate::node::{Last, Node, pass_on};
use crate::script;
use crate::values::{ItemType, TOLERANCE, to_text};

/// Format 3 starts the child again within the tick, for ever if need be. Here a tick ends after so many turns.
const MOST_TURNS_IN_A_TICK: usize = 100;

/// `Repeat` and `RetryUntilSuccessful`. `cursor` counts the turns in this tick.
pub(crate) fn again(
    node: &mut Node<'_>,
    last: Last,
    port: &str,
    go_on: Status,
    pauses: bool,
) -> LeafResult<Next> {
    let limit = node.int(port, None)?;
    node.set_running();
    match last {
        None => node.cursor = 0,
        Some((_, Running)) => return Ok(Return(Running)),
        Some((_, Skipped)) => {
            node.reset_child(0);
            return Ok(Return(Skipped));
        }
        Some((_, status)) if status != go_on => return node.finish(status),
        Some(_) => {
            node.reset_child(0);
            (node.count, node.cursor) = (node.count + 1, node.cursor + 1);
        }
    }
    match limit == -1 || (node.count as i64) < limit {
        true if (pauses && node.child_was_idle) || node.cursor >= MOST_TURNS_IN_A_TICK => Ok(Return(Running)),
        true => Ok(Child(0)),
        false => node.finish(go_on),
    }
}

pub(crate) fn until_failure(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    node.set_running();
    Ok(last.map_or(Child(0), |(_, status)| Return(if status == Failure { Failure } else { Running })))
}

/// `value` says whether the child succeeded, once it has finished.
pub(crate) fn run_once(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    match (last, node.value.as_bool()) {
        (None, Some(succeeded)) => {
            return Ok(Return(if node.is_set("then_skip", true)? {
                Skipped
            } else {
                Status::from_success(succeeded)
            }));
        }
        (Some((_, status)), _) if status.is_finished() => node.value = (status == Success).into(),
        _ => node.set_running(),
    }
    Ok(pass_on(last))
}

/// Starts the clock unless `flag` says that it runs, and returns whether it did.
fn start_once(node: &mut Node<'_>) -> bool {
    let starts = !core::mem::replace(&mut node.flag, true);
    if starts {
        node.set_running();
        node.start_clock();
    }
    starts
}

/// A limit of 0 is none.
pub(crate) fn timeout(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let limit = node.seconds("msec")?;
    match last {
        Some((_, status)) if status.is_finished() => node.finish(status),
        None if !start_once(node) && limit > 0.0 && node.is_child_running() && node.has_elapsed(limit) => {
            node.finish(Failure)
        }
        _ => Ok(pass_on(last)),
    }
}

pub(crate) fn delay(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let delay = node.seconds("delay_msec")?;
    match last {
        Some((_, status)) if status.is_finished() => node.finish(status),
        None if start_once(node) || !node.has_elapsed(delay) => Ok(Return(Running)),
        _ => Ok(pass_on(last)),
    }
}

/// `flag` says that the test has held, and the child has not finished since.
pub(crate) fn precondition(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    node.flag = match last {
        None => node.flag || script::test(node, "if")?,
        Some((_, status)) => !status.is_finished(),
    };
    if last.is_none() && !node.flag { node.result("else", Failure).map(Return) } else { Ok(pass_on(last)) }
}

/// `BlackboardCheckInt` and its kin.
pub(crate) fn if_equal(node: &mut Node<'_>, last: Last, holds: ItemType) -> LeafResult<Next> {
    let is_equal = || match ["value_A", "value_B"].map(|name| holds.convert(&node.port(name)?)) {
        [Some(Value::Float(one)), Some(Value::Float(other))] => (one - other).abs() <= TOLERANCE,
        [one, other] => one.is_some() && one == other,
    };
    if last.is_some() || is_equal() {
        return Ok(pass_on(last));
    }
    node.reset_child(0);
    Ok(Return(node.result("return_on_mismatch", Failure).unwrap_or(Failure)))
}

fn queue(node: &Node<'_>, holds: ItemType) -> LeafResult<Value> {
    let items: Vec<Value> = match node.port("queue") {
        None => return Ok(Value::Unit),
        Some(Value::List(items)) => items.to_vec(),
        Some(other) => to_text(&other).unwrap_or_default().split_terminator(';').map(Value::from).collect(),
    };
    let item = |item: &Value| {
        holds
            .convert(item)
            .ok_or_else(|| format!("`queue` holds {}, which is of another type", item.brief(40)))
    };
    Ok(items.iter().map(item).collect::<Result<Vec<_>, _>>()?.into())
}

/// `LoopInt` and its kin. `value` is the queue, `cursor` the next item, and `flag` says that the child is running.
pub(crate) fn each(node: &mut Node<'_>, last: Last, holds: ItemType) -> LeafResult<Next> {
    if let Some((_, status)) = last {
        node.flag = status == Running;
        return Ok(Return(if status == Failure { Failure } else { Running }));
    }
    if node.status.is_none() || node.value.is_unit() {
        node.value = queue(node, holds)?;
        node.cursor = 0;
        node.flag = false;
    }
    if !node.flag {
        let Some(item) = node.value.as_list().and_then(|items| items.get(node.cursor)).cloned() else {
            return node.result("if_empty", Success).map(Return);
        };
        node.cursor += 1;
        node.write("value", item)?;
    }
    node.status.get_or_insert(Running);
    Ok(Child(0))
}

/// Whether the key of `entry` has been written since the last call. `value` is the count of writes then.
pub(crate) fn is_updated(node: &mut Node<'_>) -> LeafResult<bool> {
    let (value, writes) = node.ctx.entry(&node.key("entry")?);
    Ok(!value.is_unit() && core::mem::replace(&mut node.value, writes.into()) != writes.into())
}

/// `flag` says that the child is running.
pub(crate) fn if_updated(node: &mut Node<'_>, last: Last, otherwise: Status) -> LeafResult<Next> {
    match last {
        Some((_, status)) => node.flag = status == Running,
        None if !node.flag && !is_updated(node)? => return Ok(Return(otherwise)),
        None => {}
    }
    Ok(pass_on(last))
}
