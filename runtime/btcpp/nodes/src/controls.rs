//! The library's nodes with several children.

use alloc::format;

use arbitree_agent::LeafResult;
use arbitree_agent::Next::{self, Child, Return};
use arbitree_agent::Status::{self, Failure, Running, Skipped, Success};

use crate::node::{Last, Node};
use crate::values::to_text;

fn begin(node: &mut Node<'_>) -> LeafResult<Next> {
    if !node.is_active() {
        node.skipped = 0;
    }
    node.set_running();
    Ok(Child(node.cursor))
}

/// Goes to the next of the first `count` children, or after the last finishes with `result`.
fn advance(
    node: &mut Node<'_>,
    status: Status,
    count: usize,
    result: Status,
    pauses: bool,
) -> LeafResult<Next> {
    node.cursor += 1;
    node.skipped += usize::from(status == Skipped);
    match node.cursor < count {
        true if pauses && status != Skipped && node.child_was_idle => Ok(Return(Running)),
        true => Ok(Child(node.cursor)),
        false => node.finish(if node.skipped == count { Skipped } else { result }),
    }
}

/// `AsyncSequence` and `AsyncFallback`, which go on while their children return `go_on`.
pub(crate) fn in_order(node: &mut Node<'_>, last: Last, go_on: Status) -> LeafResult<Next> {
    match last {
        None => begin(node),
        Some((_, Running)) => Ok(Return(Running)),
        Some((_, status)) if status == go_on || status == Skipped => {
            advance(node, status, node.children.len(), go_on, true)
        }
        Some((_, status)) => node.finish(status),
    }
}

pub(crate) fn with_memory(node: &mut Node<'_>, last: Last, pauses: bool) -> LeafResult<Next> {
    match last {
        None => begin(node),
        Some((_, Running)) => Ok(Return(Running)),
        Some((position, Failure)) => {
            node.reset_child(position);
            Ok(Return(Failure))
        }
        Some((_, status)) => advance(node, status, node.children.len(), Success, pauses),
    }
}

/// `flag` says that the last child is catching.
pub(crate) fn try_catch(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let tries = node.children.len().saturating_sub(1);
    match last {
        None if node.flag => Ok(Child(tries)),
        None => begin(node),
        Some((_, Running)) => Ok(Return(Running)),
        Some(_) if node.flag => node.finish(Failure),
        Some((_, Failure)) => {
            node.children.fill(None);
            node.flag = true;
            Ok(Child(tries))
        }
        Some((_, status)) => advance(node, status, tries, Success, false),
    }
}

/// A negative count is from the number of children: -1 stands for all.
fn threshold(node: &Node<'_>, name: &str, default: i64) -> LeafResult<usize> {
    let (given, all) = (node.int(name, Some(default))?, node.children.len() as i64);
    if given > all {
        return Err(format!("`{name}` is {given}, which is more than its {all} children").into());
    }
    Ok(if given < 0 { (all + given + 1).max(0) } else { given } as usize)
}

fn ended_with(node: &Node<'_>, status: Status) -> usize {
    node.children.iter().filter(|child| **child == Some(status)).count()
}

fn has_ended(node: &Node<'_>, position: usize) -> bool {
    node.children[position].is_some_and(Status::is_finished)
}

/// The library judges after each child, whether it has ticked that or not.
pub(crate) fn parallel(
    node: &mut Node<'_>,
    last: Last,
    [successes, failures]: [&str; 2],
) -> LeafResult<Next> {
    let (needed, fatal, all) =
        (threshold(node, successes, -1)?, threshold(node, failures, 1)?, node.children.len());
    let counts_skipped = node.int(successes, Some(-1))? < 0;
    node.set_running();
    node.skipped = last.map_or(0, |(_, status)| node.skipped + usize::from(status == Skipped));
    let (succeeded, failed) = (ended_with(node, Success), ended_with(node, Failure));
    if last.is_some() {
        if succeeded + if counts_skipped { node.skipped } else { 0 } >= needed {
            return node.finish(Success);
        }
        if all - failed < needed || failed == fatal {
            return node.finish(Failure);
        }
    }
    let next =
        (last.map_or(0, |(position, _)| position + 1)..all).find(|&position| !has_ended(node, position));
    Ok(next.map_or(Return(if node.skipped == all { Skipped } else { Running }), Child))
}

pub(crate) fn parallel_all(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    let (fatal, all) = (threshold(node, "max_failures", 1)?, node.children.len());
    node.set_running();
    node.skipped = last.map_or(0, |(_, status)| node.skipped + usize::from(status == Skipped));
    let failed = ended_with(node, Failure);
    match (last.map_or(0, |(position, _)| position + 1)..all).find(|&position| !has_ended(node, position)) {
        Some(next) => Ok(Child(next)),
        None if node.skipped == all => Ok(Return(Skipped)),
        None if node.skipped + failed + ended_with(node, Success) >= all => {
            node.finish(Status::from_success(failed < fatal))
        }
        None => Ok(Return(Running)),
    }
}

const SKIPPED_TEST: &str = "its first child was skipped, which the library does not allow";

/// With two children, the library does not reset a test that has failed.
pub(crate) fn if_then_else(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    match last {
        None => begin(node),
        Some((_, Running)) => Ok(Return(Running)),
        Some((0, Skipped)) => Err(SKIPPED_TEST.into()),
        Some((0, Failure)) if node.children.len() < 3 => Ok(Return(Failure)),
        Some((0, test)) => {
            node.cursor = if test == Success { 1 } else { 2 };
            Ok(Child(node.cursor))
        }
        Some((_, status)) => node.finish(status),
    }
}

pub(crate) fn while_do_else(node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
    match last {
        None => begin(node),
        Some((_, Running)) => Ok(Return(Running)),
        Some((0, Skipped)) => Err(SKIPPED_TEST.into()),
        Some((0, Failure)) if node.children.len() < 3 => node.finish(Failure),
        Some((0, test)) => {
            let branch = if test == Success { 1 } else { 2 };
            node.reset_child(3 - branch);
            Ok(Child(branch))
        }
        Some((_, status)) => node.finish(status),
    }
}

/// The variable and the cases are compared as text. One that is not set matches nothing.
pub(crate) fn switch(node: &mut Node<'_>, last: Last, is_same: fn(&str, &str) -> bool) -> LeafResult<Next> {
    if let Some((_, status)) = last {
        return if status.is_finished() { node.finish(status) } else { Ok(Return(status)) };
    }
    let (text, cases) = (|name: &str| to_text(&node.port(name)?), node.children.len().saturating_sub(1));
    let variable = text("variable");
    let matches = |case: &usize| {
        variable
            .as_ref()
            .zip(text(&format!("case_{}", case + 1)))
            .is_some_and(|(variable, case)| is_same(variable, &case))
    };
    let chosen = (0..cases).find(matches).unwrap_or(cases);
    if let Some(other) = (0..=cases).find(|&other| other != chosen && node.children[other] == Some(Running)) {
        node.reset_child(other);
    }
    Ok(Child(chosen))
}
