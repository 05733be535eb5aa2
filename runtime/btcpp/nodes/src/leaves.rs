//! The library's actions and conditions.

use arbitree_agent::Next::{self, Return};
use arbitree_agent::Status::{self, Failure, Running, Success};
use arbitree_agent::{LeafResult, Value};

use crate::decorators::is_updated;
use crate::node::{Last, Node};
use crate::script;

pub(crate) fn script(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    script::run(node, "code").map(|_| Return(Success))
}

pub(crate) fn script_condition(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    script::test(node, "code").map(|holds| Return(Status::from_success(holds)))
}

pub(crate) fn set(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    let Some(value) = node.port("value") else { return Ok(Return(Failure)) };
    node.ctx.set_entry(&node.key("output_key")?, value).map(|()| Return(Success))
}

pub(crate) fn unset(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    node.ctx.set_entry(&node.ctx.key_named(&node.text("key")?), Value::Unit).map(|()| Return(Success))
}

pub(crate) fn was_updated(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    is_updated(node).map(|is_updated| Return(Status::from_success(is_updated)))
}

/// Until its parent resets it, it stays as it has ended.
pub(crate) fn sleep(node: &mut Node<'_>, _: Last) -> LeafResult<Next> {
    if node.status.is_none() {
        node.start_clock();
    }
    Ok(Return(if node.status == Some(Success) || node.has_elapsed(node.seconds("msec")?) {
        Success
    } else {
        Running
    }))
}
