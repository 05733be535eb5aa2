// One step in the direction that set_direction chose.

fn tick(ctx) {
    ctx.emit(ctx.get("direction"));
    Status::Success
}
