//! An agent's own time in a host.

use arbitree_agent::Clock;

/// It multiplies for as long as the step stays the same, so a fixed step gives exactly the times of a run in a world.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentClock {
    /// The number of the next tick.
    pub(crate) tick: u64,
    /// The time at which the step last changed.
    pub(crate) base: f64,
    pub(crate) step: f64,
    pub(crate) steps: u64,
}

impl AgentClock {
    /// The next tick's number, at the time of the last.
    pub(crate) fn now(&self) -> Clock {
        Clock { tick: self.tick, seconds: self.base + self.steps as f64 * self.step }
    }

    /// The time of the next tick. That of the first is 0.
    pub(crate) fn advance(&mut self, dt: f64) -> Clock {
        if dt != self.step {
            *self = Self { base: self.now().seconds, step: dt, steps: 0, ..*self };
        }
        self.steps += u64::from(self.tick > 0);
        let now = self.now();
        self.tick += 1;
        now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_step_gives_the_times_of_a_world_and_others_add_up() {
        let mut clock = AgentClock::default();
        (0..1_000).for_each(|tick| assert_eq!(clock.advance(0.1), Clock::at(tick, 0.1)));
        let mut clock = AgentClock::default();
        assert_eq!(
            [9.0, 0.5, 0.25, 0.25, 0.0, 2.0].map(|dt| clock.advance(dt).seconds),
            [0.0, 0.5, 0.75, 1.0, 1.0, 3.0]
        );
    }
}
