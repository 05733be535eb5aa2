//! What one call may spend.
//!
//! Rhai's own count of operations misses those inside callbacks, so they are counted here.

use core::time::Duration;

use arbitree_agent::Deadline;

use crate::thread;

pub(crate) const LEAF_OPERATIONS: u32 = 250_000;

#[cfg(feature = "std")]
pub(crate) const WORLD_OPERATIONS: u32 = 10_000_000;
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

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    used: u32,
    operations: u32,
    is_repeat: bool,
}

impl Budget {
    pub(crate) const NONE: Self = Self { used: 0, operations: 0, is_repeat: false };

    pub(crate) fn less_one(self) -> Self {
        Self { used: self.used.saturating_add(1), ..self }
    }
}

/// Runs `call` with a fresh budget.
pub(crate) fn within<T>(operations: u32, deadline: Deadline, call: impl FnOnce() -> T) -> T {
    thread::run(Budget { used: 0, operations, is_repeat: deadline == Deadline::WasMet }, call)
}

/// Counts one operation.
pub(crate) fn spend() -> Option<Spent> {
    let Budget { used, operations, is_repeat } = thread::count();
    if used > operations {
        return Some(Spent::Operations(operations));
    }
    let time = if is_repeat { TIME_WHEN_REPEATED } else { TIME };
    (used.is_multiple_of(OPERATIONS_PER_CLOCK_READING) && thread::elapsed() > time).then_some(Spent::Time)
}
