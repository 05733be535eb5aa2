// Goes after a scared ghost while there is time to catch it.
// @param distance: int in 0..20 (steps) = 5 -- It chases a ghost that is nearer.
// @param scared_ticks: int in 0..50 (ticks) = 5 -- The ghost must stay scared for longer.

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
