// Drives to the call that the radio has picked.

fn applicable(ctx) { ctx.get("call") != () }

fn command(ctx) { #{ act: "move", cell: ctx.world.step_towards(ctx.get("call")) } }
