// Nav2's RoundRobin: tries its children in turn until one succeeds, and starts behind that one the next
// time. It fails when all have failed in a row or, without `wrap_around`, when all have had their turn.

fn next(ctx, last) {
    this.turn = this.turn ?? 0;
    if last != () {
        if last.status == Status::Running { return Status::Running; }
        this.turn += 1;
        this.failures = if last.status == Status::Success { 0 } else { (this.failures ?? 0) + 1 };
        if last.status == Status::Success { return Status::Success; }
    }
    if this.turn >= ctx.children && ctx.params.wrap_around == true { this.turn = 0; }
    if this.turn < ctx.children && (this.failures ?? 0) < ctx.children { return this.turn; }
    this.halt(ctx);
    Status::Failure
}

fn halt(ctx) {
    this.turn = 0;
    this.failures = 0;
}
