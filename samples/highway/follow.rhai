// Stays in the lane, behind the car in front.
import "traffic" as traffic;

fn command(ctx) {
    #{ lane: "keep", speed: traffic::speed_in(ctx.world, ctx.world.lanes.keep) }
}
