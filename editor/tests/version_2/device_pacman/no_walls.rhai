// Rejects a step into a wall.

fn verify(ctx, command) {
    let wall = ctx.world.first_wall(command);
    if wall == () { true } else { `wall at (${wall.x}, ${wall.y})` }
}
