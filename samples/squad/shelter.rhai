// How good a cover is: near the guard, and far from the threat.
// @param safety: float in 0..1 = 0.6 -- How much the distance from the threat counts.
import "arbitree/curves" as curves;
import "geo" as geo;

fn cost(ctx, command, active) {
    let cover = ctx.get("cover");
    let away = curves::smoothstep(geo::distance(cover.at, ctx.get("@lead") ?? ctx.world.sound), 2.0, 18.0);
    ctx.params.safety * away + (1.0 - ctx.params.safety) * curves::linear(cover.distance, 30.0, 0.0)
}
