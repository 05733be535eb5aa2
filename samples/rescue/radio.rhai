// Tells the others what this agent sees and cannot deal with, and puts the nearest call for its own
// job on the blackboard.
// @param job: Job -- The calls that this agent answers.

fn tick(ctx) {
    let world = ctx.world;
    this.calls = this.calls ?? [];
    this.told = (this.told ?? []).filter(|news| ctx.tick < news.ends);
    for message in world.messages {
        if message.job == ctx.params.job && message.cell !in this.calls { this.calls.push(message.cell); }
    }
    // From next to it, the agent sees for itself.
    this.calls.retain(|cell| world.distance(cell) > 1);
    this.calls.sort(|a, b| world.distance(a) - world.distance(b));
    ctx.set("call", this.calls.find(|cell| world.step_towards(cell) != ()));

    // Only four messages are heard in a tick, so news is not repeated at once.
    for job in ["civilians", "fires", "blockades"] {
        if job == ctx.params.job && world.carrying == false { continue; }
        for seen in world[job] {
            if !this.told.some(|news| news.job == job && news.cell == seen.cell) {
                this.told.push(#{ job: job, cell: seen.cell, ends: ctx.tick + 30 });
                ctx.emit(#{ act: "say", job: job, cell: seen.cell });
                return Status::Running;
            }
        }
    }
    Status::Running
}
