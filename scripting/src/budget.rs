//! What one call may spend.
//!
//! Rhai's own count of operations misses those inside callbacks, so they are counted here.

use core::time::Duration;

use arbitree_agent::Deadline;

use crate::{closures, thread};

pub(crate) const LEAF_OPERATIONS: u32 = arbitree_agent::script::MOST_OPERATIONS;
#[cfg(feature = "std")]
pub(crate) const WORLD_OPERATIONS: u32 = 10_000_000;

/// Operations bound neither time nor memory, as one of them may copy a large value.
const BACKSTOP: (Duration, usize) = (Duration::from_millis(500), 512 << 20);
/// A call that was within it once gets far more, so that a busy machine does not change the past.
const BACKSTOP_WHEN_REPEATED: (Duration, usize) = (Duration::from_secs(20), 2 << 30);

/// Short calls end before the clock is first read.
const OPERATIONS_PER_CLOCK_READING: u32 = 64;

/// Why a call was cut short.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spent {
    Operations(u32),
    TimeOrMemory,
}

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    used: u32,
    operations: u32,
    next_reading: u32,
    is_repeat: bool,
}

impl Budget {
    pub(crate) const NONE: Self = Self { used: 0, operations: 0, next_reading: 0, is_repeat: false };
}

/// Runs `call` with a fresh budget.
#[inline(always)]
pub(crate) fn within<T>(operations: u32, deadline: Deadline, call: impl FnOnce() -> T) -> T {
    struct Cleanup;
    impl Drop for Cleanup {
        fn drop(&mut self) {
            closures::cut_cycles();
        }
    }
    let is_repeat = deadline == Deadline::WasMet;
    thread::run(Budget { used: 0, operations, next_reading: OPERATIONS_PER_CLOCK_READING, is_repeat }, || {
        let _cleanup = Cleanup;
        call()
    })
}

/// Counts one operation.
pub(crate) fn spend() -> Option<Spent> {
    spend_against(1)
}

/// Counts one operation against a multiple of the budget.
#[inline]
pub(crate) fn spend_against(multiple: u32) -> Option<Spent> {
    let Budget { used, operations, next_reading, is_repeat } =
        thread::update_budget(|budget| budget.used = budget.used.saturating_add(1));
    if used > operations.saturating_mul(multiple) {
        return Some(Spent::Operations(operations));
    }
    if used < next_reading {
        return None;
    }
    let (time, bytes) = if is_repeat { BACKSTOP_WHEN_REPEATED } else { BACKSTOP };
    let usage = thread::usage();
    let is_spent = usage.elapsed > time || usage.grown > bytes;
    // Once a call holds much, each operation may copy that much. A call that is spent stays so.
    let interval = if usage.grown > bytes / 32 || is_spent { 0 } else { OPERATIONS_PER_CLOCK_READING };
    thread::update_budget(|budget| budget.next_reading = used.saturating_add(interval));
    is_spent.then_some(Spent::TimeOrMemory)
}

/// How many operations the call has taken so far.
#[cfg(feature = "std")]
pub(crate) fn used() -> u32 {
    thread::update_budget(|_| {}).used
}

/// Takes back one operation that Arbitree has added to the script.
pub(crate) fn refund() {
    thread::update_budget(|budget| budget.used = budget.used.saturating_sub(1));
}

/// What the call has taken since it was first asked.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) elapsed: Duration,
    /// By how many bytes the process has grown.
    pub(crate) grown: usize,
}
