// How good a target is: near, weak, and left alone by the allies.
import "arbitree/curves" as curves;

fn cost(ctx, command, active) {
    let target = ctx.get("target");
    0.5 * curves::linear(target.distance, 12.0, 0.0)
        + 0.3 * curves::linear(target.hp, 100.0, 0.0)
        + 0.2 * curves::linear(target.attackers.to_float(), 3.0, 0.0)
}
