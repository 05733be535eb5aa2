// A sketch of the level. Pick a tool in the bar at the bottom, then click in the yard.
//   walk: the thief goes there   stone: a noise   knife: hurts a guard   flash: stuns guards nearby

fn point(x, y) { #{ x: x, y: y } }
fn dist(a, b) { (a.x - b.x).hypot(a.y - b.y) }
fn tools() { ["walk", "stone", "knife", "flash"] }

fn init(params, seed) {
    this.walls = [[10.0, 5.0, 2.0, 5.0], [18.0, 13.0, 5.0, 2.0], [27.0, 5.0, 2.0, 5.0]];
    this.covers = [point(9.0, 7.5), point(13.0, 7.5), point(20.5, 12.0), point(20.5, 16.0), point(26.0, 7.5), point(30.0, 7.5)];
    this.thieves = [#{ at: point(2.0, 19.0), goal: point(2.0, 19.0), hp: 100.0 }, #{ at: point(38.0, 21.0), goal: point(38.0, 21.0), hp: 100.0 }];
    this.guards = [];
    for g in [["guard", 4.0, 2.5, 16.0, 2.5], ["guard", 15.0, 11.0, 25.0, 11.0], ["archer", 22.0, 2.5, 36.0, 2.5], ["brute", 33.0, 12.0, 33.0, 5.0]] {
        this.guards.push(#{ role: g[0], at: point(g[1], g[2]), posts: [point(g[1], g[2]), point(g[3], g[4])],
            hp: 100.0, events: [], sound: point(0.0, 0.0), path_in: -1, target: -1, cover: (), doing: "stand" });
    }
    this.tool = "walk";
    this.sight = params.sight ?? 7.0;
    this.ring = ();
    // For tests: the thief walks into the yard by itself.
    if params.intruder == true { this.thieves[0].goal = point(16.0, 11.0); }
}

fn agents() { this.guards.len() }
fn role(agent) { this.guards[agent].role }
fn position(agent) { let at = this.guards[agent].at; [at.x, at.y] }

fn in_wall(walls, x, y) {
    for w in walls { if x > w[0] && x < w[0] + w[2] && y > w[1] && y < w[1] + w[3] { return true; } }
    false
}

fn clear(walls, a, b) {
    for i in 1..10 {
        let t = i.to_float() / 10.0;
        if in_wall(walls, a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t) { return false; }
    }
    true
}

fn visible(agent, to) { clear(this.walls, this.guards[agent].at, to) }

// One step towards `to`, sliding along walls.
fn moved(walls, at, to, step) {
    let d = dist(at, to);
    if d <= step { return point(to.x, to.y); }
    let x = at.x + (to.x - at.x) / d * step;
    let y = at.y + (to.y - at.y) / d * step;
    if !in_wall(walls, x, y) { point(x, y) }
    else if !in_wall(walls, at.x, y) { point(at.x, at.y + step) }
    else { point(at.x + step, at.y) }
}

fn observe(agent) {
    let me = this.guards[agent];
    let targets = [];
    for (thief, id) in this.thieves {
        let d = dist(me.at, thief.at);
        if thief.hp > 0.0 && d < this.sight && clear(this.walls, me.at, thief.at) {
            let attackers = 0;
            for (other, n) in this.guards { if n != agent && other.target == id { attackers += 1; } }
            targets.push(#{ id: id, at: thief.at, distance: d, hp: thief.hp, attackers: attackers });
        }
    }
    let covers = [];
    for at in this.covers {
        let taken = false;
        for (other, n) in this.guards { if n != agent && other.cover == at { taken = true; } }
        covers.push(#{ at: at, distance: dist(me.at, at), taken: taken });
    }
    #{ at: me.at, hp: me.hp, posts: me.posts, sound: me.sound, yard: 0, targets: targets, covers: covers,
       path: if me.path_in < 0 { "none" } else if me.path_in > 0 { "pending" } else { "ready" } }
}

fn events(agent) { this.guards[agent].events }

fn tell(name, at, radius) {
    for n in 0..this.guards.len() {
        if dist(this.guards[n].at, at) < radius && this.guards[n].events.len() < 4 {
            this.guards[n].events.push(#{ name: name });
            this.guards[n].sound = at;
        }
    }
}

fn step(commands) {
    for n in 0..this.guards.len() {
        this.guards[n].events = [];
        this.guards[n].target = -1;
        if this.guards[n].path_in > 0 { this.guards[n].path_in -= 1; }
    }
    for n in 0..this.guards.len() {
        if this.guards[n].hp <= 0.0 {
            if this.guards[n].doing != "dead" { remove_agent(n); }
            this.guards[n].doing = "dead";
            continue;
        }
        for c in commands[n] {
            this.guards[n].doing = c.op;
            switch c.op {
                "move" => this.guards[n].at = moved(this.walls, this.guards[n].at, c.at, c.speed * dt()),
                "path" => this.guards[n].path_in = 3,
                "claim" => this.guards[n].cover = c.at,
                "heal" => this.guards[n].hp = min(100.0, this.guards[n].hp + 15.0 * dt()),
                "strike" | "shoot" | "slam" => {
                    this.guards[n].target = c.target;
                    this.thieves[c.target].hp -= if c.op == "slam" { 15.0 } else { 4.0 };
                }
            }
        }
    }
    for n in 0..this.thieves.len() {
        this.thieves[n].at = moved(this.walls, this.thieves[n].at, this.thieves[n].goal, 5.0 * dt());
    }
}

fn pointer(event) {
    let at = point(event.x, event.y);
    if event.y > 23.0 {
        if event.kind == "press" { this.tool = tools()[min(3, max(0, (event.x / 10.0).to_int()))]; }
    } else if this.tool == "walk" {
        this.thieves[0].goal = at;
    } else if event.kind == "press" {
        this.ring = at;
        if this.tool == "stone" { this.tell("noise", at, 10.0); }
        if this.tool == "flash" { this.tell("stun", at, 4.0); }
        if this.tool == "knife" {
            for n in 0..this.guards.len() {
                if dist(this.guards[n].at, at) < 2.5 {
                    this.guards[n].hp = max(0.0, this.guards[n].hp - 40.0);
                    this.guards[n].events.push(#{ name: "hit" });
                    this.guards[n].sound = this.thieves[0].at;
                }
            }
        }
    }
}

fn metrics() { #{ thief_hp: this.thieves[0].hp } }

fn draw() {
    let shapes = [rect(0, 0, 40, 23, "#20262f")];
    for w in this.walls { shapes.push(rect(w[0], w[1], w[2], w[3], "#566173")); }
    for c in this.covers { shapes.push(circle(c.x, c.y, 0.25, "#4f8f6b")); }
    if this.ring != () { shapes.push(circle(this.ring.x, this.ring.y, 0.4, "#ffd866")); }
    for g in this.guards {
        shapes.push(circle(g.at.x, g.at.y, this.sight, "#ffffff0c"));
        shapes.push(circle(g.at.x, g.at.y, 0.6, #{ guard: "#e0a040", archer: "#70c070", brute: "#e06060" }[g.role]));
        shapes.push(text(g.at.x, g.at.y + 1.4, `${g.doing} ${g.hp.to_int()}`, 1.0, "#d0d6e0"));
    }
    for t in this.thieves { shapes.push(circle(t.at.x, t.at.y, 0.5, if t.hp > 0.0 { "#6fb4ff" } else { "#445566" })); }
    for (tool, n) in tools() {
        shapes.push(rect(n * 10, 23.2, 9.8, 2.5, if tool == this.tool { "#3b6ea8" } else { "#2c3440" }));
        shapes.push(text(n * 10 + 5, 24.4, tool, 1.4, "#ffffff"));
    }
    #{ shapes: shapes, origin: [0, 0], size: [40, 26] }
}
