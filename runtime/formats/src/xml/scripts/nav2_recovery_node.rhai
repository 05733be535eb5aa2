// Nav2's RecoveryNode: succeeds only if its first child does. When that fails, the second child
// recovers and the first is tried again, up to `number_of_retries` times.

fn next(ctx, last) {
    if last == () { return this.current ?? 0; }
    if last.status == Status::Running { return Status::Running; }
    let retries = this.retries ?? 0;
    if last.index == 0 && last.status == Status::Failure && retries < (ctx.params.number_of_retries ?? 1) {
        this.current = 1;
    } else if last.index == 1 && last.status == Status::Success {
        this.current = 0;
        this.retries = retries + 1;
    } else {
        this.halt(ctx);
        return if last.index == 0 { last.status } else { Status::Failure };
    }
    this.current
}

fn halt(ctx) {
    this.current = 0;
    this.retries = 0;
}
