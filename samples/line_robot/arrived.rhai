fn check(ctx) { ctx.world.robot == ctx.get("goal") }
