// Passes a command, or rejects it with a reason.
// @param forbidden: any = "forbidden" -- The command to reject.
fn verify(ctx, command) {
    if command == ctx.params.forbidden { "that is not allowed" } else { true }
}
