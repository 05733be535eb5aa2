// A graph in a program's own loop, with its own types. Edit the graph while it runs, or watch it:
//
// cargo run --example own_loop -- editor/examples/heating.json
// cargo run -- attach 127.0.0.1:7878

use arbitree::agent::leaf;
use arbitree::graph::Kind;
use arbitree::sim::link::{Host, HostError, HostOptions, Serve};

#[derive(serde::Serialize)]
struct Sensors {
    celsius: f64,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Heat,
    Idle,
}

fn main() -> Result<(), HostError> {
    let graph = std::env::args().nth(1).unwrap_or("heating.json".into());
    let is_night = leaf::condition(|ctx| Ok(ctx.tick() % 240 >= 160));
    let registry = arbitree::registry().native("is_night", Kind::Condition, "Whether all sleep.", is_night);
    let mut host =
        Host::open(graph, registry, HostOptions::default().serve(Serve::default().allow_control()))?;

    let mut sensors = Sensors { celsius: 15.0 };
    loop {
        host.metric("celsius", sensors.celsius);
        for command in host.tick(&sensors)? {
            sensors.celsius += match command {
                Command::Heat => 0.3,
                Command::Idle => -0.1,
            };
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
