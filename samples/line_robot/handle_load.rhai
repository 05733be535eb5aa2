// Picks the load up or puts it down, as the parameter `command` says.

fn tick(ctx) {
    ctx.emit(ctx.params.command);
    Status::Success
}
