// Passes a command if the cars in its lane could still avoid each other.
// @param reaction: float in 0..3 (s) = 0.4 -- How long the car behind takes to start braking.

// The gap that a car needs to slow to the speed of the one in front, at 4 m/s².
fn needed(ctx, rear, front) {
    let closing = max(0.0, rear - front);
    2.0 + rear * ctx.params.reaction + closing * closing / 8.0
}

fn verify(ctx, command) {
    let lane = ctx.world.lanes[command.lane];
    let speed = ctx.world.speed;
    for car in [lane?.ahead, ctx.world.ahead] {
        if car != () && car.gap < needed(ctx, speed, car.speed) {
            return `the gap ahead is ${car.gap.round()} m`;
        }
    }
    let car = lane?.behind;
    if command.lane != "keep" && car != () && car.gap < needed(ctx, car.speed, speed) {
        return `the gap behind is ${car.gap.round()} m`;
    }
    true
}
