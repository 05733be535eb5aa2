// Sometimes steps anywhere, so that two who face each other do not wait for ever.

fn applicable(ctx) { ctx.random() < ctx.params.chance }

fn command(ctx) { ctx.world.open[(ctx.random() * ctx.world.open.len()).to_int()] }
