// A world. `this` is its state, and random() follows the seed.
fn init(params, seed) { this.done = 0; }

// What the leaves see as ctx.world.
fn observe(agent) { #{ done: this.done } }

// Carries out one tick's commands: an array of them for each agent. refuse(reason) turns one down.
fn step(commands) { this.done += commands[0].len(); }

// These are optional.
fn outcome() { if this.done >= 100 { "success" } }

fn metrics() { #{ done: this.done } }

fn draw() { [rect(0, 0, 100, 10, "#273044"), rect(0, 0, this.done, 10, "#6fb4ff")] }
