// The cells examined for each dot found, along the path and around its end.

fn cost(ctx, command, active) {
    let found = ctx.world.survey(command, ctx.params.radius);
    found.cells.to_float() / max(found.dots.to_float(), 0.1)
}
