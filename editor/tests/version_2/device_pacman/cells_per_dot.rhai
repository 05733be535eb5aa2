// The cells examined for each dot found, along the path and around its end.
// @param radius: int in 0..10 (steps) = 3 -- How far around the end of a path dots count.

fn cost(ctx, command, active) {
    let found = ctx.world.survey(command, ctx.params.radius);
    found.cells.to_float() / max(found.dots.to_float(), 0.1)
}
