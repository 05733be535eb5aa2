// Drives to the nearest part of the city that this agent has not seen lately.

fn applicable(ctx) { ctx.world.unseen(0.0) != () }

fn gain_control(ctx) { this.goal = ctx.world.unseen(ctx.random()); }

fn committed(ctx) { ctx.world.step_towards(this.goal) != () }

fn command(ctx) { #{ act: "move", cell: ctx.world.step_towards(this.goal) } }
