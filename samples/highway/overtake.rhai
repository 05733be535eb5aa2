// Changes to the next lane. Whether there is room is up to the verifier.
// @param side: text -- "left" or "right"
import "traffic" as traffic;

fn applicable(ctx) {
    !ctx.world.changing && ctx.world.lanes[ctx.params.side] != ()
}

fn command(ctx) {
    #{ lane: ctx.params.side, speed: traffic::speed_in(ctx.world, ctx.world.lanes[ctx.params.side]) }
}
