// Picks the load up or puts it down, as the parameter `command` says.
// @param command: "pick" | "place" = "pick"

fn tick(ctx) {
    ctx.emit(ctx.params.command);
    Status::Success
}
