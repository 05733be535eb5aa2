// Makes the cover the guard's goal, and keeps its allies out of it.
fn tick(ctx) {
    ctx.set("@goal", ctx.get("cover").at);
    ctx.emit(#{ op: "claim", at: ctx.get("cover").at });
    Status::Success
}
