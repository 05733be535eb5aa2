//! Stands in for the line robot's sensors and motors.

#![no_std]

use semihosting::{println, process};

pub const SIZE: i64 = 100;
pub const TARGET: i64 = 0;
pub const MOST_TICKS: u64 = 1_000;

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Left,
    Right,
    Pick,
    Place,
}

impl Command {
    pub fn from_name(name: &str) -> Option<Self> {
        let all =
            [("left", Self::Left), ("right", Self::Right), ("pick", Self::Pick), ("place", Self::Place)];
        all.into_iter().find(|found| found.0 == name).map(|found| found.1)
    }
}

pub struct Line {
    pub robot: i64,
    pub load: i64,
    carrying: bool,
    moves: u32,
}

impl Line {
    pub const START: Self = Self { robot: 10, load: 80, carrying: false, moves: 0 };

    pub fn carry_out(&mut self, command: Command) {
        match command {
            Command::Left => self.drive(-1),
            Command::Right => self.drive(1),
            Command::Pick => self.carrying = self.robot == self.load,
            Command::Place => self.carrying = false,
        }
    }

    fn drive(&mut self, step: i64) {
        self.robot += step;
        self.moves += 1;
        if self.carrying {
            self.load = self.robot;
        }
    }

    /// Tells the host how it went, and ends the emulation.
    pub fn report(&self) -> ! {
        let delivered = self.load == TARGET && !self.carrying;
        println!("{} in {} moves", if delivered { "delivered" } else { "failed" }, self.moves);
        process::exit(i32::from(!delivered))
    }
}
