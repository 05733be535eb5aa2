// A world in Rust with a native leaf, and the whole editor and command line around it.
//
// cargo run --example own_world -- editor/examples/heating.json

use std::sync::Arc;

use arbitree::agent::{Observation, Value, leaf};
use arbitree::graph::Kind;
use arbitree::sim::{Color, Dice, Drawing, Metrics, Turn, World, WorldResult, WorldType};

fn main() -> std::process::ExitCode {
    let heating = WorldType::new("heating", |params| {
        Ok(Room { outside: params.number("outside", -40.0..=40.0)?, ..Room::default() })
    })
    .param("outside", 5.0, "The temperature outside.");
    let is_night = leaf::condition(|ctx| Ok(ctx.tick() % 240 >= 160));
    arbitree::main(arbitree::registry().world(heating).native(
        "is_night",
        Kind::Condition,
        "Whether all sleep.",
        is_night,
    ))
}

/// A clone is a snapshot, so all state is in here, the dice too.
#[derive(Clone, Default)]
struct Room {
    outside: f64,
    celsius: f64,
    dice: Dice,
}

impl World for Room {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        (self.celsius, self.dice) = (15.0, Dice::new(seed));
        Ok(())
    }

    fn observe(&self, _agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(Value::map([("celsius", self.celsius.into())])))
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        let heats = turn.commands(0).contains(&"heat".into());
        self.celsius +=
            0.02 * self.dice.unit() * (self.outside - self.celsius) + if heats { 0.4 } else { 0.0 };
        Ok(())
    }

    fn metrics(&self) -> Metrics {
        Metrics::from([("celsius".into(), self.celsius.into())])
    }

    fn draw(&self) -> Drawing {
        let mut drawing = Drawing::new([30.0, 10.0], Color::hex(0x11151f));
        drawing.rect([1.0, 4.0], [self.celsius as f32, 2.0], 1.0, Color::hex(0xff8a2b));
        drawing
    }
}
