//! The line robot as a bundle: the very scripts that the editor runs, as bytecode.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::sync::Arc;

use arbitree_agent::{Agent, Clock, Status, Value};
use board::{Command, Line};
use cortex_m as _;
use embedded_alloc::LlffHeap;
use semihosting::println;

const HEAP_BYTES: usize = 128 << 10;
static BUNDLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/line_robot.bundle"));

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

fn observe(line: &Line) -> Value {
    let fields =
        [("size", board::SIZE), ("robot", line.robot), ("load", line.load), ("target", board::TARGET)];
    Value::map(fields.map(|(name, number)| (name, number.into())))
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut MEMORY: [u8; HEAP_BYTES] = [0; HEAP_BYTES];
    // SAFETY: this runs once, before any allocation, and nothing else uses that memory.
    unsafe { HEAP.init(MEMORY.as_mut_ptr().addr(), HEAP_BYTES) };

    let program = arbitree_scripting::load_bundle(BUNDLE, |_| None).unwrap_or_else(|error| panic!("{error}"));
    let (mut line, mut agent) = (Line::START, Agent::new(program, 0, 0));
    for tick in 0..board::MOST_TICKS {
        let status = agent.tick(Arc::new(observe(&line)), Clock::at(tick, 0.1));
        let commands = agent.commands().iter().filter_map(|command| Command::from_name(command.as_str()?));
        commands.for_each(|command| line.carry_out(command));
        if status != Status::Running {
            break;
        }
    }
    println!("{} KiB of the heap's {} are in use", HEAP.used() >> 10, HEAP_BYTES >> 10);
    line.report()
}
