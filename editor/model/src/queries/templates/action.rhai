// Does something, for one tick or many. `ctx.emit(command)` sends the world a command.
fn tick(ctx) {
    this.ticks = (this.ticks ?? 0) + 1;
    if this.ticks < 3 {
        return Status::Running;
    }
    this.ticks = 0;
    Status::Success
}

// Called when it is stopped while running.
fn halt(ctx) {
    this.ticks = 0;
}
