fn init(params, seed) { this.level = 0.0; this.goal = params.goal; }
fn observe(agent) { #{ level: this.level, valve: "open", alarms: [] } }
fn step(commands) { for flow in commands[0] { this.level += flow - 0.1 * random(); } }
fn outcome() { if this.level >= this.goal { "success" } }
