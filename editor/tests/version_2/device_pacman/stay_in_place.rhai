// Turns back and forth. The cell that Pac-Man came from is never a wall.

fn command(ctx) {
    #{ up: "down", down: "up", left: "right", right: "left" }[ctx.world.heading]
}
