// Picks any direction, wall or not.

fn command(ctx) {
    ["up", "down", "left", "right"][(ctx.random() * 4.0).to_int()]
}
