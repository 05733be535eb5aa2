// Charges until the battery is full.

fn tick(ctx) {
    if ctx.world.charge == ctx.world.battery {
        return Status::Success;
    }
    ctx.emit("charge");
    Status::Running
}
