// Succeeds if something is true.
fn check(ctx) {
    ctx.tick >= 0
}
