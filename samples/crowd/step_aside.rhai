// Sometimes steps anywhere, so that two who face each other do not wait for ever.
// @param chance: float in 0..1 = 0.5 -- How often it steps aside when it is blocked.

fn applicable(ctx) { ctx.random() < ctx.params.chance }

fn command(ctx) { ctx.world.open[(ctx.random() * ctx.world.open.len()).to_int()] }
