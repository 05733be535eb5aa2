// Decides which way the goal is.

fn tick(ctx) {
    ctx.set("direction", if ctx.get("goal") < ctx.world.robot { "left" } else { "right" });
    Status::Success
}
