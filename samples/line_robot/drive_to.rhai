// Drives to the place that the parameter `place` names: "load", "target" or "charger".
// @param place: "load" | "target" | "charger" = "load"

fn tick(ctx) {
    let distance = ctx.world[ctx.params.place] - ctx.world.robot;
    if distance == 0 {
        return Status::Success;
    }
    ctx.emit(if distance < 0 { "left" } else { "right" });
    Status::Running
}
