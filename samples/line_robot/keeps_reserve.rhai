// Rejects a step after which the battery would not last back to the charger.

fn verify(ctx, command) {
    let world = ctx.world;
    let step = switch command { "left" => -1, "right" => 1, _ => 0 };
    let way_back = abs(world.robot + step - world.charger);
    if step == 0 || way_back < world.charge {
        true
    } else {
        `${world.charge - 1} steps left, ${way_back} to the charger`
    }
}
