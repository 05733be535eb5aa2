// Goes after a scared ghost while there is time to catch it.

fn prey(ctx) {
    for ghost in ctx.world.ghosts {
        if ghost.distance < ctx.params.distance && ghost.scared_for > ctx.params.scared_ticks {
            return ghost;
        }
    }
}

fn applicable(ctx) { prey(ctx) != () }

fn committed(ctx) { prey(ctx) != () }

fn command(ctx) { ctx.world.path_to(prey(ctx).cell) }
