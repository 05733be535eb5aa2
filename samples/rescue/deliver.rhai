// Takes the civilian on board to the refuge.

fn applicable(ctx) { ctx.world.carrying }

fn command(ctx) {
    let refuge = ctx.world.refuge;
    let next = ctx.world.step_towards(refuge);
    if ctx.world.distance(refuge) <= 1 {
        #{ act: "unload" }
    } else if next != () {
        #{ act: "move", cell: next }
    } else {
        ctx.note("every way to the refuge is blocked");
        #{ act: "rest" }
    }
}
