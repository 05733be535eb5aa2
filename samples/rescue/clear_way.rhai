// Rejects driving into a blockade.

fn verify(ctx, command) {
    let cell = command.cell;
    if command.act == "move" && ctx.world.blockades.some(|seen| seen.cell == cell) { `cell ${cell} is blocked` } else { true }
}
