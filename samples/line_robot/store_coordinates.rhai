// Puts what the rest of the tree needs on the blackboard.

fn tick(ctx) {
    ctx.set("size", ctx.world.size);
    ctx.set("load", ctx.world.load);
    ctx.set("target", ctx.world.target);
    Status::Success
}
