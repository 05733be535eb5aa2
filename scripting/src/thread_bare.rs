//! What belongs to the running call where there are no threads and no clock. Calls take turns.

use core::mem;
use core::time::Duration;

use arbitree_agent::Context;
use spin::mutex::SpinMutex;

use crate::budget::Budget;

static TURN: SpinMutex<()> = SpinMutex::new(());
static CONTEXT: SpinMutex<Option<Context>> = SpinMutex::new(None);
static BUDGET: SpinMutex<Budget> = SpinMutex::new(Budget::NONE);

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

pub(crate) fn count() -> Budget {
    let mut budget = BUDGET.lock();
    *budget = budget.less_one();
    *budget
}

pub(crate) fn elapsed() -> Duration {
    Duration::ZERO
}
