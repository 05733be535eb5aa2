//! What belongs to the call that is running on this thread.
//!
//! A value in Rhai cannot borrow, so the context moves here for the length of a call.

use std::cell::{Cell, RefCell};
use std::mem;
use std::sync::Once;
use std::time::{Duration, Instant};

use arbitree_agent::Context;
use arbitree_agent::threads::STACK_BYTES;
use rhai::Dynamic;

use crate::budget::{Budget, Usage};

/// Asking the system for the process's memory is too slow for short calls.
const BETWEEN_MEMORY_READINGS: Duration = Duration::from_millis(5);

thread_local! {
    static CONTEXT: RefCell<Context> = RefCell::default();
    static BUDGET: RefCell<Budget> = const { RefCell::new(Budget::NONE) };
    static METER: Cell<Option<Meter>> = const { Cell::new(None) };
    static CAPTURED: RefCell<Vec<Dynamic>> = const { RefCell::new(Vec::new()) };
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn context<T>(act: impl FnOnce(&mut Context) -> T) -> T {
    CONTEXT.with_borrow_mut(act)
}

/// Makes `ctx` current while `call` runs, and gives it back even after a panic.
#[inline(always)]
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

/// The variables that the call's closures have captured.
pub(crate) fn captured<T>(act: impl FnOnce(&mut Vec<Dynamic>) -> T) -> T {
    CAPTURED.with_borrow_mut(act)
}

/// Runs `call` on a stack that the deepest value cannot overflow.
#[inline(always)]
pub(crate) fn run<T>(budget: Budget, call: impl FnOnce() -> T) -> T {
    struct Running(bool);
    impl Drop for Running {
        fn drop(&mut self) {
            IS_RUNNING.set(self.0);
        }
    }
    silence_panics_in_scripts();
    let running = Running(IS_RUNNING.replace(true));
    update_budget(|current| *current = budget);
    METER.set(None);
    if running.0 || stacker::remaining_stack() > Some(STACK_BYTES / 2) { call() } else { on_own_stack(call) }
}

/// The thread keeps that stack where it can, as making one takes far longer than a call.
#[inline(never)]
fn on_own_stack<T>(call: impl FnOnce() -> T) -> T {
    #[cfg(any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "arm")),
        all(windows, target_arch = "x86_64")
    ))]
    {
        use corosensei::stack::DefaultStack;
        thread_local! {
            static STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        }
        if let Some(mut stack) = STACK.take().or_else(|| DefaultStack::new(STACK_BYTES).ok()) {
            let result = corosensei::on_stack(&mut stack, call);
            STACK.set(Some(stack));
            return result;
        }
    }
    stacker::grow(STACK_BYTES, call)
}

/// Runs `call`, which may start scripts of its own, and leaves what belongs to the present call as it was.
/// A world's query runs within the leaf that asks it.
pub(crate) fn apart<T>(call: impl FnOnce() -> T) -> T {
    let (budget, meter, outer) = (update_budget(|_| {}), METER.get(), captured(mem::take));
    let result = call();
    update_budget(|current| *current = budget);
    METER.set(meter);
    captured(|current| *current = outer);
    result
}

/// A panic under a script becomes that call's error, with its message. Others are printed as before.
fn silence_panics_in_scripts() {
    static HOOK: Once = Once::new();
    if !HOOK.is_completed() && !std::thread::panicking() {
        HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |info| {
                if !IS_RUNNING.get() {
                    usual(info);
                }
            }));
        });
    }
}

/// Returns the budget after the change.
#[inline(always)]
pub(crate) fn update_budget(change: impl FnOnce(&mut Budget)) -> Budget {
    BUDGET.with_borrow_mut(|budget| {
        change(budget);
        *budget
    })
}

#[derive(Clone, Copy)]
struct Meter {
    started: Instant,
    /// When memory was last measured.
    measured: Duration,
    first_bytes: Option<usize>,
    grown: usize,
}

pub(crate) fn usage() -> Usage {
    let start = || Meter { started: Instant::now(), measured: Duration::ZERO, first_bytes: None, grown: 0 };
    let mut meter = METER.get().unwrap_or_else(start);
    let elapsed = meter.started.elapsed();
    if elapsed >= meter.measured + BETWEEN_MEMORY_READINGS {
        let bytes = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        (meter.measured, meter.grown) =
            (elapsed, bytes.saturating_sub(*meter.first_bytes.get_or_insert(bytes)));
    }
    METER.set(Some(meter));
    Usage { elapsed, grown: meter.grown }
}
