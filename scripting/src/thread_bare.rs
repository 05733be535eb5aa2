//! What belongs to the running call where there are no threads and no clock. Calls take turns.

use alloc::vec::Vec;
use core::mem;

use arbitree_agent::Context;
use rhai::Dynamic;
use spin::mutex::SpinMutex;

use crate::budget::{Budget, Usage};

static TURN: SpinMutex<()> = SpinMutex::new(());
static CONTEXT: SpinMutex<Option<Context>> = SpinMutex::new(None);
static BUDGET: SpinMutex<Budget> = SpinMutex::new(Budget::NONE);
static CAPTURED: SpinMutex<Vec<Dynamic>> = SpinMutex::new(Vec::new());

pub(crate) fn context<T>(act: impl FnOnce(&mut Context) -> T) -> T {
    act(CONTEXT.lock().get_or_insert_default())
}

pub(crate) fn lend<T>(ctx: &mut Context, call: impl FnOnce() -> T) -> T {
    context(|current| mem::swap(current, ctx));
    let result = call();
    context(|current| mem::swap(current, ctx));
    result
}

pub(crate) fn run<T>(budget: Budget, call: impl FnOnce() -> T) -> T {
    let _turn = TURN.lock();
    *BUDGET.lock() = budget;
    call()
}

pub(crate) fn captured<T>(act: impl FnOnce(&mut Vec<Dynamic>) -> T) -> T {
    act(&mut CAPTURED.lock())
}

pub(crate) fn update_budget(change: impl FnOnce(&mut Budget)) -> Budget {
    let mut budget = BUDGET.lock();
    change(&mut budget);
    *budget
}

pub(crate) fn usage() -> Usage {
    Usage::default()
}
