// Heads for the closest dot.

fn applicable(ctx) { ctx.world.dots_left > 0 }

fn command(ctx) { ctx.world.path_to(ctx.world.closest_dot()) }
