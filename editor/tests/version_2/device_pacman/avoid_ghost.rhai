// Runs straight away from the nearest ghost. It is naive on purpose and never looks for walls:
// when it steers into one, no_walls rejects it and the next option takes over.
// @param distance: int in 0..20 (steps) = 5 -- It flees from a ghost that is nearer.
// @param safe_distance: int in 0..20 (steps) = 7 -- It flees until the ghost is this far.

fn ghost_within(ctx, steps) {
    let ghost = ctx.world.nearest_ghost();
    ghost != () && ghost.distance < steps
}

fn applicable(ctx) { ghost_within(ctx, ctx.params.distance) }

fn committed(ctx) { ghost_within(ctx, ctx.params.safe_distance) }

fn command(ctx) {
    let ghost = ctx.world.nearest_ghost();
    ctx.note(`a ghost is ${ghost.distance} steps away`);
    let dx = ctx.world.pacman.x - ghost.cell.x;
    let dy = ctx.world.pacman.y - ghost.cell.y;
    if dx.abs() > dy.abs() {
        if dx > 0 { "right" } else { "left" }
    } else {
        if dy > 0 { "down" } else { "up" }
    }
}
