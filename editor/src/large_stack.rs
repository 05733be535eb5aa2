//! Running work that parses or runs scripts, which needs more stack than a usual thread has.

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(arbitree_scripting::STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(|error| format!("cannot start a thread: {error}"))?
            .join()
            .map_err(|_| "the work stopped on an internal error".into())
    })
}
