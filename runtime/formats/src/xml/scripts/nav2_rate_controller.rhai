// Nav2's RateController: ticks its child at the start, while that is running, and then again 1/`hz`
// seconds after each success. In between it gives the child's last result.

fn next(ctx, last) {
    if last != () {
        this.status = last.status;
        if last.status == Status::Success { this.succeeded_at = ctx.time; }
        return last.status;
    }
    // A tick in which it was left out means that its parent has started anew.
    let is_new = this.ticked_at == () || ctx.tick > this.ticked_at + 1;
    this.ticked_at = ctx.tick;
    let is_due = is_new || this.status != Status::Success || ctx.time - this.succeeded_at >= 1.0 / (ctx.params.hz ?? 10.0) - 1e-9;
    if is_due { 0 } else { this.status }
}

fn halt(ctx) { this.ticked_at = (); }
