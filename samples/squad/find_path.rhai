// Stands in for the game's path search, which takes some frames.
fn tick(ctx) {
    if this.asked != true {
        this.asked = true;
        ctx.emit(#{ op: "path", at: ctx.get("@goal") });
        return Status::Running;
    }
    if ctx.world.path == "pending" { return Status::Running; }
    this.asked = false;
    if ctx.world.path == "ready" { Status::Success } else { Status::Failure }
}

fn halt(ctx) { this.asked = false; }
