//! The context of the call that is running on this thread.
//!
//! A value in Rhai cannot borrow, so the context moves here for the length of a call.

use core::cell::RefCell;
use core::mem;

use arbitree_agent::Context;

thread_local! {
    static CURRENT: RefCell<Context> = RefCell::default();
}

pub(crate) fn with<T>(act: impl FnOnce(&mut Context) -> T) -> T {
    CURRENT.with_borrow_mut(act)
}

/// Makes `ctx` current while `call` runs, and gives it back even after a panic.
pub(crate) fn lend<T>(ctx: &mut Context, call: impl FnOnce() -> T) -> T {
    struct Loan<'a>(&'a mut Context);
    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            with(|current| mem::swap(current, self.0));
        }
    }
    with(|current| mem::swap(current, ctx));
    let _loan = Loan(ctx);
    call()
}
