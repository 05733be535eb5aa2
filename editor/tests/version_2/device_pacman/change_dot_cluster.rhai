// Heads for another group of dots, and sticks with it until it is there.

fn applicable(ctx) { ctx.world.other_cluster() != () }

fn gain_control(ctx) { this.target = ctx.world.other_cluster(); }

fn committed(ctx) { ctx.world.has_dot(this.target) }

fn command(ctx) { ctx.world.path_to(this.target) }
