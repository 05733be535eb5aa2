//! The line robot as exported Rust, without a heap.

#![no_std]
#![no_main]

pub mod graph {
    include!(concat!(env!("OUT_DIR"), "/graph.rs"));
}

use board::{Command, Line};
use graph::{
    ArgumentsArrived, ArgumentsSetDirection, ArgumentsStep, Error, Graph, Leaves, Status, TICK_MICROS,
};

type Context = graph::Context<Command>;

/// `move_to` is used twice, so it has a direction for each use.
struct Robot {
    directions: [Command; 2],
}

fn handle_load(ctx: &mut Context, command: &str) -> Result<Status, Error> {
    ctx.emit(Command::from_name(command).ok_or(Error)?)?;
    Ok(Status::Success)
}

impl Leaves for Robot {
    type World = Line;
    type Command = Command;

    fn store_coordinates_tick(&mut self, ctx: &mut Context, world: &Line) -> Result<Status, Error> {
        ctx.set_size(board::SIZE);
        ctx.set_load(world.load);
        ctx.set_target(board::TARGET);
        Ok(Status::Success)
    }

    fn set_direction_tick(
        &mut self,
        ctx: &mut Context,
        world: &Line,
        params: ArgumentsSetDirection,
    ) -> Result<Status, Error> {
        let goal = ctx.get(params.goal).as_int().ok_or(Error)?;
        self.directions[ctx.instance()] = if goal < world.robot { Command::Left } else { Command::Right };
        Ok(Status::Success)
    }

    fn arrived_check(&self, ctx: &Context, world: &Line, params: ArgumentsArrived) -> Result<bool, Error> {
        Ok(ctx.get(params.goal).as_int() == Some(world.robot))
    }

    fn step_tick(&mut self, ctx: &mut Context, _: &Line, _: ArgumentsStep) -> Result<Status, Error> {
        ctx.emit(self.directions[ctx.instance()])?;
        Ok(Status::Success)
    }

    fn pick_tick(&mut self, ctx: &mut Context, _: &Line, command: &str) -> Result<Status, Error> {
        handle_load(ctx, command)
    }

    fn place_tick(&mut self, ctx: &mut Context, _: &Line, command: &str) -> Result<Status, Error> {
        handle_load(ctx, command)
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut line, mut graph) = (Line::START, Graph::new(0, 0));
    let mut robot = Robot { directions: [Command::Left; 2] };
    for tick in 0..board::MOST_TICKS {
        let status = graph.tick(&mut robot, &line, tick * TICK_MICROS);
        graph.commands().for_each(|&command| line.carry_out(command));
        if status != Status::Running {
            break;
        }
    }
    line.report()
}
