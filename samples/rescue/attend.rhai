// Goes to the nearest thing in sight that is this agent's job, and works on it.
// @param job: Job -- What to look for.
// @param work: Act -- What to do there.

fn nearest(ctx) {
    for seen in ctx.world[ctx.params.job] {
        if seen.distance <= 1 || ctx.world.step_towards(seen.cell) != () { return seen; }
    }
}

fn applicable(ctx) { nearest(ctx) != () }

fn command(ctx) {
    let seen = nearest(ctx);
    if seen.distance > 1 {
        #{ act: "move", cell: ctx.world.step_towards(seen.cell) }
    } else {
        #{ act: if seen.buried == 0 { "load" } else { ctx.params.work }, cell: seen.cell }
    }
}
