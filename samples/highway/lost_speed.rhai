// How much slower than the limit the command's lane will be over the next seconds.
// @param change: float in 0..10 (m/s) = 1.0 -- What another lane must gain to be worth the change.
import "traffic" as traffic;

fn cost(ctx, command, active) {
    let lost = 30.0 - traffic::speed_behind(ctx.world.lanes[command.lane]?.ahead, 8.0);
    if command.lane == "keep" { lost } else { lost + ctx.params.change }
}
