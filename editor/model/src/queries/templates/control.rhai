// Runs its children in order until one does not succeed.
// `last` is () at first, then #{ index, status } of the child just ticked.
fn next(ctx, last) {
    if last == () {
        0
    } else if last.status == Status::Success && last.index + 1 < ctx.children {
        last.index + 1
    } else {
        last.status
    }
}
