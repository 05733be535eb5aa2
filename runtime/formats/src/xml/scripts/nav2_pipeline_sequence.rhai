// Nav2's PipelineSequence: a sequence that goes on ticking the children before the furthest one that
// has run. It fails as soon as any child does, and succeeds when the last one does.

fn next(ctx, last) {
    if last == () { return 0; }
    if last.status == Status::Running && last.index >= (this.furthest ?? 0) {
        this.furthest = last.index;
        return Status::Running;
    }
    if last.status != Status::Failure && last.index + 1 < ctx.children { return last.index + 1; }
    this.furthest = 0;
    if last.status == Status::Failure { Status::Failure } else { Status::Success }
}

fn halt(ctx) { this.furthest = 0; }
