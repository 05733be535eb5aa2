//! Threads for work that reads or runs graphs and scripts, which needs more stack than a usual thread has.

use std::thread::Builder;

/// On a smaller stack, the interpreter switches to one of this size. The memory is only reserved, not used.
pub const STACK_BYTES: usize = 256 << 20;

/// `job` names the thread in a debugger, and in the message of a panic.
pub fn with_large_stack(job: &str) -> Builder {
    Builder::new().name(format!("arbitree {job}")).stack_size(STACK_BYTES)
}

/// Does `work` on such a thread, and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        with_large_stack("work")
            .spawn_scoped(scope, work)
            .map_err(|error| format!("cannot start a thread: {error}"))?
            .join()
            .map_err(|_| "the work stopped on an internal error".into())
    })
}
