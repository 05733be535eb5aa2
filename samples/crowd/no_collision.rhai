// Rejects a step to where somebody is, or to where somebody with a lower number could step too.

fn verify(ctx, command) {
    if command == "wait" { return true; }
    let next = ctx.world.beside(command);
    if next == () { return "an obstacle is there"; }
    for other in ctx.world.others {
        let gap = abs(other.x - next.x) + abs(other.y - next.y);
        if gap == 0 { return `agent ${other.agent} is there`; }
        if gap == 1 && other.agent < ctx.agent { return `agent ${other.agent} has the right of way`; }
    }
    true
}
