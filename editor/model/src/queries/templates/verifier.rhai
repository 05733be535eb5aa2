// Passes a command, or rejects it with a reason.
fn verify(ctx, command) {
    if command == "forbidden" { "that is not allowed" } else { true }
}
