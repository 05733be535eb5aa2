// Takes the shortest way that treats the others in sight as obstacles.

fn applicable(ctx) { ctx.world.way_around != () }

fn command(ctx) { ctx.world.way_around }
