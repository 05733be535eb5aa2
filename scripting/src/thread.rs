//! What belongs to the call that is running on this thread.
//!
//! A value in Rhai cannot borrow, so the context moves here for the length of a call.

use std::cell::{Cell, RefCell};
use std::mem;
use std::time::{Duration, Instant};

use arbitree_agent::Context;

use crate::budget::Budget;

thread_local! {
    static CONTEXT: RefCell<Context> = RefCell::default();
    static BUDGET: Cell<Budget> = const { Cell::new(Budget::NONE) };
    static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub(crate) fn context<T>(act: impl FnOnce(&mut Context) -> T) -> T {
    CONTEXT.with_borrow_mut(act)
}

/// Makes `ctx` current while `call` runs, and gives it back even after a panic.
pub(crate) fn lend<T>(ctx: &mut Context, call: impl FnOnce() -> T) -> T {
    struct Loan<'a>(&'a mut Context);
    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            context(|current| mem::swap(current, self.0));
        }
    }
    context(|current| mem::swap(current, ctx));
    let _loan = Loan(ctx);
    call()
}

/// Runs `call` on a stack that the deepest value cannot overflow.
pub(crate) fn run<T>(budget: Budget, call: impl FnOnce() -> T) -> T {
    BUDGET.set(budget);
    STARTED.set(None);
    stacker::maybe_grow(crate::STACK_BYTES / 2, crate::STACK_BYTES, call)
}

/// Counts an operation, and returns the budget after that.
pub(crate) fn count() -> Budget {
    BUDGET.set(BUDGET.get().less_one());
    BUDGET.get()
}

/// The time since this was first asked in the call.
pub(crate) fn elapsed() -> Duration {
    let started = STARTED.get().unwrap_or_else(Instant::now);
    STARTED.set(Some(started));
    started.elapsed()
}
