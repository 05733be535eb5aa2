//! Seeded random numbers for worlds.

use arbitree_core::random;

/// A small generator that is cloned with its world, and gives the same numbers in every version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dice {
    seed: u64,
    draws: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed: random::mix(random::stream("world"), seed), draws: 0 }
    }

    /// Another generator, which depends on this one's state and on `label`.
    pub fn fork(&self, label: u64) -> Self {
        Self { seed: random::mix(random::mix(self.seed, self.draws), !label), draws: 0 }
    }

    /// A number in `0.0..1.0`.
    pub fn unit(&mut self) -> f64 {
        self.draws += 1;
        random::unit(random::mix(random::mix(self.seed, 0), self.draws))
    }

    /// A number in `0..count`, or 0 if there is none.
    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }
}
