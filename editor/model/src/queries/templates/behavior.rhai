// Says when it applies, and proposes a command.

// Can it start now?
fn applicable(ctx) {
    true
}

// Once it has control, does it want to keep it?
fn committed(ctx) {
    false
}

// What the agent should do in this tick.
fn command(ctx) {
    ctx.node
}
