//! What one call may spend.
//!
//! Rhai's own count of operations misses those inside callbacks, so they are counted here.

use std::cell::Cell;
use std::time::{Duration, Instant};

use arbitree_agent::Deadline;

pub(crate) const LEAF_OPERATIONS: u32 = 250_000;

/// Operations do not bound time, as one of them may copy a large value.
const TIME: Duration = Duration::from_millis(500);
/// A call that was in time once gets far longer, so that a busy machine does not change the past.
const TIME_WHEN_REPEATED: Duration = Duration::from_secs(20);
/// Short calls end before the clock is first read.
const OPERATIONS_PER_CLOCK_READING: u32 = 64;

/// Why a call was cut short.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spent {
    Operations(u32),
    Time,
}

thread_local! {
    static USED: Cell<u32> = const { Cell::new(0) };
    static ALLOWED: Cell<(u32, Duration)> = const { Cell::new((LEAF_OPERATIONS, TIME)) };
    static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `call` with a fresh budget, on a stack that the deepest value cannot overflow.
pub(crate) fn within<T>(operations: u32, deadline: Deadline, call: impl FnOnce() -> T) -> T {
    USED.set(0);
    STARTED.set(None);
    let time = if deadline == Deadline::WasMet { TIME_WHEN_REPEATED } else { TIME };
    ALLOWED.set((operations, time * (operations / LEAF_OPERATIONS).clamp(1, 10)));
    stacker::maybe_grow(crate::STACK_BYTES / 2, crate::STACK_BYTES, call)
}

/// Counts one operation.
pub(crate) fn spend() -> Option<Spent> {
    let used = USED.get().saturating_add(1);
    USED.set(used);
    let (operations, time) = ALLOWED.get();
    if used > operations {
        return Some(Spent::Operations(operations));
    }
    if !used.is_multiple_of(OPERATIONS_PER_CLOCK_READING) {
        return None;
    }
    let started = STARTED.get().unwrap_or_else(Instant::now);
    STARTED.set(Some(started));
    (started.elapsed() > time).then_some(Spent::Time)
}
