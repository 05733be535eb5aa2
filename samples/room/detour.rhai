// Takes a few random steps. `this` is the node's own memory.

fn applicable(ctx) { !ctx.world.open.is_empty() }

fn gain_control(ctx) { this.ends_at = ctx.tick + ctx.params.steps; }

fn committed(ctx) { ctx.tick < this.ends_at }

fn command(ctx) { ctx.world.open[(ctx.random() * ctx.world.open.len()).to_int()] }
